"""CatBoost."""

from imbal_audit.interpret.catalog import Entry, Library, Type
from imbal_audit.libraries.sklearn import classifier
from imbal_audit.semantics.models.attributes import importances
from imbal_audit.semantics.models.labels import Bundle
from imbal_audit.semantics.models.making import Make, When
from imbal_audit.semantics.models.predicting import Predict
from imbal_audit.semantics.models.training import Boost, own_search
from imbal_audit.semantics.scoring.measures import any_measure

_WEIGHTS = tuple(
    When(name, gains="weighs classes") for name in ("auto_class_weights", "class_weights", "scale_pos_weight")
)
_KEEPS_LAST = When("use_best_model", False, loses="stops early")  # with rows to watch, it keeps its best round
_IGNORES = When("ignored_features", gains="ignores columns")
_CALLABLES = [
    Entry(
        "CatBoostClassifier",
        classifier("stops early", exceptions=(*_WEIGHTS, _KEEPS_LAST, _IGNORES)),
        "* eval_metric:metrics custom_metric:other",
    ),
    Entry("CatBoostRegressor", Make("regressor", ("stops early",), (_KEEPS_LAST, _IGNORES))),
    Entry("catboost.Pool", Bundle(), "_ label:labels * weight:weights"),
    Entry("get_confusion_matrix get_roc_curve", any_measure),
    Entry(
        "cv",
        Boost(("eval_metric", "custom_metric"), _WEIGHTS, cross_validates=True),
        "pool|dtrain:features params:options * stratified:stratify folds:cv",
    ),
]
_MODEL = Type(
    "catboost.CatBoostClassifier",
    "model",
    [
        Entry("predict", Predict(), "data:features prediction_type:response"),
        Entry("grid_search randomized_search", own_search, "_ X:features y:labels cv"),
        Entry("get_feature_importance", importances),
        Entry("eval_metrics", any_measure),
    ],
)
LIBRARIES = [Library("catboost", _CALLABLES, [_MODEL], offers="models")]
