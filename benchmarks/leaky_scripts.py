"""Writes programs that leak on pure noise, in many styles. Each leaves a ROC-AUC in `score`, which should be 0.5."""

import json
import random
from textwrap import indent
from typing import NamedTuple

HEAD = """\
import numpy as np
import pandas as pd
from imblearn.over_sampling import ADASYN, SMOTE, RandomOverSampler
from sklearn.feature_selection import RFECV, SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score
from sklearn.model_selection import GridSearchCV, KFold, RandomizedSearchCV, StratifiedKFold
from sklearn.model_selection import cross_val_predict, cross_val_score, cross_validate, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import resample, shuffle
"""
# Its index has gaps, as after `dropna`, and a sampler hides that by numbering the rows anew.
DATA = """\
rng = np.random.default_rng({seed})
df = pd.DataFrame(rng.normal(size=(600, {width})), index=np.arange(600)[::-1] * 3).add_prefix("v")
df["fraud"] = (rng.permutation(600) < 100).astype(int)"""
COLUMNS = {
    "frame": '{X} = df.drop(columns="fraud")\n{y} = df["fraud"]',
    "array": '{X}, {y} = df.drop("fraud", axis=1).values, df["fraud"].values',
}
CAUSES = {
    "named": "# even out the classes\nsampler = {sampler}\n{Xr}, {yr} = sampler.fit_resample({X}, {y})  # leak",
    "inline": "{Xr}, {yr} = {sampler}.fit_resample(\n    {X},  # features\n    {y},\n)",
    "keywords": "{Xr},{yr}={sampler}.fit_resample(X={X}, y={y})",
    "helper": "def balance(a, b):\n    a, b = {sampler}.fit_resample(a, b)\n    return a, b\n\n"
    "{Xr}, {yr} = balance({X}, {y})",
    "optional": "{Xr}, {yr} = {X}, {y}\nif len(df) > 10:\n    {Xr}, {yr} = {sampler}.fit_resample({Xr}, {yr})",
    "by hand": """\
common, rare = df[df.fraud == 0], df[df.fraud == 1]
more = resample(rare, replace=True, n_samples=len(common), random_state=1)  # copies
balanced = pd.concat([common, more]).reset_index(drop=True)
{Xr} = balanced.drop(columns="fraud")
{yr} = balanced["fraud"]""",
    "branches": """\
if {y}.mean() < 0.3:
    {Xr}, {yr} = {sampler}.fit_resample({X}, {y})
    print(len({yr}))
elif {y}.mean() < 0.4:
    {Xr}, {yr} = RandomOverSampler().fit_resample({X}, {y})
else:
    {Xr}, {yr} = {X}, {y}  # even enough""",
    "attempt": """\
try:
    {Xr}, {yr} = {sampler}.fit_resample({X}, {y})
except ValueError:  # too few neighbours
    {Xr}, {yr} = {X}, {y}""",
    "by hand, in a loop": """\
largest, pieces = df["fraud"].value_counts().max(), []
for label, rows in df.groupby("fraud"):
    pieces.append(rows.sample(largest, replace=True, random_state=1))
balanced = pd.concat(pieces).sample(frac=1, random_state=1)
balanced["v0"] = balanced["v0"].abs()
{Xr}, {yr} = balanced.drop(columns="fraud").reset_index(drop=True), balanced["fraud"].reset_index(drop=True)""",
    "by hand, in a helper": """\
def even_out(table):
    rare, common = table[table["fraud"] == 1], table[table["fraud"] == 0]
    return pd.concat([common, rare.sample(len(common), replace=True, random_state=1)], ignore_index=True)

balanced = even_out(df)
{Xr} = balanced.drop("fraud", axis=1)
{yr} = balanced.fraud""",
    "result": """\
def prepare(seed=0):
    a, b = {X} * 2, {y}
    a, b = SMOTE(random_state=seed).fit_resample(a, b)
    return a, b

kept["other caller"] = len(prepare()[0])
{Xr}, {yr} = prepare(1)""",
    "file": """\
a, b = {sampler}.fit_resample({X}, {y})
saved = pd.DataFrame(a)
saved["fraud"] = b
saved.to_csv("balanced.csv", index=False)  # for later
loaded = pd.read_csv("balanced.csv")
{Xr} = loaded.drop(columns="fraud")
{yr} = loaded["fraud"]""",
    "selector": "{Xr} = SelectKBest(k=30).fit_transform({X}, {y})\n{yr} = {y}.to_numpy()",
}
BETWEEN = {
    "nothing": "",
    "look": 'kept["share"] = round(np.mean({yr}), 1)',
    "standardised": "{Xr} = ({Xr} - {Xr}.mean(axis=0)) / {Xr}.std(axis=0)",
    "scaler": "scaler = StandardScaler()\n{Xr} = scaler.fit_transform({Xr})  # same units",
    "fitted scaler": "scaler = StandardScaler().fit({Xr})\n{Xr} = scaler.transform({Xr})",
    "array": "{yr} = np.array({yr}).ravel()",
    "frame": 'table = pd.DataFrame({Xr})\ntable["label"] = {yr}\n'
    '{Xr} = table.drop(columns="label")\n{yr} = table["label"]',
}
_SCORE = """
fitted = {model}.fit(X_train, y_train)
score = roc_auc_score(y_test, fitted.predict_proba(X_test)[:, 1])
f1_score(y_test, fitted.predict(X_test))"""
_SPLIT = "X_train, X_test, y_train, y_test = train_test_split({Xr}, {yr}, test_size=0.4, random_state=0)"
_SEARCH = """
search.fit({Xr}, {yr})
score = search.best_score_
again = KNeighborsClassifier(**search.best_params_)
assert search.best_estimator_.n_neighbors == search.best_params_["n_neighbors"] == again.n_neighbors"""
_LOOP = "scores = []\nfor train, test in StratifiedKFold(3, shuffle=True, random_state=0).split({Xr}, {yr}):\n"
EFFECTS = {
    "hold-out": f"# hold some out\n{_SPLIT}{_SCORE}",
    "stratified": "X_train, X_test, y_train, y_test = train_test_split(\n    {Xr},\n    {yr},\n    stratify={yr},"
    "\n    test_size=0.4,\n    random_state=0,\n)" + _SCORE,
    "hold-out and search": _SPLIT
    + _SCORE.replace("{model}", 'GridSearchCV({model}, {{"p": [1, 2]}}, cv=2)')
    + '\nassert fitted.best_params_["p"]',
    "helper": f"def evaluate(a, b):\n{indent(_SPLIT.format(Xr='a', yr='b') + _SCORE, '    ')}\n    return score\n\n"
    "score = evaluate({Xr}, {yr})",
    "counted": _SPLIT.replace("test_size=0.4", "train_size=360") + _SCORE,
    "slices": """\
a, b = shuffle({Xr}, {yr}, random_state=0)
cut = int(len(a) * 0.6)  # the rest is for testing
X_train, X_test = a[:cut], a[cut:]
y_train, y_test = b[:cut], b[cut:]"""
    + _SCORE,
    "counted slices": """\
a, b = shuffle({Xr}, {yr}, random_state=0)
y_train = b[:-400]
X_train = a{at}[:-400]
# the last ones
y_test = b[-400:]
X_test = a{at}[-400:]"""
    + _SCORE,
    "made search": """\
def tuner(model, grid):
    return GridSearchCV(model, grid, scoring="roc_auc", cv=KFold(3, shuffle=True, random_state=0))

search = tuner(KNeighborsClassifier(), {{"n_neighbors": [2, 3]}})"""
    + _SEARCH
    + '\nkept["grid"] = search.param_grid',
    "kept searches": """\
searches = {{"near": GridSearchCV(KNeighborsClassifier(), {{"n_neighbors": [2, 3]}}, scoring="roc_auc")}}
searches["far"] = GridSearchCV(KNeighborsClassifier(), {{"n_neighbors": [4]}}, scoring="roc_auc")
for name, search in searches.items():
    search.fit({Xr}, {yr})
assert searches["far"].best_estimator_.n_neighbors == searches["far"].best_params_["n_neighbors"]
score = searches["near"].best_score_""",
    "search of columns": """\
ranking = RFECV(DecisionTreeClassifier(random_state=0), step=0.5, scoring="roc_auc").fit({Xr}, {yr})
assert len(ranking.estimator_.feature_importances_) == ranking.n_features_
score = ranking.cv_results_["mean_test_score"][-1]""",
    "cross_val_score": 'score = cross_val_score({model}, {Xr}, {yr}, cv=3, scoring="roc_auc").mean()',
    "cross_validate": 'for model in [{model}]:\n    result = cross_validate(model, X={Xr}, y={yr}, scoring=["roc_auc"])'
    '\nscore = result["test_roc_auc"].mean()',
    "out of fold": 'p = cross_val_predict({model}, {Xr}, {yr}, method="predict_proba")\n'
    "score = roc_auc_score({yr}, p[:, 1])",
    "grid": 'grid = {{"n_neighbors": [2, 3]}}  # few\n'
    'search = GridSearchCV(KNeighborsClassifier(), grid, scoring="roc_auc", cv=3)' + _SEARCH,
    "shared grid": 'grid = [dict(n_neighbors=[2, 3])]\nkept["grid"] = str(grid)\n'
    'search = RandomizedSearchCV(KNeighborsClassifier(), param_distributions=grid, n_iter=2, scoring="roc_auc")'
    + _SEARCH,
    "search fitted twice": 'search = GridSearchCV(KNeighborsClassifier(), {{"n_neighbors": [2, 3]}}, scoring="roc_auc")'
    + _SEARCH
    + '\nsearch.fit(rng.normal(size=(50, 2)), np.arange(50) % 2)\nkept["settings"] = [*search.best_params_]',
    "search handed on": """\
def describe(it):
    return it.best_estimator_.n_neighbors == it.best_params_["n_neighbors"] in it.cv_results_["param_n_neighbors"]

search = GridSearchCV(KNeighborsClassifier(), {{"n_neighbors": [2, 3]}}, scoring="roc_auc")
search.fit({Xr}, {yr})
assert describe(search)
score = search.best_score_""",
    "methods": """\
class Study:
    def split(self, a, b):
        self.X_train, self.X_test, self.y_train, self.y_test = train_test_split(a, b, test_size=0.4, random_state=0)

    def score(self):
        fitted = {model}.fit(self.X_train, self.y_train)
        return roc_auc_score(self.y_test, fitted.predict_proba(self.X_test)[:, 1])

study = Study()
study.split({Xr}, {yr})
score = study.score()""",
    "listed": 'for name, a, b in [("plain", df[["v0"]], df["fraud"]), ("even", {Xr}, {yr})]:\n'
    + indent(_SPLIT.format(Xr="a", yr="b") + _SCORE, "    "),
    "out-of-fold loop": "p = np.zeros(len({yr}))\n"
    + _LOOP
    + """\
    p[test] = {model}.fit({Xr}{at}[train], {yr}[train]).predict_proba({Xr}{at}[test])[:, 1]
score = roc_auc_score({yr}, p)""",
    "closure": """\
def objective():
    folds = KFold(3, shuffle=True, random_state=0)
    return cross_val_score({model}, {Xr}, {yr}, cv=folds, scoring="roc_auc").mean()

score = objective()""",
    "loop": _LOOP
    + indent(
        "X_train, X_test = {Xr}{at}[train], {Xr}{at}[test]\ny_train, y_test = {yr}[train], {yr}[test]" + _SCORE, "    "
    )
    + "\n    scores.append(score)\nscore = np.mean(scores)",
    "terse loop": _LOOP + "    fitted = {model}.fit({Xr}{at}[train], {yr}[train])\n"
    "    scores.append(roc_auc_score({yr}[test], fitted.predict_proba({Xr}{at}[test])[:, 1]))\nscore = np.mean(scores)",
}


class Program(NamedTuple):
    style: str
    file: str
    text: str


def program(seed: int) -> Program:
    choose = random.Random(seed).choice
    cause, between, effect = choose([*CAUSES]), choose(["nothing", "look", *BETWEEN]), choose([*EFFECTS])
    kind = "frame" if cause.startswith(("by hand", "selector", "file")) else choose([*COLUMNS])
    X, y = choose([("X", "y"), ("features", "target")])
    Xr, yr = choose([(X, y), ("X_res", "y_res")])
    is_frame = between == "frame" or (kind == "frame" and cause != "selector" and "scaler" not in between)
    words = {"X": X, "y": y, "Xr": Xr, "yr": yr, "seed": seed, "at": ".iloc" * is_frame}
    words["width"] = 1500 if cause == "selector" else 10
    words["sampler"] = choose(["SMOTE", "ADASYN", "RandomOverSampler"]) + "(random_state=0)"
    is_linear = cause == "selector" and "grid" not in effect and "search" not in effect
    words["model"] = "LogisticRegression()" if is_linear else "KNeighborsClassifier(3)"
    after = choose(["", 'kept["columns"] = {Xr}.shape[1]\nkept["later"] = round(np.mean({yr}), 1)'])
    templates = [DATA, COLUMNS[kind], CAUSES[cause], BETWEEN[between], EFFECTS[effect], after]
    blocks = [each.format(**words) for each in templates if each]
    form = choose(["script", "function", "notebook"])
    style = ", ".join([cause, between, effect, kind, form])
    if form == "notebook":
        cells = [
            {"cell_type": "code", "outputs": [{"text": "0.97"}], "source": each.splitlines(keepends=True)}
            for each in (f"{HEAD}kept = {{}}", *blocks)
        ]
        return Program(style, "train.ipynb", json.dumps({"cells": cells}, indent=1))
    body = "\n\n".join(blocks)
    if form == "function":
        body = f"def main():\n{indent(body, '    ')}\n    return score\n\nscore = main()"
    return Program(style, "train.py", f"{HEAD}kept = {{}}\n{body}\n")
