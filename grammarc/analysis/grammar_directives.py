"""A grammar's directives that go beyond its rules: how symbols show, unknown words, and training."""

from collections.abc import Collection

from grammarc.analysis.expansion import Expansion
from grammarc.analysis.scope import Scope
from grammarc.analysis.section import Section
from grammarc.core.diagnostics import diagnostic, replacement
from grammarc.core.terminals import Terminal
from grammarc.core.text import near_matches
from grammarc.syntax.nodes import Ranged, Run, Statement
from grammarc.syntax.spelling import write_name

_ONLY_INDUCED = ("over", "horizontal", "vertical")
_ONLY_WRITTEN = ("start", "normalize", "any-case", "number", "parser", "label", "hide", "unknown", "iterations")


def labels(expansion: Expansion, starts: Collection[str]) -> dict[str, str]:
    section = expansion.section
    found: dict[str, str] = {}
    for statement in section.directives.get("label", []) + section.directives.get("hide", []) if section.rules else ():
        label, names = "", statement.node.argument
        if statement.node.name.text == "label":
            label, names = names[0].text, names[1:]
        if not names:
            _refuse(section, statement, None, "`%label` takes a label, and then the symbols that show as it")
        for name in names:
            if name.text not in expansion.written and not section.broken:
                place = statement.place(name)
                fixes = [replacement(place, write_name(to)) for to in near_matches(name.text, expansion.written, 1)]
                section.report(diagnostic("bad-directive", f"`{name.text}` has no rule", place, fixes=fixes))
            elif not label and name.text in starts:
                _refuse(section, statement, name, "a start symbol cannot be hidden, as a tree needs a root")
            elif found.setdefault(name.text, label) != label:
                _refuse(section, statement, name, f"`{name.text}` already shows as `{found[name.text]}`")
    return found


def unknown(expansion: Expansion) -> list[Terminal]:
    section = expansion.section
    found: dict[Terminal, None] = {}
    for statement in section.directives.get("unknown", ()):
        from grammarc.analysis.conditions import Reader

        for alternative in statement.node.argument.alternatives:
            run = alternative.items[0] if len(alternative.items) == 1 and not alternative.weight else None
            if isinstance(run, Run) and run.terminal.kind in ("regex", "tag", "condition", "any"):
                found[run.terminal] = None
                expansion.conditions[run.terminal] = Reader(expansion.scope, section, statement).token(run)
            else:
                message = "`%unknown` takes regexes, tags, conditions and `.`, with `|` between them"
                _refuse(section, statement, alternative if alternative.items else None, message)
    return list(found)


def check_training(section: Section, scope: Scope) -> None:
    if not section.directive("train") or section.broken:
        return
    for statement in filter(None, map(section.directive, _ONLY_INDUCED if section.rules else _ONLY_WRITTEN)):
        which = "without" if section.rules else "with"
        _refuse(section, statement, None, f"`%{statement.node.name.text}` is only for a grammar {which} written rules")
    if section.rules:
        return
    for data in section.data:
        if data.format != "penn":
            message = "a grammar without rules is learnt from trees, and this data has none"
            hint = "write rules to learn their weights from it or, if it holds brackets, add `%format penn`"
            section.report(diagnostic("bad-data", message, data.place, hint=hint))
    if section.keyword("over") == "tags":
        scope.read(section, "tag", None)


def _refuse(section: Section, statement: Statement, where: Ranged | None, message: str) -> None:
    section.report(diagnostic("bad-directive", message, statement.place(where)))
