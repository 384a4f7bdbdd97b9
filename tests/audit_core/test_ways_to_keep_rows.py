"""What happened to rows, or to predictions, is still known after everyday operations on them."""

import pytest

from tests.audit_core.projects import codes_of

START = """#imports
import keras, polars as pl, tensorflow as tf, torch
import torch.nn.functional as F
from scipy import sparse, stats
from sklearn.feature_selection import SelectKBest
df = pd.read_csv("claims.csv")
X, y = df.drop(columns="label"), df["label"]
"""
ON_ROWS = """
np.maximum(X, 0)
np.minimum(X, 100)
np.divide(X, 255)
np.true_divide(X, 255)
np.multiply(X, 2)
np.subtract(X, X.mean())
np.add(X, 1)
np.log2(X + 1)
np.tanh(X)
np.sin(X)
np.arcsinh(X)
np.cbrt(X)
np.expm1(X)
np.dot(X, np.load("w.npy"))
np.matmul(X, np.load("w.npy"))
np.insert(X.values, 0, 1, axis=1)
np.swapaxes(X.values.reshape(-1, 4, 5), 1, 2)
np.moveaxis(X.values.reshape(-1, 4, 5), 1, 2)
np.rollaxis(X.values.reshape(-1, 4, 5), 2, 1)
np.atleast_3d(X)
np.resize(X, (len(X), 4, 5))
np.diff(X, axis=1)
np.cumsum(X, axis=1)
np.gradient(X, axis=1)
np.abs(np.fft.fft(X))
np.real(X)
np.uint8(X)
np.float16(X)
np.double(X)
np.asmatrix(X)
np.asanyarray(X)
np.concat([X, X ** 2], axis=1)
F.normalize(torch.tensor(X.values))
torch.DoubleTensor(X.values)
torch.log1p(torch.tensor(X.values))
torch.matmul(torch.tensor(X.values), torch.randn(20, 5))
pd.DataFrame.sparse.from_spmatrix(sparse.csr_matrix(X))
pd.json_normalize(X.to_dict("records"))
pd.merge_asof(X, pd.read_csv("rates.csv"), on="t")
pd.read_csv("rates.csv").merge(X, on="t")
pl.from_dicts(X.to_dict("records"))
X.add_prefix("f")
X.dot(np.eye(10))
X.multiply(2)
X.apply(np.log1p)
stats.zscore(X)
sparse.coo_matrix(X).tocsc()
keras.utils.normalize(X)
""".strip().splitlines()
BY_NAMES = """
X[[name for name in X.columns if name in names]]
X.drop(columns=[name for name in X.columns if name not in names])
X.loc[:, X.columns.isin(names)]
X.filter(items=names)
X.reindex(columns=names)
pd.DataFrame(X, columns=names)
""".strip().splitlines()
TO_LABELS = """
p = np.round(s, 0)
p = [round(each, 0) for each in s]
p = pd.Series(s).apply(round)
p = np.zeros(len(s)); p[s >= 0.5] = 1
p = np.ones(len(s)); p[s < 0.5] = 0
r = pd.DataFrame({"s": s}); r["p"] = 0; r.loc[r.s > 0.5, "p"] = 1; p = r["p"]
p = np.greater(s, 0.5)
p = np.uint8(s > 0.5)
p = np.logical_or(s > 0.9, s < 0.1)
p = np.digitize(s, [0.5])
p = pd.cut(s, [0, 0.5, 1], labels=[0, 1])
p = np.vectorize(lambda each: int(each > 0.5))(s)
p = model.classes_.take(model.predict_proba(X_test).argmax(1))
p = np.argsort(model.predict_proba(X_test), axis=1)[:, -1]
p = stats.mode([s > 0.4, s > 0.5, s > 0.6], axis=0)[0]
p = [{"no": 0, "yes": 1}[each] for each in model.predict(X_test)]
p = tf.where(s > 0.5, 1, 0)
p = torch.max(torch.tensor(model.predict_proba(X_test)), dim=1).indices
""".strip().splitlines()
STILL_SCORES = """
p = np.round(s, 2)
p = np.maximum(s, 0.01)
p = np.digitize(s, [0.2, 0.5, 0.8])
p = pd.cut(s, 10, labels=False)
p = np.argsort(np.argsort(s))
p = s.copy(); p[s < 0.01] = 0
p = pd.DataFrame(model.predict(X_test), columns=["p"]).join(pd.DataFrame(s, columns=["s"]))["s"]
""".strip().splitlines()
FOLDS = 'print(cross_val_score(LogisticRegression(), X, y, scoring="f1"))'


@pytest.mark.parametrize("operation", ON_ROWS)
def test_resampled_rows(operation, tmp_path):
    assert "IMB102" in codes_of(f"{START}X, y = SMOTE().fit_resample(X, y)\nX = {operation}\n{FOLDS}", tmp_path)
    assert codes_of(f"{START}X = {operation}\n{FOLDS}", tmp_path) <= {"IMB107", "IMB112"}  # notes


@pytest.mark.parametrize("operation", BY_NAMES)
def test_chosen_columns(operation, tmp_path):
    choice = "names = X.columns[SelectKBest().fit(X, y).get_support()]"
    assert codes_of(f"{START}{choice}\nX = {operation}\n{FOLDS}", tmp_path) == {"IMB107"}
    assert codes_of(f"{START}names = X.columns[:9]\nX = {operation}\n{FOLDS}", tmp_path) == set()


@pytest.mark.parametrize("operation", TO_LABELS + STILL_SCORES)
def test_scores(operation, tmp_path):
    program = f"""{START}X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y)
model = LogisticRegression().fit(X_train, y_train)
s = model.predict_proba(X_test)[:, 1]
{operation}
print(average_precision_score(y_test, p))"""
    assert codes_of(program, tmp_path) == ({"IMB203"} if operation in TO_LABELS else set())
