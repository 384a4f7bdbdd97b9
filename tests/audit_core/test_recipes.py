"""The edit that each recipe makes, and the code that it must leave alone."""

import json
import re
from textwrap import dedent

import pytest

from imbal_audit.audit import Auditor
from imbal_audit.configuration import Options
from imbal_audit.fixes import mending
from imbal_audit.fixes.mending import Draft, Mender

HEAD = """\
import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import Pipeline, make_pipeline
from imblearn.under_sampling import RandomUnderSampler
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, auc, average_precision_score, classification_report
from sklearn.metrics import f1_score, precision_recall_curve
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict, cross_val_score, train_test_split
from sklearn.preprocessing import StandardScaler
df = pd.read_csv("claims.csv")
X, y = df.drop(columns="fraud"), df["fraud"]
sm, sc, model = SMOTE(), StandardScaler(), LogisticRegression()
"""
PHRASES = {
    "RESAMPLE": "Xr, yr = sm.fit_resample(X, y)",
    "AT_MOST": "lambda y, counts=n: {label: min(n, (y == label).sum()) for label, n in counts.items()}",
    "PARTS": "X1, X2, y1, y2",
    "SPLIT": "X1, X2, y1, y2 = train_test_split(X, y, stratify=y)",
    "SCORE": "print(f1_score(y2, model.fit(X1, y1).predict(X2)))",
    "CURVE": "s = model.fit(X1, y1).predict_proba(X2)[:, 1]\np, r, cuts = precision_recall_curve(y2, s)",
}
# Lines with `-` go, and lines with `+` come.
MENDED = {
    "IMB101 comments move along": """
        -# balance
        -RESAMPLE  # why
        -PARTS = train_test_split(Xr, yr)
        +SPLIT
        +# balance
        +X1, y1 = sm.fit_resample(X1, y1)  # why
        SCORE""",
    "IMB101 other readers keep their rows": """
        +X_real, y_real = X, y
        X, y = sm.fit_resample(X, y)
        print(y.value_counts())
        -SPLIT
        +PARTS = train_test_split(X_real, y_real, stratify=y_real)
        +X1, y1 = sm.fit_resample(X1, y1)
        SCORE""",
    "IMB101 a number of rows keeps its share": """
        RESAMPLE
        -PARTS = train_test_split(Xr, yr, test_size=80)
        +PARTS = train_test_split(X, y, test_size=80 / len(yr), stratify=y)
        +X1, y1 = sm.fit_resample(X1, y1)
        SCORE""",
    "IMB101 counts that are filled in later": """
        n = {}
        n[0] = 150
        -sm = RandomUnderSampler(sampling_strategy=n)
        -RESAMPLE
        -PARTS = train_test_split(Xr, yr)
        +sm = RandomUnderSampler(sampling_strategy=AT_MOST)
        +SPLIT
        +X1, y1 = sm.fit_resample(X1, y1)
        SCORE""",
    "IMB101 slices": """
        -RESAMPLE
        -cut = len(Xr) * 3 // 4
        -y1, y2 = yr[:cut], yr[cut:]
        -X1 = Xr.iloc[:cut, :]
        -X2 = Xr.iloc[cut:, :]
        +PARTS = train_test_split(X, y, train_size=3 / 4, shuffle=False)
        +X1, y1 = sm.fit_resample(X1, y1)
        SCORE""",
    "IMB102 searches in a list": """
        -RESAMPLE
        for name, search in [("a", GridSearchCV(model, {"C": [1]}, scoring="f1", refit=False))]:
        -    search.fit(Xr, yr)
        +    search_settings = search.get_params(deep=False)
        +    search.set_params(estimator=Pipeline([("sampler", sm), ("model", search.estimator)]))
        +    search.set_params(param_grid={f"model__{name}": values for name, values in search.param_grid.items()})
        +    search.fit(X, y)
        +    search.set_params(**search_settings)
            print(search.best_score_)""",
    "IMB102 a sampler that names its categories": """
        from imblearn.over_sampling import SMOTENC
        sm = SMOTENC(categorical_features=[0])
        -RESAMPLE
        -print(cross_val_score(model, Xr, yr, scoring="f1"))
        +print(cross_val_score(make_pipeline(sm, model), X, y, scoring="f1"))""",
    "IMB101 a split that moves up leaves each heading with its code": """
        +# split
        +df_train, df_test = train_test_split(df, stratify=df["fraud"])
        # balance
        -even = pd.concat([df[df.fraud == 1], df[df.fraud == 0].sample(frac=0.3)])
        -# split
        -PARTS = train_test_split(even[["v0"]], even["fraud"])
        +even = pd.concat([df_train[df_train.fraud == 1], df_train[df_train.fraud == 0].sample(frac=0.3)])
        +X2, y2 = df_test[["v0"]], df_test["fraud"]
        +X1, y1 = even[["v0"]], even["fraud"]
        SCORE""",
    "IMB102 each setting that a search tried": """
        -RESAMPLE
        -s = GridSearchCV(model, {"C": [1]}, scoring="f1").fit(Xr, yr)
        +s = GridSearchCV(Pipeline([("sampler", sm), ("model", model)]), {"model__C": [1]}, scoring="f1").fit(X, y)
        +# The results as they would be without the pipeline.
        +s.cv_results_["params"] = [{name.removeprefix("model__"): value for name, value in each.items()} \
for each in s.cv_results_["params"]]
        print(s.cv_results_["params"][0]["C"])""",
    "IMB102 a selector with folds": """
        from sklearn.feature_selection import SequentialFeatureSelector as Forward
        -RESAMPLE
        -print(Forward(model, scoring="f1", cv=2).fit(Xr, yr).get_support())
        +print(Forward(Pipeline([("sampler", sm), ("model", model)]), scoring="f1", cv=2).fit(X, y).get_support())""",
    "IMB210 the scaler stays outside, since later code scales for itself": """
        from sklearn.calibration import CalibratedClassifierCV
        SPLIT
        -X1, y1 = sm.fit_resample(X1, y1)
        X1 = sc.fit_transform(X1)
        -model = CalibratedClassifierCV(model).fit(X1, y1)
        +model = CalibratedClassifierCV(Pipeline([("sampler", sm), ("model", model)])).fit(X1, y1)
        assert abs(model.predict_proba(sc.transform(X2))[:, 1].mean() - y.mean()) < 0.05""",
    "IMB101 on a condition": """
        -if df.size > 9:
        -  X, y = sm.fit_resample(X, y)
        SPLIT
        +if df.size > 9:
        +  X1, y1 = sm.fit_resample(X1, y1)
        SCORE""",
    "IMB101 all rows, before the split": """
        +SPLIT
        -RESAMPLE
        +Xr, yr = sm.fit_resample(X1, y1)
        model.fit(Xr, yr)
        -SPLIT
        print(f1_score(y2, model.predict(X2)))""",
    "IMB101 by hand": """
        -legit, fraud = df[df.fraud == 0], df[df.fraud == 1]
        -few = legit.sample(150, random_state=2)
        +df_train, df_test = train_test_split(df, stratify=df["fraud"])
        +legit, fraud = df_train[df_train.fraud == 0], df_train[df_train.fraud == 1]
        +few = legit.sample(min(150, len(legit)), random_state=2)
        both = pd.concat([few, fraud])
        +X2 = df_test.drop(columns="fraud")
        X = both.drop(columns="fraud")
        +y2 = df_test["fraud"]
        y = both["fraud"]
        -SPLIT
        +X1, y1 = X, y
        SCORE""",
    "IMB101 by hand, after a filter that the held-out rows need too": """
        df = df[df.v0 != 0]
        -both = pd.concat([df[df.fraud == 0].sample(frac=0.5), df[df.fraud == 1]])
        -train, test = train_test_split(both)
        +train, test = train_test_split(df, stratify=df["fraud"])
        +both = pd.concat([train[train.fraud == 0].sample(frac=0.5), train[train.fraud == 1]])
        +train = both
        print(f1_score(test.fraud, model.fit(train[["v0"]], train.fraud).predict(test[["v0"]])))""",
    "IMB101 with a fallback": """
        +SPLIT
        try:
        -    RESAMPLE
        +    Xr, yr = sm.fit_resample(X1, y1)
        except ValueError:
        -    Xr, yr = X, y
        -PARTS = train_test_split(Xr, yr)
        +    Xr, yr = X1, y1
        +X1, y1 = Xr, yr
        SCORE""",
    "IMB101 the held-out rows take the statistics of the training rows": """
        -X, y = sm.fit_resample(X, y)
        +X, X2, y, y2 = train_test_split(X, y, stratify=y)
        +X, y = sm.fit_resample(X, y)
        +X2 = np.reshape(np.array(X2), (-1, 4))
        X = np.reshape(np.array(X), (-1, 4))
        +X2 = X2 - np.mean(X)
        X = X - np.mean(X)
        -SPLIT
        +X1, y1 = X, y
        SCORE""",
    "IMB101 the real rows change later": """
        -RESAMPLE
        +Xr = X.copy()
        X["v0"] = 0
        -PARTS = train_test_split(Xr, yr)
        +PARTS = train_test_split(Xr, y, stratify=y)
        +X1, y1 = sm.fit_resample(X1, y1)
        SCORE""",
    "IMB101 a function's result": """
        def prepare(table):
            a, b = table.drop(columns="fraud"), table["fraud"]
        -    sampler = SMOTE(random_state=1)
        -    a, b = sampler.fit_resample(a, b)
            return a, b
        X, y = prepare(df)
        SPLIT
        +X1, y1 = SMOTE(random_state=1).fit_resample(X1, y1)
        SCORE""",
    "IMB101 a function that chooses its sampler": """
        def prepare(a, b, settings):
        +    chosen_sampler = None
            if settings["even"]:
        -        a, b = sm.fit_resample(a, b)
        -    return a * 2, b
        -X, y = prepare(X, y, dict(even=df.size))
        +        chosen_sampler = sm
        +    return a * 2, b, chosen_sampler
        +X, y, sampler = prepare(X, y, dict(even=df.size))
        SPLIT
        +if sampler is not None:
        +    X1, y1 = sampler.fit_resample(X1, y1)
        SCORE""",
    "IMB101 through an object's attributes": """
        class Study:
            def load(self):
                self.X, self.y = X, y
        -        self.X, self.y = SMOTE().fit_resample(self.X, self.y)
            def run(self):
                PARTS = train_test_split(self.X, self.y, stratify=self.y)
        +        X1, y1 = SMOTE().fit_resample(X1, y1)
                SCORE
        study = Study()
        study.load()
        study.run()""",
    "IMB101 one of several data sets": """
        -for a, b in [(X, y), sm.fit_resample(X, y)]:
        +for a, b, sampler in [(X, y, None), (X, y, sm)]:
            PARTS = train_test_split(a, b, stratify=b)
        +    if sampler is not None:
        +        X1, y1 = sampler.fit_resample(X1, y1)
            SCORE""",
    "IMB101 a split that is returned": """
        def parts(X, y):
        -    X, y = sm.fit_resample(X, y)
        -    return train_test_split(X, y, stratify=y)
        +    X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y)
        +    X_train, y_train = sm.fit_resample(X_train, y_train)
        +    return X_train, X_test, y_train, y_test
        PARTS = parts(X, y)
        SCORE""",
    "IMB101 a saved file": """
        -Xr, yr = SMOTE().fit_resample(X, y)
        -pd.concat([Xr, yr], axis=1).to_csv("claims_smote.csv")
        -df = pd.read_csv("claims_smote.csv")
        +pd.concat([X.reset_index(drop=True), y.reset_index(drop=True)], axis=1).to_csv("claims_real.csv")
        +df = pd.read_csv("claims_real.csv")
        X, y = df.drop(columns="fraud"), df["fraud"]
        SPLIT
        +X1, y1 = SMOTE().fit_resample(X1, y1)
        SCORE""",
    "IMB101 a helper that splits, and its other caller": """
        -def evaluate(X, y):
        +def evaluate(X, y, sampler=None):
            SPLIT
        +    if sampler is not None:
        +        X1, y1 = sampler.fit_resample(X1, y1)
            SCORE
        evaluate(X, y)
        -RESAMPLE
        -evaluate(Xr, yr)
        +evaluate(X, y, sampler=sm)
        -Xr, yr = SMOTE().fit_resample(X, y)
        -evaluate(Xr, yr)
        +evaluate(X, y, sampler=SMOTE())""",
    "IMB101 other callers keep their own strata": """
        -def evaluate(X, y, groups=None):
        -    PARTS = train_test_split(X, y, stratify=groups)
        +def evaluate(X, y, groups=None, sampler=None):
        +    PARTS = train_test_split(X, y, stratify=y if sampler is not None else groups)
        +    if sampler is not None:
        +        X1, y1 = sampler.fit_resample(X1, y1)
            SCORE
        evaluate(X, y, X["v0"] > 0)
        -RESAMPLE
        -evaluate(Xr, yr)
        +evaluate(X, y, sampler=sm)""",
    "IMB102 a helper that cross-validates": """
        -def evaluate(X, y):
        -    print(cross_val_score(model, X, y, scoring="f1"))
        +def evaluate(X, y, sampler=None):
        +    print(cross_val_score(make_pipeline(sampler, model), X, y, scoring="f1"))
        evaluate(X, y)
        -RESAMPLE
        -evaluate(Xr, yr)
        +evaluate(X, y, sampler=sm)""",
    "IMB102 a search's results": """
        -RESAMPLE
        -search = GridSearchCV(model, {'C': [1]}, scoring="f1").fit(Xr, yr)
        +search = GridSearchCV(Pipeline([("sampler", sm), ("model", model)]), {'model__C': [1]}, scoring="f1").fit(X, y)
        +# The results as they would be without the pipeline.
        +search.best_estimator_ = search.best_estimator_[-1]
        +search.best_params_ = {name.removeprefix("model__"): value for name, value in search.best_params_.items()}
        print(search.best_params_['C'], search.best_estimator_.C)""",
    "IMB102 a search inside the sampler's pipeline": """
        -search = GridSearchCV(model, {"C": [1]})
        -both = make_pipeline(SMOTE(), search)
        +search = GridSearchCV(Pipeline([("sampler", SMOTE()), ("model", model)]), {"model__C": [1]})
        +both = search
        both.fit(X, y)
        +# The results as they would be without the pipeline.
        +search.best_estimator_ = search.best_estimator_[-1]
        +search.best_params_ = {name.removeprefix("model__"): value for name, value in search.best_params_.items()}
        print(search.best_score_, both.predict(X))""",
    "IMB102 branches choose the sampler": """
        +chosen_sampler = None
        if df.size > 9:
        -    RESAMPLE
        -else:
        -    Xr, yr = X, y
        -print(cross_val_score(model, Xr, yr, scoring="f1"))
        +    chosen_sampler = sm
        +print(cross_val_score(make_pipeline(chosen_sampler, model), X, y, scoring="f1"))""",
    "IMB102 a branch without a sampler keeps its features": """
        for name in "ab":
            a, b = X * 2, y
        +    chosen_sampler = None
            if name == "b":
        -        a, b = sm.fit_resample(X * 3, y)
        -    print(cross_val_score(model, a, b, scoring="f1"))
        +        a = X * 3
        +        chosen_sampler = sm
        +    print(cross_val_score(make_pipeline(chosen_sampler, model), a, y, scoring="f1"))""",
    "IMB102 a branch takes the resampled rows": """
        RESAMPLE
        +chosen_sampler = None
        a, b = X, y
        if df.size > 9:
        +    chosen_sampler = sm
            a, b = Xr, yr
        model.fit(a, b)
        -print(cross_val_score(model, a, b, scoring="f1"))
        +print(cross_val_score(make_pipeline(chosen_sampler, model), X, y, scoring="f1"))""",
    "IMB102 by hand, and rows that are dropped later still are": """
        legit, fraud = df[df.fraud == 0], df[df.fraud == 1]
        -df = pd.concat([legit.sample(len(fraud)), fraud])
        df = df.drop(df[df.v0 > 2].index)
        -print(cross_val_score(model, df[["v0"]], df.fraud, scoring="f1"))
        +print(cross_val_score(make_pipeline(RandomUnderSampler(), model), df[["v0"]], df.fraud, scoring="f1"))""",
    "IMB103 renamed": """
        SPLIT
        -Xr, yr = sm.fit_resample(X2, y2)
        -print(f1_score(yr, model.fit(X1, y1).predict(Xr)))
        +SCORE""",
    "IMB103 where a helper is called": """
        def balance(a, b):
            return sm.fit_resample(a, b)
        SPLIT
        X1, y1 = balance(X1, y1)
        -X2, y2 = balance(X2, y2)  # as well
        +# as well
        SCORE""",
    "IMB107 some columns": """
        -X[["v0"]] = sc.fit_transform(X[["v0"]])
        SPLIT
        +X1[["v0"]] = sc.fit_transform(X1[["v0"]])
        +X2[["v0"]] = sc.transform(X2[["v0"]])
        SCORE""",
    "IMB107 a column, before the features are taken": """
        +df, df_test = train_test_split(df, stratify=df["fraud"])
        df["size"] = sc.fit_transform(df[["v0"]])
        +df_test["size"] = sc.transform(df_test[["v0"]])
        +X2, y2 = df_test.drop(columns=["v0", "fraud"]), df_test["fraud"]
        X, y = df.drop(columns=["v0", "fraud"]), df["fraud"]
        -SPLIT
        +X1, y1 = X, y
        SCORE""",
    "IMB107 a frame keeps its index": """
        -X = pd.DataFrame(sc.fit_transform(X), columns=X.columns)
        SPLIT
        +X1 = pd.DataFrame(sc.fit_transform(X1), columns=X1.columns, index=X1.index)
        +X2 = pd.DataFrame(sc.transform(X2), columns=X2.columns, index=X2.index)
        SCORE""",
    "IMB107 after the split": """
        SPLIT
        -sc.fit(X)
        +sc.fit(X1)
        X1, X2 = sc.transform(X1), sc.transform(X2)
        SCORE""",
    "IMB107 in folds": """
        -X = SelectKBest(k=2).fit_transform(X, y)
        -print(cross_val_score(model, X, y, scoring="f1"))
        +print(cross_val_score(make_pipeline(SelectKBest(k=2), model), X, y, scoring="f1"))""",
    "IMB113 fitted again": """
        SPLIT
        X1 = sc.fit_transform(X1)
        -X2 = sc.fit_transform(X2)
        +X2 = sc.transform(X2)
        SCORE""",
    "IMB113 without a name": """
        SPLIT
        -X1 = StandardScaler().fit_transform(X1)
        -X2 = StandardScaler().fit_transform(X2)
        +scaler = StandardScaler()
        +X1 = scaler.fit_transform(X1)
        +X2 = scaler.transform(X2)
        SCORE""",
    "IMB201 a model's score": """
        SPLIT
        model.fit(X1, y1)
        print(model.score(X2, y2))
        +print(classification_report(y2, model.predict(X2)))""",
    "IMB201 the labels are converted in place": """
        SPLIT
        model.fit(X1, y1)
        print(model.score(X2, pd.Series(y2).reset_index(drop=True)))
        +print(classification_report(pd.Series(y2).reset_index(drop=True), model.predict(X2)))""",
    "IMB201 in folds": """
        scores = cross_val_score(model, X, y, cv=3)
        +print(classification_report(y, cross_val_predict(model, X, y, cv=3)))
        print(scores)""",
    "IMB202 its score stays accuracy": """
        -search = GridSearchCV(model, {"C": [1, 2]}).fit(X, y)
        -print(search.best_params_, search.score(X, y))
        +search = GridSearchCV(model, {"C": [1, 2]}, scoring="balanced_accuracy").fit(X, y)
        +print(search.best_params_, search.best_estimator_.score(X, y))""",
    "IMB206 trapezoids": "SPLIT\nCURVE\n-print(auc(r, p))\n+print(average_precision_score(y2, s))",
    "IMB208 argmax": "SPLIT\nCURVE\n-print(cuts[np.argmax(r >= 0.8)])\n+print(cuts[np.flatnonzero(r >= 0.8)[-1]])",
    "IMB208 where": "SPLIT\nCURVE\n-print(cuts[np.where(r >= 0.8)[0][0]])\n+print(cuts[np.where(r >= 0.8)[0][-1]])",
    "IMB208 next": """
        SPLIT
        CURVE
        -print(next(cut for cut, found in zip(cuts, r) if found >= 0.8))
        +print([cut for cut, found in zip(cuts, r) if found >= 0.8][-1])""",
}
LEAK = "RESAMPLE\nPARTS = train_test_split(Xr, yr)\nSCORE\n"
FOLDS = 'print(cross_val_score(model, X, y, scoring="f1"))'
BY_HAND = """rare = df[df.fraud == 1]
df = pd.concat([rare, df[df.fraud == 0].sample({})])
X, y = df.drop(columns="fraud"), df["fraud"]
"""
SLICES = "X1, X2 = Xr[:cut], Xr[cut:]\ny1, y2 = yr[:cut], yr[cut:]\nSCORE"
SELECTOR = "from sklearn.feature_selection import RFECV\n"
MADE = "def make(grid):\n    {1}\nRESAMPLE\nsearch = make({0})\nsearch.fit(Xr, yr)\nprint(search.best_score_)"
SEARCH = "RESAMPLE\nsearch = GridSearchCV(model, dict(C=[1]){})\nsearch.fit(Xr, yr)\nprint(search.best_score_)\n"
VARIANT = "import smote_variants as sv\nsm = sv.SMOTE()\n"
OWN = "class Own:\n    def fit_resample(self, X, y):\n        return np.r_[X, X[y == 1, :]], np.r_[y, y[y == 1]]\n"
LEFT = [
    ("IMB101", f"{OWN}Xr, yr = Own().fit_resample(X.values, y)\nXr = pd.DataFrame(Xr)\n"
     "PARTS = train_test_split(Xr, yr)\nSCORE", "rows take"),
    ("IMB101", f"{LEAK}X2.values.reshape(80, 4, 1)", "spells out the number of rows"),
    ("IMB101", f"{LEAK}print(Xr.loc[X2.index])", "relies on the index"),
    ("IMB101", LEAK.replace("yr)", "yr, test_size=90, train_size=90)"), "counts its rows"),
    ("IMB101", f"RESAMPLE\ncut = df.size\n{SLICES}", "no plain number or share"),
    ("IMB101", f"RESAMPLE\ncut = 90\n{SLICES}\nprint(df[cut:])", "other code reads `cut`"),
    ("IMB101", f"RESAMPLE\ncut = 90\n{SLICES.replace('y1, y2', 'Xr = Xr + 1;y1, y2')}", "not fixed"),
    ("IMB102", f"{SELECTOR}RESAMPLE\nprint(RFECV(df.model).fit(Xr, yr).cv_results_)", "ranks the columns"),
    ("IMB102", MADE.format("{'C': [1]}", "return GridSearchCV(model, grid) if df.size else model"), "no fix knows"),
    ("IMB101", LEAK.replace("PARTS", "Xr, yr = pd.concat([Xr, X]), pd.concat([yr, y])\nPARTS"), "adds other rows"),
    ("IMB101", f"{BY_HAND.format('len(rare) + 9')}X['v0'] = pd.factorize(X['v0'])[0]\nSPLIT\nSCORE", "differently"),
    ("IMB101", "import glob, random\nsick, well = glob.glob('sick/*'), glob.glob('well/*')\n"
     "well = random.sample(well, len(sick))\nX, y = sick + well, [1] * len(sick) + [0] * len(well)\nSPLIT\nSCORE",
     "no fix knows"),
    ("IMB102", f"{BY_HAND.format('len(rare) + 90')}{FOLDS}", "no sampler draws the same"),
    ("IMB102", f"{BY_HAND.format('len(rare)')}X = df['note']\n{FOLDS}", "single column"),
    ("IMB102", f"X, y = sm.fit_resample(X, y)\nX = np.array(X)[:, :, None]\nX = X - X.mean()\n{FOLDS}", "may not take"),
    ("IMB102", f"def run():\n    {FOLDS}\nrun()\nX, y = sm.fit_resample(X, y)\nrun()", "holds other rows when"),
    ("IMB102", f"def run():\n    {FOLDS}\ndef main():\n    run()\nif df.size:\n    X, y = sm.fit_resample(X, y)\n"
     "main()\nX, y = df[['v0']], df['fraud']\nmain()", "calls `main`"),
    ("IMB102", f"class Run:\n    def go(self):\n        {FOLDS}\nRun().go()\nX, y = sm.fit_resample(X, y)\nRun().go()",
     "calls `go`"),
    ("IMB102", f"{VARIANT}import joblib\n{SEARCH.format('')}joblib.dump(search, 'search.pkl')", "could not be saved"),
    ("IMB102", f"RESAMPLE\nX, y = (Xr, yr) if len(df) > 9 else (X, y)\nX = X * 2\n{FOLDS}", "not always resampled"),
    ("IMB102", f"from ours import Own\nX, y = Own().fit_resample(X.values, y)\nX = pd.DataFrame(X)\n{FOLDS}",
     "may not take"),
    ("IMB102", f"{SEARCH.format('')}print(search.estimator.C)", "needs `estimator`"),
    ("IMB102", SEARCH.format(", scoring=lambda fitted, X, y: -abs(fitted.coef_).sum()"), "reads the model"),
    ("IMB102", "from imblearn.over_sampling import SMOTENC as Mixed\nX, y = Mixed([3]).fit_resample(X, y)\n"
     f"X = X.drop(columns='v0')\n{FOLDS}", "may not take"),
    ("IMB101", f"size = 80\n{LEAK.replace('yr)', 'yr, test_size=size)')}print(X2.iloc[size - 1])", "counts its rows"),
    ("IMB101", "n = 'auto'\nif df.size:\n    n = dict([(0, 150)])\n"
     f"sm = RandomUnderSampler(sampling_strategy=n)\n{LEAK}", "more rows than"),
    ("IMB101", f"sm = make_pipeline(StandardScaler(), SMOTE())\n{LEAK}", "also transforms"),
    ("IMB102", "RESAMPLE\np = cross_val_predict(model, Xr, yr)\nf1_score(yr, p)\nXr['p'] = p", "one prediction for"),
    ("IMB113", "SPLIT\nX1['a'] = sc.fit_transform(X1[['a']])\nX1['b'] = sc.fit_transform(X1[['b']])\n"
     "X2['a'] = sc.fit_transform(X2[['a']])\nSCORE", "other columns"),
    ("IMB113", "from sklearn.preprocessing import LabelEncoder\nSPLIT\ne = LabelEncoder()\n"
     "X1['a'] = e.fit_transform(X1['a'])\nX2['a'] = e.fit_transform(X2['a'])\nSCORE", "new category"),
    ("IMB206", "SPLIT\nCURVE\ns = None\nprint(auc(r, p))", "not at hand"),
]  # fmt: skip


def spelt_out(text):
    return re.sub("|".join(PHRASES), lambda word: PHRASES[word[0]], text) + "\n"


def version(diff, without):
    lines = dedent(diff).strip().split("\n")
    return spelt_out("\n".join(line.lstrip("+-") for line in lines if line[0] != without))


@pytest.fixture
def mend(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".git").mkdir()

    def mend(code, text, name="train.py"):
        (file := tmp_path / name).write_text(text, encoding="utf-8", newline="")
        with Auditor(Options(cache=False, jobs=1, select=[code])) as auditor:
            mender = Mender(auditor, [file], unsafe=True)
            draft = mender.mend(Draft({}, auditor.audit([file])))
        return next((each.decode() for each in draft.buffers.values()), text), " ".join(mender.refusals.values())

    return mend


@pytest.mark.parametrize(("code", "text", "reason"), LEFT)
def test_what_could_break_is_left_and_the_reason_given(mend, code, text, reason):
    after, refusals = mend(code, HEAD + spelt_out(text))
    assert after == HEAD + spelt_out(text)
    assert reason in refusals


@pytest.mark.parametrize("case", MENDED)
def test_the_edit_is_as_shown_and_runs(mend, case):
    import numpy as np
    import pandas as pd

    after, refusals = mend(case[:6], HEAD + version(MENDED[case], "+"))
    assert (after.removeprefix(HEAD), refusals) == (version(MENDED[case], "-"), "")
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 4))).add_prefix("v")
    table.assign(fraud=np.arange(200) % 5 // 4).to_csv("claims.csv", index=False)
    exec(after, {})


def test_a_notebook_is_mended_across_its_cells_and_magics(mend):
    def notebook(*sources):
        cells = [{"cell_type": "code", "outputs": ["é"], "source": each.splitlines(True)} for each in sources]
        return json.dumps({"cells": cells}, indent=1)

    split, score = "%%time\n!ls\nX1, X2, y1, y2 = train_test_split", PHRASES["SCORE"]
    before = notebook(HEAD, f"a = 1\n{PHRASES['RESAMPLE']}", "not Python(", f"{split}(Xr, yr)", score)
    mended = f"{split}(X, y, stratify=y)\nX1, y1 = sm.fit_resample(X1, y1)"
    assert mend("IMB101", before, "a.ipynb") == (notebook(HEAD, "a = 1", "not Python(", mended, score), "")


def test_line_ends_are_kept(mend):
    before, after = (HEAD + version(MENDED["IMB101 comments move along"], sign) for sign in "+-")
    assert mend("IMB101", before.replace("\n", "\r\n").rstrip())[0] == after.replace("\n", "\r\n").rstrip()


def test_rows_that_another_file_imports_stay(mend, tmp_path):
    (tmp_path / "plot.py").write_text("from train import yr\nprint(yr)\n")
    after, _ = mend("IMB101", HEAD + spelt_out(LEAK))
    assert PHRASES["RESAMPLE"] in after
    assert PHRASES["SPLIT"] in after


def test_deep_code_is_refused_without_a_crash(mend):
    text = HEAD + spelt_out(LEAK) + f"z = {'[' * 400}{']' * 400}\n"
    assert mend("IMB101", text)[0] == text


ADVISED = [
    ("IMB101", f"{LEAK}print(Xr.loc[X2.index])", "SPLIT\n    X1, y1 = sm.fit_resample(X1, y1)"),
    ("IMB102", f"RESAMPLE\nX, y = (Xr, yr) if len(df) else (X, y)\n{FOLDS}", "make_pipeline(sm, model)"),
    ("IMB102", f"{BY_HAND.format('len(rare) + 90')}{FOLDS}", "sample(len(rare) + 90) # only from the training part"),
    ("IMB107", "X = sc.fit_transform(X)\nX = np.vstack([X, df])\nSPLIT\nSCORE", "sc.transform(X2)"),
    ("IMB206", "SPLIT\nCURVE\ns = None\nprint(auc(r, p))", "average_precision_score(y2, s)"),
]


@pytest.mark.parametrize(("code", "text", "change"), ADVISED)
def test_without_a_fix_the_advice_is_in_the_users_names(tmp_path, monkeypatch, code, text, change):
    monkeypatch.chdir(tmp_path)
    (file := tmp_path / "train.py").write_text(HEAD + spelt_out(text), encoding="utf-8")
    with Auditor(Options(cache=False, jobs=1, select=[code])) as auditor:
        draft = Mender(auditor, [file], unsafe=True).mend(Draft({}, auditor.audit([file])))
    assert spelt_out(change).strip() in draft.report.findings[0].advice


STAGES = {
    "store.py": """
        import numpy as np
        class Config:
            train_path = "train.npy"
        def save(path, rows):
            np.save(path, rows)
        def load(path):
            return np.load(path)""",
    "prepare.py": """
        from store import Config, save
        def prepare():
        -    Xr, yr = SMOTE().fit_resample(X, y)
        -    rows = np.c_[Xr, yr]
        +    rows = np.c_[X, y]
            save(Config.train_path, rows)""",
    "train.py": """
        from prepare import prepare
        from store import Config, load
        prepare()
        rows = load(Config.train_path)
        X, y = rows[:, :-1], rows[:, -1]
        -print(cross_val_score(model, X, y, scoring="f1"))
        +print(cross_val_score(make_pipeline(SMOTE(), model), X, y, scoring="f1"))""",
}


def test_stages_that_agree_on_a_file_by_a_setting(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, diff in STAGES.items():
        (tmp_path / name).write_text(HEAD + version(diff, "+"), encoding="utf-8")
    with Auditor(Options(cache=False, jobs=1, select=["IMB102"])) as auditor:
        mender = Mender(auditor, [tmp_path], unsafe=True)
        mender.write(mender.mend(Draft({}, auditor.audit([tmp_path]))))
    for name, diff in STAGES.items():
        assert (tmp_path / name).read_text(encoding="utf-8") == HEAD + version(diff, "-")


def test_a_sampler_of_another_library_keeps_its_method(mend):
    after, _ = mend("IMB101", HEAD + VARIANT + spelt_out(LEAK).replace("fit_resample(X, y)", "sample(X.values, y)"))
    assert after.splitlines()[-4:-2] == [
        "X1, X2, y1, y2 = train_test_split(X.values, y, stratify=y)",
        "X1, y1 = sm.sample(X1, y1)",
    ]


def test_a_sampler_of_another_library_takes_rows_that_became_arrays(mend):
    text = """
        def evaluate(X, y):
            if not isinstance(X, np.ndarray):
                X = np.array(X)
            for fit, held in KFold().split(X):
                X1, X2, y1, y2 = X[fit], X[held], y[fit], y[held]
                SCORE
        Xr, yr = sm.fit_resample(X.values, y.values)
        evaluate(Xr, yr)"""
    after, refusals = mend("IMB102", HEAD + VARIANT + version(text, "+"))
    assert refusals == ""
    assert "X1, y1 = sampler.fit_resample(X1, y1)" in after
    assert "if not isinstance(X, np.ndarray):\n        X = np.array(X)\n" in after
    assert "sampler.fit_resample(X, y)" not in after
    assert after.splitlines()[-1].startswith("evaluate(X.values, y.values, sampler=")


def test_a_validation_share_is_split_off_before_the_sampler(mend):
    network = 'import keras\nnetwork = keras.Sequential()\nnetwork.compile(loss="binary_crossentropy")\n'
    after, _ = mend("IMB101", HEAD + spelt_out(f"{network}RESAMPLE\nnetwork.fit(Xr, yr, validation_split=0.1)"))
    assert after.splitlines()[-3:] == [
        "X_fit, X_val, y_fit, y_val = train_test_split(X, y, test_size=0.1, stratify=y, random_state=0)",
        "X_fit, y_fit = sm.fit_resample(X_fit, y_fit)",
        "network.fit(X_fit, y_fit, validation_data=(X_val, y_val))",
    ]


@pytest.mark.parametrize("case", [case for case in MENDED if case.startswith(("IMB101", "IMB102"))])
def test_leaks_that_are_mended_together_come_out_as_if_mended_in_turn(mend, case, monkeypatch):
    start = HEAD.index("df = ")
    text = HEAD[:start] + "".join(
        HEAD[start:].replace("claims", f"claims{number}")
        + re.sub(r"\b[Xy]r\b", rf"\g<0>{number}", version(MENDED[case], "+"))
        for number in range(4)
    )
    together = mend(case[:6], text)
    monkeypatch.setattr(mending, "_GROWTH", 1)
    assert together == mend(case[:6], text)
    assert together[0] != text


def test_many_leaks_in_one_file_take_few_audits(mend, monkeypatch):
    audits, audit = [], Auditor.audit
    monkeypatch.setattr(Auditor, "audit", lambda *given, **named: audits.append(1) or audit(*given, **named))
    after, refusals = mend("IMB101", HEAD + spelt_out(f"X = X + 1\n{LEAK}") * 60)
    assert (after.count("X1, y1 = sm.fit_resample(X1, y1)"), "Xr" in after, refusals) == (60, False, "")
    assert len(audits) <= 5
