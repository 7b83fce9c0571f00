"""The `tokens` section: rules for the tokeniser."""

from typing import Any

from grammarc.analysis.scope import Scope
from grammarc.analysis.section import Section


def check(section: Section, scope: Scope) -> list[tuple[Any, ...]]:
    """Rows of the tokeniser's TokenRule, with lists spelt out."""
    rules: list[tuple[Any, ...]] = []
    for statement in section.rules:
        verb, left, right, _ = statement.node
        action, pieces = verb.text if verb else "split", tuple(run.terminal.text for run in right)
        for run in left:
            kind, text, any_case = run.terminal
            if isinstance(run.symbols[0], str) or kind not in (("word", "regex", "list") if verb else ("word",)):
                section.refuse(statement, run, f"expected a word in quotes{', a regex or a list' if verb else ''}")
            elif kind == "list":
                scope.check_list(section, statement, run)
                entries = scope.checked.get(("list", text), ())
                rules += [(action, "word", entry.text, entry.any_case, ()) for entry in entries]
            elif kind == "word" and len(text.split()) != 1:
                section.dead(statement, run, "no token holds a space, so this never applies")
            else:
                rules.append((action, kind, text, any_case, pieces))
    return rules
