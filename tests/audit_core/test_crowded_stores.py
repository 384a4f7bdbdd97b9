"""Many scripts that write one file, and many that read it."""

from unittest import mock

from hypothesis import given, settings
from hypothesis import strategies as st

from imbal_audit.workspace.stores import LARGEST_UNIT
from tests.audit_core.projects import findings_of

BALANCE = 'frame = pd.read_csv("raw.csv")\nX, y = {}().fit_resample(frame, frame.fraud)\nX.to_csv("even.csv")\n'
HONEST = """train, test = train_test_split(pd.read_csv("raw.csv"), shuffle=False)
train.to_csv("even.csv")
"""
SPLIT = 'frame = pd.read_csv("even.csv")\ntrain, test = train_test_split(frame, stratify=frame.fraud)\n'
FIT = 'frame = pd.read_csv("even.csv")\nLogisticRegression().fit(frame[["a"]], frame.fraud)\n'


def project(**scripts):
    return "".join(f"--- {name}.py\n#imports\n{code}" for name, code in scripts.items())


def crowd(name, code):
    return {f"{name}_{number}": code for number in range(12)}


def test_each_leaking_writer_gets_its_own_story_whichever_reader_splits(tmp_path):
    leaking = {**crowd("smote", BALANCE.format("SMOTE")), "under": BALANCE.format("RandomUnderSampler")}
    text = project(**crowd("honest", HONEST), **leaking, **crowd("fit", FIT), split=SPLIT)
    stories = [
        (each.code, [place.path.rpartition("/")[2] for place in each.places]) for each in findings_of(text, tmp_path)
    ]
    assert sorted(stories) == [("IMB101", [f"{name}.py"] * 2 + ["split.py"] * 2) for name in sorted(leaking)]


def test_writers_whose_rows_are_only_fitted_on_all_get_a_note(tmp_path):
    text = project(**crowd("smote", BALANCE.format("SMOTE")), **crowd("fit", FIT))
    assert [(each.code, each.level) for each in findings_of(text, tmp_path)] == [("IMB105", "note")] * 12


def limits(text, folder):
    return [(each.level, each.message) for each in findings_of(text, folder) if each.code == "IMB003"]


def readers(count):
    return {f"fit_{number}": FIT for number in range(count)}


def test_plain_rows_that_would_link_too_many_files_get_one_note(tmp_path):
    clean = 'pd.read_csv("raw.csv").dropna().to_csv("even.csv")\n'
    assert not limits(project(clean=clean, **readers(LARGEST_UNIT - 1)), tmp_path)
    [(level, message)] = limits(project(clean=clean, **readers(LARGEST_UNIT)), tmp_path)
    assert level == "note"
    assert "loads from clean.py" in message
    assert message.endswith(f"met in {LARGEST_UNIT} places")


def test_rows_that_may_leak_link_any_number_of_files_through_plain_relays(tmp_path):
    relay = 'pd.read_csv("first.csv").dropna().to_csv("even.csv")\n'
    balance = BALANCE.format("SMOTE").replace("even.csv", "first.csv")
    found = findings_of(project(balance=balance, relay=relay, split=SPLIT, **readers(LARGEST_UNIT)), tmp_path)
    assert {each.code for each in found} == {"IMB101"}


def test_scripts_that_run_out_of_steps_share_one_note(tmp_path):
    steps = "".join(f"def step_{n}(x):\n" + "    x = x + 1\n" * 200 + "    return x\n" for n in range(12))
    steps += "def run():\n" + "".join(f"    step_{n}(0)\n" for n in range(12))
    script = "import library\nlibrary.run()\n"
    [(level, message)] = limits(project(library=steps, **crowd("use", script)), tmp_path)
    assert level == "note"
    assert message.endswith("met in 12 places")


def test_a_chain_that_outlasts_the_passes_is_named(tmp_path):
    """Uncalled functions run in the order in which they are written, here against that of their files."""
    relay = 'def step_{0}():\n    pd.read_csv("{1}.csv").to_csv("{0}.csv")\n'
    first = 'def last():\n    X, y = SMOTE().fit_resample(*load())\n    X.to_csv("6.csv")\n'
    [(_, message)] = limits(project(steps="".join(relay.format(n, n + 1) for n in range(6)) + first), tmp_path)
    assert "after 4 passes" in message


def test_launches_past_the_limit_are_named(tmp_path):
    launches = "import subprocess\n" + "".join(f'subprocess.run("python fit.py {number}")\n' for number in range(9))
    [(_, message)] = limits(project(start=launches, fit=FIT), tmp_path)
    assert "launched in more than 8 ways" in message


def test_a_function_is_still_checked_when_a_saved_value_turns_its_only_caller_away(tmp_path):
    text = project(
        choose='import joblib\njoblib.dump(LogisticRegression(), "model.pkl")\n',
        main='import joblib, study\nif joblib.load("model.pkl") is None:\n    study.run(*load())\n',
        clean='pd.read_csv("raw.csv").to_csv("clean.csv")\n',
        study="def run(X, y):\n    return train_test_split(*SMOTE().fit_resample(X, y))\n"
        'if __name__ == "__main__":\n    print(pd.read_csv("clean.csv"))\n',
    )
    assert "IMB101" in {each.code for each in findings_of(text, tmp_path)}


STEPS = {
    "copy": "",
    "balance": "X, y = SMOTE().fit_resample(X, X.fraud)",
    "split": "parts = train_test_split(X, stratify=X.fraud)",
}
scripts = st.tuples(st.integers(0, 4), st.sampled_from(sorted(STEPS)), st.integers(1, 2))


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(scripts, min_size=3, max_size=8))
def test_no_limit_on_links_hides_a_leak(tmp_path_factory, steps):
    """Each script loads a numbered file and saves a later one."""
    code = 'X = pd.read_csv("{}.csv")\n{}\nX.to_csv("{}.csv")\n'
    text = project(**{f"s{n}": code.format(at, STEPS[step], at + gap) for n, (at, step, gap) in enumerate(steps)})
    reaches_a_split = {at for at, step, _ in steps if step == "split"}
    for at, _, gap in sorted(steps, reverse=True):
        if at + gap in reaches_a_split:
            reaches_a_split.add(at)
    leaking = {
        f"s{n}.py" for n, (at, step, gap) in enumerate(steps) if step == "balance" and at + gap in reaches_a_split
    }
    with mock.patch("imbal_audit.workspace.stores.LARGEST_UNIT", 1):
        found = findings_of(text, tmp_path_factory.mktemp("project"))
    assert {each.place.path.rpartition("/")[2] for each in found if each.code == "IMB101"} == leaking
