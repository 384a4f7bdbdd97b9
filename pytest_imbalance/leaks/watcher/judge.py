"""Decides what leaked, from what the user's code does with rows: split, transform, fit, predict, score."""

from itertools import product
from typing import Any, NamedTuple

import numpy as np

from pytest_imbalance.leaks.watcher import by_hand
from pytest_imbalance.leaks.watcher.causes import Charge, LabelFit, LeakCause, ModelFit, new_token
from pytest_imbalance.leaks.watcher.diagnosis import ScoreDiagnosis
from pytest_imbalance.leaks.watcher.kinds import (
    FIT_BEFORE_SPLIT,
    FITTED_ON_HELD_OUT,
    FOLDS,
    OUT_OF_BAG,
    SCORED,
    SLICED,
    SPLIT,
    LeakKind,
    Use,
)
from pytest_imbalance.leaks.watcher.log import Log, ObservedLeak
from pytest_imbalance.leaks.watcher.memory import KnownTable, Memory
from pytest_imbalance.leaks.watcher.overlap import Whole, is_derived, is_seen
from pytest_imbalance.leaks.watcher.rows import ObservedRows, is_in_memory
from pytest_imbalance.leaks.watcher.scope import find_importing, here


class Scoring(NamedTuple):
    use: Use = SCORED
    weights: Any = None
    ignores_ratio: bool = False  # as recall and ROC-AUC do


class Judge(NamedTuple):
    """One open watch."""

    log: Log
    memory: Memory

    def report(self, charge: Charge, rows: ObservedRows | None = None, scoring: Scoring | None = None) -> None:
        cause, use, proven, token = charge
        if scoring and rows and (thinning := cause.thinning):
            if thinning.is_undone(rows, scoring.weights):
                self.log.clear(cause.token)
                return
            proven &= not scoring.ignores_ratio
        kind, phrase = use.kind, (scoring.use if scoring and use in (SCORED, SLICED) else use).phrase
        if isinstance(cause, LabelFit):
            # It spoils a validation score, but a test part that it never saw still gives an honest one.
            kind, phrase, proven = cause.kind, f"{phrase}, and it had seen those rows' labels", use is FOLDS
            if use is SCORED and rows and rows.rows == cause.fitted_rows:
                kind = FITTED_ON_HELD_OUT
        leak = ObservedLeak(kind, f"{cause.name}'s {phrase}", cause.verb, cause.place, here(), find_importing())
        self.log.report(token or cause.token, leak, proven)

    def check_split(self, rows: ObservedRows, use: Use, weights: Any = None, groups: Any = None) -> LeakCause | None:
        self.log.note_score()
        cause = self.memory.find_cause(rows) or by_hand.examine_whole(self.memory, rows, groups is not None)
        if cause:
            self.report(Charge(cause, use, use.is_certain), rows, Scoring(weights=weights))
        return cause

    def note_parts(self, split: KnownTable, whole: ObservedRows, train: ObservedRows, test: ObservedRows) -> None:
        """`split` is what is known of both so far."""
        known = Whole(len(whole.prints), whole.twin_share, whole.label_order)
        split = split._replace(split=new_token(), examined=test.labels is not None, whole=known)
        labels = frozenset(each.label_changes for each in test.labellings if each is test or each.has_a_rare_class)
        self.memory.note_part(train, split._replace(held_out=False, other_rows=test.rows))
        cause = None if isinstance(split.cause, LabelFit) and split.cause.spares(test) else split.cause
        held_out = not (split.is_sample and self.memory.is_fitted_training_part(whole))
        self.memory.note_part(
            test, split._replace(cause=cause, held_out=held_out, other_rows=train.rows, labels=labels)
        )
        self.memory.calls += 1
        self.memory.training_sizes.add(train.rows)

    def note_container(self, rows: ObservedRows) -> None:
        """A booster's container keeps no rows that can be read, so what was done by hand must be found now."""
        part = self.memory.find_part(rows)
        if (
            not part.held_out
            and not self.memory.find_cause(rows)
            and (cause := by_hand.examine_whole(self.memory, rows))
        ):
            self.memory.note_part(rows, part._replace(cause=cause))

    def note_fit(self, model: Any, rows: ObservedRows, earlier: ModelFit | None = None, adds: bool = False) -> ModelFit:
        """`earlier` is a fit that it builds on. With `adds`, the rows are one more batch, as for `partial_fit`."""
        resamplings = self.memory.resamplings
        self.memory.latest = (rows, rows.values) if rows.is_small else None
        rows.keep(profile=any(rows.rows == known.output.rows for known in resamplings))
        training = self.memory.models[model] = ModelFit(type(model).__name__, here(), rows, earlier)
        self.memory.trainings.append(rows)
        self.memory.calls += 1
        if adds:
            training.batches = (earlier and earlier.batches) or {}
            for known in resamplings:
                if (counts := known.count(rows)) is not None:
                    total = training.batches.get(known.token, 0) + counts
                    training.batches[known.token] = np.minimum(total, known.inventory.after)
        return training

    def note_transform(
        self, given: ObservedRows, made: ObservedRows, supervised: ModelFit | None, kind: LeakKind = FIT_BEFORE_SPLIT
    ) -> None:
        """`supervised` is the transformer's fit, if it learned from labels, and `kind` the leak that it can make."""
        if given.rows != made.rows or not len(given.prints) or given.content == made.content:
            return
        part = self.memory.find_part(given)
        for cause in self.memory.causes:
            cause.follow(given, made)
        if supervised:
            self.memory.supersede(supervised, given, made)
        if supervised and (
            given.content == supervised.rows.content
            or is_seen(supervised.rows, given, part.other_rows if part.held_out else None)
        ):
            seen = supervised.rows.holds(given.prints)
            kind = FITTED_ON_HELD_OUT if self.memory.find_part(supervised.rows).held_out else kind
            self.memory.add(fit := LabelFit(supervised, given, made, seen, kind))
            part = part._replace(cause=part.cause or (fit if seen.all() else None))
        if part != KnownTable():
            self.memory.note_part(made, part)

    def check_prediction(self, training: ModelFit | None, rows: ObservedRows) -> None:
        """A prediction of resampled or held-out rows is made for a score, though the watcher may not see that score."""
        self.log.note_score()
        if self.memory.resamplings or self.memory.parts:
            diagnosis = ScoreDiagnosis(self.memory, training, rows)
            if charge := diagnosis.of_prediction():
                self.report(charge._replace(proven=False))
            elif training and diagnosis.part.held_out:
                self.memory.tested.append(diagnosis.part.split)

    def check_score(self, training: ModelFit | None, rows: ObservedRows, scoring: Scoring) -> None:
        self.log.note_score()
        diagnosis = ScoreDiagnosis(self.memory, training, rows)
        if charge := diagnosis.of_score():
            self.report(charge, rows, scoring)
        elif not diagnosis.is_training_score:
            self._note_honest_score(training, rows)
            if training:
                self.memory.tested.append(diagnosis.part.split)
        if training and training.breakdown and training.breakdown.is_complete:
            self.log.clear(training.breakdown.token)
            training.breakdown = None

    def check_metric(self, truth: Any, values: Any, scoring: Scoring) -> None:
        """Where `values` are no prediction that was seen, as with another framework, the labels alone must tell."""
        self.log.note_score()
        outputs = {id(made.output) for made in self.memory.predictions.copy()}
        is_output = [not outputs.isdisjoint({id(each), id(getattr(each, "base", None))}) for each in (truth, values)]
        if all(is_output):  # two models are compared with each other
            return
        truth, values = (values, truth) if is_output[0] else (truth, values)
        labels = ObservedRows(None, truth)
        # Two models can predict alike, so the very same object counts before the latest.
        predictions = sorted(self.memory.predictions.copy(), key=lambda made: made.output is values)
        for training, rows, output in reversed(predictions):
            if rows.rows == labels.rows > 0 and is_derived(values, output):
                self.check_score(training, rows.with_labels(truth), scoring)
                return
        part = self.memory.find_part(labels)
        if part.held_out and part.split not in self.memory.tested and self._check_slice(labels, values, scoring):
            return
        known = next((known for known in self.memory.resamplings if known.gave_labels(labels)), None)
        if part.held_out and part.cause and not isinstance(part.cause, LabelFit):
            self.report(Charge(part.cause, SPLIT), labels, scoring)
        elif known is None:
            self._note_honest_score(None, labels)
        elif not self.memory.was_for_training(known):
            self.report(Charge(known, SCORED, bool(self.memory.find_part(known.given).held_out)), labels, scoring)

    def _check_slice(self, labels: ObservedRows, values: Any, scoring: Scoring) -> bool:
        """Whether `values` are a held-out part's share of a prediction for more rows. If so, it is checked."""
        parts = (each for each in self.memory.sources.copy() if each.has_labels_of(labels))
        for part, (training, rows, output) in product(parts, reversed(self.memory.predictions.copy())):
            at = rows.locate(part.prints) if rows.rows > part.rows and is_in_memory(output) else None
            if at is not None and is_derived(values, np.asarray(output)[at]):
                self.check_score(training, part.with_labels(labels.y), scoring)
                return True
        return False

    def _note_honest_score(self, training: ModelFit | None, rows: ObservedRows) -> None:
        """It shows that the other rows were for training, whatever was done with them."""
        for token, standing in self.log.standing.items():
            if standing.headline.endswith(OUT_OF_BAG.phrase):
                self.log.clear(token)
        if training is None:
            self.memory.fewest_scored = min(self.memory.fewest_scored, rows.rows or np.inf)
            for known in self.memory.resamplings:
                leak = self.log.reported.get(known.token)
                if leak and leak.kind == SCORED.kind and self.memory.was_for_training(known):
                    self.log.clear(known.token)
            return
        self.log.clear(training.token)
        if training.breakdown:
            self.log.clear(training.breakdown.token)
        part = self.memory.find_part(training.rows)
        # Rows as many as the split held out may be those rows, changed beyond recognition.
        thinned = part.held_out is not None and part.other_rows != rows.rows
        if part.cause and (thinned or isinstance(part.cause, LabelFit)):
            self.log.clear(part.cause.token)
