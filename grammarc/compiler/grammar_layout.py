"""A checked grammar to the flat tables that runtime/grammar_tables.py reads."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grammarc.analysis.grammar import CheckedGrammar
from grammarc.cfg.grammar import Symbol, precise
from grammarc.cfg.useless import useful
from grammarc.compiler import links
from grammarc.compiler.binarize import ROOT, Binary, binarize
from grammarc.compiler.conditions import ConditionTable
from grammarc.compiler.context import Compiled, Context, json_array
from grammarc.compiler.links import Weight
from grammarc.core.terminals import Terminal
from grammarc.runtime.kernels.chart import EMPTY
from grammarc.runtime.list import TABLES


class Layout(NamedTuple):
    """The tables of the rules, and where each rule went, which training needs to know."""

    facts: dict[str, Any]
    arrays: dict[str, NDArray[Any]]
    binary: Binary
    empty: dict[str, Weight]
    node: dict[Symbol, int]
    inlet: dict[Symbol, int]  # the node that a symbol's rules add to
    link_rule: NDArray[np.int64]  # [link] its rule in `binary`; -1 for a step


def laid_out(checked: CheckedGrammar, context: Context, terminals: dict[Terminal, int] | None = None) -> Compiled:
    terminals = terminals or terminals_of(checked)
    rules = layout(checked, terminals)
    facts, arrays = terminal_tables(terminals, checked, context)
    symbols = json_array(["" if str(name).startswith("\0") else name for name in rules.node])  # for explanations
    return rules.facts | facts, arrays | rules.arrays | {"symbols": symbols}


def terminals_of(checked: CheckedGrammar) -> dict[Terminal, int]:
    """Plain words first. Those that only useless rules hold are kept, so that no error calls them unknown."""
    seen = [s for rule in checked.grammar.productions for s in rule.rhs if isinstance(s, Terminal)]
    ordered = sorted(dict.fromkeys(seen + checked.unknown), key=_is_plain, reverse=True)
    return {terminal: number for number, terminal in enumerate(ordered)}


def _is_plain(terminal: Terminal) -> bool:
    return terminal.kind == "word" and not terminal.any_case


def layout(checked: CheckedGrammar, terminals: dict[Terminal, int]) -> Layout:
    grammar = useful(checked.grammar)
    written = {rule.lhs for rule in grammar.productions} - checked.helpers
    rules, _ = binary = binarize(grammar)
    with precise():
        weights = links.weigh(rules, written, grammar.weighted)
        empty = links.empties(rules, weights, grammar.weighted)
        steps, order, inlets = links.steps(rules, weights, empty)

    feeders = {source for source, _, _ in steps}.union(rule.rhs[0] for rule in rules if len(rule.rhs) == 2)
    ordered = set(order)
    symbols = [*dict.fromkeys([ROOT, *(rule.lhs for rule in rules)])]
    symbols = [symbol for symbol in symbols if symbol not in ordered] + order
    names = ["\0empty", *(s for s in symbols if s in feeders), *(s for s in symbols if s not in feeders)]
    node: dict[Symbol, int] = {name: number for number, name in enumerate(names)}
    inlet = node | {symbol: node[name] for symbol, name in inlets.items()}
    sources = len(feeders) + 1

    # Rows are (group, node, left, right) and (group, target, right), where terminals' groups come first.
    arcs: list[tuple[int, ...]] = []
    joins: list[tuple[int, ...]] = []
    joined = []  # for each of those, its rule
    base = len(terminals)
    for number, (lhs, rhs, _) in enumerate(rules):
        if len(rhs) == 2:
            left, right = node[rhs[0]], node[rhs[1]]
            arcs.append((base + node[lhs], node[lhs], left, right))
            joins.append((base + 3 * left + 2, inlet[lhs], right))
            joined.append(number)
        elif rhs and isinstance(rhs[0], Terminal):
            arcs.append((terminals[rhs[0]], node[lhs], EMPTY, EMPTY))
            joins.append((terminals[rhs[0]], inlet[lhs], EMPTY))
            joined.append(number)
        else:
            arcs.append((base + node[lhs], node[lhs], node[rhs[0]] if rhs else EMPTY, EMPTY))
    join_weights = [weights[number] for number in joined]
    for source, target, weight in steps:
        joins.append((base + 3 * node[source] + (node[target] >= sources), node[target], EMPTY))
        join_weights.append(weight)

    root_empty = empty.get(ROOT)
    ways = {1: 0, None: 1}
    for weight in [*empty.values(), *(weight for _, _, weight in steps)] if empty else []:
        ways.setdefault(weight.ways, len(ways))
    arc_first, arc_order, (arc_node, arc_left, arc_right) = _grouped(arcs, 3, base + len(names))
    link_first, link_order, (link_target, link_right) = _grouped(joins, 2, base + 3 * sources)
    facts = {
        "weighted": grammar.weighted,
        "labels": [checked.labels.get(name, name) if name in written else "" for name in names],
        "captures": [(node[name], field) for name, field in checked.captures.items() if name in node],
        "root": node[ROOT],
        "sources": sources,
        "ways": [f"{count:x}" if count else "" for count in ways],
        "empty_ways": ways[root_empty.ways] if root_empty else 0,
        "empty_logprob": repr(links.log(root_empty.probability) if root_empty else -math.inf),
    }
    arrays: dict[str, NDArray[Any]] = {
        "terminal_first": arc_first[: base + 1].copy(),
        "arc_first": arc_first[base:].copy(),
        "arc_node": arc_node,
        "arc_left": arc_left,
        "arc_right": arc_right,
        "arc_score": np.array([weight.score for weight in weights], float)[arc_order],
        "arc_logprob": _logs(weights, grammar.weighted)[arc_order],
        "empty_score": np.array([0.0] + [empty[name].score if name in empty else -math.inf for name in names[1:]]),
        "link_first": link_first[base:].copy(),
        "link_target": link_target,
        "link_right": link_right,
        "link_score": np.array([weight.score for weight in join_weights], float)[link_order],
        "link_logprob": _logs(join_weights, grammar.weighted)[link_order],
        "link_ways": np.array([ways[weight.ways] for weight in join_weights], np.uint32)[link_order],
    }
    link_rule = np.array(joined + [-1] * len(steps), np.int64)[link_order]
    return Layout(facts, arrays, binary, empty, node, inlet, link_rule)


def terminal_tables(terminals: dict[Terminal, int], checked: CheckedGrammar, context: Context) -> Compiled:
    """What runtime/terminals.py reads."""
    conditions = ConditionTable(context)
    literals: list[dict[str, list[int]]] = [{} for _ in range(TABLES)]
    lists, entries = [], []
    unknown = {terminal: conditions.add(checked.conditions[terminal]) for terminal in checked.unknown}
    for terminal, number in terminals.items():
        if terminal in unknown:
            continue
        if terminal.kind == "list":
            lists.append((number, terminal.text))
        elif terminal.kind != "word":
            entries.append((number, conditions.add(checked.conditions[terminal])))
        else:
            for table, key in (context.keys if terminal.any_case else context.runs)(terminal.text, terminal.any_case):
                literals[table].setdefault(key, []).append(number)
    facts = {
        "words": [terminal.text for terminal in terminals if _is_plain(terminal)],
        "terminals": [terminal for terminal in terminals if not _is_plain(terminal)],
        "unknown": [(terminals[terminal], entry) for terminal, entry in unknown.items()],
    }
    return conditions.with_tables(facts | {"literals": literals, "list_terminals": lists, "entries": entries}, {})


def _grouped(
    rows: Sequence[tuple[int, ...]], columns: int, groups: int
) -> tuple[NDArray[np.uint32], NDArray[np.intp], Iterable[NDArray[np.uint32]]]:
    """Sorts rows by their first number. Returns where each group begins, the order, and the other columns."""
    table = np.array([number for row in rows for number in row], np.uint32).reshape(-1, columns + 1)
    order = np.argsort(table[:, 0], kind="stable")
    first = np.searchsorted(table[order, 0], np.arange(groups + 1)).astype(np.uint32)
    return first, order, [table[order, column] for column in range(1, columns + 1)]


def _logs(weights: Sequence[Weight], weighted: bool) -> NDArray[np.float64]:
    if not weighted:
        return np.zeros(len(weights))
    logs = {value: links.log(value) for value in {weight.probability for weight in weights}}
    return np.array([logs[weight.probability] for weight in weights], float)
