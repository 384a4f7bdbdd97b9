"""A script whose imports take more steps than it has, so that what they bind waits until it is used."""

import pytest

from tests.audit_core.projects import codes_of

LARGE = "".join(f"NAME_{number} = {number}\n" for number in range(3000))
TRAIN = """\
#imports
import large
import library
frame = pd.read_csv("claims.csv")
X, y = {}
X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y)
print(f1_score(y_test, LogisticRegression().fit(X_train, y_train).predict(X_test)))
"""
BALANCE = "def balance(X, y):\n    return SMOTE().fit_resample(X, y)\n"
LEAKING = {
    "function": f"{BALANCE}def prepare(X, y):\n    return balance(X, y)",
    "assignment": "sampler = SMOTE()\nprepare = sampler.fit_resample",
    "default": "sampler = SMOTE()\ndef prepare(X, y, by=sampler):\n    return by.fit_resample(X, y)",
    "field": f"{BALANCE}class Steps:\n    first = [balance]\nprepare = Steps.first[0]",
    "name that is bound again": f"{BALANCE}step = balance\nprepare = step\nstep = lambda X, y: (X, y)",
    "registry": f"STEPS = {{}}\ndef register(step):\n    STEPS['only'] = step\n@register\n{BALANCE}"
    "def prepare(X, y):\n    return STEPS['only'](X, y)",
    "switch that may be set": f"""{BALANCE}OFF = False
class Settings:
    balances = OFF
def prepare(X, y):
    settings = Settings()
    setattr(settings, input(), True)
    return balance(X, y) if settings.balances else (X, y)""",
}


def codes(library, folder):
    train = TRAIN.format('library.prepare(frame[["a"]], frame.fraud)')
    return codes_of(f"--- train.py\n{train}--- large.py\n{LARGE}--- library.py\n{library}", folder)


@pytest.mark.parametrize("library", LEAKING.values(), ids=LEAKING)
def test_a_leak_is_followed_through_what_waited(library, tmp_path):
    assert codes(f"#imports\n{library}", tmp_path) == {"IMB101"}


def test_what_waited_does_not_see_a_later_binding(tmp_path):
    library = f"#imports\n{BALANCE}step = lambda X, y: (X, y)\nprepare = step\nstep = balance"
    assert codes(library, tmp_path) == {"IMB105"}  # for the function that nothing calls


def test_a_module_that_only_unused_names_need_is_not_read(tmp_path):
    unused = "from broken import Base\nmade = Base()\nclass Unused(Base):\n    pass\n"
    assert not codes(f"{unused}def prepare(X, y):\n    return X, y\n--- broken.py\ndef (", tmp_path)
