"""Optuna, and other tuners that call an objective."""

from imbal_audit.libraries.table import Library, table

_OPTUNA = {
    "search searches": "OptunaSearchCV",
    "cross-validate-booster": "LightGBMTunerCV",
    "bundle": "lightgbm.Dataset",
}
LIBRARIES = [
    Library("optuna", table(_OPTUNA), table({"optimize": "optimize", "counter": "suggest_float suggest_uniform"})),
    Library("hyperopt", table({"optimize": "fmin"})),
]
