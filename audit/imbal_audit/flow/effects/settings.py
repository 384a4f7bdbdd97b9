"""Configuration files and command-line defaults, which often name the data files."""

import posixpath
import re
from typing import TYPE_CHECKING

from imbal_audit.flow import paths
from imbal_audit.flow.call import Call
from imbal_audit.flow.containers import setting_name
from imbal_audit.flow.effects import effect
from imbal_audit.flow.rows import Place
from imbal_audit.flow.trace import Refused
from imbal_audit.flow.values import Const, Data, Dict, External, Function, Seq, Value, constant, leaves

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine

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
        sequence.store["items"] = tuple(_as_value(item, made) for item in parsed[:_LONGEST_LIST])
        return sequence
    return Const(parsed, soft=True) if isinstance(parsed, str | int | float) else Data()


def _expand(root: Value) -> None:
    """Fill in OmegaConf's `${section.key}`."""

    def find(match: re.Match[str]) -> str:
        found: Value | None = root
        for key in match[1].split("."):
            found = found.entries.get(key) if isinstance(found, Dict) else None
        return str(found.value) if isinstance(found, Const) else match[0]

    templates = [leaf for leaf in leaves(root) if isinstance(leaf, Const) and "${" in str(leaf.value)]
    for template in templates * _MOST_EXPANSIONS:
        template.value = _REFERENCE.sub(find, template.value)[:_LONGEST_TEXT]


def settings_at(machine: "Machine", written: str, place: Place) -> Value:
    known = machine.project.settings_paths
    found = [path for path in map(paths.from_root, paths.locations(written, machine.files.entry)) if path in known]
    name = posixpath.basename(written)
    if not found and name.endswith((".yaml", ".yml")):
        namesakes = [path for path in known if posixpath.basename(path) == name]
        found = namesakes if len(namesakes) == 1 else []
    if not found:
        return Data()
    parsed = machine.project.settings(found[0])
    if isinstance(parsed, ValueError):
        machine.record(Refused(place, f"The paths in {found[0]} cannot be followed: {parsed}"))
    settings = _as_value(parsed, {})
    _expand(settings)
    return settings


@effect
def load_settings(machine: "Machine", call: Call) -> Value:
    """A trait names the file, for a function that knows where to look."""
    return settings_at(machine, next(iter(call.traits), None) or paths.text_of(call.first), call.place)


@effect
def settings_loader(machine: "Machine", call: Call) -> Value:
    return External("yaml")


def declared_arguments(machine: "Machine", function: Function) -> dict[str, Value]:
    """What `@click.option(...)` and `@hydra.main(...)` pass to a function."""
    declared: dict[str, Value] = {}
    for node in function.node[4]:
        if node[0] == "call" and node[1][0] == "attr" and node[1][2] in ("option", "main"):
            keywords = {name: machine.evaluate(value) for name, value in node[3] if name}
            call = Call(machine.place(-1, -1), [*map(machine.evaluate, node[2])], keywords)
            if node[1][2] == "option":
                declared.update([option_of(call)])
            elif function.node[2] and (name := constant(call.get(None, "config_name"))):
                folder = posixpath.join(
                    posixpath.dirname(function.path), str(constant(call.get(None, "config_path")) or "")
                )
                file = f"{folder}/{str(name).removesuffix('.yaml')}.yaml"
                declared[function.node[2][0][0]] = settings_at(machine, paths.in_root(file), machine.place(*node[4:6]))
    return declared


@effect
def argument_parser(machine: "Machine", call: Call) -> Value:
    return Dict(is_parser=True)


def option_of(call: Call) -> tuple[str, Value]:
    """The name and default that `add_argument` or `click.option` declares."""
    flags = sorted((str(constant(each, "")) for each in call.arguments), key=lambda flag: (flag[:1] != "-", len(flag)))
    name = str(constant(call.get(None, "dest"), flags[-1] if flags else "")).lstrip("-").replace("-", "_")
    default = call.given(None, "default")
    if isinstance(default, Const):
        return name, default.softened()
    return name, default or Data(key=setting_name(Data(), name))


def parser_method(machine: "Machine", parser: Dict, name: str, call: Call) -> Value:
    if name == "add_argument":
        machine.put(parser.entries, *option_of(call))
    elif name == "set_defaults":
        for option, default in call.keywords.items():
            machine.put(parser.entries, option, default.softened() if isinstance(default, Const) else default)
    elif name == "parse_args":
        return Dict(parser.entries)
    elif name == "parse_known_args":
        return Seq([Dict(parser.entries), Data()])
    return parser  # groups and subcommands share its names
