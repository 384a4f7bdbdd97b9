"""Finds the eights among handwritten digits. SMOTE is a step of the pipeline, so it sees training rows only."""

from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_score, recall_score
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import MinMaxScaler


def train():
    X, digit = load_digits(return_X_y=True)
    y = digit == 8
    X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=0)
    model = make_pipeline(MinMaxScaler(), SMOTE(random_state=0), LogisticRegression(max_iter=1000))
    model.fit(X_train, y_train)
    return model, (X_train, y_train), (X_test, y_test)


if __name__ == "__main__":
    model, _, (X_test, y_test) = train()
    flagged = model.predict(X_test)
    print(f"recall {recall_score(y_test, flagged):.2f}, precision {precision_score(y_test, flagged):.2f}")
