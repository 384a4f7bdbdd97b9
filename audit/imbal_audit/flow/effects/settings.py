"""Configuration files and command-line defaults, which often name the data files."""

import posixpath
from typing import TYPE_CHECKING

from imbal_audit.flow import paths
from imbal_audit.flow.call import Call
from imbal_audit.flow.effects import effect
from imbal_audit.flow.values import Const, Data, Dict, Seq, Value, constant

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine

_LONGEST_LIST = 64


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
        sequence.store["items"] = tuple(_as_value(item, made) for item in parsed[:_LONGEST_LIST])
        return sequence
    return Const(parsed, soft=True) if isinstance(parsed, str | int | float) else Data()


@effect
def load_settings(machine: "Machine", call: Call) -> Value:
    written, known = paths.text_of(call.first), machine.project.settings_paths
    found = [path for path in map(paths.from_root, paths.locations(written, machine.files.entry)) if path in known]
    name = posixpath.basename(written)
    if not found and name.endswith((".yaml", ".yml")):
        namesakes = [path for path in known if posixpath.basename(path) == name]
        found = namesakes if len(namesakes) == 1 else []
    return _as_value(machine.project.settings(found[0]), {}) if found else Data()


@effect
def argument_parser(machine: "Machine", call: Call) -> Value:
    return Dict(is_parser=True)


def option_of(call: Call) -> tuple[str, Value]:
    """The name and default that `add_argument` or `click.option` declares."""
    flags = sorted((str(constant(each, "")) for each in call.arguments), key=lambda flag: (flag[:1] != "-", len(flag)))
    name = str(constant(call.get(None, "dest"), flags[-1] if flags else "")).lstrip("-").replace("-", "_")
    default = call.given(None, "default")
    if isinstance(default, Const):
        return name, Const(default.value, soft=True, is_path=default.is_path)
    return name, default or Data(key=name)


def parser_method(machine: "Machine", parser: Dict, name: str, call: Call) -> Value:
    if name == "add_argument":
        machine.put(parser.entries, *option_of(call))
    elif name == "parse_args":
        return Dict(parser.entries)
    elif name == "parse_known_args":
        return Seq([Dict(parser.entries), Data()])
    return parser  # groups and subcommands share its names
