"""Strings and paths, as far as they name files and options."""

import posixpath
import re
from typing import TYPE_CHECKING

from imbal_audit.flow import paths
from imbal_audit.flow.branches import truth
from imbal_audit.flow.call import Call
from imbal_audit.flow.effects import effect
from imbal_audit.flow.join import join
from imbal_audit.flow.thresholds import report
from imbal_audit.flow.values import Const, Data, File, Seq, Value, constant, number, options

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine

_FORMAT_FIELD = re.compile(r"\{([^{}:!]*)[^{}]*\}")


@effect
def join_path(machine: "Machine", call: Call) -> Value:
    if not call.arguments:
        return paths.joined()
    return join(paths.joined(*call.arguments[:-1], last) for last in options(call.arguments[-1]))


@effect
def absolute(machine: "Machine", call: Call) -> Value:
    # A relative path is kept, since a script may be started in more than one folder.
    return paths.text(posixpath.normpath(paths.text_of(call.first)), call.first)


@effect
def working_directory(machine: "Machine", call: Call) -> Value:
    return Const(".", soft=True)


@effect
def project_root(machine: "Machine", call: Call) -> Value:
    return paths.joined(Const(paths.in_root(""), soft=True), *call.arguments)


@effect
def dirname(machine: "Machine", call: Call) -> Value:
    return paths.text(paths.parent(paths.text_of(call.first)), call.first)


@effect
def basename(machine: "Machine", call: Call) -> Value:
    return paths.text(posixpath.basename(paths.text_of(call.first)), call.first)


@effect
def to_text(machine: "Machine", call: Call) -> Value:
    report(machine, call.values)
    return (
        call.first
        if isinstance(call.first, Data) and not call.first.is_known
        else paths.text(paths.text_of(call.first), call.first)
    )


@effect
def environment(machine: "Machine", call: Call) -> Value:
    default = constant(call.get(1, "default"))
    return Data(key=str(constant(call.first, ""))) if default is None else Const(default, soft=True)


@effect
def open_(machine: "Machine", call: Call) -> Value:
    return File(call.first)


def _format(template: str, call: Call) -> str:
    pending = iter(call.arguments)

    def field(match: re.Match[str]) -> str:
        name = match[1]
        value = call.get(int(name)) if name.isdecimal() else call.get(None, name) if name else next(pending, None)
        return paths.text_of(value or Data())

    return _FORMAT_FIELD.sub(field, template)


def text_method(machine: "Machine", owner: Const | File, name: str, call: Call) -> Value:
    report(machine, call.values)
    if isinstance(owner, File):
        return owner
    content, texts = owner.value, [paths.text_of(each) for each in call.arguments]
    if name in ("open", "read_text", "read_bytes"):
        return File(owner)
    if name in ("resolve", "absolute", "expanduser", "as_posix", "strip", "rstrip"):
        return owner
    if name == "joinpath":
        return paths.joined(owner, *call.arguments)
    if name in ("startswith", "endswith") and truth(owner) is not None and truth(call.first) and texts:
        return Const(getattr(content, name)(texts[0]))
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


@effect
def split_suffix(machine: "Machine", call: Call) -> Value:
    return Seq(paths.text(piece, call.first) for piece in posixpath.splitext(paths.text_of(call.first)))


@effect
def change_directory(machine: "Machine", call: Call) -> Value:
    machine.files.directory = posixpath.join(machine.files.directory, paths.text_of(call.first))
    return number()
