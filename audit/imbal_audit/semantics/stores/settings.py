"""Configuration files, which often name the data files."""

import posixpath
import re
from typing import NamedTuple

from imbal_audit.domain.data import Data, data_in, number
from imbal_audit.domain.events import SettingsUnread
from imbal_audit.domain.join import join
from imbal_audit.domain.objects import Handle
from imbal_audit.domain.trace import Place
from imbal_audit.domain.values import Const, Dict, File, Seq, Value, leaves
from imbal_audit.interpret import paths
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.machine import Machine
from imbal_audit.semantics.stores.files import Write, file_address, load, store
from imbal_audit.semantics.unknown import summary

_LONGEST_LIST = 64
_LONGEST_TEXT = 1000
_MOST_EXPANSIONS = 3
_REFERENCE = re.compile(r"\$\{([\w.]+)\}")


def _as_value(parsed: object, made: dict[int, Value]) -> Value:
    """`made` keeps YAML's aliases, which may be circular, from being expanded."""
    if id(parsed) in made:
        return made[id(parsed)]
    if isinstance(parsed, dict):
        mapping = made[id(parsed)] = Dict()
        mapping.entries.update((key, _as_value(value, made)) for key, value in parsed.items())
        return mapping
    if isinstance(parsed, list):
        sequence = made[id(parsed)] = Seq()
        sequence.become(Seq(_as_value(item, made) for item in parsed[:_LONGEST_LIST]))
        return sequence
    return Const(parsed, is_soft=True) if isinstance(parsed, str | int | float) else Data()


def referred_to(reference: str, variables: object) -> object:
    """What `${section.key}` stands for."""
    for key in reference.strip("${}").split("."):
        variables = variables.get(key) if isinstance(variables, dict) else None
    return variables


def filled(template: str, variables: object) -> str:
    def text(match: re.Match[str]) -> str:
        return str(found) if isinstance(found := referred_to(match[0], variables), str | int | float) else match[0]

    return _REFERENCE.sub(text, template)[:_LONGEST_TEXT]


def settings_at(machine: Machine, written: str, place: Place) -> Value:
    known, name = machine.project.settings_paths, posixpath.basename(written)
    found = [
        path for path in map(paths.from_root, paths.locations(written, machine.storage.entry.path)) if path in known
    ]
    if not found and name.endswith((".yaml", ".yml")):
        namesakes = [path for path in known if posixpath.basename(path) == name]
        found = namesakes if len(namesakes) == 1 else []
    if not found:
        return Data()
    return as_settings(parsed_at(machine, found[0], place))


def parsed_at(machine: Machine, path: str, place: Place | None = None) -> object:
    """If the file is broken, that is reported at `place`."""
    if path not in machine.storage.settings:
        machine.storage.settings[path] = machine.project.settings(path)
    if isinstance(parsed := machine.storage.settings[path], ValueError) and place:
        machine.record(SettingsUnread(place, f"The paths in {path} cannot be followed: {parsed}"))
    return parsed


def as_settings(parsed: object) -> Value:
    settings = _as_value(parsed, {})
    templates = [leaf for leaf in leaves(settings) if isinstance(leaf, Const) and "${" in str(leaf.value)]
    for template in templates * _MOST_EXPANSIONS:
        template.value = filled(template.value, parsed)
    return settings


class LoadSettings(NamedTuple):
    file: str = ""  # for a function that knows where to look
    may_hold_rows: bool = False

    def __call__(self, machine: Machine, call: Call) -> Value:
        if _holds_rows(call.first):  # as text
            return call.first
        is_file = self.may_hold_rows and isinstance(call.first, File)
        if is_file and (saved := load(machine, file_address(machine, call.first, is_written=False), call.place)):
            return join(saved)
        return settings_at(machine, self.file or paths.text_of(call.first), call.place)


def _holds_rows(value: Value) -> bool:
    return any(each.is_known and each.role == "rows" for each in data_in(value))


def as_records(machine: Machine, call: Call) -> Value:
    """A whole table as plain lists and dicts, as tasks hand it on."""
    table = call.data()
    is_whole = "table" in table.traits and table.role == "rows" and not (table.layout.column or table.origin.measures)
    return table.but() if is_whole else summary(machine, call)


def as_text(machine: Machine, call: Call) -> Value:
    machine.show(call.values)
    if (path := call.given("path")) and _holds_rows(call.first):
        return Write()(machine, call)
    if path:
        store_choices(machine, call.first, path, call.place)
    return call.first if _holds_rows(call.first) or _holds_choices(call.first) else number()


def _holds_choices(value: Value) -> bool:
    return any(each.origin.choices for each in data_in(value))


def store_choices(machine: Machine, value: Value, path: Value, place: Place) -> None:
    """Such a file is a report, unless some script loads it."""
    if _holds_choices(value):
        store(machine, value, file_address(machine, path, is_written=True), place)


def handle(machine: Machine, call: Call) -> Value:
    return Handle(call.type)
