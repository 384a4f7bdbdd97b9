"""The rules. Each is one file here that defines `RULE`; files that start with `_` hold what several share."""

import os
from importlib import import_module

from imbal_audit.rules.rule import Rule

_NAMES = (name[:-3] for name in os.listdir(__path__[0]) if name.endswith(".py") and name[0] != "_")  # noqa: PTH208
_FOUND: list[Rule] = [import_module(f"{__name__}.{name}").RULE for name in _NAMES if name != "rule"]
RULES: dict[str, Rule] = {rule.code: rule for rule in sorted(_FOUND, key=lambda rule: rule.code)}
