"""What a count of rows or outcomes, or a loop's number, means after arithmetic."""

from collections.abc import Hashable

from imbal_audit.domain.data import NO_QUANTITY, Data, Quantity


def combined(operator: str, left: Data, right: Data, is_a_number: bool) -> Quantity:
    counts = _is_a_count(left) + _is_a_count(right)
    if counts and is_a_number and (left.origin.measures or right.origin.measures):
        return _of_outcomes(operator, left, right)
    if counts == 2 and operator == "Subtract":
        return _other_class(left.quantity, right.quantity)
    if counts:
        return _part_of_count(operator, left, right)
    turn, other = (left, right) if "varying" in left.traits else (right, left)
    return _stepped(turn.quantity, operator, other) if is_a_number and "varying" in turn.traits else NO_QUANTITY


def is_a_trade_off(left: Data, right: Data) -> bool:
    """False alarms meet another score."""
    alarms, other = (left, right) if left.counts_false_alarms else (right, left)
    is_other_score = bool(other.origin.measures) and not other.counts_false_alarms
    return alarms.counts_false_alarms and is_other_score


def with_constant(data: Data, operator: str, other: Hashable) -> Quantity | None:
    """None if it is no such number."""
    if _is_a_count(data):
        return data.quantity._replace(share=(data.quantity.share, operator, other))
    is_a_turn = data.role == "number" and "varying" in data.traits and not data.quantity.curve
    return _stepped(data.quantity, operator, other) if is_a_turn else None


def _is_a_count(data: Data) -> bool:
    """Also after arithmetic with something unknown."""
    counts = data.quantity.counted is not None or data.quantity.of_value is not None
    return counts and (data.role == "number" or not data.is_known)


def _is_of_a_class(count: Data) -> bool:
    return count.quantity.of_value is not None or bool(count.quantity.counted and count.quantity.counted.is_one_class)


def _part_of_count(operator: str, left: Data, right: Data) -> Quantity:
    """A class's own count leads, so that `n * rare / total` and `n * common / total` are the same share."""
    count = max(filter(_is_a_count, (left, right)), key=_is_of_a_class)
    other = right if count is left else left
    amount = other.quantity if _is_a_count(other) else other
    is_inverse = count is right and operator not in ("Add", "Multiply")
    return count.quantity._replace(share=(count.quantity.share, operator, amount, is_inverse))


def _other_class(whole: Quantity, part: Quantity) -> Quantity:
    """The number of all rows, less that of one of two classes."""
    is_the_rest = whole == Quantity(whole.counted) and part.of_value in (0, 1) and not part.share
    return Quantity(of_value=int(not part.of_value)) if is_the_rest else NO_QUANTITY


def _of_outcomes(operator: str, left: Data, right: Data) -> Quantity:
    """Counts among the negatives add up to another, and their share of a fixed number is a rate of false alarms."""
    are_alike = left.quantity.of_value == right.quantity.of_value
    if operator == "Divide" and left.quantity.of_value == 0 and (are_alike or not right.origin.measures):
        return Quantity(curve="false alarms")
    if operator == "Multiply" and not (left.origin.measures and right.origin.measures):  # by a price
        return left.quantity if left.origin.measures else right.quantity
    return left.quantity if operator == "Add" and are_alike else NO_QUANTITY


def _stepped(quantity: Quantity, operator: str, other: Hashable) -> Quantity:
    """A loop's number after arithmetic, as the bound of a slice."""
    if operator == "Multiply":
        return Quantity(step=other, offset=quantity.offset and other)
    if operator == "Modulo":  # it wraps around, as the next fold does
        return Quantity(offset=quantity.offset)
    return quantity._replace(offset=other) if operator in ("Add", "Subtract") else NO_QUANTITY
