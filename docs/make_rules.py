"""Writes rules.md from the rules themselves: python docs/make_rules.py"""

from pathlib import Path

from tabulate import tabulate

from imbal_audit.rules import RULES
from imbal_audit.rules.rule import Rule

PAGE = Path(__file__).with_name("rules.md")
INTRODUCTION = """\
# Rules

<!-- Made by docs/make_rules.py from audit/imbal_audit/rules/. -->

An **error** means that the data flow shows a wrong number or a crash. A **warning** means that a number misleads, or
that the code is one edit from a leak. A **note** is advice. `imbal-audit --explain CODE` prints a rule's section.
[What the auditor follows](following.md) says what the rules can and cannot see.
"""


def section(rule: Rule) -> str:
    examples = f"Wrong:\n\n```py\n{rule.wrong[0]}```\n\nRight:\n\n```py\n{rule.right[0]}```\n"
    return f"## {rule.code}\n\n`{rule.name}` ({rule.level}). {rule.summary}\n\n{rule.explanation}\n{examples}"


def page() -> str:
    rows = [(f"[{rule.code}](#{rule.code.lower()})", rule.name, rule.level, rule.summary) for rule in RULES.values()]
    index = tabulate(rows, ["Code", "Name", "Level", "Finds"], tablefmt="github")
    return "\n".join([INTRODUCTION, index, "", *map(section, RULES.values())])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
