"""`owner.name`, read and assigned."""

import posixpath
from typing import TYPE_CHECKING

from imbal_audit.flow import paths
from imbal_audit.flow.call import Call
from imbal_audit.flow.containers import DICT_METHODS, member_of
from imbal_audit.flow.estimators import estimator_attribute
from imbal_audit.flow.join import as_data, join
from imbal_audit.flow.session import is_session, load_from_session
from imbal_audit.flow.subscripts import column, set_column
from imbal_audit.flow.values import (
    Class,
    Const,
    Data,
    Dict,
    Either,
    Estimator,
    External,
    Function,
    Instance,
    Method,
    Module,
    Partial,
    Seq,
    Super,
    Value,
    number,
)
from imbal_audit.syntax.ir import Node

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine

_SAME_ROWS = {"values", "T", "str", "dt", "cat", "array", "index", "dataset", "A", "indices"}
_BY_POSITION = {"iloc", "loc", "ix", "iat", "at"}
_ROW_COUNTS = {"shape", "size", "height"}
_ABOUT_COLUMNS = {"columns", "dtypes", "dtype", "ndim", "name", "empty"}
_MODEL_METHODS = {"fit", "fit_resample", "fit_transform", "predict", "predict_proba", "decision_function"}


def get_attribute(machine: "Machine", owner: Value, name: str, span: Node) -> Value:
    if isinstance(owner, Data):
        return _of_data(owner, name)
    if isinstance(owner, External) and name in ("sep", "curdir", "pardir") and owner.dotted in ("os", "os.path"):
        return Const(getattr(posixpath, name))
    if is_session(owner):
        return load_from_session(machine, Const(name), machine.place(*span))
    if isinstance(owner, External | Module):
        return machine.importer.member(owner, name)
    if isinstance(owner, Instance | Super | Class):
        return of_object(machine, owner, name, span) or _missing(machine, owner, name, span)
    if isinstance(owner, Estimator):
        return estimator_attribute(machine, owner, name, machine.place(*span))
    if isinstance(owner, Dict):
        return owner.entries.get(name) or (Method(owner, name) if name in DICT_METHODS else Data(key=name))
    if isinstance(owner, Either):
        return join([get_attribute(machine, option, name, span) for option in owner.options])
    if isinstance(owner, Const):
        return _of_constant(owner, name)
    return _of_data(as_data(owner), name) if isinstance(owner, Seq) else Data()


def _of_data(data: Data, name: str) -> Value:
    if name in data.members:
        return member_of(data, name)
    if name in _BY_POSITION:
        return data.but(by_position=True)
    if name in _SAME_ROWS and (data.is_known or name != "dataset"):
        return data.but(is_table=data.is_table and name != "index")
    if name in ("data", "logits") and (data.is_predicted or data.may_be_scores):
        return data
    if name == "codes":
        return data.but(rows=data.rows.having(["coded"]))
    if name in _ROW_COUNTS:
        return number(counted=data.rows)
    if name in _ABOUT_COLUMNS:
        return number()
    if name in _MODEL_METHODS:
        return Method(data, name)
    return column(data, name) if data.is_known else member_of(data, name)


def _of_constant(owner: Const, name: str) -> Value:
    if name == "value":  # a member of an enumeration
        return owner
    if not isinstance(owner.value, str):
        return Data(key=name)
    if name == "parents":
        folders = [paths.parent(owner.value)]
        while len(folders) < 6:
            folders.append(paths.parent(folders[-1]))
        return Seq(paths.text(folder, owner) for folder in folders)
    base = posixpath.basename(owner.value)
    stem, suffix = posixpath.splitext(base)
    pieces = {"parent": paths.parent(owner.value), "name": base, "stem": stem, "suffix": suffix}
    return paths.text(pieces[name], owner) if name in pieces else Data(key=name)


def of_object(machine: "Machine", owner: Instance | Super | Class, name: str, span: Node) -> Value | None:
    """An attribute that the project's own code defines."""
    instance = owner.instance if isinstance(owner, Super) else owner if isinstance(owner, Instance) else None
    if isinstance(owner, Instance) and name in owner.attributes:
        own: Value = owner.attributes[name]
        return own
    cls = owner if isinstance(owner, Class) else instance.cls  # type: ignore[union-attr]
    found = cls.find(name, owner.after if isinstance(owner, Super) else None)
    if not isinstance(found, Function) or "staticmethod" in found.decorators:
        return found
    if "classmethod" in found.decorators:
        return Partial(found, (cls,))
    if instance and found.decorators & {"property", "cached_property"}:
        return machine.call(found, Call(machine.place(*span), [instance]))
    return Partial(found, (instance,)) if instance else found


def _missing(machine: "Machine", owner: Instance | Super | Class, name: str, span: Node) -> Value:
    if isinstance(owner, Class):
        return Data(key=name)
    instance = owner.instance if isinstance(owner, Super) else owner
    if name == "__dict__":
        return Dict(instance.attributes)
    if isinstance(instance.inherited, Data):
        return member_of(instance.inherited, name)
    return get_attribute(machine, instance.inherited, name, span)


def set_attribute(machine: "Machine", owner: Value, name: str, value: Value) -> None:
    if isinstance(owner, Either):
        for option in owner.options:
            set_attribute(machine, option, name, value)
    elif isinstance(owner, Instance):
        machine.put(owner.attributes, name, value)
    elif isinstance(owner, Class):
        machine.put(owner.members, name, value)
    elif isinstance(owner, Module):
        machine.put(owner.scope.names, name, value)
    elif isinstance(owner, Dict):
        machine.put(owner.entries, name, value)
    elif isinstance(owner, Estimator):
        owner.settings[name] = value
    elif isinstance(owner, Data) and name not in _ABOUT_COLUMNS | _SAME_ROWS:
        set_column(owner, Const(name), value)
