"""Small packages that follow scikit-learn's interface, or stand in for one of its models."""

from imbal_audit.domain.models import Metric
from imbal_audit.interpret.catalog import Entry, Library, Type
from imbal_audit.libraries.sklearn import SUPERVISED, classifier
from imbal_audit.semantics.arrays.reshaping import keep
from imbal_audit.semantics.models import attributes, fitting
from imbal_audit.semantics.models.fitting import Learn
from imbal_audit.semantics.models.making import Make, When
from imbal_audit.semantics.stores.data_sets import DataSet
from imbal_audit.semantics.unknown import plot, unknown_call

_SUPERVISED = Make("transformer", SUPERVISED)
_WITHOUT_FOLDS = When("cv", 0, loses="searches"), When("cv", None, loses="searches")
_ENCODERS = [
    Entry(
        """CatBoostEncoder GLMMEncoder JamesSteinEncoder LeaveOneOutEncoder MeanEncoder
        MEstimateEncoder TargetEncoder WOEEncoder WoEEncoder DecisionTreeDiscretiser DecisionTreeEncoder MRMR
        ProbeFeatureSelection RecursiveFeatureAddition RecursiveFeatureElimination SelectByInformationValue
        SelectByShuffling SelectBySingleFeaturePerformance SelectByTargetMeanPerformance""",
        _SUPERVISED,
    ),
    Entry("MeanMedianImputer", Make("transformer", ("learns",))),
    Entry("BinaryEncoder OneHotEncoder OrdinalEncoder", Make("transformer", ("encodes",))),
]
_VARIANT = Type(
    "smote_variants.SMOTE", "model", [Entry("sample", fitting.fit_resample, "X:features y:labels")], is_sealed=True
)
_VARIANTS = [
    Entry("ErrorWarningClassifier MLPClassifierWrapper OversamplingClassifier", classifier()),
    Entry(
        """evaluate_oversamplers get_all_noisefilters get_all_oversamplers get_metric_learning_oversamplers
        get_multiclass_oversamplers get_proportion_oversamplers get_simplex_sampling_oversamplers model_selection""",
        unknown_call,
    ),
    Entry("*", Make("sampler"), returns=_VARIANT.name),
]
_TABNET_MODEL = Type(
    "pytorch_tabnet.tab_model.TabNetClassifier",
    "model",
    [Entry("fit", fitting.FitModel(), "X_train:features y_train:labels eval_set:validation _ eval_metric:metrics")],
    is_sealed=True,
)
_TABNET = Entry("TabNetClassifier", classifier("stops early"), returns=_TABNET_MODEL.name)
_STATISTICAL_MODEL = Type(
    "statsmodels.base.model.Model", "model", [], [Entry("pvalues tvalues", attributes.significances)], is_sealed=True
)
_LEAST_SQUARES = Make("loss", metric=Metric("regression"))
_STATISTICAL = [
    Entry("GLS OLS WLS", _LEAST_SQUARES, "endog:labels exog:features", _STATISTICAL_MODEL.name),
    Entry("ols", _LEAST_SQUARES, "_ data:features", _STATISTICAL_MODEL.name),
    Entry("GLM Logit MNLogit Probit", attributes.model_of_rows, "endog:labels exog:features", _STATISTICAL_MODEL.name),
    Entry("glm logit mnlogit probit", attributes.model_of_rows, "_ data:features", _STATISTICAL_MODEL.name),
    Entry("add_constant", keep),
]
_UCI = {2: "adult", 17: "wdbc", 53: "iris", 73: "mushroom", 94: "spambase", 109: "wine", 144: "german credit"}
LIBRARIES = [
    Library("ucimlrepo", [Entry("fetch_ucirepo", DataSet(numbers=_UCI), "name id:key")]),
    Library("smote_variants", _VARIANTS, [_VARIANT], offers="training"),
    Library("optbinning", [Entry("BinningProcess OptimalBinning", _SUPERVISED)]),
    Library(
        "mlxtend",
        [
            Entry(
                "ExhaustiveFeatureSelector SequentialFeatureSelector",
                Make("transformer", ("searches", *SUPERVISED), _WITHOUT_FOLDS),
                "estimator:model * cv scoring",
            ),
            Entry("plot_decision_regions", plot),
        ],
    ),
    Library(
        "smogn ImbalancedLearningRegression",
        [Entry("adasyn cnn enn gn random_under ro smote smoter tomeklinks", fitting.sampler_function)],
        offers="training",
    ),
    Library("pytorch_tabnet", [_TABNET], [_TABNET_MODEL], offers="training"),
    Library("lifelines", [Entry("CoxPHFitter WeibullAFTFitter", Make("regressor", ("own score",)))]),
    Library("toad", [Entry("WOETransformer", _SUPERVISED)]),
    Library("mne pyriemann", [Entry("CSP SPoC Xdawn XdawnCovariances", _SUPERVISED)]),
    Library("metric_learn", [Entry("ITML_Supervised LFDA LMNN MLKR MMC_Supervised NCA", _SUPERVISED)]),
    Library(
        "sklearn_genetic",
        [Entry("GAFeatureSelectionCV", Make("search", ("searches", *SUPERVISED)), "estimator:model * cv scoring")],
    ),
    Library("skrebate", [Entry("MultiSURF ReliefF SURF", _SUPERVISED)]),
    Library(
        "mrmr",
        [Entry("mrmr_classif mrmr_regression", Learn(SUPERVISED, ranks_columns=True), "X:features y:labels")],
        has_common_name=True,
    ),
    Library("tsfresh", [Entry("select_features", Learn(SUPERVISED), "X:features y:labels")]),
    Library("statsmodels", _STATISTICAL, [_STATISTICAL_MODEL]),
    Library("category_encoders feature_engine", _ENCODERS),
    Library(
        "boruta umap",
        [Entry("BorutaPy", _SUPERVISED), Entry("UMAP", Make("transformer", ("learns", "uses any labels")))],
    ),
]
