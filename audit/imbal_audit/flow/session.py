"""Streamlit's session state, which carries values from one script to another as a saved file does."""

from typing import TYPE_CHECKING

from imbal_audit.flow import paths
from imbal_audit.flow.call import Call
from imbal_audit.flow.rows import Place
from imbal_audit.flow.values import Const, External, Value

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine


def is_session(value: Value) -> bool:
    return isinstance(value, External) and value.dotted == "streamlit.session_state"


def _path(key: Value) -> Value:
    return Const(f"session:/{paths.text_of(key)}.state")


def load_from_session(machine: "Machine", key: Value, place: Place) -> Value:
    value = machine.call(External("joblib.load"), Call(place, [_path(key)]))
    return value.softened() if isinstance(value, Const) else value  # the script runs again and again


def save_to_session(machine: "Machine", key: Value, value: Value, place: Place) -> None:
    machine.call(External("joblib.dump"), Call(place, [value, _path(key)]))
