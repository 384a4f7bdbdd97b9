"""Arrays: what keeps their rows, joins them, or compares them."""

from typing import TYPE_CHECKING

from imbal_audit.flow import selection
from imbal_audit.flow.call import Call
from imbal_audit.flow.comparisons import compare_values
from imbal_audit.flow.effects import effect
from imbal_audit.flow.estimators import features_of
from imbal_audit.flow.join import as_data, join_data
from imbal_audit.flow.operators import binary
from imbal_audit.flow.thresholds import picked, picks_by
from imbal_audit.flow.values import Const, Data, Seq, Value, constant, data_in, number

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine


def is_across(call: Call, position: int) -> bool:
    axis = constant(call.get(position, "axis", "dim", "how"))
    return "across" in call.traits or axis in (1, -1, "columns", "horizontal")


@effect
def keep(machine: "Machine", call: Call) -> Value:
    if isinstance(call.first, Const):
        return call.first
    data = as_data(call.first)
    if isinstance(call.first, Seq) and not data_in(call.first):
        return number(varying=True)
    if "rounds" in call.traits and data.role in ("scores", "output") and len(call.values) == 1 and not data.share:
        return data.but(role="labels")
    if data.role == "groups":  # `transform`: a value for each row, by its group
        return data.but(role="rows", column=data.of_class, of_class=None, is_by_class=True)
    is_table = data.is_table or ("table" in call.traits and data.role == "rows")
    return data.but(rows=data.rows.having(call.traits & {"encoded", "coded"}), is_table=is_table)


@effect
def named_column(machine: "Machine", call: Call) -> Value:
    """`polars.Series("name", values)`, whose name may be left out."""
    return keep(machine, call.with_arguments(call.get(1, "values") or call.first))


@effect
def binarize(machine: "Machine", call: Call) -> Value:
    return compare_values("GreaterThan", call.first, call.get(1, "threshold") or Const(0), call.place)


@effect
def keep_each(machine: "Machine", call: Call) -> Value:
    return Seq(as_data(each).but() for each in call.arguments) if len(call.arguments) > 1 else keep(machine, call)


@effect
def bundle(machine: "Machine", call: Call) -> Value:
    """Features and labels in one object."""
    if isinstance(positions := call.get(None, "sampler"), Data) and positions.rows.parts:
        return selection.select(machine, features_of(call), positions, call.place)
    members = [features_of(call.with_arguments(each)) for each in call.values if not isinstance(each, Const)]
    return selection.side_by_side(members[:2]).but(is_table=True) if members else Data()


@effect
def concatenate(machine: "Machine", call: Call) -> Value:
    operands = call.arguments[:2] if "pairwise" in call.traits else [call.first]
    members = data_in(*operands)
    if not members:
        return number()
    if all(each.role == "number" for each in members):
        return number(*members, columns=members[-1].columns)
    # `hstack` lays vectors end to end, and classes are never columns.
    is_flat = "flat-or-across" in call.traits and any(each.of_class is not None for each in members)
    if is_across(call, len(operands)) or ("flat-or-across" in call.traits and not is_flat):
        return selection.side_by_side(members)
    return selection.stack(machine, members, call.place)


@effect
def comparison(machine: "Machine", call: Call) -> Value:
    name = next(iter(call.traits))
    result = compare_values(name, call.first, number() if call.name == "isin" else call.get(1) or Data(), call.place)
    other = call.data(1)
    if call.name == "isin" and other.is_known and other.role == "rows":
        return result.but(of_class=None, rows=result.rows.marked(other.rows.resamplings))
    return result


@effect
def both(machine: "Machine", call: Call) -> Value:
    return binary(machine, "BitAnd", call.data(0), call.data(1))


@effect
def where(machine: "Machine", call: Call) -> Value:
    test = call.data(0)
    if len(call.arguments) > 1:
        kept = [each for each in call.arguments[1:] if isinstance(each, Data) and each.role != "number"]
        if call.is_method or not kept:
            return number(*call.arguments) if test.role in ("number", "reached") else test.but(condition=None)
        return join_data(kept).but()
    if test.role in ("number", "reached"):
        found = picked(test.but(role="reached-at" if test.role == "reached" else "number"), picks_by(call.place, test))
    else:
        found = selection.select(machine, test.but(role="rows", is_table=False, of_class=None), test, call.place)
    return found if "flat" in call.traits else Seq([found], is_tuple=True)


@effect
def class_weights(machine: "Machine", call: Call) -> Value:
    return Data(is_by_class=True)
