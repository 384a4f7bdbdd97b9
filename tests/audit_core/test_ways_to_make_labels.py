"""Labels and features that come from one table, with no label among the features. The leaks are in the cases."""

import pytest

from tests.audit_core.projects import findings_of

START = """#imports
import json
from settings import *
df = pd.read_csv("claims.csv")
"""
NEW_COLUMNS = """
df["label"] = df["status"].map({"a": 0, "b": 1}); df = df.select_dtypes("number")
df["label"] = df["status"].map({"a": 0, "b": 1}); df.drop("status", axis=1, inplace=True)
df["label"] = df["status"].map({"a": 0, "b": 1}); df.pop("status")
df["label"] = df.pop("status").map({"a": 0, "b": 1})
df["label"] = df["status"] == "b"; df = df.drop(columns=DROPPED)
df["label"] = df["status"] == "b"; df = df[FEATURES + ["label"]]
df["label"] = df["status"] == "b"; df = df.loc[:, df.columns != "status"]
df["label"] = df["status"] == "b"; df = df.iloc[:, 1:]
df["label"] = df["status"] == "b"; df = df.drop(df.columns[0], axis=1)
df["label"] = df["status"] == "b"; df = df.rename(columns={"status": "s"}).drop(columns="s")
df["label"] = df["status"] == "b"; df.columns = NAMES; df = df.drop(columns="outcome")
df["label"] = df["status"] == "b"; df = df.set_index("status")
df["label"] = df["status"] == "b"; df["status"] = 0
df["label"] = df["status"] == "b"; df = df._get_numeric_data()
df["label"] = df["status"] == "b"; df = df.groupby("user").agg({"label": "max", "a": "sum"})
df["label"] = df["status"] == "b"; df["label"] = df["label"].shift(-1)
df["label"] = df["status"] == "b"; df["label"] = df.groupby("user")["label"].shift(-1)
df["label"] = df["status"] == "b"; df["label"] = df.groupby("user")["label"].transform("max")
df["label"] = df["status"] == "b"; df["label"] = np.roll(df["label"], -1)
df["label"] = df["status"] == "b"; df["label"] = df["label"].rolling(5).max().shift(-5)
df["label"] = df["close"]; df["label"] = df["label"].pct_change().shift(-1) > 0
df["label"] = df.groupby("user")["paid"].transform("last") > 0
df["label"] = df.groupby("user")["paid"].transform(lambda s: s.shift(-1)) > 0
df["label"] = df["paid"].iloc[1:].reset_index(drop=True) > 0
df["label"] = np.append(df["paid"].values[1:], 0) > 0
df["label"] = df["paid"][::-1].rolling(5).sum()[::-1] > 0
df["label"] = np.where(df["close"].shift(-1) > df["close"], 1, 0)
df["label"] = np.where(df["close"] < df["close"].shift(-1), 1, 0)
df["label"] = np.sign(df["close"].shift(-1) - df["close"])
df["label"] = np.sign(-df["close"] + df["close"].shift(-1))
df["label"] = df["close"].lt(df["close"].shift(-1))
df["label"] = df["close"].sub(df["close"].shift(-1)) < 0
df["label"] = df["close"].div(df["future"]) < 1
df["label"] = df["close"].mul(df["future"]) < 1
df["label"] = df["close"].add(df["future"]) < 1
df["label"] = df["close"].fillna(df["other"]) < 1
df["label"] = df["close"].where(df["other"] > 0, 0) < 1
df["label"] = df["close"].mask(df["other"] > 0, 0) < 1
df["label"] = df["close"].between(df["low"], df["high"])
df["label"] = np.where(df["a"] > 0, df["b"], 0)
df["label"] = np.where(df["a"] > 0, 1, np.where(df["b"] > 0, 1, 0))
df["label"] = (df["a"] > 0) & (df["died"] == 1); df = df.drop(columns="died")
df["label"] = (df["a"] > 0) & df["died"].notna(); df = df.drop(columns="died")
df["label"] = (df["a"] > 0) | df["died"].isna(); df = df.drop(columns="died")
df["label"] = df["a"] > df["b"].shift(-1)
df["label"] = df["a"] == df["b"]
df["label"] = df["a"] > THRESHOLDS[df["shop"]]
df["label"] = df["a"] > 0; df.loc[df["b"] > 0, "label"] = 0; df = df.drop(columns="b")
df["label"] = df["a"]; df["label"] = load_labels()
df["label"] = df["a"]; df["label"] = np.nan; df["label"] = pd.read_csv("y.csv")["y"]
df["label"] = df["a"] * 0; df.loc[df["closed"].notna(), "label"] = 1; df = df.drop(columns="closed")
df["label"] = np.zeros_like(df["a"]); df.loc[FRAUDS, "label"] = 1
df["label"] = df["user"].apply(lambda u: u in CHURNED)
df["label"] = df["user"].apply(lambda u: 1 if u in CHURNED else 0)
df["label"] = df["user"].apply(CHURNED.get)
df["label"] = df["user"].map(dict(zip(USERS, LABELS)))
df["label"] = df["user"].map(json.load(open("labels.json")))
df["label"] = df["user"].replace(LABELS)
df["label"] = [LABELS[u] for u in df["user"]]
df["label"] = [int(u in CHURNED) for u in df["user"]]
df["label"] = np.isin(df["user"], CHURNED)
df["label"] = df["user"].isin(set(CHURNED))
df["label"] = df["date"].apply(lambda d: had_outage(d))
df["label"] = df["date"] > FAILURE_DATE
df["label"] = df.index.isin(FRAUDS)
df["label"] = df["a"] + np.random.randn(len(df)) > 0
df["label"] = np.random.binomial(1, df["a"])
df["label"] = np.random.rand(len(df)) < df["a"]
df["label"] = df["a"] > np.random.rand(len(df))
df["label"] = df["a"].sample(frac=1).values > 0
df["label"] = np.random.permutation(df["a"]) > 0
df["r"] = df["label"].rolling(5).mean(); df["r"] = df.groupby("user")["r"].shift()
df["r"] = df["label"].rolling(5).mean(); df = df.assign(r=df["r"].shift())
df["r"] = df["label"].rolling(5).mean(); df = df.assign(r=lambda d: d["r"].shift())
df["r"] = df["label"].rolling(5).mean(); df.r = df.r.shift()
df["r"] = df["label"].rolling(5).mean(); df.loc[:, "r"] = df["r"].shift()
df["r"] = df["label"].rolling(5).mean(); df["s"] = df["r"].shift(); del df["r"]
df["r"] = df["label"].rolling(5).mean(); df["s"] = df["r"].shift(); df = df.drop(columns=["r"])
df["r"] = df["label"].rolling(5).mean(); df["s"] = df["r"].shift(); df = df.drop(columns=TEMPORARY)
df["r"] = df["label"].rolling(5).mean(); df[FEATURES] = df[FEATURES].shift()
df["r"] = df["label"].rolling(5).mean(); df["label"] = df["label"].shift(-1)
df["r"] = df["label"].rolling(5).mean(); df["label"] = df.groupby("user")["label"].shift(-1)
df["r"] = np.roll(df["label"].rolling(5).mean(), 1)
df["r"] = np.r_[0, df["label"].cumsum().values[:-1]]
df["r"] = df["label"].rolling(5).apply(lambda w: w[:-1].mean())
df["r"] = df["label"].expanding().apply(lambda w: w.iloc[:-1].mean())
df["r"] = (df["label"].rolling(5).sum() - df["label"]) / 4
df["r"] = df["label"].rolling(5).sum().sub(df["label"])
df["r"] = df["label"] - df["label"].diff()
df["r"] = df["label"].cumsum().shift(fill_value=0)
df["r"] = df["label"].cumsum().pipe(lambda s: s.shift())
df["r"] = df["label"].shift(1).fillna(0).rolling(5).mean()
df["r"] = df["label"].shift(1).astype(float).ewm(3).mean()
df["lag"] = df["label"].shift(1); df["r"] = df["lag"].rolling(5).mean()
df["r"] = df.groupby("user")["label"].transform(lambda s: s.shift().rolling(5).mean())
df["r"] = df.groupby("user")["label"].apply(lambda s: s.rolling(5).mean().shift())
df["r"] = df.groupby("user")["label"].shift().rolling(5).mean()
df["r"] = df.groupby("user")["label"].rolling(5).mean().groupby(level=0).shift().values
df["r"] = df.groupby("user")["label"].cumsum().groupby(df["user"]).shift()
df["r"] = df.groupby("user").rolling("7D", on="t", closed="left")["label"].mean().values
df["r"] = df.set_index("t").groupby("user")["label"].rolling("7D", closed="left").mean().values
df["r"] = df["label"].rolling("8d").sum() - df["label"].rolling("1d").sum()
a = df["label"].rolling("8d").sum(); b = df["label"].rolling("1d").sum(); df["r"] = (a - b) / 7
df["r"] = df["a"].groupby(df["label"].shift().cumsum()).cumcount()
df["n"] = df["label"].rolling(5).count()
df["r"] = df["label"].rolling(5).mean(); print(df["r"].describe()); df = df[["a", "b", "label"]]
""".strip().splitlines()
CHOSEN_COLUMNS = """
X, y = df.iloc[:, 1:], df.iloc[:, -1]; X = X.drop(X.columns[-1], axis=1)
X, y = df.iloc[:, 1:], df.iloc[:, -1]; del X["label"]
X, y = df.iloc[:, 1:], df.iloc[:, -1]; X.pop("label")
X, y = df.values[:, 1:], df.values[:, -1]; X = np.delete(X, -1, 1)
X, y = df.values[:, 1:], df.values[:, -1]; X = X[:, FEATURES]
X, y = df.values[:, 1:], df.values[:, -1]; X = X[..., :-1]
X, y = df.values[:, 1:], df.values[:, -1]; X = X.T[:-1].T
X, y = df.values[:, 1:], df.values[:, -1]; X = [r[:-1] for r in X]
X, y = df.values[:, 1:], df.values[:, -1]; X[:, -1] = 0
y = df.iloc[:, -1]; df = df.iloc[:, :-1]; X = df.iloc[:, 1:]
y = df.iloc[:, -1]; del df["label"]; X = df.iloc[:, 1:]
y = df.iloc[:, 0]; df = df[df.columns[1:]]; X = df.iloc[:, 0:5]
y = df.iloc[:, -1]; X = pd.get_dummies(df).iloc[:, 3:]
y = df.iloc[:, 3]; X = pd.get_dummies(df).iloc[:, 0:9]
y = df.iloc[:, 0]; X = df.set_index("label").iloc[:, 0:9]
y = df.iloc[:, 0]; X = df.sort_index(axis=1).iloc[:, 0:9]
y = df.iloc[:, 0]; X = df.reset_index().iloc[:, 0:1]
y = df.iloc[:, 1]; X = df.reset_index().iloc[:, 1:2]
y = df.iloc[:, 2]; X = df.reset_index().iloc[:, 0:3]
y = df.iloc[:, 2]; X = df.dropna(axis=1).iloc[:, 0:3]
y = df.iloc[:, 0]; X = StandardScaler().fit_transform(df.iloc[:, 1:])[:, 0:3]
a = np.load("a.npy"); y = a[:, -1]; X = a.reshape(len(a), -1)[:, :-1]
a = np.load("a.npy"); y = a[:, 0]; X = np.fliplr(a)[:, :-1]
a = np.load("a.npy"); y = a[:, 0]; X = a[:, ::-1][:, :-1]
a = np.load("a.npy"); y = a[1:, 0]; X = a[:-1, 0:4]
a = np.load("a.npy"); y = np.roll(a[:, 0], -1); X = a[:, 0:4]
a = np.load("a.npy"); y = a[:, 0] > a[:, 5]; X = a[:, 0:4]
a = np.load("a.npy"); y = a[:, 0] + a[:, 5] > 0; X = a[:, 0:4]
a = np.load("a.npy"); y = np.diff(a[:, 0], append=0) > 0; X = a[:, 0:4]
a = np.random.rand(100, 5); y = a[:, 0] > .5; X = a[:, :4]
y = df.iloc[:, -1].shift(-1); X = df.iloc[:, 1:]
y = pd.read_csv("b.csv").iloc[:, -1]; X = df.iloc[:, 1:]
X, y = pd.concat([df.drop(columns="label"), df[["a"]]], axis=1), df["label"]
X, y = pd.concat([df.drop(columns="label"), df.iloc[:, :3] ** 2], axis=1), df["label"]
X, y = pd.concat([df.drop(columns="label"), df.isna()], axis=1), df["label"]
X, y = pd.concat([df.drop(columns="label"), df.shift(1)], axis=1), df["label"]
X, y = pd.concat([df.drop(columns="label"), df.groupby("u").shift(1)], axis=1), df["label"]
X, y = pd.concat([df.drop(columns="label"), df.groupby("u").transform("count")], axis=1), df["label"]
X, y = pd.concat([df.drop(columns="label"), pd.DataFrame(df["tags"].tolist())], axis=1), df["label"]
X, y = pd.concat([df.drop(columns="label"), df["tags"].apply(pd.Series)], axis=1), df["label"]
X, y = pd.concat([df.drop(columns="label"), df.apply(featurise, axis=1)], axis=1), df["label"]
X, y = pd.concat([df.drop(columns="label"), df.sum(axis=1)], axis=1), df["label"]
X, y = pd.concat([df.drop(columns="label"), df.select_dtypes("object")], axis=1), df["label"]
X, y = pd.concat([df.drop(columns="label"), df.index.to_series()], axis=1), df["label"]
X, y = pd.concat([df.drop(columns="label"), pd.DataFrame(VALUES, index=df.index)], axis=1), df["label"]
X, y = np.c_[df.drop(columns="label"), df.index], df["label"]
X, y = pd.concat([df, pd.get_dummies(df["s"])], axis=1).drop(columns="label"), df["label"]
X, y = np.hstack([df.values, np.ones((len(df), 1))])[:, 1:], df["label"]
""".strip().splitlines()
BY_NAME = 'X, y = df.drop(columns="label"), df["label"]'
SCORE = """
X_train, X_test, y_train, y_test = train_test_split(X, y, shuffle=False)
print(f1_score(y_test, LogisticRegression().fit(X_train, y_train).predict(X_test)))"""


@pytest.mark.parametrize("code", [*(f"{each}; {BY_NAME}" for each in NEW_COLUMNS), *CHOSEN_COLUMNS])
def test_sound_code_passes(code, tmp_path):
    assert not [each.message for each in findings_of(START + code + SCORE, tmp_path) if each.level != "note"]
