"""Arrays and frames: what keeps their rows, what drops some, and what sums them up."""

import re
from typing import TYPE_CHECKING

from imbal_audit.flow import selection
from imbal_audit.flow.call import Call
from imbal_audit.flow.containers import items_of
from imbal_audit.flow.effects import effect
from imbal_audit.flow.effects.unknown import unknown_call
from imbal_audit.flow.estimators import features_of, resample, resampled_pair
from imbal_audit.flow.join import as_data, join, join_data
from imbal_audit.flow.operators import binary, compare_values
from imbal_audit.flow.subscripts import column, column_names, set_column
from imbal_audit.flow.thresholds import picked, picks_by
from imbal_audit.flow.values import Const, Data, Dict, Estimator, Function, Seq, Slice, Value, constant, data_in, number

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine

_CLASS_QUERY = re.compile(r"\s*`?([^`=!<>]+?)`?\s*[=!]=[^&|]*$")


def _is_across(call: Call, position: int) -> bool:
    return "across" in call.traits or constant(call.get(position, "axis", "dim", "how")) in (
        1,
        -1,
        "columns",
        "horizontal",
    )


def _in_place(call: Call, result: Data) -> Value:
    if constant(call.get(None, "inplace")) and isinstance(call.first, Data):
        call.first.rows = result.rows
    return result


@effect
def keep(machine: "Machine", call: Call) -> Value:
    if isinstance(call.first, Const):
        return call.first
    data = as_data(call.first)
    if isinstance(call.first, Seq) and not data_in(call.first):
        return number(varying=True)
    role = (
        "labels"
        if "rounds" in call.traits and data.role in ("scores", "output") and len(call.values) == 1
        else data.role
    )
    rows = data.rows.having(call.traits & {"encoded"})
    return data.but(rows=rows, role=role, is_table=data.is_table or ("table" in call.traits and role == "rows"))


@effect
def keep_each(machine: "Machine", call: Call) -> Value:
    return Seq(as_data(each).but() for each in call.arguments) if len(call.arguments) > 1 else keep(machine, call)


@effect
def bundle(machine: "Machine", call: Call) -> Value:
    """Features and labels in one object."""
    members = [features_of(call.with_arguments(each)) for each in call.values if not isinstance(each, Const)]
    return selection.side_by_side(members[:2]).but(is_table=True) if members else Data()


@effect
def table(machine: "Machine", call: Call) -> Value:
    source = call.get(0, "data")
    if source is None or isinstance(source, Const):
        return number()
    records = (
        [source]
        if isinstance(source, Dict)
        else [each for each in getattr(source, "items", ()) if isinstance(each, Dict | Seq)]
    )
    names = call.get(None, "columns")
    cells: dict[object, list[Value]] = {}
    for record in records:
        keys = [constant(each) for each in names.items] if isinstance(names, Seq) else range(99)
        for name, cell in record.entries.items() if isinstance(record, Dict) else zip(keys, record.items, strict=False):
            cells.setdefault(name, []).append(cell)
    columns = {name: as_data(Seq(values)) for name, values in cells.items() if data_in(*values)}
    if not columns:
        data = as_data(source)
        return data.but(is_table=data.role == "rows")
    special = {name: each for name, each in columns.items() if each.role != "rows"}
    if len(special) == len(columns) and not any(each.is_predicted for each in special.values()):
        return number(*special.values(), columns=special)
    return selection.side_by_side(list(columns.values())).but(
        is_table=True, role="rows", prediction=None, columns=special
    )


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
    if _is_across(call, len(operands)) or ("flat-or-across" in call.traits and not is_flat):
        return selection.side_by_side(members)
    return selection.stack(machine, members, call.place)


@effect
def append(machine: "Machine", call: Call) -> Value:

    owner, added = call.data(0), call.get(1, "other", "values") or Data()
    if isinstance(added, Dict):
        added = table(machine, call.with_arguments(added))
    call.arguments = [owner, added]
    return concatenate(machine, call)


@effect
def merge(machine: "Machine", call: Call) -> Value:
    left, right = call.data(0, "left"), call.data(1, "right", "other")
    return left.but(rows=left.rows.marked(mark for mark in right.rows.marks if mark not in right.rows.resamplings))


@effect
def assign(machine: "Machine", call: Call) -> Value:
    frame = call.data(0).but(is_table=True)
    for name, value in call.keywords.items():
        set_column(frame, Const(name), value)
    for value in call.arguments[1:]:
        set_column(frame, number(), value)
    return frame


@effect
def insert(machine: "Machine", call: Call) -> Value:
    set_column(call.data(0), call.get(2, "column") or Data(), call.get(3, "value") or Data())
    return call.first


@effect
def take_column(machine: "Machine", call: Call) -> Value:
    name = constant(call.get(int(call.is_method)))
    if call.is_method and not call.data(0).is_known:  # a dict's `get` or `pop`
        return join([call.get(2) or Data(), Data(key=name if isinstance(name, str) else "")])
    return column(call.data(0) if call.is_method else Data(is_table=True), name if isinstance(name, str) else "")


@effect
def drop(machine: "Machine", call: Call) -> Value:
    data, gone = call.data(0).but(is_table=True), call.get(1, "index", "labels", "columns", "obj") or Seq()
    rows = as_data(gone)
    if (
        "columns" in call.keywords
        or _is_across(call, 2)
        or rows.role == "number"
        or not (rows.is_known or rows.is_random)
    ):
        return _in_place(call, data.but(rows=data.rows.without_columns(column_names(gone))))
    return _in_place(call, selection.remove(machine, data, rows, call.place))


@effect
def take(machine: "Machine", call: Call) -> Value:
    data, key = features_of(call), call.get(1, "indices", "labels", "index")
    is_rows = key and as_data(key).is_known and not _is_across(call, 2)
    return selection.select(machine, data, key, call.place) if key and is_rows else data.but()


@effect
def query(machine: "Machine", call: Call) -> Value:
    match = _CLASS_QUERY.match(str(constant(call.get(1, "expr"))))
    return selection.select(machine, call.data(0), Data(role="mask", of_class=match and match[1]), call.place)


@effect
def end(machine: "Machine", call: Call) -> Value:
    """`head` and `tail`."""
    data, size = call.data(0), call.get(1, "n")
    if data.role == "groups":
        return selection.draw(machine, data, call.place, call.name, size or number())
    if data.role == "number" or size is None:
        return data.but(role="number")
    return selection.select(
        machine, data, Slice(number(), None, None) if call.name == "tail" else Slice(None, number(), None), call.place
    )


@effect
def group(machine: "Machine", call: Call) -> Value:
    data, key = call.data(0), call.get(1, "by") or Data()
    if any(each.is_predicted for each in data_in(key)) or column_names(key) & data.columns.keys():
        return machine.call_method(
            Data(), "crosstab", call.with_arguments(join_data([*data.columns.values()] or data_in(key)))
        )
    return data.but(
        role="groups", of_class=min(map(str, column_names(key)), default=as_data(key).column), is_table=True
    )


@effect
def one_group(machine: "Machine", call: Call) -> Value:
    data = call.data(0)
    return selection.select(machine, data.but(role="rows"), Data(role="mask", of_class=data.of_class), call.place)


@effect
def apply(machine: "Machine", call: Call) -> Value:
    data, function = call.data(0), call.get(1, "func", "arg", "function") or Data()
    if data.role == "groups":
        given = one_group(machine, call)
        result = machine.call(function, Call(call.place, [given], call.keywords))
        return (
            selection.stack(machine, [result], call.place)
            if isinstance(result, Data) and result.rows.parts
            else number()
        )
    if not isinstance(function, Function) and call.name != "pipe":
        return data.but()
    extra = call.arguments[2:] if call.name == "pipe" else ()
    result = machine.call(function, Call(call.place, [data.but(varying=call.name != "pipe"), *extra], call.keywords))
    if call.name == "pipe" or (isinstance(result, Data) and result.role == "labels"):
        return result
    return number(data, result) if data.role == "number" else data.but()


@effect
def sample(machine: "Machine", call: Call) -> Value:
    """A frame's `sample`, `random.sample`, `np.random.choice` and a generator's `choice`."""
    position = int(call.is_method and call.name != "sample")
    data = call.data(position, "a", "population")
    if (generator := data.members.get("<model>")) and (learned := generator.state.get("one class")):
        return selection.thin(learned, call.place, "a generator of one class")
    if call.is_method and not data.is_known and len(call.arguments) == 3 and not position:
        return unknown_call(machine, call)
    fraction, size = call.given(None, "frac", "fraction"), call.given(position + 1, "n", "size", "k")
    if data.role == "number" or (call.name != "sample" and not data.is_known):
        return Data(is_random=True) if size else join(items_of(machine, call.get(position) or Data()))
    if constant(fraction) == 1 and not constant(call.get(None, "replace", "with_replacement")):
        return data.but(role="rows" if data.role == "groups" else data.role)
    return selection.draw(machine, data, call.place, call.name, fraction or size or number(), is_share=bool(fraction))


@effect
def bootstrap(machine: "Machine", call: Call) -> Value:
    """`sklearn.utils.resample`, which resamples by class only when it is given one class."""
    size = call.given(None, "n_samples")
    drawn = [selection.draw(machine, as_data(each), call.place, call.name, size) for each in call.arguments]
    if drawn and drawn[0].thinned:
        drawn = [each.but(thinned=drawn[0].thinned, of_class=drawn[0].of_class) for each in drawn]
    return drawn[0] if len(drawn) == 1 else Seq(drawn)


@effect
def repeat(machine: "Machine", call: Call) -> Value:
    data = call.data(0)
    return selection.thin(data, call.place, call.name) if data.of_class is not None else data.but()


@effect
def shuffled(machine: "Machine", call: Call) -> Value:
    """`permutation`, of rows or of a count."""
    data = call.data(int(call.is_method))
    return data.but() if data.role == "rows" and data.is_known else Data(is_random=True)


@effect
def random(machine: "Machine", call: Call) -> Value:
    return Data(is_random=True)


@effect
def sampler_function(machine: "Machine", call: Call) -> Value:
    """A sampler that the configuration declares. Given rows it is a function; given none, a class."""
    sampler = Estimator("sampler", call.name, call.place)
    given = [each for each in call.values if isinstance(each, Data) and each.role != "number"]
    if not given:
        return sampler
    pair = resampled_pair(resample(machine, sampler, given[0].rows, call.place), given[0], given[-1])
    return pair if len(given) > 1 else pair.items[0]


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
def rank_features(machine: "Machine", call: Call) -> Value:
    """Scores of columns against the labels. Whatever is chosen by them has learned from these rows."""
    selector = Estimator("transformer", call.name, call.place, frozenset(["learns"]))
    machine.call_method(selector, "fit", call)
    return machine.call_method(selector, "get_support", call)


@effect
def learn(machine: "Machine", call: Call) -> Value:
    """A function that fits and transforms at once, such as `scale(X)`."""
    transformer = Estimator("transformer", call.name, call.place, call.traits)
    return machine.call_method(transformer, "fit_transform", call) if not _is_across(call, 1) else call.first
