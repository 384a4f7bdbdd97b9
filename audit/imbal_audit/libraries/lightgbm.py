"""LightGBM."""

from imbal_audit.interpret.catalog import Entry, Library, Type
from imbal_audit.libraries.sklearn import classifier
from imbal_audit.libraries.xgboost import WEIGHTED
from imbal_audit.semantics.models.attributes import importances
from imbal_audit.semantics.models.fitting import FitModel
from imbal_audit.semantics.models.labels import Bundle
from imbal_audit.semantics.models.making import Make, When
from imbal_audit.semantics.models.predicting import Predict
from imbal_audit.semantics.models.restoring import loaded_booster
from imbal_audit.semantics.models.training import Boost
from imbal_audit.semantics.unknown import plot

_METRICS = ("metric", "eval_metric")
_WEIGHTS = *WEIGHTED, When("is_unbalance", True, gains="weighs classes")
_STOPS = When("early_stopping_round", gains="stops early"), When("early_stopping_rounds", gains="stops early")
DATASET = Entry("lightgbm.Dataset", Bundle(), "_ label:labels * weight:weights")
CROSS_VALIDATE = Entry(
    "cv",
    Boost(_METRICS, _WEIGHTS, cross_validates=True),
    "params:options train_set:features _ folds:cv _ stratified:stratify * metrics feval:function",
)
_CALLABLES = [
    Entry("LGBMClassifier", classifier(exceptions=(*_WEIGHTS, *_STOPS)), "* eval_metric:metrics"),
    Entry("LGBMRegressor", Make("regressor", (), _STOPS)),
    Entry("early_stopping", Make("callback", ("stops early",))),
    Entry("Booster", loaded_booster, "* model_file:path"),
    DATASET,
    Entry(
        "train",
        Boost(_METRICS, (*_WEIGHTS, *_STOPS)),
        "params:options train_set:features _ valid_sets:validation "
        "* early_stopping_rounds:monitor callbacks feval:function",
    ),
    CROSS_VALIDATE,
    Entry("plot_importance plot_tree", plot),
]
_MODEL = Type(
    "lightgbm.LGBMClassifier",
    "model",
    [
        Entry(
            "fit",
            FitModel(),
            "X:features y:labels * sample_weight:weights eval_set|eval_X:validation eval_metric:metrics callbacks",
        ),
        Entry("predict", Predict(), "X:features * raw_score:response pred_contrib:contributions"),
    ],
)
_BOOSTER = Type("lightgbm.Booster", "model", [Entry("feature_importance", importances)])
LIBRARIES = [Library("lightgbm", _CALLABLES, [_MODEL, _BOOSTER], aliases={"lgb": "lightgbm"}, offers="models")]
