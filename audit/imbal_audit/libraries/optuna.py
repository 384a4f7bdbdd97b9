"""Optuna, and other tuners that call an objective."""

from imbal_audit.interpret.catalog import Entry, Library, Type
from imbal_audit.libraries.lightgbm import CROSS_VALIDATE, DATASET
from imbal_audit.semantics.arrays.reductions import many_numbers
from imbal_audit.semantics.models.training import Optimize

_TYPES = [
    Type("optuna.Study", "array", [Entry("optimize", Optimize(), "func:function")]),
    Type("optuna.Trial", "array", [Entry("suggest_float suggest_uniform", many_numbers)]),
]
LIBRARIES = [
    Library("optuna", [CROSS_VALIDATE._replace(names="LightGBMTunerCV"), DATASET], _TYPES),
    Library("skopt", [Entry("dummy_minimize forest_minimize gbrt_minimize gp_minimize", Optimize(), "func:function")]),
    Library("bayes_opt", [Entry("BayesianOptimization", Optimize(), "f:function")]),
    Library("hyperopt", [Entry("fmin", Optimize(), "fn:function")]),
]
