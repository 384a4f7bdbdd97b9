"""Optuna, and other tuners that call an objective."""

from imbal_audit.libraries.table import Library, table

LIBRARIES = [
    Library("optuna", table({"search searches": "OptunaSearchCV"}), table({"optimize": "optimize"})),
    Library("hyperopt", table({"optimize": "fmin"})),
]
