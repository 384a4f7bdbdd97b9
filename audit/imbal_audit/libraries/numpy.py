"""NumPy and SciPy."""

from imbal_audit.libraries.table import Library, table

_REDUCTIONS = {
    "total": "average count_nonzero mean nanmean sum",
    "best": "amax amin max min nanmax",
    "best-position": "argmax argmin nanargmax nanargmin",
}
_FUNCTIONS = {
    "keep": """abs absolute array asarray ascontiguousarray atleast_2d clip copy exp expand_dims float32 float64 int32
        int64 log log10 log1p matrix nan_to_num pad power square ravel reshape sqrt squeeze transpose""",
    "keep rounds": "around rint round round_",
    "concatenate": "concatenate r_ row_stack stack vstack",
    "concatenate across": "c_ column_stack dstack",
    "concatenate flat-or-across": "hstack",
    "concatenate pairwise": "union1d",
    "append pairwise": "append",
    "drop": "delete setdiff1d",
    "take": "take",
    "split-at": "array_split split",
    "sample": "choice",
    "shuffled": "permutation",
    "random": "rand randint randn random.random random_sample uniform normal",
    "repeat": "repeat tile",
    "where": "nonzero where",
    "where flat": "argwhere flatnonzero",
    "sort": "sort",
    "backwards": "flip",
    "counter": "arange linspace logspace unique",
    "area": "trapezoid trapz",
    "comparison Equal": "equal isin",
    "both": "logical_and",
    "write-to": "save savetxt",
    "write-to archive": "savez savez_compressed",
    "read": "load",
    "read table": "genfromtxt loadtxt",
    "unknown": "default_rng RandomState",
    "summary": "*",
}
_METHODS = {
    "keep": "astype clip flatten ravel reshape squeeze toarray tocsr todense tolist transpose",
    "keep rounds": "round",
    "copy": "copy",
    "sample": "choice",
    "shuffled": "permutation",
    "random": "integers rand randint random",
    "repeat": "repeat",
    "take": "take",
    "where": "nonzero",
    "sort": "sort",
    "summary": "all any cumsum median prod std var",
}
_SCIPY = {
    "optimize numeric": "brute differential_evolution fmin fminbound minimize minimize_scalar",
    "keep": "csc_matrix csr_matrix expit softmax",
    "concatenate": "vstack",
    "concatenate across": "hstack",
    "area": "trapezoid trapz",
    "write-to": "save_npz",
    "read table": "load_npz",
}
_POSITIONS = {"best-position": f"{_REDUCTIONS['best-position']} argsort"}
LIBRARIES = [
    Library("numpy cupy", table(_FUNCTIONS | _REDUCTIONS | _POSITIONS), table(_METHODS | _REDUCTIONS | _POSITIONS)),
    Library("scipy", table(_SCIPY)),
]
