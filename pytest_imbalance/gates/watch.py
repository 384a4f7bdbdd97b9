"""The gate that watches code while it runs."""

from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from types import TracebackType

from pytest_imbalance.gates.verdict import Verdict, conclude
from pytest_imbalance.leaks.watcher.log import CodeLine, Log, ObservedLeak

_GATE = "watch_leaks"
_MOST_SHOWN = 5
_EARLIER = "resampling that was done before the watch began: assert_no_split_leakage looks at the rows"


class Watch:
    """What `watch_leaks` has seen. After the block, `verdict` holds the outcome."""

    def __init__(self, log: Log | None = None) -> None:
        self._log = log or Log()
        self._open = ExitStack()

    def __enter__(self) -> "Watch":
        from pytest_imbalance.leaks.watcher.watch import watching  # which the command's own process does without

        self._log = self._open.enter_context(watching()).log
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        __tracebackhide__ = True
        self._open.close()
        if error is None:
            conclude(self.verdict)
        elif not self.verdict.passed:
            error.add_note(str(self.verdict))

    @property
    def resamplings(self) -> int:
        """How many times a sampler has run."""
        return self._log.runs.total()

    @property
    def verdict(self) -> Verdict:
        log = self._log
        if log.leaks:
            return describe_leaks(log.leaks)
        if log.failures:
            return Verdict(_GATE, False, "the code could not be watched", tuple(sorted(log.failures)))
        by_place: Counter[str] = Counter()
        for run, times in log.runs.items():
            by_place[f"{run.sampler} at {run.place}: {run.place.source}"] += times
        return Verdict(
            _GATE,
            True,
            f"{'only partly checked' if log.unchecked else 'no leak'}: {_count_resamplings(log)}",
            tuple(f"{times} by {place}" for place, times in by_place.most_common(_MOST_SHOWN)),
            unchecked=(*sorted(log.unchecked)[:_MOST_SHOWN], *([] if log.runs else [_EARLIER])),
        )

    def __str__(self) -> str:
        return str(self.verdict)


def watch_leaks() -> Watch:
    """Fail at the end of a `with` block in which a score was made on rows that were resampled or had been seen.

    The watched code runs unchanged and gives the same results, in joblib's workers too.
    """
    return Watch()


def describe_leaks(leaks: list[ObservedLeak], name_place: Callable[[CodeLine], str] = str) -> Verdict:
    """A headline and both source lines for each leak, then what to do."""
    headline, *evidence = (line for leak in leaks[:_MOST_SHOWN] for line in leak.describe(name_place))
    if len(leaks) > _MOST_SHOWN:
        evidence.append(f"and {len(leaks) - _MOST_SHOWN} more")
    advice = dict.fromkeys(leak.kind.advice for leak in leaks)
    return Verdict(_GATE, False, f"leak: {headline}", tuple(evidence), advice=tuple(advice))


def _count_resamplings(log: Log) -> str:
    total = log.runs.total()
    on_folds = sum(times for run, times in log.runs.items() if run.rows in log.training_sizes)
    where = ", all on training folds" if on_folds == total else f", {on_folds} on training folds" if on_folds else ""
    return f"{total} resampling{'s' * (total != 1)}{where}" if total else "no sampler ran"
