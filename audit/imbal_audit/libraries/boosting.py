"""XGBoost, LightGBM and CatBoost."""

from imbal_audit.libraries.table import Library, table

_NATIVE = {
    "train-booster": "train",
    "cross-validate-booster": "cv",
    "booster": "Booster",
    "plot": "plot_importance plot_tree",
}
LIBRARIES = [
    Library(
        "xgboost",
        table(
            {
                "classifier": "XGBClassifier XGBRFClassifier",
                "bundle": "DMatrix QuantileDMatrix",
                **_NATIVE,
                "cross-validate-booster unstratified": "cv",
            }
        ),
    ),
    Library("lightgbm", table({"classifier": "LGBMClassifier", "bundle": "lightgbm.Dataset", **_NATIVE})),
    Library(
        "catboost",
        table(
            {
                "classifier": "CatBoostClassifier",
                "bundle": "catboost.Pool",
                "any-measure": "get_confusion_matrix get_roc_curve",
                "cross-validate-booster": "cv",
            }
        ),
    ),
]
