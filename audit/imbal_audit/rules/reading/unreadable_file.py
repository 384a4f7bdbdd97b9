"""IMB001: code, or settings that it loads, cannot be read."""

from collections.abc import Iterator

from imbal_audit.domain.events import Measure, SettingsUnread
from imbal_audit.domain.rows import Resampling, Split, Training
from imbal_audit.domain.trace import Trace
from imbal_audit.faults import Fault
from imbal_audit.rules.harm import note_unless
from imbal_audit.rules.rule import Rule


def check(trace: Trace) -> Iterator[Fault]:
    for reason, place in {reason: place for place, reason in trace.all(SettingsUnread) if place.is_written}.items():
        handles_rows = any(place.run.all(kind) for kind in (Measure, Resampling, Split, Training))
        yield note_unless(handles_rows, Fault(RULE.code, place.span, reason))


RULE = Rule(
    code="IMB001",
    name="unreadable-file",
    level="error",
    summary="A file that needs analysis cannot be read or parsed.",
    explanation="""\
Code that was not read was not checked, so it is never counted as clean. The cause may be a syntax error, Python 2,
bytes that do not fit the file's encoding, a notebook that is not valid JSON, or code past the limits on size and
nesting. In a notebook only the broken cell is left out, and the others are still analysed.

A script needs analysis when it mentions something that a rule looks at, or is linked by imports to one that does.
It is an error where the code resamples or evaluates, or where such code imports it, and otherwise a note.
So is a cell that neither does so nor makes anything that a later cell uses, such as a pasted citation, or that only
sets a `<placeholder>`. So is a tutorial or an example that does not resample, or whose content is only in Git LFS.
Repair the file, or list it under `exclude`. `--select` leaves this rule on; only `ignore` turns it off.
""",
    wrong=(
        """\
from sklearn.model_selection import train_test_split

train, test = train_test_split(rows, shuffle=False
""",
    ),
    right=(
        """\
from sklearn.model_selection import train_test_split

train, test = train_test_split(rows, shuffle=False)
""",
    ),
    check=check,
)
