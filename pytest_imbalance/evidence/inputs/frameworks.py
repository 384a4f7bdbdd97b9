"""All that is known here of PyTorch and of native boosters. None of them is imported unless the caller has."""

import sys
from typing import Any

import numpy as np


def without_tensors(values: Any) -> Any:
    """A tensor, or a list of them, as NumPy can read it: off its device, without gradients and not in bfloat16."""
    if hasattr(values, "detach"):
        values = values.detach().cpu()
        return (values.float() if values.is_floating_point() and values.element_size() < 4 else values).numpy()
    if isinstance(values, list | tuple) and values and hasattr(values[0], "detach"):
        return list(map(without_tensors, values))
    return values


def clone(estimator: Any) -> Any:
    from sklearn import base

    try:
        return base.clone(estimator)
    except RuntimeError:  # CatBoost copies its lists of settings, which scikit-learn takes for a change
        if type(estimator).__module__.partition(".")[0] != "catboost":
            raise
        return type(estimator)(**estimator.get_params())


def run(model: Any, X: Any) -> Any:
    """The output of a model that has `predict` alone, or of a function."""
    torch, xgboost = sys.modules.get("torch"), sys.modules.get("xgboost")
    if xgboost and isinstance(model, xgboost.Booster) and not isinstance(X, xgboost.DMatrix):
        return model.inplace_predict(X)
    if hasattr(model, "predict"):
        return model.predict(X)
    return _run_module(torch, model, X) if torch and isinstance(model, torch.nn.Module) else model(X)


def _run_module(torch: Any, module: Any, X: Any) -> Any:
    """Not in training mode, where dropout is on and batch normalisation would learn from the held-out rows."""
    if not isinstance(X, torch.Tensor):
        X = torch.tensor(np.asarray(X))
        if X.is_floating_point() and (parameter := next(module.parameters(), None)) is not None:
            X = X.to(parameter)
    modes = [(part, part.training) for part in module.modules()]
    try:
        with torch.no_grad():
            return module.eval()(X)
    finally:
        for part, mode in modes:
            part.training = mode
