"""XGBoost."""

from imbal_audit.interpret.catalog import Entry, Library, Type
from imbal_audit.libraries.pyspark import CLASSIFIER
from imbal_audit.libraries.sklearn import classifier
from imbal_audit.semantics.models.attributes import importances, inner_booster
from imbal_audit.semantics.models.fitting import FitModel
from imbal_audit.semantics.models.labels import Bundle
from imbal_audit.semantics.models.making import Make, When
from imbal_audit.semantics.models.predicting import Predict
from imbal_audit.semantics.models.restoring import load_weights, loaded_booster
from imbal_audit.semantics.models.training import Boost
from imbal_audit.semantics.stores.files import Write
from imbal_audit.semantics.unknown import plot

STOPS_EARLY = When("early_stopping_rounds", gains="stops early")
WEIGHTED = When("scale_pos_weight", gains="weighs classes"), When("scale_pos_weight", 1, loses="weighs classes")
_CALLABLES = [
    Entry(
        "XGBClassifier XGBRFClassifier",
        classifier(exceptions=(*WEIGHTED, STOPS_EARLY)),
        "* eval_metric:metrics callbacks",
    ),
    Entry("XGBRegressor", Make("regressor", (), (STOPS_EARLY,)), "* callbacks"),
    Entry("EarlyStopping", Make("callback", ("stops early",))),
    CLASSIFIER._replace(names="SparkXGBClassifier"),
    Entry("Booster", loaded_booster, "* model_file:path"),
    Entry("DMatrix QuantileDMatrix", Bundle(), "_ label:labels * weight:weights"),
    Entry(
        "train",
        Boost(("eval_metric",), (*WEIGHTED, STOPS_EARLY)),
        "params:options dtrain:features _ evals:validation "
        "* early_stopping_rounds:monitor callbacks custom_metric|feval:function",
    ),
    Entry(
        "cv",
        Boost(("eval_metric",), WEIGHTED, cross_validates=True, stratifies=False),
        "params:options dtrain:features * stratified:stratify folds:cv metrics custom_metric|feval:function",
    ),
    Entry("plot_importance plot_tree", plot),
]
_TYPES = [
    Type(
        "xgboost.XGBClassifier",
        "model",
        [
            Entry(
                "fit",
                FitModel(),
                """X:features y:labels * sample_weight:weights eval_set:validation eval_metric:metrics
                early_stopping_rounds:monitor callbacks""",
            ),
            Entry("get_booster", inner_booster, returns="xgboost.Booster"),
        ],
    ),
    Type(
        "xgboost.Booster",
        "model",
        [
            Entry(
                "predict",
                Predict(),
                "data:features * output_margin:response pred_contribs|pred_interactions:contributions",
            ),
            Entry("get_fscore get_score", importances),
            Entry("load_model", load_weights, "fname:path"),
            Entry("save_model", Write(), "fname|filename:path"),
        ],
    ),
]
LIBRARIES = [Library("xgboost", _CALLABLES, _TYPES, aliases={"xgb": "xgboost"}, offers="models")]
