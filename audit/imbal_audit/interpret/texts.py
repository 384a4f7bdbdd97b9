"""Strings and paths, as far as they name files and options."""

import posixpath
import re

from imbal_audit.domain.data import Data, number, setting
from imbal_audit.domain.events import PublicData
from imbal_audit.domain.join import join
from imbal_audit.domain.objects import External
from imbal_audit.domain.telling_names import is_well_known
from imbal_audit.domain.values import Const, Dict, File, Seq, Value, constant, options, softened
from imbal_audit.interpret import paths
from imbal_audit.interpret.builtins import exists
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.constants import computed
from imbal_audit.interpret.machine import Machine

_PLAIN_METHODS = {"capitalize", "casefold", "count", "endswith", "find", "startswith", "title"}
_FORMAT_FIELD = re.compile(r"\{([^{}:!]*)[^{}]*\}")
_PERCENT_FIELD = re.compile(r"%[-+ #0-9.]*[a-z]")


def text_operation(machine: Machine, name: str, left: Value, right: Value) -> Value:
    if name == "Divide":
        return paths.joined(left, right)
    fields = list(right.items) if isinstance(right, Seq) else [right]
    machine.show([left, *fields])
    if name == "Add":
        return paths.text(paths.text_of(left) + paths.text_of(right), left, right)
    if name == "Modulo":
        pending = iter(fields)
        filled = _PERCENT_FIELD.sub(lambda _: paths.text_of(next(pending, right)), paths.text_of(left))
        return paths.text(filled, left, *fields)
    return number()


def path_attribute(owner: Const, name: str) -> Value | None:
    if not isinstance(owner.value, str):
        return None
    if name in ("path", "uri"):  # of an artifact, for which its path stands
        return owner
    if name == "parents":
        folders = [paths.parent(owner.value)]
        while len(folders) < 6:
            folders.append(paths.parent(folders[-1]))
        return Seq(paths.text(folder, owner) for folder in folders)
    base = posixpath.basename(owner.value)
    stem, suffix = posixpath.splitext(base)
    pieces = {"parent": paths.parent(owner.value), "name": base, "stem": stem, "suffix": suffix}
    return paths.text(pieces[name], owner) if name in pieces else None


def _format(template: str, call: Call) -> str:
    pending = iter(call.arguments)

    def field(match: re.Match[str]) -> str:
        name = match[1]
        value = call.at(int(name)) if name.isdecimal() else call.keywords.get(name) if name else next(pending, None)
        return paths.text_of(value or Data())

    return _FORMAT_FIELD.sub(field, template)


def text_method(machine: Machine, owner: Const | File, name: str, call: Call) -> Value:
    machine.show(call.values)
    if isinstance(owner, File) or name in (
        "resolve",
        "absolute",
        "expanduser",
        "as_posix",
        "result",
        "strip",
        "rstrip",
    ):
        return owner
    content, texts = owner.value, [paths.text_of(each) for each in call.arguments]
    if name in ("open", "read_text", "read_bytes"):
        return File(owner)
    if name in ("exists", "is_file"):
        return exists(machine, call)
    if name == "joinpath":
        return paths.joined(owner, *call.arguments)
    if name in _PLAIN_METHODS and not call.keywords:
        return computed(machine, getattr(str, name), owner, *call.arguments) or number()
    if name == "split" and len(texts) == 1 and texts[0] and not paths.has_hole(content + texts[0]):
        return Seq(paths.text(piece, owner, call.first) for piece in content.split(texts[0]))
    if name == "format":
        content = _format(content, call)
    elif name in ("lower", "upper"):
        content = getattr(content, name)()
    elif name == "replace" and len(texts) == 2:
        content = content.replace(*texts)
    elif name == "with_suffix" and texts:
        content = posixpath.splitext(content)[0] + texts[0]
    elif name == "with_name" and texts:
        content = posixpath.join(paths.parent(content), texts[0])
    elif name == "join" and isinstance(call.first, Seq):
        return paths.text(content.join(map(paths.text_of, call.first.items)), Data())
    else:
        return number()
    return paths.text(content, owner, *call.values)


def temporary(machine: Machine, call: Call) -> Value:
    """Its name is unknown, but no other unknown folder is the same one."""
    span = call.place.span
    return setting(f"temporary {span.start} {span.path.replace('/', ' ')}")


def join_path(machine: Machine, call: Call) -> Value:
    *folders, last = call.arguments or [Const(".")]
    return join(paths.joined(*folders, option) for option in options(last))


def path_function(machine: Machine, call: Call) -> Value:
    """A relative path stays one, since a script may be started in more than one folder."""
    path = paths.text_of(call.first)
    if call.name == "splitext":
        return Seq(paths.text(piece, call.first) for piece in posixpath.splitext(path))
    results = {"dirname": paths.parent(path), "basename": posixpath.basename(path)}
    return paths.text(results.get(call.name, posixpath.normpath(path)), call.first)


def path_constant(machine: Machine, call: Call) -> Value:
    return Const(getattr(posixpath, call.name))


def working_directory(machine: Machine, call: Call) -> Value:
    return Const(".", is_soft=True)


def change_directory(machine: Machine, call: Call) -> Value:
    machine.storage.directory = posixpath.join(machine.storage.directory, paths.text_of(call.first))
    return number()


def project_root(machine: Machine, call: Call) -> Value:
    return paths.joined(Const(paths.in_root(""), is_soft=True), *call.arguments)


def to_text(machine: Machine, call: Call) -> Value:
    machine.show(call.values)
    is_unknown = isinstance(call.first, Data) and not call.first.is_known
    return call.first if is_unknown else paths.text(paths.text_of(call.first), call.first)


def variables(machine: Machine, call: Call) -> Value:
    given = machine.storage.launch.environment if machine.storage.launch else {}
    return Dict((name, Const(text, is_soft=True)) for name, text in given.items()) if given else External("os.environ")


def environment(machine: Machine, call: Call) -> Value:
    default, launch = call.get("default"), machine.storage.launch
    if launch and constant(call.first) in launch.environment:
        return Const(launch.environment[constant(call.first)], is_soft=True)
    return softened(default) if default and constant(default) is not None else setting(str(constant(call.first, "")))


def may_rewrite(machine: Machine, path: Value) -> None:
    """If the file was read, another read may now give other rows."""
    if machine.storage.versions and (written := paths.text_of(path)) in machine.storage.versions:
        machine.storage.versions[written] += 1


def open_(machine: Machine, call: Call) -> Value:
    if not str(constant(call.at(1, "mode"), "r")).startswith("r"):
        may_rewrite(machine, call.first)
    elif is_well_known(path := paths.text_of(call.first)) and not path.endswith((".json", ".txt")):  # names of classes
        machine.record(PublicData(call.place))
    return File(call.first)


def buffer(machine: Machine, call: Call) -> Value:
    """A file in memory. One that is made from another's content stands for that."""
    return call.first if call.values else File(Const(f"memory:/{paths.text_of(Data())}"))
