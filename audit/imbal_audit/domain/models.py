"""What is known of an estimator or a metric."""

from typing import Literal, NamedTuple, TypeAlias

from imbal_audit.domain.trace import Place

Task: TypeAlias = Literal["classification", "regression"]
Kind: TypeAlias = Literal[
    "classifier", "regressor", "network", "booster", "detector", "clusterer", "unknown",
    "transformer", "sampler", "splitter", "scorer", "loss", "callback", "pipeline", "search",
    "union",  # of transformers side by side
]  # fmt: skip
ModelTrait: TypeAlias = Literal[
    "classifies",  # said of kinds that may do either
    "regresses",
    "weighs classes",
    "no probabilities",  # its scores are margins
    "no scores",  # or none that we can name
    "searches",  # cross-validates while it is fitted
    "tunes threshold",
    "validates itself",  # searches, unless it is given validation rows
    "hidden settings",  # made with arguments that we cannot see
    "own scoring",  # searches by something other than its `score`
    "own score",  # which is not the library's
    "learns",  # what it makes of a row depends on the other rows
    "sees labels",
    "uses any labels",  # that it is given
    "mixes columns",  # what it makes of one depends on the others
    "ignores columns",  # some, which its settings name
    "keeps all",  # columns, though it ranks them
    "weighs rows",  # a scorer that asks for their weights
    "guesses",  # without a look at the features
    "calibrates",
    "goes on",  # from what it has learned, when it is fitted again
    "takes unlabelled rows",  # as the test rows may be
    "stops early",  # or keeps its best round, by the rows that it is given to watch
    "saves its best",  # round, to a file
    "past its best",  # which is only in such a file
    "scales",
    "encodes",  # categories
    "codes",  # turns one column into integers
    "lists categories",  # as it finds them in the rows
    "of labels",
    "multi-label",  # it learns, or makes, several labels for each row
    "cuts",  # values at a threshold
    "interpolates",
    "cannot resample",  # a pipeline that takes no sampler
    "only removes",  # rows, at random
    "stratified",
    "unstratified",
    "shuffles",
    "by groups",
    "by time",
    "shuffle split",  # each fold is a hold-out of its own
    "predefined",
    "unseen",  # a splitter of which we know only that it is one
]
# `rare`: shows how the rare class fares. `other`: might. `silent`: only watched, or an unknown model's score.
Family: TypeAlias = Literal["accuracy", "averaged", "roc", "rare", "loss", "other", "regression", "silent"]


class Metric(NamedTuple):
    family: Family
    takes: Literal["labels", "scores", "either"] = "either"
    symmetry: Literal["always", "unless weighted", "never"] = "never"  # in the truth and the predictions
    averages: bool = False  # over classes, in a way that the caller chooses
    is_curve: bool = False
    suits_rare_classes: bool = False  # so well that its use shows one
    is_a_count: bool = False  # so the values of batches add up
    is_by_class: bool = False  # a rate within each class, so no ratio of the classes moves it


class Model(NamedTuple):
    """An estimator as it was at some moment."""

    name: str
    kind: Kind
    traits: frozenset[ModelTrait]
    place: Place  # where it was made
    task: Task | None = None
    inner: tuple["Model", ...] = ()  # all that it holds, at any depth, in order
    last: tuple["Model", ...] = ()  # those of them that make its predictions

    @property
    def parts(self) -> tuple["Model", ...]:
        return self, *self.inner

    @property
    def finals(self) -> tuple["Model", ...]:
        return self.last or (self,)

    @property
    def predicts(self) -> bool:
        return any(final.kind not in ("transformer", "union", "sampler") for final in self.finals)

    @property
    def resamples(self) -> bool:
        return any(part.kind == "sampler" for part in self.parts)

    def part_that(self, trait: ModelTrait) -> "Model | None":
        return next((part for part in self.parts if trait in part.traits), None)
