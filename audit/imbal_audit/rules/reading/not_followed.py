"""IMB003: something was skipped, or a limit cut the analysis short."""

from collections.abc import Iterator

from imbal_audit.domain.events import LimitReached, Measure
from imbal_audit.domain.rows import Resampling
from imbal_audit.domain.trace import Run, Trace
from imbal_audit.faults import Fault
from imbal_audit.rules.class_ratios import changes_class_ratio
from imbal_audit.rules.harm import note_unless
from imbal_audit.rules.rule import Rule


def check(trace: Trace) -> Iterator[Fault]:
    # A script may meet a limit in each turn of a loop.
    firsts = {(each.place.run.path, each.matters): each for each in reversed([*trace.all(LimitReached)])}
    for place, reason, matters in firsts.values():
        span = next((each for each in place.call_sites() if each.path == place.run.path), place.span)
        label = "followed in part" if matters else "out of steps"  # notes with one label are told once
        fault = Fault(RULE.code, span, f"Not all that this leads to was followed: {reason}", label)
        yield note_unless(matters and _has_results_at_stake(place.run, trace), fault)


def _has_results_at_stake(run: Run, trace: Trace) -> bool:
    resamplings = run.all(Resampling)
    return any(changes_class_ratio(each, trace) for each in resamplings) if resamplings else bool(run.all(Measure))


RULE = Rule(
    code="IMB003",
    name="not-followed",
    level="warning",
    summary="Code or a file type was skipped, or a limit cut the analysis short.",
    explanation="""\
The auditor reads Python. A notebook with another language's kernel, a cell under `%%R`, a cell under an unknown magic
that does not parse as Python, and a file of another type that you name are all skipped, so a leak in them would go
unseen. It is a warning where that code seems to resample or evaluate, and otherwise a note.

The analysis of a file also has a budget of steps, in line with its size. Past it, calls that carry no rows with a
history are left for their own file's turn, which is a note.
It is a warning when a call with resampled rows is not followed. Another note says when saved data with no history was
not followed from one script to the next, because that would link too many. Each such note is given once, with a count.

Move the evaluation into Python, or check it yourself and list the file under `per-file-ignores`. `--select` leaves
this rule on; only `ignore` turns it off.
""",
    wrong=(
        """\
# Databricks notebook source
# MAGIC %r
# MAGIC balanced <- SMOTE(fraud ~ ., claims)
""",
    ),
    right=(
        """\
# Databricks notebook source
# MAGIC %sql
# MAGIC SELECT * FROM claims
""",
    ),
    check=check,
)
