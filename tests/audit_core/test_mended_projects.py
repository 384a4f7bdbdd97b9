"""Leaks whose rows take a long way are mended and run on noise, where an honest ROC-AUC is 0.5."""

import runpy
import sys
from textwrap import dedent

import numpy as np
import pandas as pd
import pytest

from benchmarks.audit_fixes import CHANCE
from imbal_audit.audit import Auditor
from imbal_audit.configuration import Options
from imbal_audit.fixes.mending import Draft, Mender

HEAD = """\
import pickle
import joblib
import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE
from imblearn.under_sampling import RandomUnderSampler
from sklearn.feature_selection import SelectKBest
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score, cross_validate, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
df = pd.read_csv("claims.csv", index_col=0)
X, y, model = df.drop(columns="fraud"), df["fraud"], KNeighborsClassifier(3)
"""
PHRASES = {
    "PREPARE": "X1, X2, y1, y2 = train_test_split(X, y, random_state=0); X1, y1 = EVEN(X1, y1)",
    "EVEN": "SMOTE(random_state=0).fit_resample",
    "FOLDS": 'cross_val_score(model, a, b, scoring="roc_auc").mean()',
    "HOLD_OUT": "X1, X2, y1, y2 = train_test_split(a, b, test_size=0.4, random_state=0); model.fit(X1, y1)",
    "AUC": "roc_auc_score(y2, model.predict_proba(X2)[:, 1])",
    "TAKE": 'a, b = table.drop(columns="fraud"), table["fraud"]',
}
# Like the samplers of smote-variants, it takes only arrays, and can be neither cloned nor copied.
VARIANTS = """
    class SMOTE:
        def __init__(self):
            self.library = np
        def sample(self, rows, labels):
            rare = self.library.flatnonzero(labels == 1).repeat(4)
            return np.r_[rows, rows[rare, :]], np.r_[labels, labels[rare]]"""
BLEND = """
    def blend(rows, labels, seed=0):
        rng, rare, made = np.random.default_rng(seed), rows[labels == 1], []
        for _ in range((labels == 0).sum() - len(rare)):
            one, other = rare[rng.integers(len(rare))], rare[rng.integers(len(rare))]
            made.append(one + rng.random() * 0.1 * (other - one))
        return np.vstack([rows, made]), np.concatenate([labels, np.ones(len(made))])"""
PACK = """
    def transform():
        PREPARE
        return np.c_[X1, y1], np.c_[X2, y2], "scaler.pkl\""""
# Each project's files are run in turn. The last leaves a `score`, and in `kept` what a fix must not change.
MENDED = {
    "the project's own sampler repeats one class of frames, and shuffles": """
        from sklearn.utils import shuffle
        def repeat(rows, labels, times):
            common, rare = rows[labels == 0], rows[labels == 1]
            more = pd.concat([common.sample(frac=0.9, random_state=1)] + [rare] * times)
            answers = pd.concat([labels[labels == 0].sample(frac=0.9, random_state=1)] + [labels[labels == 1]] * times)
            more, answers = shuffle(more, answers, random_state=0)
            return more, answers
        a, b = repeat(X, y, 4)
        score = FOLDS""",
    "the rows become a frame again before a loop over folds": """
        a, b = EVEN(X, y)
        a = pd.DataFrame(StandardScaler().fit_transform(a), columns=X.columns)
        scores = []
        for one, other in StratifiedKFold(3, shuffle=True, random_state=0).split(a, b):
            X1, X2 = a.iloc[one], a.iloc[other]
            y1, y2 = b.iloc[one], b.iloc[other]
            model.fit(X1, y1)
            scores.append(AUC)
        score, kept = np.mean(scores), list(X2)""",
    "a loop counts the columns of the first row": """
        a, b = EVEN(X.values, y.values)
        for width in range(len(a[0]), len(a[0]) + 1):
            score = cross_val_score(KNeighborsClassifier(width // 3), a, b, scoring="roc_auc").mean()""",
    "an undersampler is told to keep more rows than a part has": """
        from imblearn.over_sampling import RandomOverSampler
        counts = {0: 700}
        a, b = RandomUnderSampler(sampling_strategy=counts, random_state=0).fit_resample(X, y)
        a, b = RandomOverSampler(random_state=0).fit_resample(a, b)
        HOLD_OUT
        score = AUC""",
    "another file makes the search, with a list of grids": {
        "models.py": """
            def neighbours():
                return GridSearchCV(model, [{"n_neighbors": [3]}], scoring="roc_auc")""",
        "train.py": """
            import models
            a, b = EVEN(X, y)
            search = models.neighbours()
            search.fit(a, b)
            score, kept = search.best_score_, (search.best_params_, search.best_estimator_.n_neighbors)""",
    },
    "a search behind a sampler is also fitted alone": """
        from imblearn.pipeline import make_pipeline
        search = GridSearchCV(model, {"n_neighbors": [3]}, scoring="roc_auc")
        both = make_pipeline(SMOTE(random_state=0), search)
        both.fit(X, y)
        score = search.best_score_
        search.fit(X, y)
        kept = search.best_score_, search.best_params_""",
    "a sampler that knows its categories, whose rows are made a frame again": """
        from imblearn.over_sampling import SMOTENC
        X["v0"] = X["v0"] > 0
        a, b = SMOTENC([0], random_state=0).fit_resample(X, y)
        a = pd.DataFrame(a, columns=X.columns)
        score = FOLDS""",
    "the rows are entries of a dictionary": """
        parts = {"X": X, "y": y}
        a, b = EVEN(parts["X"], parts["y"])
        score = FOLDS""",
    "a file beside the rows holds only their number": {
        "even.py": """
            a, b = EVEN(X, y)
            joblib.dump(a, "rows.pkl"); joblib.dump(b, "labels.pkl")
            notes = {"rows": len(a)}
            joblib.dump(notes, "notes.pkl")""",
        "train.py": """
            import os
            a = joblib.load("rows.pkl"); b = joblib.load("labels.pkl"); notes = joblib.load("notes.pkl")
            score, kept = FOLDS, (notes, [each for each in os.listdir() if "notes" in each])""",
    },
    "a search is shared with a baseline, whose winner is fitted again": """
        def tune(a, b):
            search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [3]}, scoring="roc_auc")
            search.fit(a, b)
            return search.best_estimator_, search.best_score_
        plain, kept = tune(X, y)
        a, b = EVEN(X, y)
        even, score = tune(a, b)
        (even if score > kept else plain).fit(X, y)""",
    "the project's own sampler, before folds": {
        "own.py": BLEND,
        "train.py": """
            from own import blend
            a, b = blend(X.values, y.values, seed=1)
            score, kept = FOLDS, len(b)""",
    },
    "the project's own sampler takes labels by position, and gives arrays": """
        def repeat(rows, labels):
            rare = np.flatnonzero(labels == 1).repeat(4)
            return np.vstack([rows, rows[rare]]), np.hstack([labels, labels[rare]])
        a, b = repeat(X.values, y.reset_index(drop=True))
        HOLD_OUT
        score, kept = AUC, type(y2)""",
    "the project's own sampler writes its labels anew": """
        def repeat(rows, labels):
            common, rare = rows[labels == 0], rows[labels == 1]
            more = rare[np.random.default_rng(0).choice(len(rare), len(common))]
            return np.vstack([common, more]), np.concatenate([np.zeros(len(common)), np.ones(len(more))])
        a, b = repeat(X.values, y.values)
        score = FOLDS""",
    "a function that chooses among samplers": {
        "own.py": """
            def over(rows, labels):
                return EVEN(rows, labels)
            def balance(how, rows, labels):
                if how == "over":
                    return over(rows, labels)
                if how == "under":
                    return RandomUnderSampler(random_state=0).fit_resample(rows, labels)
                return rows, labels""",
        "train.py": """
            from own import balance
            scores = {}
            for how in ["none", "under", "over"]:
                a, b = balance(how, X, y)
                scores[how] = FOLDS
            score, kept = scores["over"], scores["none"]""",
    },
    "a helper of another file that draws by hand": {
        "own.py": """
            from sklearn.utils import resample
            def balance(table):
                common, rare = table[table.fraud == 0], table[table.fraud == 1]
                return pd.concat([common, resample(rare, n_samples=len(common), random_state=0)])""",
        "train.py": """
            from own import balance
            table = balance(df)
            train, test = train_test_split(table, random_state=0)
            model.fit(train.drop(columns="fraud"), train.fraud)
            X2, y2 = test.drop(columns="fraud"), test.fraud
            score = AUC""",
    },
    "a sampler that only another method can make": """
        class Trainer:
            def prepare(self):
                smote = SMOTE(random_state=0, k_neighbors=min(5, y.sum() - 1))
                self.a, self.b = smote.fit_resample(X, y)
            def validate(self):
                return cross_val_score(model, self.a, self.b, scoring="roc_auc").mean()
        trainer = Trainer(); trainer.prepare()
        score, kept = trainer.validate(), len(trainer.b)""",
    "another method may resample, or not": """
        class Trainer:
            def __init__(self):
                self.a = self.b = None
            def prepare(self, rare):
                self.a, self.b = X, y
                if self.b.mean() < rare:
                    smote = SMOTE(random_state=0, k_neighbors=min(5, self.b.sum() - 1))
                    self.a, self.b = smote.fit_resample(self.a, self.b)
            def validate(self):
                return cross_val_score(model, self.a, self.b, scoring="roc_auc").mean()
        plain, even = Trainer(), Trainer(); plain.prepare(0.01); even.prepare(0.3)
        score, kept = even.validate(), plain.validate()""",
    "an attribute is a switch": """
        class Trainer:
            def __init__(self, even):
                self.even, self.sampler = even, SMOTE(random_state=0)
            def prepare(self):
                self.a, self.b = X, y
                if self.even:
                    self.a, self.b = self.sampler.fit_resample(self.a, self.b)
            def validate(self):
                return cross_val_score(model, self.a, self.b, scoring="roc_auc").mean()
        plain, even = Trainer(len(df) < 5), Trainer(len(df) > 5); plain.prepare(); even.prepare()
        score, kept = even.validate(), plain.validate()""",
    "a further condition within a function's switch": """
        def prepare(even, rare):
            a, b = X, y
            if even:
                if y.mean() < rare:
                    a, b = EVEN(X, y)
            return a, b, df
        def validate(a, b):
            return FOLDS
        a, b, _ = prepare(True, 0.01); kept = validate(a, b)
        a, b, _ = prepare(True, 0.3); score = validate(a, b)""",
    "features and labels travel in one array": {
        "stage.py": PACK,
        "train.py": """
            from stage import transform
            def validate(a, b):
                return FOLDS
            def train(training, held_out):
                X1, y1, X2, y2 = training[:, :-1], training[:, -1], held_out[:, :-1], held_out[:, -1]
                return validate(X1, y1), model.fit(X1, y1).n_samples_fit_, len(X2)
            training, held_out, _ = transform()
            score, *kept = train(training, held_out)""",
    },
    "through one file after another": {
        "even.py": """
            a, b = EVEN(X, y)
            a.assign(fraud=b).to_csv("even_smote.csv", index=False)""",
        "clean.py": 'pd.read_csv("even_smote.csv").round(3).to_csv("clean.csv", index=False)',
        "train.py": """
            table = pd.read_csv("clean.csv"); TAKE
            score = FOLDS""",
    },
    "a result that is passed through": """
        def prepare():
            PREPARE
            return X1, X2, y1, y2
        def load():
            return prepare()
        a, _, b, _ = load()
        score, kept = FOLDS, b.mean()""",
    "a result that is spread over parameters": """
        def prepare():
            return EVEN(X, y)
        def validate(a, b):
            return FOLDS
        score = validate(*prepare())""",
    "a dictionary of parts": """
        def prepare():
            PREPARE
            return {"y_train": y1, "X_train": X1, "X_test": X2}
        parts = prepare()
        score = cross_val_score(model, parts["X_train"], parts["y_train"], scoring="roc_auc").mean()
        kept = parts["y_train"].mean(), len(parts["X_test"])""",
    "an early result without a sampler": """
        def prepare(settings):
            if settings["rows"] < 1000:
                return X, y
            a, b = EVEN(X, y)
            return a, b
        for rows in (2 * len(df), len(df)):
            a, b = prepare({"rows": rows})
            score, kept = FOLDS if rows > 1000 else score, b.mean()""",
    "a switch that does more than resample": """
        def prepare(even=True):
            a, b, weight = X, y, 5
            if even:
                a, b = EVEN(a, b)
                weight = 1
            return a, b, weight
        a, b, kept = prepare()
        score = FOLDS""",
    "more calls than a story tells": """
        def prepare():
            PREPARE
            return X1, y1
        def load():
            a, b = prepare()
            return a, b
        def validate(a, b):
            return FOLDS
        def train(a, b):
            return validate(a, b)
        def first():
            a, b = load()
            return train(a, b)
        def second():
            return first()
        def third():
            return second()
        def fourth():
            return third()
        score = fourth()""",
    "an object that is made with the rows": """
        class Study:
            def __init__(self, a, b):
                self.a, self.b = a, b
            def validate(self):
                return cross_val_score(model, self.a, self.b, scoring="roc_auc").mean()
        a, b = EVEN(X, y)
        study = Study(a, b)
        score, kept = study.validate(), (study.b.mean(), Study(X, y).validate())""",
    "an inner function, whose outer one also gets real rows": """
        def tune(a, b):
            def objective():
                return FOLDS
            model.fit(a, b)
            return objective()
        Xr, yr = EVEN(X, y)
        score, kept = tune(Xr, yr), tune(X, y)""",
    "an inner function, whose rows hide the module's": """
        def tune(a, b):
            def objective():
                return FOLDS
            return objective()
        a, b = EVEN(X, y)
        score, kept = tune(a, b), tune(X, y)""",
    "an inner function's result is not the outer one's": """
        def main():
            a, b = X.values, y.values
            def prepare():
                rows, labels = a * 2, b
                rows, labels = EVEN(rows, labels)
                return rows, labels
            print(len(prepare()[0]))
            a, b = prepare()
            scores = []
            for train, test in StratifiedKFold(3, shuffle=True, random_state=0).split(a, b):
                model.fit(a[train], b[train])
                scores.append(roc_auc_score(b[test], model.predict_proba(a[test])[:, 1]))
            return np.mean(scores)
        score = main()""",
    "two samplers before a function": """
        def validate(a, b):
            return FOLDS
        a, b = SMOTE(sampling_strategy=0.8, random_state=0).fit_resample(X, y)
        a, b = RandomUnderSampler(random_state=0).fit_resample(a, b)
        score = validate(a, b)""",
    "two samplers on a condition": """
        def prepare(settings):
            if settings["even"]:
                a, b = SMOTE(sampling_strategy=0.8, random_state=0).fit_resample(X, y)
                a, b = RandomUnderSampler(random_state=0).fit_resample(a, b)
                print(a.shape)
            else:
                a, b = X, y
            return a, b
        a, b = prepare({"even": df.size})
        HOLD_OUT
        score, kept = AUC, round(y1.mean(), 1)""",
    "branches choose the rows": """
        Xr, yr = EVEN(X, y)
        scores = {}
        for name in df.columns[:2]:
            if name == "v0":
                a, b = X, y
            else:
                a, b = Xr, yr
            scores[name] = FOLDS
        kept, score = scores.values()""",
    "expressions choose the rows": """
        Xr, yr = EVEN(X, y)
        scores = {}
        for name in df.columns[:2]:
            a = X if name == "v0" else Xr
            b = y if name == "v0" else yr
            scores[name] = FOLDS
        kept, score = scores.values()""",
    "a function in between": """
        def scale(rows, others):
            scaler = StandardScaler()
            return scaler.fit_transform(rows), scaler.transform(others)
        PREPARE
        a, X2 = scale(X1, X2)
        b = y1
        model.fit(a, b)
        score, kept = FOLDS, AUC""",
    "a function in between, before a result for two callers": """
        def scale(rows, others):
            scaler = StandardScaler()
            return scaler.fit_transform(rows), scaler.transform(others)
        def prepare():
            PREPARE  # even
            X1, X2 = scale(X1, X2)
            return X1, X2, y1, y2
        X1, X2, y1, y2 = prepare()
        model.fit(X1, y1)
        a, _, b, _ = prepare()
        score, kept = FOLDS, AUC""",
    "a selector that a model needs too": """
        PREPARE
        selector = SelectKBest(k=8)
        a, b = selector.fit_transform(X1, y1), y1
        X2 = selector.transform(X2)
        model.fit(a, b)
        score, kept = FOLDS, AUC""",
    "a search within folds": """
        a, b = EVEN(X, y)
        grid = {"p": [1]}
        model = GridSearchCV(model, grid, cv=2, scoring="roc_auc")
        score = FOLDS""",
    "a search within folds, that is also fitted": """
        a, b = EVEN(X, y)
        search = GridSearchCV(model, {"p": [1]}, cv=2, scoring="roc_auc")
        search.fit(a, b)
        score, kept = cross_val_score(search, a, b, scoring="roc_auc").mean(), search.best_params_""",
    "options for a search's model": """
        from xgboost import XGBClassifier
        a, b = EVEN(X, y)
        search = GridSearchCV(XGBClassifier(n_estimators=9, n_jobs=1), {"max_depth": [9]}, cv=3, scoring="roc_auc")
        search.fit(a, b, verbose=False)
        score = search.best_score_""",
    "the models of the folds": """
        PREPARE
        folds = cross_validate(model, X1, y1, scoring="roc_auc", return_estimator=True)
        score, kept = folds["test_score"].mean(), len(folds["estimator"][0].predict(X2))""",
    "a loop that counts its held-out rows": """
        a, b = EVEN(X, y)
        score = 0
        for train, test in StratifiedKFold(3, shuffle=True, random_state=0).split(a, b):
            X1, X2, y1, y2 = a.iloc[train], a.iloc[test], b.iloc[train], b.iloc[test]
            size = len(test)
            model.fit(X1, y1)
            score += AUC / 3
            assert size == len(X2)""",
    "a draw by hand, after a module's option is set": """
        pd.options.display.max_columns = pd.options.display.max_columns
        rare, common = df[df.fraud == 1], df[df.fraud == 0]
        table = pd.concat([common, rare.sample(len(common), replace=True, random_state=0)])
        TAKE
        HOLD_OUT
        score = AUC""",
    "a sampler that cannot be cloned": {
        "env/smote_variants.py": VARIANTS,
        "train.py": """
            import smote_variants as sv
            a, b = sv.SMOTE().sample(X.values, y.values)
            score = FOLDS""",
    },
    "a list of grids from another file": {
        "tuning.py": """
            def tune(a, b, grid):
                return GridSearchCV(model, grid, scoring="roc_auc").fit(a, b).best_score_""",
        "train.py": """
            from tuning import tune
            a, b = EVEN(X, y)
            score = tune(a, b, [{"p": [1]}])""",
    },
    "files, and a seed from a module": {
        "settings.py": "SEED = 3",
        "prepare.py": """
            import settings
            a, b = SMOTE(random_state=settings.SEED).fit_resample(X, y)
            with open("rows.pkl", "wb") as file:
                pickle.dump(a, file)
            np.save("labels.npy", b)""",
        "train.py": """
            with open("rows.pkl", "rb") as file:
                a = pickle.load(file)
            b = np.load("labels.npy")
            score, kept = FOLDS, b.mean()""",
    },
    "files that functions save and load": {
        "prepare.py": """
            def save(a, b):
                np.save("rows.npy", a)
                np.save("labels.npy", b)
            PREPARE
            save(X1, y1)""",
        "train.py": """
            def load():
                a = np.load("rows.npy")
                b = np.load("labels.npy")
                return a, b
            a, b = load()
            score, kept = FOLDS, b.mean()""",
    },
    "a file that goes through wrappers": {
        "store.py": """
            def write(table, path):
                table.to_csv(path, index=False)
            def read(path):
                return pd.read_csv(path)""",
        "prepare.py": """
            from store import write
            a, b = EVEN(X, y)
            write(pd.concat([a, b], axis=1), "claims_balanced.csv")""",
        "train.py": """
            from store import read
            table = read("claims_balanced.csv")
            TAKE
            HOLD_OUT
            score = AUC""",
    },
    "a file that three scripts load": {
        "prepare.py": """
            a, b = EVEN(X, y)
            pd.concat([a, b], axis=1).to_csv("claims_balanced.csv", index=False)""",
        "columns.py": """
            table = pd.read_csv("claims_balanced.csv")
            print(table.columns)""",
        "train.py": """
            table = pd.read_csv("claims_balanced.csv")
            TAKE
            HOLD_OUT
            print(AUC)
            joblib.dump(model, "model.pkl")""",
        "evaluate.py": """
            table = pd.read_csv("claims_balanced.csv")
            TAKE
            X1, X2, y1, y2 = train_test_split(a, b, test_size=0.4, random_state=0)
            model = joblib.load("model.pkl")
            score = AUC""",
    },
    "two files whose real rows differ": """
        a, b = EVEN(X[:500], y[:500])
        pd.concat([a, b], axis=1).to_csv("claims_smote.csv", index=False)
        a, b = EVEN(X[["v0", "v1", "v2", "v3", "v4"]], y)
        pd.concat([a, b], axis=1).to_csv("claims_balanced.csv", index=False)
        table = pd.read_csv("claims_smote.csv")
        TAKE
        score, width = FOLDS, a.shape[1]
        table = pd.read_csv("claims_balanced.csv")
        TAKE
        print(FOLDS)
        kept = width, a.shape[1]""",
    "a file that a setting names": {
        "settings.py": 'TRAIN_FILE = "train.csv"',
        "prepare.py": """
            import settings
            a, b = SMOTE(random_state=df.size).fit_resample(X, y)
            pd.concat([a, b], axis=1).to_csv(settings.TRAIN_FILE, index=False)""",
        "train.py": """
            from settings import TRAIN_FILE
            table = pd.read_csv(TRAIN_FILE)
            TAKE
            score, kept = FOLDS, b.mean()""",
    },
}
LEFT = {
    "would then learn from resampled rows": {
        "stage.py": PACK,
        "train.py": """
            from stage import transform
            def train(training):
                a, b = training[:, :-1], training[:, -1]
                return FOLDS
            training, _, _ = transform()
            print(train(training), train(np.c_[X, y]))""",
    },
    "would then learn from real rows": {
        "stage.py": PACK,
        "train.py": """
            from stage import transform
            def train(training):
                a, b = training[:, :-1], training[:, -1]
                return FOLDS
            training, _, _ = transform()
            print(train(training))
            joblib.dump(model.fit(training[:, :-1], training[:, -1]), "final.pkl")""",
    },
    "may call another `run`": """
        class Plain:
            def run(self):
                return X, y
        class Even:
            def run(self):
                a, b = EVEN(X, y)
                return a, b
        for way in (Plain(), Even()):
            a, b = way.run()
            print(FOLDS)""",
    "is not always resampled": """
        a, b = X, y
        if df.size > 9:
            a, b = EVEN(a, b)
        else:
            print("too few rows")
        def validate():
            return FOLDS
        print(validate())""",
    "needs all of `parts`": """
        def prepare():
            a, b = EVEN(X, y)
            return {"X": a, "y": b}
        parts = prepare()
        model.fit(**parts)
        print(cross_val_score(model, parts["X"], parts["y"], scoring="roc_auc"))""",
    "may not take": """
        def shift(rows, others):
            others["v0"] += 1
            return rows + 1
        PREPARE
        a, b = shift(X1, X2), y1
        model.fit(a, b)
        print(FOLDS, AUC)""",
    "a model in train.py would then learn from real rows": """
        def scale(rows):
            scaler = StandardScaler().fit(rows)
            joblib.dump(scaler, "scaler.pkl")
            return scaler.transform(rows)
        def prepare(a, b):
            a, b = EVEN(a, b)
            a = scale(a)
            return a, b
        model.fit(*prepare(X, y))
        a, b = prepare(X, y)
        print(FOLDS)""",
    "later code reads its models": """
        a, b = EVEN(X, y)
        folds = cross_validate(model, a, b, scoring="roc_auc", return_estimator=True)
        print(folds["test_score"], folds["estimator"][0].n_samples_fit_)""",
}
# The user is told why an earlier way did not suit. These are the reasons of the way that comes nearest.
LEFT_BY_A_LATER_WAY = {
    "may not take what line 18 makes": """
        def repeat(rows, labels):
            picks = np.random.choice(np.flatnonzero(labels == 1), 3 * (labels == 0).sum() - 9)
            return np.vstack([rows, rows[picks]]), np.hstack([labels, labels[picks]])
        a, b = repeat(X.values, y.values)
        a = pd.DataFrame(a, columns=X.columns)
        HOLD_OUT
        print(X1.v0, AUC)""",
    "may not take what line 17 makes": {
        "centres.py": """
            class Centring:
                def centred(self, rows):
                    joblib.dump(rows.mean(), "centre.pkl")
                    return rows - rows.mean()""",
        "train.py": """
            from centres import Centring
            centring = Centring()
            a, b = EVEN(X, y)
            a = centring.centred(a)
            model.fit(a, b)
            print(FOLDS)""",
    },
    "the counts decide whether the sampler runs": """
        a, b = X, y
        if (y == 0).sum() > 700:
            a, b = RandomUnderSampler(sampling_strategy={0: 700}).fit_resample(X, y)
        print(FOLDS)""",
    "the search could not be saved then": """
        fewer = RandomUnderSampler(sampling_strategy={0: 700})
        a, b = fewer.fit_resample(X, y)
        search = GridSearchCV(model, {"n_neighbors": [3]}, scoring="roc_auc").fit(a, b)
        joblib.dump(search, "search.pkl")""",
    "in models.py may not suit a pipeline": {
        "models.py": """
            from sklearn.model_selection import KFold
            def neighbours():
                return GridSearchCV(model, {"n_neighbors": [3]}, scoring="roc_auc", cv=KFold())""",
        "train.py": """
            from models import neighbours
            a, b = EVEN(X, y)
            search = neighbours()
            search.fit(a, b)""",
    },
    "its rows are not always resampled": {
        "even.py": """
            a, b = EVEN(X, y)
            a.assign(fraud=b).to_csv("even.csv", index=False)""",
        "clean.py": """
            import sys
            table = pd.read_csv("even.csv") if len(sys.argv) > 1 else df
            table.to_csv("clean.csv", index=False)""",
        "train.py": """
            table = pd.read_csv("clean.csv"); TAKE
            print(FOLDS)""",
    },
    "line 19 gives `self.": """
        class Trainer:
            def prepare(self):
                smote = SMOTE(random_state=0, k_neighbors=min(5, y.sum() - 1))
                self.a, self.b = smote.fit_resample(X, y)
            def restore(self):
                self.a, self.b = joblib.load("rows.pkl")
            def validate(self):
                return cross_val_score(model, self.a, self.b, scoring="roc_auc").mean()
        trainer = Trainer(); trainer.prepare(); print(trainer.validate())""",
    "also reads other rows": """
        rare = X[y == 1].values
        def repeat(rows, labels):
            picks = np.flatnonzero(labels == 1).repeat(4)
            return np.vstack([rows, rows[picks], rare]), np.hstack([labels, labels[picks], np.ones(len(rare))])
        a, b = repeat(X.values, y.values)
        print(FOLDS)""",
    "draws more rows than a part may have": {
        "own.py": """
            def thin(rows, labels):
                common = np.random.choice(np.flatnonzero(labels == 0), 700, replace=False)
                kept = np.concatenate([np.random.choice(np.flatnonzero(labels == 1), 400), common])
                return rows[kept], labels[kept]""",
        "train.py": """
            from own import thin
            a, b = thin(X.values, y.values)
            print(FOLDS)""",
    },
    "may rely on the index": """
        def repeat(rows, labels):
            picks = np.r_[np.arange(len(labels)), np.flatnonzero(labels == 1).repeat(4)]
            return rows.loc[picks], labels.loc[picks]
        a, b = repeat(X.reset_index(drop=True), y.reset_index(drop=True))
        print(FOLDS)""",
    "may not take what": {
        "stage.py": PACK,
        "train.py": """
            from stage import transform
            def train(training):
                a, b = training[:, :-1], training[:, -1]
                return FOLDS
            training, _, _ = transform()
            print(train(training.reshape(-1, 11, 1)))""",
    },
    "also reads even_smote.csv": {
        **MENDED["through one file after another"],
        "plot.py": 'pd.read_csv("even_smote.csv").fraud.hist()',
    },
}


def spelt_out(text):
    text = dedent(text)
    for phrase, code in PHRASES.items():
        text = text.replace(phrase, code)
    lines = [(line[: -len(line.lstrip())], line.lstrip().split("; ")) for line in text.split("\n") if line]
    return HEAD + "".join(f"{margin}{statement}\n" for margin, statements in lines for statement in statements)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Writes the files beside their noise, whose index has gaps, and gives their paths."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    for folder in (".git", "env"):
        (tmp_path / folder).mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.syspath_prepend(tmp_path / "env")
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(900, 10)), index=np.arange(900)[::-1] * 3).add_prefix("v")
    table.assign(fraud=(rng.permutation(900) < 150).astype(int)).to_csv("claims.csv")

    def write(files):
        files = files if isinstance(files, dict) else {"train.py": files}
        for name, text in files.items():
            (tmp_path / name).write_text(spelt_out(text), encoding="utf-8")
        return [tmp_path / name for name in files]

    return write


def run(files):
    """And leave nothing behind that the next run could load."""
    folder = files[-1].parent
    present = set(folder.iterdir())
    try:
        return [runpy.run_path(str(file)) for file in files][-1]
    finally:
        for file in files:
            sys.modules.pop(file.stem, None)
        for file in set(folder.iterdir()) - present:
            file.unlink()


def mend(files):
    paths = [files[-1].parent]
    with Auditor(Options(cache=False, jobs=1, select=["IMB101", "IMB102"])) as auditor:
        mender = Mender(auditor, paths, unsafe=True)
        draft = mender.mend(Draft({}, auditor.audit(paths)))
    mender.write(draft)
    return draft, " ".join(mender.refusals.values())


@pytest.mark.parametrize("reason", LEFT)
def test_what_could_break_is_left(project, reason):
    draft, refusals = mend(project(LEFT[reason]))
    assert not draft.buffers
    assert reason in refusals


@pytest.mark.parametrize("reason", LEFT_BY_A_LATER_WAY)
def test_no_later_way_breaks_it(project, reason, monkeypatch):
    reasons, fail = [], Mender._fail
    monkeypatch.setattr(Mender, "_fail", lambda self, finding, why: (reasons.append(why), fail(self, finding, why)))
    assert not mend(project(LEFT_BY_A_LATER_WAY[reason]))[0].buffers
    assert any(reason in each for each in reasons), reasons


@pytest.mark.parametrize("case", MENDED)
def test_the_score_falls_to_chance_and_the_rest_is_kept(project, case):
    files = project(MENDED[case])
    before = run(files)
    draft, refusals = mend(files)
    assert (draft.report.findings, refusals) == ([], "")
    after = run(files)
    assert CHANCE[0] < after["score"] < CHANCE[1] < before["score"]
    assert after.get("kept") == before.get("kept")
