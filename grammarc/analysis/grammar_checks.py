"""What can be wrong with a grammar as a whole. Each check is a function that yields diagnostics."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from typing import NamedTuple

from grammarc.analysis import weights
from grammarc.analysis.expansion import Expansion
from grammarc.cfg import graph, mass, properties
from grammarc.cfg.grammar import ONE, Grammar
from grammarc.cfg.properties import Relation
from grammarc.core.diagnostics import Diagnostic, Edit, Fix, Label, Place, Severity, diagnostic, replacement
from grammarc.core.errors import LimitError
from grammarc.core.text import listing, near_matches, quote
from grammarc.syntax.nodes import Name, Range, Statement
from grammarc.syntax.spelling import write_name

_MOST_SUGGESTIONS = 50
_MOST_RELATED = 6


class Unsure(NamedTuple):
    """Names that statements with syntax errors may define, and may use."""

    defined: set[str]
    used: set[str]


class Facts(NamedTuple):
    grammar: Grammar
    expansion: Expansion
    unsure: Unsure
    uses: dict[str, dict[str, None]]
    undefined: set[str]
    empty: set[str]
    alive: set[str]  # productive, given that undefined symbols are: their own error says enough
    corners: Relation  # of the left-recursive symbols only, as are the units
    units: Relation

    def definition(self, symbol: str) -> Place:
        statement = self.expansion.written[symbol][0]
        return statement.place(statement.node.lhs)

    def written_first(self, groups: list[list[str]]) -> list[list[str]]:
        """Each group's own symbols in written order. Groups of helpers alone are left out."""
        order = {symbol: number for number, symbol in enumerate(self.expansion.written)} if groups else {}
        return [own for group in groups if (own := sorted(order.keys() & group, key=order.__getitem__))]


def run(grammar: Grammar, expansion: Expansion, unsure: Unsure, narrow: Callable[[Facts], Facts] | None) -> None:
    """`narrow` takes out of the facts what a grammar's features rule out."""
    definitions = expansion.definitions
    uses = {lhs: each.uses for lhs, each in definitions.items()}
    undefined = set(grammar.starts).union(*uses.values()).difference(uses)
    empty = properties.nullable(grammar.productions) if any(each.vanishes for each in definitions.values()) else set()
    ending = [lhs for lhs, each in definitions.items() if each.ends]
    others = [rule for each in definitions.values() if not each.ends for rule in each.live]
    alive = properties.productive(others, undefined.union(unsure.defined, ending))
    leads = {lhs: own for lhs, each in definitions.items() if each.uses and (own := each.steps(empty)[0])}
    # A unit is a left corner too, so no cycle of either kind goes through any other symbol.
    recursive = set(chain.from_iterable(graph.cyclic_components(leads)))
    corners = {lhs: own for lhs, own in leads.items() if lhs in recursive}
    units = {lhs: own for lhs in corners if (own := definitions[lhs].steps(empty)[1])}
    facts = Facts(grammar, expansion, unsure, uses, undefined, empty, alive, corners, units)
    facts = narrow(facts) if narrow else facts
    checks = (_undefined, _unreachable, _unproductive, _dead, _empty_repeats, _unit_cycles, _left_recursion)
    for check in (*checks, _inconsistent):
        expansion.section.diagnostics += check(facts)


def _undefined(facts: Facts) -> Iterator[Diagnostic]:
    section, undefined = facts.expansion.section, facts.undefined - facts.unsure.defined
    if not undefined or "undefined-symbol" in section.allowed:
        return
    occurrences: dict[str, list[tuple[Statement, Name]]] = {}
    roots = [(start, start.node.argument)] if (start := section.directive("start")) else []
    owners = [lhs for lhs, used in facts.uses.items() if not used.keys().isdisjoint(undefined)]
    rules = (rule for each in map(facts.expansion.definitions.__getitem__, owners) for rule in each.live + each.dead)
    culprits = {id(facts.expansion.origin(rule)[0]) for rule in rules if not undefined.isdisjoint(rule.rhs)}
    # A helper is shared by all the rules that spell it alike, so then any rule may be one of them.
    shared = any(lhs not in facts.expansion.written for lhs in owners)
    roots += [(found, found.node.rhs) for found in section.rules if shared or id(found) in culprits]
    for statement, root in roots:
        for name in statement.names(root):
            if name.text in undefined:
                occurrences.setdefault(name.text, []).append((statement, name))
    for number, (symbol, found) in enumerate(occurrences.items()):
        places = [statement.place(name) for statement, name in found]
        meant = near_matches(symbol, facts.expansion.written, 1) if number < _MOST_SUGGESTIONS else []
        fixes = [Fix(f"write `{name}`", tuple(Edit(place, write_name(name)) for place in places)) for name in meant]
        hint = f"did you mean `{meant[0]}`?" if meant else f"add a rule for it, or write {quote(symbol)} for the word"
        if symbol.isdigit():
            hint = f"a weight goes in brackets, as in [0.5], and the word is {quote(symbol)}"
        elif symbol.lower() in ("ϵ", "λ", "∅", "eps", "epsilon"):
            hint, fixes = "the empty string is ε", [Fix("write `ε`", tuple(Edit(place, "ε") for place in places))]
        related = [Label(place, "also used here") for place in places[1:3]]
        message = f"`{symbol}` has no rule"
        yield diagnostic("undefined-symbol", message, places[0], related=related, hint=hint, fixes=fixes)


def _unreachable(facts: Facts) -> Iterator[Diagnostic]:
    section, starts = facts.expansion.section, facts.grammar.starts
    if not facts.undefined.isdisjoint(starts):
        return
    reached = graph.reach(facts.uses, [*starts, *facts.unsure.used])
    lost = [symbol for symbol in facts.expansion.written if symbol not in reached]
    if not lost:
        return
    # The last component is one that nothing else leads to.
    top = facts.written_first(graph.components({lhs: used for lhs, used in facts.uses.items() if lhs not in reached}))
    tops = [group[0] for group in top[-1:] if graph.reach(facts.uses, group).issuperset([*starts, *lost])]
    named = listing([f"`{start}`" for start in starts], "or")
    for symbol in lost:
        hint, fixes = "use it in a rule, remove it, or add it to `%start`", []
        if symbol in tops and (first := section.first_rule()):
            text = f"%start {write_name(symbol)}"
            hint = f"if sentences start from `{symbol}`, add `{text}`"
            if (start := section.directive("start")) and start.path == first.path:
                fixes.append(replacement(start.place(Range(start.text.index("%"), start.node.argument.end)), text))
            else:
                indent = first.text[: first.node.lhs.start]
                fixes.append(Fix(f"add `{text}`", (Edit(first.place(Range(0, 0)), f"{indent}{text}\n"),)))
        message = f"`{symbol}` cannot be reached from {named}"
        yield diagnostic("unreachable-symbol", message, facts.definition(symbol), hint=hint, fixes=fixes)


def _unproductive(facts: Facts) -> Iterator[Diagnostic]:
    for symbol in facts.expansion.written:
        if symbol not in facts.alive:
            needs = [f"`{s}`" for s in facts.uses[symbol] if s in facts.expansion.written and s not in facts.alive]
            hint = "give it an alternative that ends in words"
            label = f"its rules never get past {listing(needs, 'or', 3)}" if needs else ""
            message = f"`{symbol}` derives no sentence"
            yield diagnostic("unproductive-symbol", message, facts.definition(symbol), label=label, hint=hint)


def _dead(facts: Facts) -> Iterator[Diagnostic]:
    for rule in chain.from_iterable([each.dead for each in facts.expansion.definitions.values()]):
        hint = "an alternative without a weight gets what the others leave of 1"
        message = "this alternative has weight 0, so it is never used"
        yield diagnostic("dead-rule", message, facts.expansion.place(rule), hint=hint)


def _empty_repeats(facts: Facts) -> Iterator[Diagnostic]:
    for once, statement, repeat in facts.expansion.unbounded:
        if facts.empty.issuperset(once):
            hint = "every sentence would have infinitely many trees; repeat something that takes a word"
            message = "this repeats without bound something that can be empty"
            yield diagnostic("empty-repeat", message, statement.place(repeat), hint=hint)


class _Cycle(NamedTuple):
    """A shortest cycle through a group of symbols that all lead to each other."""

    group: list[str]  # the written ones
    path: str
    steps: list[Label]

    def reported(self, code: str, message: str, hint: str, severity: Severity | None = None) -> Diagnostic:
        first, *others = self.steps
        return diagnostic(code, message, first.place, label=first.text, related=others, hint=hint, severity=severity)


def _cycles(facts: Facts, relation: Relation) -> Iterator[_Cycle]:
    written = facts.expansion.written
    for group in graph.cyclic_components(relation):
        members = set(group)
        own = sorted(members & written.keys(), key=lambda symbol: written[symbol][0][:2])
        if not own:
            continue
        # A search from every member would be quadratic, so a large group tries its first ones.
        firsts = [symbol for symbol in own if symbol in relation[symbol]][:1] or own[: max(1, 20_000 // len(group))]
        cycles = (graph.cycle_through(relation, first, members) for first in firsts)
        cycle = min(cycles, key=lambda cycle: sum(symbol in written for symbol in cycle))
        visible = [symbol for symbol in cycle if symbol in written]
        following = dict(zip(visible, visible[1:] + visible[:1]))
        steps: list[Label] = []
        for symbol, successor in zip(cycle, cycle[1:] + cycle[:1]):
            if symbol in written and len(steps) < _MOST_RELATED:
                rule, position = relation[symbol][successor]
                hidden = ", as what stands before it can be empty" if position else ""
                steps.append(Label(facts.expansion.place(rule), f"`{symbol}` leads to `{following[symbol]}`{hidden}"))
        shown = visible if len(visible) <= 12 else [*visible[:10], "…", visible[-1]]
        yield _Cycle(own, " → ".join([*shown, visible[0]]), steps)


def _unit_cycles(facts: Facts) -> Iterator[Diagnostic]:
    hint = "a sentence that uses it has infinitely many trees; remove one of these alternatives"
    for cycle in _cycles(facts, facts.units):
        yield cycle.reported("unit-cycle", f"a symbol derives itself: {cycle.path}", hint)


def _left_recursion(facts: Facts) -> Iterator[Diagnostic]:
    top_down = facts.expansion.section.keyword("parser") == "top-down"
    effect = "a top-down parser would loop" if top_down else "the chart parser handles it"
    hint = f"{effect}; `grammarc transform --no-left-recursion` rewrites it"
    for cycle in _cycles(facts, facts.corners):
        among = f" (among {listing(cycle.group, most=5)})" if len(cycle.group) > cycle.path.count(" → ") else ""
        message = f"left recursion: {cycle.path}{among}"
        yield cycle.reported("left-recursion", message, hint, "error" if top_down else "info")


def _inconsistent(facts: Facts) -> Iterator[Diagnostic]:
    """Reports each group of symbols that loses probability itself, not those that only use one."""
    grammar, expansion = facts.grammar, facts.expansion
    if not (grammar.weighted and expansion.sums_hold) or expansion.section.broken:
        return
    try:
        ending = mass.ending(grammar.productions, facts.undefined)
    except LimitError as error:
        message = f"cannot tell whether derivations end: {error}"
        yield diagnostic("inconsistent-grammar", message, expansion.section.place)
        return
    leaky = {symbol for symbol, value in ending.items() if value < ONE - Decimal("1e-9")}
    overall = sum(weight * ending.get(start, 0) for start, weight in grammar.starts.items())
    relation = {symbol: [s for s in facts.uses[symbol] if s in leaky] for symbol in leaky}
    groups = graph.components(relation)
    causes = [group for group in groups if set(group).issuperset(s for member in group for s in relation[member])]
    for symbol, *_ in facts.written_first(causes) or facts.written_first(groups)[:1]:
        message = f"derivations from `{symbol}` end with probability {_probability(ending[symbol])}, not 1"
        if symbol not in grammar.starts and overall < ONE:
            message += f"; those of a whole sentence with {_probability(Decimal(overall))}"
        hint = "the rest goes to derivations that never end; give the recursive alternatives less weight"
        yield diagnostic("inconsistent-grammar", message, facts.definition(symbol), hint=hint)


def _probability(value: Decimal) -> str:
    simple = Fraction(value).limit_denominator(99)
    exact = abs(simple - Fraction(value)) < 1e-12 and 10**6 % simple.denominator
    return f"{weights.shown(value)} ({simple})" if exact else weights.shown(value)
