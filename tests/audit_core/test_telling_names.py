import pytest

from imbal_audit.domain.telling_names import is_a_lesson, is_set_aside, is_well_known


@pytest.mark.parametrize(
    "name",
    [
        "data/adult.csv",
        "adult/raw/train.csv",
        "https://archive.ics.uci.edu/ml/machine-learning-databases/iris/iris.data",
        "sonar.all-data",
        "breast-cancer-wisconsin.data",
        "pima-indians-diabetes.csv",
        "spambase.data",
        "input/digit-recognizer/train.csv",
        "torchvision.datasets.FashionMNIST",
        "run_glue.py",
    ],
)
def test_public_data_is_known_by_its_name(name):
    assert is_well_known(name)


@pytest.mark.parametrize(
    "name",
    [
        "adult_icu_stays.csv",
        "/home/iris/data/loans.csv",
        "s3://aws-glue-assets/claims.parquet",
        "winequality-red.csv",
        "sonar_issues.csv",
        "breast_cancer_screening.csv",
        "cifar10_long_tail",
    ],
)
def test_a_shared_word_does_not_make_data_public(name):
    assert not is_well_known(name)


@pytest.mark.parametrize("path", ["exercises/fit.py", "Assignment 2/fit.ipynb", "lesson3.py", "01_workshop/fit.py"])
def test_a_lesson_is_known_by_its_path(path):
    assert is_a_lesson(path)


@pytest.mark.parametrize("path", ["ticket_assignment/train.py", "exercise_adherence.py", "workshop_repairs/fit.py"])
def test_a_subject_is_no_lesson(path):
    assert not is_a_lesson(path)


@pytest.mark.parametrize("path", ["old/fit.py", "src/third_party/net/fit.py", "old-experiments/a.py", "_archive/a.py"])
def test_code_that_is_set_aside_is_known_by_its_folder(path):
    assert is_set_aside(path)


@pytest.mark.parametrize("path", ["old_customers/fit.py", "threshold/fit.py", "vendor/risk.py", "archive.py"])
def test_a_subject_is_not_set_aside(path):
    assert not is_set_aside(path)
