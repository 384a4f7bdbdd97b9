"""Gates on recall, PR-AUC and leakage for models of a rare class.

Names load on first use, because pytest imports this package at the start of every run.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pytest_imbalance.evidence.cross_validation import cross_evaluate as cross_evaluate
    from pytest_imbalance.evidence.evaluation import Evaluation as Evaluation
    from pytest_imbalance.evidence.leaks.price import measure_leak as measure_leak
    from pytest_imbalance.evidence.measure import evaluate as evaluate
    from pytest_imbalance.evidence.measure import evaluate_predictions as evaluate_predictions
    from pytest_imbalance.evidence.strategies import compare_strategies as compare_strategies
    from pytest_imbalance.evidence.threshold import Threshold as Threshold
    from pytest_imbalance.evidence.threshold_search import choose_threshold as choose_threshold
    from pytest_imbalance.gates.comparison import assert_better as assert_better
    from pytest_imbalance.gates.leakage import assert_no_resampling_leakage as assert_no_resampling_leakage
    from pytest_imbalance.gates.leakage import assert_no_split_leakage as assert_no_split_leakage
    from pytest_imbalance.gates.metrics import assert_metrics as assert_metrics
    from pytest_imbalance.gates.metrics import assert_minority_recall as assert_minority_recall
    from pytest_imbalance.gates.ranking import assert_pr_auc_over_baseline as assert_pr_auc_over_baseline
    from pytest_imbalance.gates.watch import watch_leaks as watch_leaks

_HOMES = {
    "Evaluation": "evidence.evaluation",
    "Threshold": "evidence.threshold",
    "assert_better": "gates.comparison",
    "assert_metrics": "gates.metrics",
    "assert_minority_recall": "gates.metrics",
    "assert_no_resampling_leakage": "gates.leakage",
    "assert_no_split_leakage": "gates.leakage",
    "assert_pr_auc_over_baseline": "gates.ranking",
    "choose_threshold": "evidence.threshold_search",
    "compare_strategies": "evidence.strategies",
    "cross_evaluate": "evidence.cross_validation",
    "evaluate": "evidence.measure",
    "evaluate_predictions": "evidence.measure",
    "measure_leak": "evidence.leaks.price",
    "watch_leaks": "gates.watch",
}

if not TYPE_CHECKING:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = found = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        return found

    def __dir__() -> list[str]:
        return sorted({*globals(), *_HOMES})
