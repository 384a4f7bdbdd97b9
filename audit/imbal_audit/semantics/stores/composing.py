"""Settings that are put together from several files, and that name the objects to make."""

import posixpath
from collections.abc import Callable

from imbal_audit.domain.data import Data
from imbal_audit.domain.objects import External, Function, Partial
from imbal_audit.domain.values import Dict, Seq, Value, constant, is_text
from imbal_audit.interpret import paths
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.machine import Machine
from imbal_audit.semantics.stores.settings import settings_at
from imbal_audit.semantics.unknown import unknown_call

_DEFAULTS, _TARGET, _PARTIAL = "defaults", "_target_", "_partial_"


def supply_settings(machine: Machine, call: Call) -> Value:
    """A decorator that passes a function a YAML file from a folder beside it, with each group's default."""
    function, name = call.subject, call.option("name")
    if not (isinstance(function, Function) and function.node.parameters and name):
        return function
    folder = posixpath.join(posixpath.dirname(function.path), str(call.option("path") or ""))

    def read(file: object) -> Value:
        return settings_at(machine, paths.in_root(f"{folder}/{str(file).removesuffix('.yaml')}.yaml"), call.place)

    settings = function.supplied[function.node.parameters[0].name] = read(name)
    if isinstance(settings, Dict) and isinstance(defaults := settings.entries.get(_DEFAULTS), Seq):
        for group, choice in (
            item for each in defaults.items if isinstance(each, Dict) for item in each.entries.items()
        ):
            if is_text(choice) and isinstance(chosen := read(f"{group}/{constant(choice)}"), Dict):
                own = settings.entries.get(group)
                settings.entries[group] = Dict({**chosen.entries, **(own.entries if isinstance(own, Dict) else {})})
    return function


def instantiate(machine: Machine, call: Call) -> Value:
    made: dict[Value, Value] = {}  # each once, since a file's aliases may be circular

    def inner(settings: Value) -> Value:
        if settings not in made:
            made[settings] = Data()
            listed = Seq(map(inner, settings.items)) if isinstance(settings, Seq) else None
            made[settings] = listed or _object(machine, settings, call.with_arguments(), inner) or settings
        return made[settings]

    return _object(machine, call.first, call.without_first(), inner) or unknown_call(machine, call)


def _object(machine: Machine, settings: Value, call: Call, inner: Callable[[Value], Value]) -> Value | None:
    """Only a library's. The project's own modules are linked by their import statements."""
    entries = settings.entries if isinstance(settings, Dict) else {}
    if not (isinstance(target := constant(entries.get(_TARGET)), str) and machine.catalog.library(target)):
        return None
    given = {**{str(name): inner(each) for name, each in entries.items()}, **call.keywords}
    keywords = {name: each for name, each in given.items() if not name.startswith("_")}
    maker = Partial(External(target), tuple(call.arguments), keywords, has_hidden_keywords=True)
    return maker if constant(given.get(_PARTIAL)) else machine.call(maker, call.with_arguments())
