"""NumPy and SciPy."""

from imbal_audit.interpret import copies
from imbal_audit.interpret.builtins import same
from imbal_audit.interpret.catalog import Entry, Library, Type
from imbal_audit.semantics.arrays import (
    arithmetic,
    comparisons,
    frames,
    grouping,
    reductions,
    reshaping,
    sampling,
    siblings,
    statistics,
    subsets,
)
from imbal_audit.semantics.arrays.reshaping import Concatenate, Keep, keep
from imbal_audit.semantics.models import splits
from imbal_audit.semantics.models.fitting import Learn
from imbal_audit.semantics.models.training import Optimize
from imbal_audit.semantics.scoring.metrics import area
from imbal_audit.semantics.stores.files import Read, Write, WriteArchive
from imbal_audit.semantics.unknown import summary, unknown_call

# As methods. A function takes the array first.
_ALONG_AN_AXIS = [
    Entry("average count_nonzero mean nanmean sum", reductions.total, "axis"),
    Entry("amax max nanmax", reductions.Best(is_highest=True), "axis"),
    Entry("amin min", reductions.Best(is_highest=False), "axis"),
    Entry("argmax", reductions.BestPosition(is_highest=True), "axis"),
    Entry("argmin nanargmax nanargmin", reductions.BestPosition(), "axis"),
    Entry("argsort", reductions.ranking, "axis"),
    Entry("repeat", sampling.repeat, "repeats:size axis"),
]
_RANDOM = [
    Entry("choice", sampling.Sample(of_any_list=True), "a:data size replace p:weights"),
    Entry("integers randint", sampling.integers, "_ _ size"),
    Entry("binomial", comparisons.toss, "_ p:weights"),
    Entry("multivariate_normal normal", sampling.around, "loc|mean:value"),
    Entry("permutation", sampling.shuffled),
    Entry("shuffle", sampling.shuffle_in_place),
]
_COMPARISONS = {
    "Equal": "equal",
    "NotEqual": "not_equal",
    "GreaterThan": "greater greater_equal",
    "LessThan": "less less_equal",
}
_ARITHMETIC = {
    "Add": "add",
    "Subtract": "subtract",
    "Multiply": "multiply",
    "Divide": "divide true_divide",
    "MatrixMultiply": "dot matmul",
    "BitAnd": "logical_and",
    "BitOr": "logical_or",
}
_AREA = Entry("trapezoid trapz", area, "y:data x:other")
_FUNCTIONS = [
    Entry(
        """abs absolute arccos arccosh arcsin arcsinh arctan arctanh asanyarray ascontiguousarray
        asfortranarray asmatrix atleast_1d atleast_2d atleast_3d cbrt clip copy cos cosh double exp exp2 expand_dims
        expm1 fabs fft float16 float32 float64 fromiter imag int8 int16 int32 int64 ix_ log log10 log1p log2
        masked_invalid mat matrix moveaxis nan_to_num negative pad power ravel real reciprocal reshape resize rfft
        rollaxis sin sinh sqrt square squeeze swapaxes tan tanh transpose uint8""",
        keep,
    ),
    Entry("index_exp s_", same),
    Entry("apply_along_axis", reshaping.within_rows, "_ axis arr:data"),
    Entry("array asarray", Keep("bare")),
    Entry("around ceil floor rint round round_ sign trunc", Keep(rounds=True)),
    Entry("concat concatenate r_ row_stack vstack", Concatenate(), "_ axis"),
    Entry("stack", Concatenate(adds_an_axis=True), "_ axis"),
    Entry("block c_ column_stack", Concatenate("across")),
    Entry("dstack", Concatenate("across", adds_an_axis=True)),
    Entry("hstack", Concatenate("flat or across")),
    Entry("union1d", Concatenate(), "ar1:data ar2:other"),
    Entry("append", frames.append, "arr:data values:other axis"),
    Entry("delete", subsets.drop, "arr:data obj:key axis"),
    Entry("setdiff1d setxor1d", subsets.drop, "ar1:data ar2:key"),
    Entry("take", subsets.take, "a:data indices:key axis"),
    Entry("array_split split vsplit", splits.split_at, "ary:data indices_or_sections:key axis"),
    Entry("beta exponential gamma lognormal rand randn random.random random_sample uniform", sampling.random),
    Entry("ones zeros", frames.filled, "_ dtype:mode"),
    Entry("full", frames.filled, "_ _ dtype:mode"),
    Entry("tile", sampling.repeat, "A:data reps:size"),
    Entry("nonzero where", reshaping.where),
    Entry("argwhere flatnonzero", reshaping.positions),
    Entry("sort", reductions.sort),
    Entry("flip", siblings.flip),
    Entry("fliplr flipud roll rot90", siblings.perturb),
    Entry("sliding_window_view", siblings.windows, "x:data window_shape:size"),
    Entry("median nanmedian nanpercentile nanstd percentile quantile std", statistics.Summarise()),
    Entry("corrcoef", statistics.significance),
    Entry("arange", reductions.count_up),
    Entry("linspace logspace", reductions.many_numbers),
    Entry("unique", reductions.distinct),
    Entry("allclose array_equal", reductions.no_rows),
    Entry("bincount", statistics.frequencies),
    Entry("digitize", comparisons.Bins(), "x:data bins:size"),
    Entry("vectorize", grouping.for_each, "pyfunc:function"),
    *(Entry(names, comparisons.Operator(operator), "_ x2:other") for operator, names in _COMPARISONS.items()),
    *(Entry(names, arithmetic.Calculate(operator), "_ x2|b:other") for operator, names in _ARITHMETIC.items()),
    Entry("maximum minimum", arithmetic.bound, "_ x2:other"),
    Entry("cumsum", reshaping.within_rows, "a:data axis"),
    Entry("diff", reshaping.within_rows, "a:data _ axis"),
    Entry("gradient", reshaping.within_rows, "f:data * axis"),
    Entry("insert", reshaping.within_rows, "arr:data _ _ axis"),
    Entry("isin", comparisons.is_in, "element:data test_elements:other"),
    Entry("in1d", comparisons.is_in, "ar1:data ar2:other"),
    Entry("invert logical_not", comparisons.opposite),
    Entry("save savetxt", Write(), "file|fname:path arr|X:data"),
    Entry("savez savez_compressed", WriteArchive(), "file:path"),
    Entry("load", Read(), "file:path * allow_pickle:options"),
    Entry("genfromtxt loadtxt", Read("table"), "fname:path * skiprows:partial"),
    Entry("default_rng RandomState", unknown_call),
    *(entry._replace(parameters=f"a:data {entry.parameters}") for entry in _ALONG_AN_AXIS),
    *_RANDOM,
    _AREA,
    Entry("*", summary),
]
_ARRAY = Type(
    "numpy.ndarray",
    "array",
    [
        Entry("astype flatten ravel reshape squeeze swapaxes toarray tocsc tocsr todense tolist transpose", keep),
        Entry("dot", arithmetic.Calculate("MatrixMultiply"), "other"),
        Entry("round", Keep(rounds=True)),
        Entry("copy", copies.copy),
        Entry("take", subsets.take_some, "indices|count:key axis"),
        Entry("compress", subsets.take, "condition:key axis"),
        Entry("nonzero", reshaping.where),
        Entry("sort", reductions.sort),
        Entry("all any prod", summary),
        *_ALONG_AN_AXIS,
    ],
    [
        Entry("A", reshaping.view),
        Entry("T", reshaping.transpose),
        Entry("shape size", reductions.shape),
        Entry("dtype ndim", reductions.no_rows),
    ],
)
_GENERATOR = Type(
    "numpy.random.Generator", "array", [*_RANDOM, Entry("rand randn random standard_normal", sampling.random)]
)
_SCIPY = [
    Entry(
        "brute differential_evolution fmin fminbound minimize minimize_scalar",
        Optimize(tries_numbers=True),
        "func|fun:function",
    ),
    Entry(
        """chi2_contingency f_oneway fisher_exact kendalltau kruskal ks_2samp mannwhitneyu pearsonr pointbiserialr
        ranksums spearmanr ttest_ind""",
        statistics.significance,
    ),
    Entry("coo_matrix csc_matrix csr_array csr_matrix expit savgol_filter softmax", keep),
    Entry("stats.mode", reductions.most_common),
    Entry("gmean hmean", summary),
    Entry("zscore", Learn(("learns", "scales")), "a:features axis"),
    Entry("rotate shift zoom", siblings.perturb),
    Entry("vstack", Concatenate()),
    Entry("hstack", Concatenate("across")),
    Entry("save_npz", Write(), "file:path matrix:data"),
    Entry("load_npz", Read("table"), "file:path"),
    _AREA,
]
LIBRARIES = [
    Library("numpy cupy", _FUNCTIONS, [_ARRAY, _GENERATOR], aliases={"np": "numpy"}, offers="rows"),
    Library("scipy", _SCIPY, offers="rows"),
]
