"""The statements that a compiled section keeps, and how an explanation cites one."""

import re
from typing import NamedTuple

from grammarc.runtime.model import Rule, statements_of
from grammarc.runtime.tables import Tables
from grammarc.syntax.statements import without_comment

_PADDING = re.compile(r"""('(?>(?:\\.|[^'\\])*)'?|"(?>(?:\\.|[^"\\])*)"?)|[ \t]+""")


class Origin(NamedTuple):
    """Where a rule stands, counting from 1. A learnt one stands at its `%train`. The path is as in `Model.rules`."""

    path: str
    line: int
    column: int
    text: str
    learnt: bool = False


def rules(tables: Tables) -> list[Rule]:
    """A section's statements without its directives."""
    return [rule for rule in statements_of(tables) if not rule.text.lstrip().startswith("%")]


def brill_rules(tables: Tables) -> list[Rule]:
    """Without the templates. The learnt text begins with the written rules, and has none."""
    if "learnt" not in tables.arrays:
        return rules(tables)
    kept = set(tables.json("learnt"))
    return [rule for rule in rules(tables) if rule.text.strip() in kept]


def is_training(rule: Rule) -> bool:
    return bool(re.match(r"\s*%\s*train\b", rule.text))


def training(tables: Tables) -> list[Rule]:
    """The `%train` lines."""
    return list(filter(is_training, statements_of(tables)))


def one_line(text: str) -> str:
    """Without comments, and without the spaces that align it with its neighbours."""
    joined = " ".join(without_comment(line).strip().removesuffix("\\").strip() for line in text.split("\n"))
    return _PADDING.sub(lambda found: found[1] or " ", joined).strip()


def of_statement(rule: Rule) -> Origin:
    return Origin(rule.path, rule.line, len(rule.text) - len(rule.text.lstrip()) + 1, one_line(rule.text))


def of_learnt(tables: Tables, text: str) -> Origin:
    found = training(tables)
    tables.require(found, "written")
    return of_statement(found[0])._replace(text=text, learnt=True)
