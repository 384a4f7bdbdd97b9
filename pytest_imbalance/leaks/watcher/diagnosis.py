"""What is wrong, if anything, with scoring one model on some rows."""

from pytest_imbalance.leaks.watcher import by_hand
from pytest_imbalance.leaks.watcher.causes import Charge, LabelFit, ModelFit, new_token
from pytest_imbalance.leaks.watcher.kinds import INPUT_IN_FOLDS, INPUT_SCORED, SCORED, SLICED, SPLIT, TRAINED_ON
from pytest_imbalance.leaks.watcher.memory import KnownTable, Memory
from pytest_imbalance.leaks.watcher.overlap import covers, find_labels, is_seen
from pytest_imbalance.leaks.watcher.rows import ObservedRows
from pytest_imbalance.leaks.watcher.scope import find_calls
from pytest_imbalance.leaks.watcher.subgroups import Breakdown, is_masked

_TEST_SHARES = 0.05, 0.5  # where no split was seen, so much of the training rows is taken for a test part


class ScoreDiagnosis:
    """`training` is None for a model whose fit was not seen."""

    def __init__(self, memory: Memory, training: ModelFit | None, rows: ObservedRows) -> None:
        self.memory = memory
        self.training = training
        self.rows = rows
        self.part = memory.find_part(rows)
        self._input_scored = INPUT_IN_FOLDS if self.part.is_fold else INPUT_SCORED
        if self.part.is_sample and self._are_training_rows:
            self.part = self.part._replace(held_out=False)
        fitted_on = memory.find_part(training.rows) if training and self.part.held_out is False else KnownTable()
        have_changed_places = fitted_on.held_out and fitted_on.split == self.part.split and not self._are_training_rows
        self.is_training_score = self.part.held_out is False and not have_changed_places

    @property
    def _are_training_rows(self) -> bool:
        return bool(self.training and self.rows.content and self.rows.content == self.training.rows.content)

    def of_prediction(self) -> Charge | None:
        """What is plain before any metric. Once held-out rows have served as such, a model may be refitted on them."""
        if (charge := self._find_resampled()) or not self.part.held_out or self.training is None:
            return charge
        may_be_for_a_score = self.part.labels and self.part.split not in self.memory.tested
        charge = self._find_in_input() or (self._find_trained_on() if may_be_for_a_score else None)
        return charge if charge and charge.proven else None

    def of_score(self) -> Charge | None:
        if self.part.held_out and (cause := self.part.cause):
            return Charge(cause, SCORED if isinstance(cause, LabelFit) else SPLIT, not self._are_training_rows)
        for find in (self._find_resampled, self._find_in_input, self._find_trained_on, self._find_spoilt):
            if (charge := find()) or self.is_training_score:
                return charge
        return None

    def _find_resampled(self) -> Charge | None:
        training, rows = self.training, self.rows
        for known in self.memory.resamplings:
            if (scored := known.count(rows)) is None:
                continue
            if known.is_output(scored, rows.rows):
                trained = [known.count(each) for each in ([training.rows] if training else list(self.memory.trainings))]
                trained += [training.batches.get(known.token)] if training and training.batches else []
                unseen_fit = training is None and self.memory.is_training_part(known.given)
                self.is_training_score = (
                    unseen_fit
                    or self._are_training_rows
                    or any(known.is_training_score(scored, each) for each in trained)
                )
                use = SLICED if training and known.made(training.rows) else SCORED
                return None if self.is_training_score else Charge(known, use)
            if training and known.is_rest_of_output(rows, training.rows):
                return Charge(known, SLICED)
        return None

    def _find_in_input(self) -> Charge | None:
        """The model was fitted on the output of a sampler that was given these rows."""
        training, rows = self.training, self.rows
        known = next((known for known in self.memory.resamplings if training and known.made(training.rows)), None)
        if known is None:
            return None
        both_parts = self.part.held_out and known.given.rows >= rows.rows + self.part.other_rows
        # Where rows recur by nature, these may be other rows that are equal.
        if (both_parts or known.has_distinct_rows) and known.was_given(rows):
            return self._judge_part_of(known.given, Charge(known, self._input_scored))
        return None

    def _find_trained_on(self) -> Charge | None:
        """Rows that came into training through resampling by hand are charged to that, as they are to a sampler."""
        charge = self._find_overlap()
        if charge and self.training and (cause := by_hand.examine_trained(self.memory, self.training.rows, self.rows)):
            return Charge(cause, self._input_scored, charge.proven, charge.token or charge.cause.token)
        return charge

    def _find_overlap(self) -> Charge | None:
        if self.training is None:
            return None
        if self.part.held_out:
            return self._find_held_out_in(self.training) or self._find_held_out_in(self.training.first)
        trained, rows, charge = self.training.rows, self.rows, Charge(self.training, TRAINED_ON, proven=False)
        if rows.content == trained.content or rows.has_labels_of(trained) or self.training.batches is not None:
            self.is_training_score = True
        elif is_seen(trained, rows, None):
            if covers(trained, rows):
                return self._judge_part_of(trained, charge)
            self.is_training_score = covers(rows, trained)  # a score on all rows makes no claim to be held out
            return None if self.is_training_score else charge
        return None

    def _find_held_out_in(self, training: ModelFit | None) -> Charge | None:
        if training is None:
            return None
        trained, rows, part, charge = training.rows, self.rows, self.part, Charge(training, TRAINED_ON)
        if rows.content == trained.content:  # the parts may only have changed places
            has_their_labels = not part.labels or trained.label_changes in part.labels
            return charge._replace(proven=training is not self.training) if has_their_labels else None
        if part.whole.label_order and trained.label_order == part.whole.label_order:
            return charge
        is_its_own = self.memory.find_part(trained).split == part.split
        if is_its_own or not is_seen(trained, rows, part.other_rows, part.whole):
            return None
        if rows.labels is None and find_labels(trained, rows) not in part.labels:
            return None  # they were given other labels, such as guessed ones
        self.is_training_score = not covers(trained, rows) and covers(rows, trained)
        return None if self.is_training_score else charge

    def _find_spoilt(self) -> Charge | None:
        cause = self.memory.find_cause(self.rows)
        if cause is None and not self.part.examined:
            return by_hand.examine_scored(self.memory, self.rows, self.training.rows if self.training else None)
        if cause and self.training is None and isinstance(cause, LabelFit):
            self.is_training_score = True  # for all that is known
        return Charge(cause, SCORED) if cause and not self.is_training_score else None

    def _judge_part_of(self, whole: ObservedRows, charge: Charge) -> Charge | None:
        """Rows that were trained on are a leak if they pass for held-out ones, and a training score if not."""
        if self.part.held_out:
            return charge
        if self.training is None or self.memory.is_training_part(whole):
            self.is_training_score = True
            return None
        labels, (least, most) = self.rows.labels, _TEST_SHARES
        several = labels is not None and (labels != labels[0]).any()
        self.is_training_score = not (several and least <= self.rows.rows / whole.rows <= most)
        if is_masked(whole, self.rows):
            breakdown = self.training.breakdown = self.training.breakdown or Breakdown(whole, new_token())
            breakdown.add(self.rows, self.memory.values_of(whole), find_calls(), not self.is_training_score)
            charge = charge._replace(token=breakdown.token)
        return None if self.is_training_score else charge._replace(proven=False)
