"""Where a finding sits, the story that it tells, and that one fault gets one finding."""

from tests.audit_core.projects import findings_of

START = '#imports\nframe = pd.read_csv("claims.csv")\nX, y = frame[["a"]], frame.fraud\n'
FIRST_LINE = 13  # of what follows START
SPLIT = "X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y)\n"


def told(text, folder, *codes):
    findings = [each for each in findings_of(text, folder) if not codes or each.code in codes]
    return [(each.code, [(place.path.rpartition("/")[2], place.line) for place in each.places]) for each in findings]


def test_story_runs_through_calls_and_files_in_order(tmp_path):
    project = """--- balance.py
from imblearn.over_sampling import SMOTE
def balance(frame):
    return SMOTE().fit_resample(frame, frame.fraud)[0]
--- prepare.py
import pandas as pd
from balance import balance
even = balance(pd.read_csv("raw.csv"))
even.to_csv("even.csv")
--- a_train.py
import pandas as pd
from sklearn.model_selection import train_test_split
frame = pd.read_csv("even.csv")
train, test = train_test_split(frame, stratify=frame.fraud)"""
    story = [("balance.py", 3), ("prepare.py", 3), ("prepare.py", 4), ("a_train.py", 3), ("a_train.py", 4)]
    assert told(project, tmp_path) == [("IMB101", story)]


def test_a_leak_into_a_split_and_then_a_search_is_one_finding(tmp_path):
    text = f"{START}X, y = SMOTE().fit_resample(X, y)\n{SPLIT}"
    text += 'search = GridSearchCV(LogisticRegression(), {}, scoring="f1").fit(X_train, y_train)\n'
    text += "print(f1_score(y_test, search.predict(X_test)))"
    assert told(text, tmp_path) == [("IMB101", [("train.py", FIRST_LINE), ("train.py", FIRST_LINE + 1)])]


def test_only_the_test_side_is_an_error(tmp_path):
    text = f"{START}{SPLIT}X_train, y_train = SMOTE().fit_resample(X_train, y_train)\n"
    text += "X_test, y_test = SMOTE().fit_resample(X_test, y_test)\n"
    text += "print(f1_score(y_test, LogisticRegression().fit(X_train, y_train).predict(X_test)))"
    assert told(text, tmp_path) == [
        ("IMB105", [("train.py", FIRST_LINE + 1)]),
        ("IMB103", [("train.py", FIRST_LINE + 2), ("train.py", FIRST_LINE + 3)]),
    ]


def test_a_line_in_a_loop_gets_one_finding(tmp_path):
    text = f"{START}for sampler in (SMOTE(), ADASYN(), RandomOverSampler()):\n"
    text += '    print(cross_val_score(LogisticRegression(), *sampler.fit_resample(X, y), scoring="f1"))'
    assert [code for code, _ in told(text, tmp_path)] == ["IMB102"]


def test_two_metrics_of_one_sweep_are_one_finding(tmp_path):
    text = f"""{START}{SPLIT}scores = LogisticRegression().fit(X_train, y_train).predict_proba(X_test)[:, 1]
results = []
for cut in np.linspace(0, 1, 9):
    flagged = scores >= cut
    results.append({{"f1": f1_score(y_test, flagged), "recall": recall_score(y_test, flagged)}})
print(max(results, key=lambda result: result["f1"]), max(results, key=lambda result: result["recall"]))"""
    assert [code for code, _ in told(text, tmp_path)] == ["IMB106"]


def test_wrong_pipeline_names_the_right_import(tmp_path):
    text = "#imports\nfrom sklearn.pipeline import make_pipeline\nmodel = make_pipeline(SMOTE(), LogisticRegression())"
    (finding,) = findings_of(text, tmp_path)
    assert "from imblearn.pipeline import make_pipeline" in finding.advice


def test_accuracy_only_sits_on_the_held_out_score(tmp_path):
    text = f"{START}{SPLIT}model = LogisticRegression().fit(X_train, y_train)\n"
    text += "print(model.score(X_train, y_train))\nprint(model.score(X_test, y_test))"
    assert told(text, tmp_path) == [("IMB201", [("train.py", FIRST_LINE + 3), ("train.py", FIRST_LINE + 2)])]


def test_broken_yaml_that_the_code_loads_is_named(tmp_path):
    project = "--- params.yaml\ndata:\n\tout: a.csv\n--- chart.yaml\n{{ template\n--- train.py\n#imports\nimport yaml\n"
    (finding,) = findings_of(project + 'settings = yaml.safe_load(open("params.yaml"))', tmp_path)
    assert finding.code == "IMB001"
    assert "params.yaml" in finding.message
    assert "line 2" in finding.message


def test_crossed_arguments_are_traced_to_the_call_and_the_helper_is_left_alone(tmp_path):
    text = f"""{START}{SPLIT}def recall(y_true, y_pred):
    return [each(y_true, y_pred) for each in (recall_score,)]
def report(labels, guesses):
    print(recall(labels, guesses))
report(LogisticRegression().fit(X_train, y_train).predict(X_test), y_test)"""
    (finding,) = (each for each in findings_of(text, tmp_path) if each.code == "IMB207")
    assert [place.line for place in finding.places] == [FIRST_LINE + 2, FIRST_LINE + 5]
    assert finding.fix is None


def test_one_swap_that_reaches_two_metrics_fails_once(tmp_path):
    code = f"""{START}{SPLIT}def report(y_true, y_pred):
    print(recall_score(y_true, y_pred))
    print(classification_report(y_true, y_pred))
report(LogisticRegression().fit(X_train, y_train).predict(X_test), y_test)"""
    levels = [(each.code, each.level) for each in findings_of(code, tmp_path)]
    assert levels == [("IMB207", "error"), ("IMB207", "note")]
