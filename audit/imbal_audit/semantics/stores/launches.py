"""Scripts that a pipeline starts. A launch is saved under the script's name, and the script runs once for each."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from imbal_audit.domain.data import Data
from imbal_audit.domain.saved import Saved
from imbal_audit.domain.steps import Launch
from imbal_audit.domain.storage import Address
from imbal_audit.domain.trace import Place
from imbal_audit.domain.values import Seq, Value
from imbal_audit.interpret import paths
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.machine import Machine
from imbal_audit.semantics.stores.settings import filled, parsed_at, referred_to

_SEPARATOR = re.compile(r"&&|\|\||[;|\n]")
_MODULE_OR_SCRIPT = re.compile(r"(?:^|\s)(?:-m\s+([\w.]+)|(\S+\.py))(?!\S)([^<>]*)")


def _commands(text: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each script in a shell's text, with its arguments."""
    for command in _SEPARATOR.split(text.replace("\\\n", " ")):
        if found := _MODULE_OR_SCRIPT.search(command):
            with suppress(ValueError):  # a quote that is never closed
                yield found[2] or found[1].replace(".", "/") + ".py", tuple(shlex.split(found[3]))


def launch_script(machine: Machine, script: str, launch: Launch, place: Place) -> None:
    """Where a launcher runs is seldom known, so the script is looked for by ever shorter ends of its path."""
    pieces = posixpath.normpath(script).split("/")
    folders = [paths.from_root(f"{each}/") for each in paths.working_directories(place.span.path)]
    ends = ("/".join(pieces[start:]) for start in range(len(pieces)))
    found = next((folder + end for end in ends for folder in folders if machine.project.exists(folder + end)), None)
    if found:
        address = Address([f"launch:{found}"])
        earlier = machine.storage.own(address)
        launches = [each for saved in earlier if isinstance(saved.value, Seq) for each in saved.value.items]
        machine.budget.events += 1
        machine.storage.save(address, Saved(Seq([*launches, launch]), place._replace(conditions=None)))


def run_command(machine: Machine, call: Call) -> Value:
    command = call.get("query") or Data()
    words = [shlex.quote(paths.text_of(each)) for each in command.items] if isinstance(command, Seq) else []
    for script, arguments in _commands(" ".join(words) or paths.text_of(command)):
        launch_script(machine, script.strip("'\""), Launch(arguments), call.place)
    return Data()


def _mapping(parsed: object) -> Mapping[Any, Any]:
    return parsed if isinstance(parsed, dict) else {}


def _turns(stage: Mapping[str, Any], variables: Mapping[str, Any]) -> Iterator[tuple[object, Mapping[str, Any]]]:
    """A stage's command, with what its `${...}` stand for in each turn of its loop."""
    loop = stage.get("foreach")
    if isinstance(loop, str):
        loop = referred_to(loop, variables)
    turns = enumerate(loop) if isinstance(loop, list) else _mapping(loop).items() or [(None, None)]
    for key, item in turns:
        yield _mapping(stage.get("do", stage)).get("cmd"), {**variables, "key": key, "item": item}


class Launches(NamedTuple):
    """Of the script that is about to run: those that code has saved, and those in a file of stages above it."""

    stages_file: str
    variables_file: str

    def __call__(self, machine: Machine, call: Call) -> Value:
        script = machine.storage.entry.path
        saved = [each.value for each in machine.storage.load(Address([f"launch:{script}"]), call.place)]
        launches = [launch for each in saved if isinstance(each, Seq) for launch in each.items]
        for folder in paths.working_directories(script):
            for name, arguments in self._stages(machine, paths.from_root(f"{folder}/")):
                if f"/{script}".endswith("/" + posixpath.normpath(name).replace("../", "")):
                    launches.append(Launch(arguments))
            path = paths.from_root(f"{folder}/{self.stages_file}")
            if isinstance(machine.storage.settings.get(path), ValueError):
                launches.append(Launch(broken_file=path))
        return Seq({repr(each): each for each in launches}.values())

    def _stages(self, machine: Machine, folder: str) -> Iterator[tuple[str, tuple[str, ...]]]:
        def read(name: str) -> Mapping[str, Any]:
            exists = folder + name in machine.project.settings_paths
            return _mapping(parsed_at(machine, folder + name) if exists else None)

        if not (stages := _mapping((pipeline := read(self.stages_file)).get("stages"))):
            return
        variables = dict(read(self.variables_file))
        for more in pipeline["vars"] if isinstance(pipeline.get("vars"), list) else ():
            variables.update(read(more) if isinstance(more, str) else _mapping(more))
        for command, known in (turn for stage in stages.values() for turn in _turns(_mapping(stage), variables)):
            for line in command if isinstance(command, list) else [command]:
                yield from _commands(filled(line, known)) if isinstance(line, str) else ()
