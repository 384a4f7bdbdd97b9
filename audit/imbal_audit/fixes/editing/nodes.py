"""Small questions about one node."""

from collections.abc import Sequence

import libcst as cst

from imbal_audit.fixes.editing.script import Expression, Node


def last_name(node: Node | None) -> str:
    """`fit` for `fit`, `model.fit` and `model.fit(X)`."""
    match node:
        case cst.Name(name) | cst.Attribute(attr=cst.Name(name)):
            return name.rpartition(".")[2]
        case cst.Call(function):
            return "" if isinstance(function, cst.Call) else last_name(function)
    return ""


def is_name(text: str) -> bool:
    return text.removeprefix("self.").isidentifier()


def receiver(call: Node | None) -> Expression | None:
    return call.func.value if isinstance(call, cst.Call) and isinstance(call.func, cst.Attribute) else None


def base(node: Node) -> Node:
    """`df` for `df.loc[rows].copy()`."""
    while isinstance(node, cst.Attribute | cst.Subscript | cst.Call):
        node = node.func if isinstance(node, cst.Call) else node.value
    return node


def positional(call: cst.Call) -> list[Expression]:
    return [each.value for each in call.args if not each.keyword and not each.star]


def keywords(call: cst.Call) -> dict[str, Expression]:
    return {each.keyword.value: each.value for each in call.args if each.keyword}


def argument(call: cst.Call, position: int | None, *names: str) -> Expression | None:
    named = next((value for name, value in keywords(call).items() if name in names), None)
    return named or (None if position is None else next(iter(positional(call)[position:]), None))


def is_unpacked(call: cst.Call) -> bool:
    return any(each.star for each in call.args)


def elements(node: Node | None) -> Sequence[Expression]:
    return [each.value for each in node.elements] if isinstance(node, cst.Tuple | cst.List) else []


def operands(call: cst.Call) -> list[Expression]:
    return [each for each in (receiver(call), *(each.value for each in call.args)) if each]


def entries(node: Node | None) -> dict[str, Expression]:
    """Of a dictionary whose keys are all spelt out."""
    items = node.elements if isinstance(node, cst.Dict) else ()
    found = {word: each.value for each in items if isinstance(word := constant(getattr(each, "key", None)), str)}
    return found if len(found) == len(items) else {}


def target(statement: Node | None) -> Expression | None:
    """What a plain assignment assigns to."""
    match statement:
        case cst.Assign([only]):
            return only.target
        case cst.AnnAssign(only, value=cst.BaseExpression()):
            return only
    return None


def assigned(statement: Node | None) -> Expression | None:
    return statement.value if isinstance(statement, cst.Assign | cst.AnnAssign) and target(statement) else None


def key(node: Node | None) -> Expression | None:
    """`rows` for `X[rows]` and `X[rows, :]`."""
    match node:
        case cst.Subscript(slice=[cst.SubscriptElement(cst.Index(first)), *rest]) if all(map(is_everything, rest)):
            return first
    return None


def is_everything(element: cst.SubscriptElement) -> bool:
    part = element.slice
    return isinstance(part, cst.Slice) and not (part.lower or part.upper or part.step)


def constant(node: Node | None) -> object:
    """None for what is not a literal."""
    match node:
        case cst.SimpleString() | cst.Integer() | cst.Float():
            return node.evaluated_value
        case cst.Name("True" | "False" as word):
            return word == "True"
    return None
