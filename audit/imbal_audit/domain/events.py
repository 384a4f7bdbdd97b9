"""What the interpreter saw. `Split`, `Resampling` and `Training` are events too; they are kept with the rows."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from imbal_audit.domain.models import Family, Metric, Model
from imbal_audit.domain.rows import HEAD, TAIL, Giveaway, Part, Rows, Training
from imbal_audit.domain.signatures import WrittenCall
from imbal_audit.domain.trace import Place
from imbal_audit.faults import Span
from imbal_audit.syntax.nodes import Import

Role: TypeAlias = Literal[
    "rows",  # features, true labels, positions of rows, or anything unknown
    "number",  # holds no rows: a count, a mean, a name, a list of columns
    "scores",
    "labels",  # hard predictions
    "output",  # what an unknown model's `predict` gave
    "hits",  # predictions compared with the truth
    "mask",
    "groups",
]
PREDICTED: frozenset[Role] = frozenset(["scores", "labels", "output"])


class PartTaken(NamedTuple):
    """`rows` were divided, and `part` is one of the pieces."""

    place: Place
    part: Part
    rows: Rows

    @property
    def is_at_random(self) -> bool:
        """Row by row, whatever their order or group."""
        is_cut_blindly = self.part.side in (HEAD, TAIL) and "shuffled" in self.rows.traits
        return self.part.split.is_random or self.part.is_random_half or is_cut_blindly


@dataclass(eq=False, slots=True)
class Prediction:
    place: Place
    model: Model
    trainings: tuple[Training, ...]
    rows: Rows
    is_out_of_fold: bool = False
    written: WrittenCall | None = None
    operands: tuple[object, ...] = ()  # the very model and rows

    @property
    def is_on_training_rows(self) -> bool:
        return any(each.rows.same_as(self.rows) for each in self.trainings)


class Operand(NamedTuple):
    """What a metric was given."""

    rows: Rows
    role: Role = "rows"
    is_known: bool = True
    prediction: Prediction | None = None
    compared_at: Place | None = None  # where scores were turned into labels
    choices: tuple["Choice", ...] = ()
    is_swept: bool = False  # at many thresholds
    labels_on_a_path: Prediction | None = None  # it is scores, but these hard predictions after another branch
    is_a_piece: bool = False  # an entry or an item of what the model gave, which may hold both labels and scores
    column: str = ""


@dataclass(eq=False, slots=True)
class Measure:
    place: Place
    family: Family
    name: str
    truth: Operand | None = None
    predicted: Operand | None = None
    metric: Metric | None = None  # if a function was given the two
    is_of_class_zero: bool = False  # the metric takes that for the class to find
    is_default: bool = False  # whatever the model's own `score` computes
    is_weighted: bool = False  # by something other than the classes' sizes
    is_progress: bool = False  # taken while the model trains
    is_swept: bool = False  # taken at many thresholds
    written: WrittenCall | None = None
    may_score: Rows | None = None  # for an unknown call, which was given predictions for these
    targets: Rows | None = None  # for a loss, what it compared the predictions with
    is_handed_in: bool = False  # the function came as an argument, so other calls may bring another
    crossed_at: Span | None = None  # the call that gave predictions to a function's parameter for the truth
    can_predict_again: bool = False  # the call that predicted would mean the same if it were written here

    @property
    def prediction(self) -> Prediction | None:
        return self.predicted.prediction if self.predicted else None

    @property
    def is_agreement(self) -> bool:
        """Of two models, with no true labels."""
        return bool(self.truth and self.truth.prediction and self.prediction)

    @property
    def rows(self) -> Rows | None:
        scored = self.predicted or self.truth
        return scored.rows if scored else None


class Choice(NamedTuple):
    """One of several was chosen for how it did in `measure`."""

    place: Place
    measure: Measure
    of: Literal["threshold", "settings", "epoch", "model", "logged score", "cap"]
    chooser: str = ""  # the name of a search, a tuner or a quantile function
    among: object = None  # the very list of scores, if there is one


class ChoiceUsed(NamedTuple):
    choice: Choice
    how: Literal[
        "reported",  # the winning score was printed, logged or handed out
        "looked up",  # the winner itself was asked for, and not just its score
        "escaped",  # the winner went where we cannot follow
    ]


class Summed(NamedTuple):
    """Scores of one measure were added up or averaged."""

    place: Place
    measure: Measure
    among: object  # the very list of them


class PipelineBuilt(NamedTuple):
    pipeline: Model
    steps: list[list[Model]]  # what each may be
    is_certain: bool  # or branches may have chosen another class
    written: WrittenCall | None
    imported: Import | None  # its class, in the same file


class CurveMisread(NamedTuple):
    place: Place
    how: Literal["trapezoid", "first"]
    curve: Measure


class LabelColumn(NamedTuple):
    name: str
    is_certain: bool = True  # otherwise only treated as labels are: counted, dropped, or compared with 0 or 1


class MayBeLeftOut(NamedTuple):
    """A name is kept in a list, or taken out of it, in a way that we cannot decide."""

    name: str


class OneValueForAll(NamedTuple):
    """A column, or an array of their length, gives all these rows the same value."""

    rows: Rows
    column: str = ""


class SettingsUnread(NamedTuple):
    place: Place
    reason: str


class LimitReached(NamedTuple):
    place: Place
    reason: str
    matters: bool  # the call might well have shown a fault


class RareClassShown(NamedTuple):
    """The code treats one class as rare: it weighs the classes, say."""

    place: Place
    rows: Rows | None = None


class PublicData(NamedTuple):
    """The run makes up its data, or mentions a public data set that is not known for a rare class."""

    place: Place


class Seeded(NamedTuple):
    """The run may seed a generator that all its code shares."""

    place: Place


class EstimatorCalled(NamedTuple):
    """A method of an estimator or a sampler that the project defines."""

    place: Place


class LabelInFeatures(NamedTuple):
    training: Training
    giveaway: Giveaway
