import pkgutil
from importlib import import_module
from textwrap import dedent

import pytest

import pytest_imbalance
from pytest_imbalance.gates import verdict

PREAMBLE = """
import numpy as np
import pytest
from pytest_imbalance import *

def result(found=8, false_alarms=4, positives=10, rows=100, **keywords):
    y = np.arange(rows) < positives
    score = np.linspace(0.3, 0.1, rows)
    score[:found] += 0.6
    score[rows - false_alarms :] += 0.5
    return evaluate_predictions(y, y_score=score, threshold=0.5, **keywords)
"""


@pytest.fixture(scope="session")
def _everything_imported():
    """pytester forgets the modules that an inner run imports, and compiled ones cannot load twice."""
    import_module("matplotlib.backends.backend_svg")
    for module in pkgutil.walk_packages(pytest_imbalance.__path__, "pytest_imbalance."):
        import_module(module.name)


@pytest.fixture
def project(pytester, _everything_imported):
    """A pytester whose `write` adds `result()`: 8 of 10 positives found, with 4 false alarms, unless told otherwise."""
    pytester.write = lambda source, name="test_model": pytester.makepyfile(**{name: PREAMBLE + dedent(source)})
    outer, verdict.listeners[:] = verdict.listeners[:], []
    yield pytester
    verdict.listeners[:] = outer
