"""However rows are cut in two, sound code passes and a sampler before the cut fails."""

import pytest

from tests.audit_core.projects import findings_of

START = """#imports
import itertools, json, operator, random, torch
from sklearn.utils import _safe_indexing
from settings import *
df = pd.read_csv("claims.csv")
X, y = df.drop(columns="label"), df["label"]
"""
OF_FRAMES = """
a, b = df.iloc[:-100], df.iloc[-100:]
a, b = df.loc[:"2019"], df.loc["2020":]
a, b = df[:"2019"], df["2020":]
a, b = df.loc["2019"], df.loc["2020"]
a, b = df.truncate(after=800), df.truncate(before=800)
a, b = df.head(-100), df.tail(100)
a, b = df.head(800), df.tail(200)
a, b = df.query("year < 2020"), df.query("year >= 2020")
a, b = df.query("fold != @k"), df.query("fold == @k")
a, b = df[df.fold != 0], df[df.fold == 0]
a, b = df[df.date.dt.year < 2020], df[df.date.dt.year == 2020]
a, b = df[df.index.year < 2020], df[df.index.year >= 2020]
a, b = df[df.index % 5 != 0], df[df.index % 5 == 0]
a, b = df[df.id.isin(train_ids)], df[df.id.isin(test_ids)]
a, b = df[~df.id.isin(test_ids)], df[df.id.isin(test_ids)]
a, b = df.loc[train_ids], df.loc[test_ids]
a, b = df.reindex(train_ids), df.reindex(test_ids)
a, b = df.take(train_ids), df.take(test_ids)
a, b = df.drop(test_ids), df.loc[test_ids]
a, b = df.drop(index=test_ids), df.loc[test_ids]
a, b = df.loc[df.index.difference(test_ids)], df.loc[test_ids]
a, b = df[df.is_train], df[~df.is_train]
a, b = df[df["is_train"] == True], df[df["is_train"] == False]
a, b = df[df.fold.notna()], df[df.fold.isna()]
a, b = df[pd.notnull(df.fold)], df[pd.isnull(df.fold)]
a, b = df[df.id.apply(is_train)], df[~df.id.apply(is_train)]
a, b = df[df.id.apply(lambda i: hash(i) % 5 > 0)], df[df.id.apply(lambda i: hash(i) % 5 == 0)]
a, b = df[df.id.map(which) == "train"], df[df.id.map(which) == "test"]
m = np.random.rand(len(df)) < .8; a, b = df[m], df[~m]
m = np.random.choice([True, False], len(df)); a, b = df[m], df[~m]
m = np.random.binomial(1, .8, len(df)).astype(bool); a, b = df[m], df[~m]
m = np.zeros(len(df), dtype=bool); m[:800] = True; a, b = df[m], df[~m]
m = np.in1d(df.id, test_ids); a, b = df[~m], df[m]
m = np.isin(df.id, test_ids); a, b = df[np.logical_not(m)], df[m]
m = make_mask(df); a, b = df[m], df[~m]
m = np.load("mask.npy"); a, b = df[m], df[~m]
m = df.groupby("user").cumcount(ascending=False) == 0; a, b = df[~m], df[m]
m = df.duplicated("user", keep="last"); a, b = df[m], df[~m]
m = df.time.rank(pct=True) < .8; a, b = df[m], df[~m]
m = df.time < df.time.quantile(.8); a, b = df[m], df[~m]
g = df.groupby("split"); a, b = g.get_group("train"), g.get_group("test")
d = {k: g for k, g in df.groupby("split")}; a, b = d["train"], d["test"]
a, b = (df[df.split == s] for s in ("train", "test"))
a, b = df.xs("train"), df.xs("test")
b = df.groupby("user").tail(1); a = df.drop(b.index)
b = df.groupby("user").tail(3); a = df[~df.index.isin(b.index)]
b = df.sample(frac=.2); a = df.loc[~df.index.isin(b.index)]
b = df.sample(frac=.2); a = df.loc[list(set(df.index) - set(b.index))]
a, b = np.split(df.sample(frac=1), [800])
i = np.random.choice(len(df), 800); a, b = df.iloc[i], df.iloc[np.setdiff1d(np.arange(len(df)), i)]
i = np.random.permutation(len(df))[:800]; a, b = df.iloc[i], df.iloc[np.delete(np.arange(len(df)), i)]
a, b = np.vsplit(df, [800])
a, v, b = np.split(df, [600, 800])
p = np.random.permutation(len(df)); a, b = df.iloc[p[:800]], df.iloc[p[800:]]
p = list(range(len(df))); random.shuffle(p); a, b = df.iloc[p[:800]], df.iloc[p[800:]]
p = random.sample(range(len(df)), 200); a, b = df.iloc[[i for i in range(len(df)) if i not in p]], df.iloc[p]
p = np.argsort(df.time.values); a, b = df.iloc[p[:800]], df.iloc[p[800:]]
u = df.user.unique(); np.random.shuffle(u); a, b = df[df.user.isin(u[:80])], df[df.user.isin(u[80:])]
u, w = train_test_split(df.user.unique()); a, b = df[df.user.isin(u)], df[df.user.isin(w)]
a, b = df.merge(pd.read_csv("train_ids.csv")), df.merge(pd.read_csv("test_ids.csv"))
a, b = df.join(pd.read_csv("train_ids.csv"), how="inner"), df.join(pd.read_csv("test_ids.csv"), how="inner")
a, b = df.filter(like="train", axis=0), df.filter(like="test", axis=0)
a, b = df.iloc[slice(0, 800)], df.iloc[slice(800, None)]
a, b = df.iloc[np.r_[0:800]], df.iloc[np.r_[800:1000]]
a, b = df.iloc[list(range(800))], df.iloc[list(range(800, 1000))]
a, b = df.iloc[0:800, :], df.iloc[800:, :]
a, b = df.iloc[np.where(df.year < 2020)[0]], df.iloc[np.where(df.year >= 2020)[0]]
a, b = df.iloc[np.where(df.year < 2020)], df.iloc[np.where(df.year >= 2020)]
a, b = df.loc[df.index[:800]], df.loc[df.index[800:]]
a, b = df.drop(df.index[800:]), df.drop(df.index[:800])
a, b = df.drop(range(800, 1000)), df.drop(range(800))
a, b = df[(df.year >= 2015) & (df.year < 2020)], df[df.year >= 2020]
a, b = df[df.year.lt(2020)], df[df.year.ge(2020)]
a, b = df[df.site.str.lower() != "b"], df[df.site.str.lower() == "b"]
a, b = df[pd.to_datetime(df.date) < "2020"], df[pd.to_datetime(df.date) >= "2020"]
a, b = df[df.date < pd.Timestamp("2020")], df[df.date >= pd.Timestamp("2020")]
a, b = df.between_time("0:00", "12:00"), df.between_time("12:00", "23:00")
a, b = df.groupby("user").filter(lambda g: g.name < 80), df.groupby("user").filter(lambda g: g.name >= 80)
a, b = df.groupby("user").apply(lambda g: g.iloc[:-1]), df.groupby("user").apply(lambda g: g.iloc[-1:])
a, b = pd.concat([g.iloc[:-5] for _, g in df.groupby("user")]), pd.concat([g.iloc[-5:] for _, g in df.groupby("user")])
s = json.load(open("split.json")); a, b = df.iloc[s["train"]], df.iloc[s["test"]]
s = np.load("split.npz"); a, b = df.iloc[s["train"]], df.iloc[s["test"]]
a, b = df.iloc[np.loadtxt("train.txt")], df.iloc[pd.read_csv("test.csv")["row"]]
p = random.sample(range(len(df)), 200); a, b = df.iloc[list(set(range(len(df))) - set(p))], df.iloc[p]
""".strip().splitlines()
OF_ARRAYS = """
A, B, u, v = X[:800], X[800:], y[:800], y[800:]
A, B, u, v = X[tr], X[te], y[tr], y[te]
A, B, u, v = X[tr, :], X[te, :], y[tr], y[te]
A, B, u, v = X[tr, ...], X[te, ...], y[tr], y[te]
A, B, u, v = np.take(X, tr, axis=0), np.take(X, te, axis=0), np.take(y, tr), np.take(y, te)
A, B, u, v = X.take(tr, 0), X.take(te, 0), y.take(tr), y.take(te)
A, B, u, v = np.delete(X, te, axis=0), X[te], np.delete(y, te), y[te]
A, B, u, v = X.compress(m, axis=0), X.compress(~m, axis=0), y[m], y[~m]
A, B, u, v = X[np.ix_(tr)], X[np.ix_(te)], y[tr], y[te]
A, B, u, v = [X[i] for i in tr], [X[i] for i in te], [y[i] for i in tr], [y[i] for i in te]
A, B, u, v = list(itertools.islice(X, 800)), list(itertools.islice(X, 800, None)), y[:800], y[800:]
A, B, u, v = operator.itemgetter(*tr)(X), operator.itemgetter(*te)(X), y[tr], y[te]
A, B, u, v = X[g != 3], X[g == 3], y[g != 3], y[g == 3]
A, B, u, v = X[X[:, 0] < 5], X[X[:, 0] >= 5], y[X[:, 0] < 5], y[X[:, 0] >= 5]
d = list(zip(X, y)); random.shuffle(d); A, u = zip(*d[:800]); B, v = zip(*d[800:])
d = np.c_[X, y]; np.random.shuffle(d); A, B, u, v = d[:800, :-1], d[800:, :-1], d[:800, -1], d[800:, -1]
A, B = torch.split(torch.tensor(X), [800, 200]); u, v = y[:800], y[800:]
A, B = np.split(X, [800]); u, v = np.split(y, [800])
A, B, u, v = _safe_indexing(X, tr), _safe_indexing(X, te), y[tr], y[te]
""".strip().splitlines()
ON_FRAMES = 'print(f1_score(b.label, LogisticRegression().fit(a[["u"]], a.label).predict(b[["u"]])))'
ON_ARRAYS = "print(f1_score(v, LogisticRegression().fit(A, u).predict(B)))"


def failing(folder, *lines):
    return {each.code for each in findings_of(START + "\n".join(lines), folder) if each.level != "note"}


@pytest.mark.parametrize("split", OF_FRAMES)
def test_frames(split, tmp_path):
    assert failing(tmp_path, split, ON_FRAMES) == set()
    assert failing(tmp_path, "df, y = SMOTE().fit_resample(df, y)", split, ON_FRAMES) == {"IMB101"}


@pytest.mark.parametrize("as_array", ["X = X.values", "X = StandardScaler().fit_transform(X)"])
@pytest.mark.parametrize("split", OF_ARRAYS)
def test_arrays(split, as_array, tmp_path):
    assert failing(tmp_path, as_array, split, ON_ARRAYS) == set()
    assert failing(tmp_path, as_array, "X, y = SMOTE().fit_resample(X, y)", split, ON_ARRAYS) == {"IMB101"}
