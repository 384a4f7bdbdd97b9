"""Puts hooks in and takes them out, so that they reach every imported name and clone, and change no pickle."""

import inspect
from collections.abc import Callable
from functools import lru_cache, partial, wraps
from types import FunctionType, MethodType
from typing import Any

from pytest_imbalance.leaks.watcher.hooks.calls import Function, Handler, wrap

_ABSENT = object()


class Patches:
    def __init__(self) -> None:
        self._undoing: list[Callable[[], None]] = []
        self._done: set[tuple[object, str]] = set()

    def undo(self) -> None:
        while self._undoing:
            self._undoing.pop()()
        self._done.clear()

    def replace(self, owner: Any, name: str, replacement: Any) -> None:
        if (owner, name) not in self._done:
            self._done.add((owner, name))
            self._undoing.append(partial(_restore, owner, name, vars(owner).get(name, _ABSENT), replacement))
            setattr(owner, name, replacement)

    def hook_method(self, owner: type, name: str, handler: Handler, even_muted: bool = False) -> None:
        """`owner` is the class that defines it."""
        if (owner, name) not in self._done:
            self.replace(owner, name, _hooked_method(vars(owner)[name], handler, even_muted))

    def hook_attribute(self, owner: type, name: str, handler: Handler) -> None:
        """For the reading of a plain attribute, which stays in each instance's `__dict__`."""

        def read(instance: Any) -> Any:
            if name not in vars(instance):
                raise AttributeError(f"{type(instance).__name__!r} object has no attribute {name!r}")
            return vars(instance)[name]

        def write(instance: Any, value: Any) -> None:
            vars(instance)[name] = value

        self.replace(owner, name, property(wrap(read, handler), write, lambda instance: vars(instance).pop(name)))

    def rebind(self, module: Any, name: str, handler: Handler) -> None:
        """For a compiled function. Names that were imported from the module earlier keep the original."""
        if (module, name) not in self._done:
            hooked = wrap(getattr(module, name), handler)
            hooked.__module__, hooked.__qualname__ = module.__name__, name  # so that it pickles
            self.replace(module, name, hooked)

    def hook_function(self, function: Function, handler: Handler) -> None:
        """The function stays the same object, and its code is swapped for a call of the hook."""
        function = inspect.unwrap(getattr(function, "__func__", function))
        if not isinstance(function, FunctionType) or function.__closure__:
            raise TypeError("it is no plain function")
        if (function, "") not in self._done:
            self._done.add((function, ""))
            for name, value in _diversion(function, handler).items():
                self._undoing.append(partial(_put, function, name, getattr(function, name, _ABSENT)))
                setattr(function, name, value)


patches = Patches()


def _put(owner: object, name: str, value: Any) -> None:
    if value is _ABSENT:
        delattr(owner, name)
    else:
        setattr(owner, name, value)


def _restore(owner: type, name: str, original: Any, replacement: Any) -> None:
    """If someone has wrapped the hook since, it stays, and passes calls straight on."""
    if vars(owner).get(name) is replacement:
        _put(owner, name, original)


@lru_cache(maxsize=4096)  # each watch puts the same hooks in
def _hooked_method(attribute: Any, handler: Handler, even_muted: bool) -> Any:
    if isinstance(attribute, FunctionType):
        return wrap(attribute, handler, even_muted)
    is_conditional = (
        hasattr(attribute, "__wrapped__") and not callable(attribute) and type(attribute) is not classmethod
    )
    return _Conditional(attribute, handler) if is_conditional else attribute


class _Conditional:
    """A hooked method that only some instances have, as scikit-learn's `available_if` makes."""

    def __init__(self, descriptor: Any, handler: Handler) -> None:
        @wraps(descriptor.__wrapped__)
        def method(instance: Any, /, *args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            return descriptor.__get__(instance, type(instance))(*args, **kwargs)

        self.descriptor, self.hooked = descriptor, wrap(method, handler)

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        self.descriptor.__get__(instance, owner)  # raises AttributeError where there is no such method
        return self.hooked if instance is None else MethodType(self.hooked, instance)


def _trampoline(*args: Any, _hook_: Function, **kwargs: Any) -> Any:
    __tracebackhide__ = True
    return _hook_(*args, **kwargs)


@lru_cache(maxsize=1024)
def _diversion(function: FunctionType, handler: Handler) -> dict[str, Any]:
    """In an order that leaves the function working at each step, since other threads may be calling it."""
    original = FunctionType(function.__code__, function.__globals__, function.__name__, function.__defaults__)
    original.__kwdefaults__ = function.__kwdefaults__
    return {
        "__signature__": inspect.signature(function),
        "__kwdefaults__": {**(function.__kwdefaults__ or {}), "_hook_": wrap(original, handler)},
        "__code__": _trampoline.__code__.replace(co_name=function.__name__),
    }
