"""Libraries that show or log what they are given."""

from imbal_audit.interpret.catalog import Entry, Library, Type
from imbal_audit.libraries.sklearn import BALANCED_NAMES
from imbal_audit.semantics.models.attributes import explainer, importances
from imbal_audit.semantics.models.making import Make
from imbal_audit.semantics.models.training import CrossValidate
from imbal_audit.semantics.scoring.measures import any_measure, name_plotted_rows
from imbal_audit.semantics.stores import tracking
from imbal_audit.semantics.stores.data_sets import DataSet
from imbal_audit.semantics.stores.files import Keyed, open_store
from imbal_audit.semantics.unknown import plot, show, unknown_call

_AXES = Type(
    "matplotlib.axes.Axes",
    "array",
    [
        Entry("bar barh boxplot contourf hist imshow pie plot scatter scatter3D", plot),
        Entry("set_ylabel", name_plotted_rows, "ylabel:name"),
    ],
)
_LOGGER = Type(
    "logging.Logger",
    "array",
    [Entry("debug error info log_metric log_metrics set_title success text warning write writerow writerows", show)],
)
_SESSION = Type(
    "streamlit.session_state",
    "handle",
    [
        Entry("__getitem__ get", Keyed("session"), "key"),
        Entry("__setattr__ __setitem__", Keyed("session"), "key value"),
    ],
    [Entry("*", Keyed("session"), "key")],
)
_TRACKING = [
    Entry("log_artifact", tracking.log_file, "local_path:path artifact_path:key"),
    Entry("log_artifacts", tracking.log_folder, "local_dir:path artifact_path:key"),
    Entry("download_artifacts", tracking.download, "artifact_uri:other _ artifact_path:key dst_path:path"),
    Entry(
        "log_model",
        tracking.log_model,
        "sk_model|xgb_model|lgb_model|cb_model|model:model artifact_path|name:key * registered_model_name:name",
    ),
    Entry("load_model", tracking.load_model),
    Entry("register_model", tracking.register_model, "_ name"),
    Entry("evaluate", any_measure),
    Entry("MlflowClient", unknown_call),
    Entry("*", show),
]
_TRACKER = Type(
    "mlflow.MlflowClient",
    "array",
    [Entry("download_artifacts", tracking.download, "_ path:key dst_path:path")],
)
_EXPLAINER = Type("shap.TreeExplainer", "model", [Entry("__call__ shap_values", importances)], is_sealed=True)
_PLOTTED_FOLDS = Make("search", ("searches", "own scoring"))  # and chooses nothing by them
_DIAGNOSTICS = [
    Entry(
        "cv_scores learning_curve plot_learning_curve",
        CrossValidate(),
        "estimator|clf:model X:features y:labels * cv scoring",
    ),
    Entry("CVScores LearningCurve ValidationCurve", _PLOTTED_FOLDS, "estimator:model * cv"),
    Entry("*", any_measure),
]
LIBRARIES = [
    Library(
        "shap",
        [
            Entry("Explainer LinearExplainer TreeExplainer", explainer, returns=_EXPLAINER.name),
            Entry("datasets.adult datasets.imdb datasets.iris", DataSet(shape="pair")),
            Entry("*", plot),
        ],
        [_EXPLAINER],
    ),
    Library("mlflow", _TRACKING, [_TRACKER]),
    Library("dtreeviz", [Entry("dtreeviz model", plot)]),
    Library("scikitplot yellowbrick", _DIAGNOSTICS),
    Library(
        "matplotlib plotly pylab seaborn",
        [
            Entry("data.iris load_dataset", DataSet(balanced_names=BALANCED_NAMES)),
            Entry("ylabel", name_plotted_rows, "ylabel:name"),
            Entry("*", plot),
        ],
        [_AXES],
        aliases={"plt": "matplotlib", "sns": "seaborn"},
    ),
    Library(
        "logging IPython loguru pprint tabulate wandb warnings",
        [Entry("getLogger confusion_matrix plot_classifier pr_curve roc_curve", unknown_call), Entry("*", show)],
        [_LOGGER],
    ),
    Library(
        "streamlit",
        [Entry("dataframe markdown metric success text write", show)],
        [_SESSION],
        [Entry("session_state", open_store, returns=_SESSION.name)],
    ),
]
