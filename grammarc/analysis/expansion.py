"""Written rules to plain productions. Groups, repetitions and captures become helper symbols."""

import re
from collections.abc import Collection, Hashable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import chain

from grammarc.analysis import fields, weights
from grammarc.analysis.fields import Field
from grammarc.analysis.scope import Scope
from grammarc.analysis.section import Section
from grammarc.analysis.weights import Written
from grammarc.cfg.definition import Definition
from grammarc.cfg.grammar import ONE, Names, Production, Symbol, stem
from grammarc.core import limits
from grammarc.core.conditions import Condition
from grammarc.core.diagnostics import Edit, Fix, Label, Place, diagnostic
from grammarc.core.terminals import Terminal
from grammarc.core.text import fold
from grammarc.syntax import nodes
from grammarc.syntax.nodes import Alternative, Capture, Choice, Item, Range, Repeat, Run, Statement

Symbols = tuple[Symbol, ...]
Origins = dict[Symbols, tuple[int, nodes.Ranged]]  # for each right side: which of the symbol's statements, and where
_HALF = Decimal("0.5")


class Expansion:
    """The productions of a section, each with the place that it came from."""

    _namer = Names

    def __init__(self, section: Section, scope: Scope, weighted: bool) -> None:
        self.section, self.scope = section, scope
        self.conditions: dict[Terminal, Condition] = {}
        self._any_case = bool(section.directive("any-case"))
        self.weighted = weighted
        self.sums_hold = True
        self.definitions: dict[str, Definition] = {}
        self._origins: dict[str, Origins] = {}
        self._spelt_in: dict[str, list[Statement]] = {}  # by helper
        self.helpers: dict[Hashable, str] = {}
        self.captures: dict[str, Field] = {}  # by helper
        self.unbounded: list[tuple[Symbols, Statement, Repeat]] = []
        self._counted = 0  # the copies that counts have asked for
        self._weigh = weights.method_of(section)
        self._plain = True  # whether the rules being read have only names and words
        self.written: dict[str, list[Statement]] = {}
        last, own = "", list[Statement]()
        for statement in section.rules:
            if (lhs := statement.node.lhs.text) != last:
                last, own = lhs, self.written.setdefault(lhs, [])
            own.append(statement)

    @cached_property
    def productions(self) -> list[Production]:
        """Once all is defined."""
        return list(chain.from_iterable([each.live for each in self.definitions.values()]))

    def define_written(self, unsure: Collection[str]) -> None:
        """The weights of an `unsure` symbol are not judged, as more of its rules may be among the unreadable."""
        memo, diagnostics = self.scope.sources.memo, self.section.diagnostics
        key = (self.section.name, self.weighted, self._any_case, self._weigh)
        earlier, kept = (memo and memo.recall(key)) or {}, {}
        for lhs, statements in self.written.items():
            texts = [each.text for each in statements]
            if (known := earlier.get(lhs)) and known[0] == texts and lhs not in unsure:
                _, self.definitions[lhs], self._origins[lhs] = kept[lhs] = known
                continue
            self._plain, reported = True, len(diagnostics)
            self._define_symbol(lhs, lhs in unsure)
            # Such a definition depends on nothing but the key and its texts, and has no other effect.
            if memo and self._plain and len(diagnostics) == reported and lhs not in unsure:
                kept[lhs] = (texts, self.definitions[lhs], self._origins[lhs])
        if memo:
            memo.keep(key, kept)

    def define_patterns(self) -> None:
        """A `%let` pattern that a rule names, and that has no rule of its own, is a helper."""
        patterns = self.scope.patterns()
        used = {symbol for each in self.definitions.values() for symbol in each.uses} if patterns else set()
        for name, (statement, body) in reversed(patterns):
            if name in used and name not in self.written and body.alternatives:
                self.helpers[name, "let"] = name
                used.update(each.text for each in statement.names(body))
                written = [(statement, alternative) for alternative in body.alternatives]
                self._define(name, written, self.weigh(written, f"`{name}`"))

    def weigh(self, written: Sequence[Written], owner: str) -> list[Decimal]:
        if not self.weighted:
            return [ONE] * len(written)
        values = self._weigh(written, owner, self.section.report)
        if values is None:
            self.sums_hold = False
            values = [Fraction(1, len(written))] * len(written)
        return [weights.decimal(value) for value in values]

    def origin(self, rule: Production) -> tuple[Statement, nodes.Ranged]:
        number, where = self._origins[rule.lhs][rule.rhs]
        return (self.written.get(rule.lhs) or self._spelt_in[rule.lhs])[number], where

    def place(self, rule: Production) -> Place:
        statement, where = self.origin(rule)
        return statement.place(where)

    def _define_symbol(self, lhs: str, is_unsure: bool) -> None:
        written = [(statement, each) for statement in self.written[lhs] for each in statement.node.rhs.alternatives]
        self._define(lhs, written, [ONE] * len(written) if is_unsure else self.weigh(written, f"`{lhs}`"))

    def _define(self, lhs: str, written: Sequence[Written], values: Sequence[Decimal]) -> None:
        self._add(lhs, written, [self._symbols(lhs, *each) for each in written], values)

    def _add(
        self,
        lhs: str,
        written: Sequence[tuple[Statement, nodes.Ranged]],
        sides: list[Symbols],
        values: Sequence[Decimal],
    ) -> None:
        totals: dict[Symbols, Decimal] = {}
        origins = self._origins[lhs] = {}
        statements: list[Statement] = []
        for (statement, where), rhs, value in zip(written, sides, values):
            if not statements or statement is not statements[-1]:
                statements.append(statement)
            if rhs in totals:
                number, first = origins[rhs]
                self._report_duplicate(statement, where, statements[number].place(first))
                totals[rhs] += value if self.weighted else 0
            else:
                totals[rhs] = value
                origins[rhs] = (len(statements) - 1, where)
        if lhs not in self.written:
            self._spelt_in[lhs] = statements
        live = [Production(lhs, rhs, value) for rhs, value in totals.items() if value]
        dead = [Production(lhs, rhs, value) for rhs, value in totals.items() if not value]
        self.definitions[lhs] = Definition(live, dead)

    def _symbols(self, lhs: str, statement: Statement, alternative: Alternative) -> Symbols:
        items, weight = alternative.items, alternative.weight
        if weight and items and items[0].start < weight.start < items[-1].start:
            message, hint = "this weight stands in the middle of an alternative", "is a `|` missing after it?"
            self.section.report(diagnostic("likely-typo", message, statement.place(weight), hint=hint))
        if len(items) == 1 and isinstance(items[0], Run):
            return self._run(statement, items[0])
        found: list[Symbol] = []
        for item in items:
            found += self._run(statement, item) if isinstance(item, Run) else self._expand(lhs, statement, item)
        return tuple(found)

    def _run(self, statement: Statement, run: Run) -> Symbols:
        terminal = run.symbols[0] if run.symbols else ""
        if isinstance(terminal, str):
            return run.symbols
        if terminal.kind == "word":
            return (Terminal("word", fold(terminal.text), True),) if self._any_case else run.symbols
        self._plain = False
        if terminal.kind == "any" and re.match(r"[^\s\d(|>→=]\.(?!\d)", statement.text[run.start - 1 : run.end + 1]):
            message, hint = "`.` matches any word", "the full stop is '.'; if any word is meant, put a space before it"
            self.section.report(diagnostic("likely-typo", message, statement.place(run), hint=hint))
        if terminal.kind == "anchor":
            self.section.refuse(statement, run, "only chunk rules take anchors", f"the word is '{terminal.text}'")
        else:
            from grammarc.analysis.conditions import Reader

            self.conditions[terminal] = Reader(self.scope, self.section, statement).token(run)
        return run.symbols

    def _expand(self, lhs: str, statement: Statement, root: Item) -> Symbols:
        self._plain = False
        order = list(nodes.walk(root))
        in_list = fields.repeated_items(order)
        done: dict[int, Symbols] = {}
        for item in reversed(order):
            match item:
                case Run():
                    done[id(item)] = self._run(statement, item)
                case Repeat():
                    done[id(item)] = self._repeat(done[id(item.item)], statement, item)
                case Capture():
                    field, inner = Field(item.field, id(item) in in_list), done[id(item.item)]
                    name = self._helper((field, inner), item.field, [inner], statement, item)
                    self.captures[name] = field
                    done[id(item)] = (name,)
                case Choice():
                    sides = [tuple(s for part in each.items for s in done[id(part)]) for each in item.alternatives]
                    done[id(item)] = (self._group(lhs, sides, statement, item),)
        return done[id(root)]

    def _group(self, lhs: str, sides: list[Symbols], statement: Statement, group: Choice) -> str:
        written = [(statement, alternative) for alternative in group.alternatives]
        values = self.weigh(written, "this group")
        key = (*sides, *values)
        if key not in self.helpers:
            self.helpers[key] = self._names.fresh(f"{stem(lhs)}_group")
            self._add(self.helpers[key], written, sides, values)
        return self.helpers[key]

    def _repeat(self, once: Symbols, statement: Statement, repeat: Repeat) -> Symbols:
        """`X{m,n}` is m copies and then nested options; without n, m copies and then `X*`."""
        if repeat.lazy:
            self.section.refuse(statement, repeat, "only chunk rules take lazy repetition", "a grammar tries every way")
        if (copies := repeat.most or repeat.least) > 1:
            self._counted += copies
            if self._counted > limits.REPEAT_TOTAL:
                if self._counted - copies <= limits.REPEAT_TOTAL:
                    message = f"the counts of a grammar may add up to {limits.REPEAT_TOTAL:,} at most"
                    place = statement.place(repeat)
                    self.section.report(diagnostic("too-large", message, place, hint="use `*` or `+`"))
                return once
        if repeat.most is None:
            self.unbounded.append((once, statement, repeat))
        if not once:
            # Each option must still be a choice of its own, or derivations would be lost.
            once = (self._helper("empty", "Empty", [()], statement, repeat),)
        name, rest = stem(once[0]), []
        if repeat.most == 0:
            self._helper(("never", once), "Unused", [once], statement, repeat)  # so that its names are checked
        if repeat.most is None:
            key = ("star", once)
            if key not in self.helpers:
                star = self.helpers[key] = self._names.fresh(f"{name}_star")
                self._add_helper(star, [(*once, star), ()], statement, repeat)
            rest = [self.helpers[key]]
        else:
            for count in range(1, repeat.most - repeat.least + 1):
                wish = f"{name}_opt" if count == 1 else f"{name}_upto{count}"
                rest = [self._helper((count, once), wish, [(*once, *rest), ()], statement, repeat)]
        return (*once * repeat.least, *rest)

    def _helper(self, key: Hashable, wish: str, sides: list[Symbols], statement: Statement, item: Item) -> str:
        if key not in self.helpers:
            self.helpers[key] = self._names.fresh(wish)
            self._add_helper(self.helpers[key], sides, statement, item)
        return self.helpers[key]

    def _add_helper(self, name: str, sides: list[Symbols], statement: Statement, item: Item) -> None:
        value = _HALF if self.weighted and len(sides) == 2 else ONE
        self._add(name, [(statement, item)] * len(sides), sides, [value] * len(sides))

    @cached_property
    def _names(self) -> Names:
        used = {name.text for statement in self.section.rules for name in statement.names(statement.node.rhs)}
        if start := self.section.directive("start"):
            used.update(name.text for name in start.names(start.node.argument))
        return self._namer(used.union(self.written, self.scope.lets))

    def _report_duplicate(self, statement: Statement, alternative: nodes.Ranged, first: Place) -> None:
        self.section.report(
            diagnostic(
                "duplicate-rule",
                "this alternative is written twice",
                statement.place(alternative),
                related=[Label(first, "first written here")],
                hint="it counts once" + (", with the weights added" if self.weighted else ""),
                fixes=[] if self.weighted else [Fix("remove the duplicate", (_removal(statement, alternative),))],
            )
        )


def _removal(statement: Statement, alternative: nodes.Ranged) -> Edit:
    """Takes out an alternative with the bar next to it, or the whole rule if it has no other."""
    text, start, end = statement.text, alternative.start, alternative.end
    if before := re.compile(r"[^\S\n]*\|[\s\\]*\Z").search(text, max(0, start - 200), start):
        return Edit(statement.place(Range(before.start(), end)), "")
    if after := re.compile(r"(?:[\s\\]|#.*\n)*\|\s*").match(text, end):
        return Edit(statement.place(Range(start, after.end())), "")
    return Edit(statement.place(Range(0, end)), "")
