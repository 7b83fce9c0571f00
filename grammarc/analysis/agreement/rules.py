"""The rules of a grammar with features, with groups and repetitions spelt out.

A helper symbol gets a feature for each variable inside it, so `Adj[AGR=?a]*` agrees as its rule does.
"""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

from grammarc.analysis.expansion import Expansion, Symbols
from grammarc.analysis.scope import Scope
from grammarc.analysis.section import Section
from grammarc.cfg.definition import Definition
from grammarc.cfg.grammar import ONE, ZERO, Names, Production, Symbol
from grammarc.core import bundles
from grammarc.core.agreement import Patterns
from grammarc.core.terminals import Terminal
from grammarc.syntax.categories import Category
from grammarc.syntax.nodes import Ranged, Run, Statement


class Head(NamedTuple):
    """What two symbols must have in common to unify at all."""

    name: str
    slashed: bool = False


class Shape(NamedTuple):
    """A rule without its features."""

    lhs: Head
    rhs: tuple[Head | Terminal, ...]

    @property
    def children(self) -> list[Head]:
        return [symbol for symbol in self.rhs if isinstance(symbol, Head)]


class Source(NamedTuple):
    weight: Decimal
    statement: Statement
    where: Ranged


Family = dict[Patterns, Source]


def category_at(statement: Statement, start: int) -> Category | None:
    own: Sequence[Category] = getattr(statement.node, "features", ())
    at = bisect_left(own, start, key=lambda each: each.start)
    return own[at] if at < len(own) and own[at].start == start else None


class _HelperNames(Names):
    def fresh(self, wish: str) -> str:
        return super().fresh(re.sub(r"\0.*(?=_[a-z]+\d*\Z)", "", wish))


class FeatureExpansion(Expansion):
    """Its `definitions` are the grammar without features, which most checks are content with."""

    _namer = _HelperNames

    def __init__(self, section: Section, scope: Scope, weighted: bool) -> None:
        super().__init__(section, scope, weighted)
        self.families: dict[Shape, Family] = {}
        self._slots: dict[str, tuple[Head, str]] = {}  # a symbol with features, or a helper: its head and pattern

    def define_written(self, unsure: Collection[str]) -> None:
        for lhs in self.written:
            self._define_symbol(lhs, lhs in unsure)

    def _run(self, statement: Statement, run: Run) -> Symbols:
        if not (category := category_at(statement, run.start)) or not run.symbols:
            return super()._run(statement, run)
        key = f"{category.name.text}\0{category.pattern}"
        self._slots[key] = (Head(category.name.text, category.slashed), category.pattern)
        return (key,)

    def _slot(self, symbol: str) -> tuple[Head, str]:
        if symbol not in self._slots:
            self._slots[symbol] = (Head(symbol), bundles.EMPTY)
        return self._slots[symbol]

    def _variables(self, symbols: Iterable[Symbol]) -> set[str]:
        return {name for s in symbols if isinstance(s, str) for name in bundles.variables_of(self._slot(s)[1])}

    def _add(
        self, lhs: str, written: Sequence[tuple[Statement, Ranged]], sides: list[Symbols], values: Sequence[Decimal]
    ) -> None:
        is_helper = lhs not in self.written
        if is_helper:
            self._slots[lhs] = (Head(lhs), bundles.passing(self._variables(s for side in sides for s in side)))
        totals: dict[Symbols, Decimal] = {}
        origins = self._origins[lhs] = {}
        statements: list[Statement] = []
        dead = []
        for (statement, where), side, value in zip(written, sides, values):
            if not statements or statement is not statements[-1]:
                statements.append(statement)
                category = None if is_helper else category_at(statement, statement.node.lhs.start)
                head, pattern = (Head(lhs, category.slashed), category.pattern) if category else self._slot(lhs)
            rhs = tuple([self._slot(s)[0] if isinstance(s, str) else s for s in side])
            bare = tuple([s.name if isinstance(s, Head) else s for s in rhs])
            origins.setdefault(bare, (len(statements) - 1, where))
            if not value:
                dead.append(Production(lhs, bare, value))
                continue
            totals[bare] = totals.get(bare, ZERO) + value if self.weighted else ONE
            family = self.families.setdefault(Shape(head, rhs), {})
            patterns = (pattern, *[self._slots[s][1] for s in side if isinstance(s, str)])
            if first := family.get(patterns):
                self._report_duplicate(statement, where, first.statement.place(first.where))
                family[patterns] = first._replace(weight=first.weight + value if self.weighted else ONE)
            else:
                family[patterns] = Source(value, statement, where)
        if is_helper:
            self._spelt_in[lhs] = statements
        self.definitions[lhs] = Definition([Production(lhs, rhs, value) for rhs, value in totals.items()], dead)
