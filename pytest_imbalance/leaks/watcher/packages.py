"""The libraries' names. Unlike their table of hooks, this is light enough to load in every subprocess."""

import sys

WATCHED = {"sklearn", "imblearn", "xgboost", "lightgbm", "catboost", "keras", "statsmodels", "pandas", "polars"}
THIN_AT_RANDOM = {"RandomUnderSampler"}  # the samplers that weights can undo
_NOT_THE_USERS = {
    *WATCHED,
    *sys.stdlib_module_names,
    "sklearn_compat",
    "joblib",
    "dask",
    "distributed",
    "pytest_imbalance",
}


def is_library(module: object) -> bool:
    return str(module).partition(".")[0] in _NOT_THE_USERS
