"""A grammar with features: checked as it is written, and expanded only when something needs the plain rules."""

import re
from collections.abc import Collection, Iterable
from decimal import Decimal
from functools import cached_property, partial
from typing import NamedTuple

from grammarc.analysis.agreement import checks, files
from grammarc.analysis.agreement.plain import Plain
from grammarc.analysis.agreement.readings import Readings, paths_of
from grammarc.analysis.agreement.rules import FeatureExpansion, Head, Shape, category_at
from grammarc.analysis.agreement.search import Found, search
from grammarc.analysis.fields import Field
from grammarc.analysis.grammar_checks import Facts
from grammarc.analysis.scope import Scope
from grammarc.analysis.section import Section, unreadable
from grammarc.cfg import graph, properties
from grammarc.cfg.grammar import Grammar, Production, precise
from grammarc.cfg.properties import Relation
from grammarc.cfg.useless import remove_unreachable
from grammarc.core import bundles
from grammarc.core.diagnostics import CompileError, diagnostic
from grammarc.core.text import nfc
from grammarc.syntax import categories
from grammarc.syntax.nodes import Broken, Statement
from grammarc.syntax.statements import without_features


class Expanded(NamedTuple):
    grammar: Grammar
    helpers: frozenset[str]
    captures: dict[str, Field]
    labels: dict[str, str]


class Features:
    def __init__(self, section: Section, scope: Scope, weighted: bool) -> None:
        """Reads the section's slashes as slashes, and adds the rules of its files to it."""
        self.reread: list[Statement] = []  # those that no document has in this form
        self.unsure: set[str] = set()  # the symbols that its files' unreadable lines may define
        section.rules = [self._slashed(section, each) for each in section.rules]
        if "start" in section.directives:
            section.directives["start"] = [self._slashed(section, each) for each in section.directives["start"]]
        for directive in section.directives.get("file", ()):
            rows = list(files.statements(section, scope, directive))
            section.add(rows)
            self.reread += rows
            broken = " ".join(row.text for row in rows if isinstance(row.node, Broken))
            self.unsure.update(re.findall(r"[\w$-]+", nfc(broken)))
            weighted |= any(row.node.rhs.alternatives[0].weight for row in rows if not isinstance(row.node, Broken))
        if train := section.directive("train"):
            message = "a grammar with features or a `%file` cannot be trained"
            hint = "train the plain grammar that `grammarc export` prints"
            section.report(diagnostic("bad-directive", message, train.place(), hint=hint))
        self.expansion = FeatureExpansion(section, scope, weighted)
        self._weights: dict[str, Decimal] = {}  # of the start symbols
        self._found = Found({}, {})
        self._readings: Readings | None = None

    def _slashed(self, section: Section, statement: Statement) -> Statement:
        """On its own, a statement with `S/NP` and no other feature was read as holding a plain name."""
        if "/" not in statement.text or getattr(statement.node, "features", None):
            return statement
        node = categories.read(statement.text, partial(without_features, "grammar"), slashes=True)
        if isinstance(node, Broken):
            section.report(unreadable(statement._replace(node=node)))
            return statement
        self.reread.append(statement._replace(node=node))
        return self.reread[-1]

    @cached_property
    def starts(self) -> dict[Head, list[str]]:
        """The patterns that a whole sentence may have. Without `%start`, as in NLTK, the first rule's is one."""
        section = self.expansion.section
        first, start = section.first_rule(), section.directive("start")
        if first is None:
            return {}
        written = [(first.node.lhs, category_at(first, first.node.lhs.start))]
        if start and section.depths[start.path] <= section.depths[first.path]:
            own = {each.start: each for each in categories.readable(start.text)}
            written = [(name, own.get(name.start)) for name in start.names(start.node.argument)]
        found: dict[Head, list[str]] = {}
        for name, category in written:
            if name.text in self._weights:
                head = Head(name.text, bool(category and category.slashed))
                found.setdefault(head, []).append(category.pattern if category else bundles.EMPTY)
        return found

    def check(self, facts: Facts) -> Facts:
        """Reports what is wrong with the features. Returns the facts without the cycles that features rule out."""
        expansion, section = self.expansion, self.expansion.section
        self._weights = facts.grammar.starts
        for statement in section.rules:
            if "?" in statement.text:
                section.diagnostics += checks.lone_variables(statement)
        if not section.broken:
            section.diagnostics += checks.misspelt(section.rules)
        try:
            self._found = search(expansion.families)
            self._readings = Readings(expansion, self._found)
        except CompileError as error:
            section.diagnostics += error.diagnostics
            expansion.unbounded = []
            return facts._replace(corners={}, units={})
        if not section.broken:
            section.diagnostics += checks.never_unify(expansion, self._found)
            start = section.directive("start")
            for head, patterns in self.starts.items():
                if start and not self._sentences(head) and any(head.name == own.name for own in self._found.bundles):
                    message = f"nothing is a `{head.name}{bundles.shown(patterns[0])}`, so it starts no sentence"
                    section.report(diagnostic("dead-rule", message, start.place()))
        return self._with_real_cycles(facts)

    def _sentences(self, head: Head) -> list[str]:
        own = sorted(self._found.bundles.get(head, ()))
        return [bundle for bundle in own if any(bundles.fits(pattern, bundle) for pattern in self.starts[head])]

    def _with_real_cycles(self, facts: Facts) -> Facts:
        """`X[BAR=1] -> X[BAR=0]` is no cycle. Only the rules that may be part of one are expanded to see."""
        group = {name: n for n, names in enumerate(graph.cyclic_components(facts.corners)) for name in names}

        def matters(shape: Shape) -> bool:
            for symbol in shape.rhs:
                if not isinstance(symbol, Head):
                    return False
                if group.get(symbol.name, -1) == group.get(shape.lhs.name):
                    return True
                if symbol.name not in facts.empty:
                    return False
            return True

        shapes = filter(matters, self.expansion.families) if group else ()
        with precise():
            plain = Plain(self.expansion.written, (paths_of(self.expansion, self._found, each) for each in shapes))
        empty = properties.nullable(plain.productions)

        def cyclic(relation: Relation) -> set[str]:
            symbols = (symbol for component in graph.cyclic_components(relation) for symbol in component)
            return {plain.meanings[symbol][0].name for symbol in symbols if symbol in plain.meanings}

        corners = cyclic(properties.left_corners(plain.productions, empty))
        units = cyclic(properties.units(plain.productions, empty))
        stars = self.expansion.helpers
        self.expansion.unbounded = [
            ((), statement, repeat)
            for once, statement, repeat in self.expansion.unbounded
            if not once or stars["star", once] in units
        ]
        return facts._replace(corners=_within(facts.corners, corners), units=_within(facts.units, units))

    @cached_property
    def plain(self) -> Plain:
        with precise():
            return Plain(self.expansion.written, self._readings.paths() if self._readings else ())

    def rules_for(self, name: str) -> tuple[list[Production], str]:
        """Plain rules, and a symbol of theirs that derives what the name does with any features and no slash."""
        own = [symbol for symbol, (head, _) in self.plain.meanings.items() if head == Head(name)]
        return self.plain.productions + [Production("\0", (symbol,)) for symbol in own], "\0"

    def expanded(self, captures: dict[str, Field], labels: dict[str, str]) -> Expanded:
        """The arguments speak of written symbols, and the result of those that they come to."""
        plain, written = self.plain, self.expansion.written
        starts = {
            plain.symbol(head, (bundle,)): self._weights[head.name]
            for head in self.starts
            for bundle in self._sentences(head)
        }
        grammar = remove_unreachable(Grammar(starts, plain.productions, self.expansion.weighted))
        with precise():
            grammar = plain.proper(grammar) if grammar.weighted or not starts else grammar
        shown, fields = {}, {}
        for symbol in _defined(grammar.productions):
            head, bundle = plain.meanings.get(symbol, (Head(""), ""))
            if head.name in written:
                label = labels.get(head.name, head.name)
                shown[symbol] = label and label + bundles.shown(bundle)
            elif head.name in captures:
                fields[symbol] = captures[head.name]
        helpers = frozenset(_defined(grammar.productions)).difference(shown, grammar.starts)
        return Expanded(grammar, helpers, fields, {name: label for name, label in shown.items() if label != name})


def _defined(rules: Iterable[Production]) -> dict[str, None]:
    return dict.fromkeys(rule.lhs for rule in rules)


def _within(relation: Relation, names: Collection[str]) -> Relation:
    return {lhs: own for lhs, own in relation.items() if lhs in names}
