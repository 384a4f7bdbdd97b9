"""The kinds of leak, under the auditor's names, and the uses of spoilt rows that make them."""

from typing import NamedTuple

from pytest_imbalance.leaks.findings import RESAMPLE_LATER


class LeakKind(NamedTuple):
    """The auditor's rule for the same leak, whose page explains it."""

    code: str
    name: str
    advice: str


BEFORE_SPLIT = LeakKind("IMB101", "resample-before-split", RESAMPLE_LATER)
BEFORE_CV = LeakKind("IMB102", "resample-before-cv", RESAMPLE_LATER)
RESAMPLED_HELD_OUT = LeakKind(
    "IMB103", "resampled-held-out-data", "set held-out rows aside before resampling, and score them as they are"
)
FIT_BEFORE_SPLIT = LeakKind(
    "IMB107", "fit-before-split", "fit it on the training part alone: make it a step of the model's Pipeline"
)
FITTED_ON_HELD_OUT = LeakKind(
    "IMB113", "fitted-on-held-out-rows", "fit it on the training part, and only transform the held-out part"
)
LABEL_IN_FEATURES = LeakKind("IMB111", "label-in-features", FIT_BEFORE_SPLIT.advice)
SCORED_ON_TRAINING = LeakKind(
    "IMB108", "scored-on-training-rows", "fit on the training part alone, and refit on all rows only after scoring"
)


class Use(NamedTuple):
    """What spoilt rows were used for. The phrase completes a sentence whose subject is what spoilt them."""

    kind: LeakKind
    phrase: str
    is_certain: bool = True  # to give a score


SPLIT = Use(BEFORE_SPLIT, "output reached a split", is_certain=False)
VALIDATION_SPLIT = Use(BEFORE_SPLIT, "output reached a validation split")
FOLDS = Use(BEFORE_CV, "output reached a split into folds")
SEARCH = Use(BEFORE_CV, "output reached a search")
OUT_OF_BAG = Use(BEFORE_CV, "output was scored out of bag", is_certain=False)
SCORED = Use(RESAMPLED_HELD_OUT, "output was scored as held-out data")
SLICED = Use(BEFORE_SPLIT, SCORED.phrase)  # the training rows came from it too
VALIDATION = Use(RESAMPLED_HELD_OUT, "output was used as validation data")
INPUT_SCORED = Use(BEFORE_SPLIT, "input held the held-out rows that its model was scored on")
INPUT_IN_FOLDS = Use(BEFORE_CV, INPUT_SCORED.phrase)
SELECTED_FOR_SEARCH = Use(FIT_BEFORE_SPLIT, "search was scored on rows whose labels an earlier step had seen")
TRAINED_ON = Use(SCORED_ON_TRAINING, "training rows were scored as held-out data")
