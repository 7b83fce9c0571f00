"""The `grammar` section: from rules as written to a checked grammar."""

import re
from decimal import Decimal
from typing import TYPE_CHECKING, Any, NamedTuple

from grammarc.analysis import fields, grammar_directives
from grammarc.analysis import grammar_checks as checks
from grammarc.analysis.expansion import Expansion
from grammarc.analysis.fields import Field
from grammarc.analysis.scope import Scope
from grammarc.analysis.section import Section
from grammarc.cfg import graph
from grammarc.cfg.grammar import ONE, ZERO, Grammar, precise
from grammarc.cfg.properties import uses
from grammarc.core.conditions import Condition
from grammarc.core.diagnostics import diagnostic
from grammarc.core.terminals import Terminal
from grammarc.core.text import nfc
from grammarc.syntax import nodes
from grammarc.syntax.nodes import Choice, Run

if TYPE_CHECKING:
    from grammarc.analysis.agreement.features import Features


class CheckedGrammar(NamedTuple):
    grammar: Grammar
    helpers: frozenset[str]  # symbols that the author did not write, which no tree shows
    captures: dict[str, Field]  # by helper
    conditions: dict[Terminal, Condition]
    labels: dict[str, str]  # for the written symbols that trees show otherwise; "" hides one
    unknown: list[Terminal]  # those kept for words that no other terminal matches
    features: "Features | None" = None  # with any, the fields above speak of the rules without them

    def label_of(self, symbol: str) -> str:
        """What trees show for it, or "" if they show only its children."""
        return "" if symbol in self.helpers else self.labels.get(symbol, symbol)

    def plain(self) -> "CheckedGrammar":
        """With features compiled away."""
        if not self.features:
            return self
        return self._replace(**self.features.expanded(self.captures, self.labels)._asdict(), features=None)


def check(section: Section, scope: Scope) -> CheckedGrammar:
    features = None
    if _has_features(section):
        from grammarc.analysis.agreement.features import Features

        features = Features(section, scope, _is_weighted(section))
    with precise():
        expansion = features.expansion if features else Expansion(section, scope, _is_weighted(section))
        # A statement that cannot be read may define or use any name in it, so nothing is said of those.
        mentioned = [re.findall(r"[^\s|()\[\]?*+{}=:→%`]+", nfc(s.text).replace("->", " ")) for s in section.broken]
        defined = {names[0] for names in mentioned if names} | (features.unsure if features else set())
        unsure = checks.Unsure(defined, {n for names in mentioned for n in names})
        expansion.define_written(unsure.defined)
        expansion.define_patterns()
        grammar = Grammar(_starts(expansion), expansion.productions, expansion.weighted)
        if section.rules:
            checks.run(grammar, expansion, unsure, features.check if features else None)
    grammar_directives.check_training(section, scope)
    labels, unknown = grammar_directives.labels(expansion, grammar.starts), grammar_directives.unknown(expansion)
    helpers = frozenset(expansion.helpers.values())
    return CheckedGrammar(grammar, helpers, _fields(expansion), expansion.conditions, labels, unknown, features)


def _has_features(section: Section) -> bool:
    return "file" in section.directives or any(statement.node.features for statement in section.marked)


def _fields(expansion: Expansion) -> dict[str, Field]:
    numbers = fields.numbers(expansion.section, [field.name for field in expansion.captures.values()])
    below = uses(expansion.productions) if expansion.captures else {}

    def lists(helper: str) -> tuple[str, ...]:
        reached: set[Any] = graph.reach(below, [helper])
        return tuple(sorted(s.text for s in reached if isinstance(s, Terminal) and s.kind == "list"))

    return {
        helper: field._replace(lists=lists(helper), is_number=field.name in numbers)
        for helper, field in expansion.captures.items()
    }


def _is_weighted(section: Section) -> bool:
    start = section.directive("start")
    choices = [found.node.rhs for found in section.marked if "[" in found.text or "(" in found.text]
    return bool(section.directive("normalize")) or any(
        alternative.weight
        for root in choices + ([start.node.argument] if start else [])
        for item in nodes.walk(root)
        if isinstance(item, Choice)
        for alternative in item.alternatives
    )


def _starts(expansion: Expansion) -> dict[str, Decimal]:
    """The file nearest the root that has rules or a `%start` decides."""
    section = expansion.section
    start = section.directive("start")
    first = section.first_rule()
    if start and (first is None or section.depths[start.path] <= section.depths[first.path]):
        alternatives = start.node.argument.alternatives
        names = [name.text for name in start.names(start.node.argument)]
        items = [item for alternative in alternatives for item in alternative.items]
        if len(names) == len(items) == len(alternatives) and all(isinstance(item, Run) for item in items):
            starts = dict.fromkeys(names, ZERO)
            for name, value in zip(names, expansion.weigh([(start, each) for each in alternatives], "`%start`")):
                starts[name] = starts[name] + value if expansion.weighted else ONE
            return {name: value for name, value in starts.items() if value}
        message = "`%start` takes one symbol, or several with `|` between them"
        section.report(diagnostic("bad-directive", message, start.place()))
    return {first.node.lhs.text: ONE} if first else {}
