"""The top-down and shift-reduce parsers of the textbooks. Both backtrack, and both try rules in written order."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from grammarc.cfg import graph, properties
from grammarc.cfg.grammar import Production, Symbol, by_lhs
from grammarc.core import limits
from grammarc.core.errors import InputError
from grammarc.core.terminals import Terminal
from grammarc.core.text import plural, quote
from grammarc.core.tree import Leaf, Tree
from grammarc.syntax.spelling import EMPTY
from grammarc.workbench.explaining.forest import Forest
from grammarc.workbench.explaining.report import Data, place, shortened, table
from grammarc.workbench.origins import spelt

_OPEN = "[?]"
_STACK = 40  # characters
# In the names that analysis/agreement/plain.py gives, which are all that a model keeps of what its helpers are for.
_FEATURES, _GATHERING, _COPY = re.compile(r"(?<=.)[\[/].*"), re.compile(r"_(any|part)(_\d+)?\Z"), re.compile(r"_\d+\Z")


class State(NamedTuple):
    stack: tuple[Symbol, ...]  # the symbols that are still to be found, or those that have been
    position: int


class Move(NamedTuple):
    action: str
    state: State  # after it
    rule: Production | None = None
    words: tuple[str, ...] = ()  # that it takes


class Strategy:
    name: str

    def __init__(self, forest: Forest) -> None:
        self.origins, self.words = forest.origins, forest.words
        self.grammar = self.origins.grammar
        self.rules = by_lhs(self.grammar.productions)
        first, ends, numbers = (each.tolist() for each in forest.edges)
        # For each position, the terminals that the chart parser finds there, with their ends.
        self.matches = [
            [(forest.tables.terminals[numbers[edge]], ends[edge]) for edge in range(low, high)]
            for low, high in zip(first, [*first[1:], 0])
        ]
        self.prepare()

    def prepare(self) -> None:
        """Raises InputError if the search might never end."""
        raise NotImplementedError

    def beginnings(self) -> list[Move]:
        raise NotImplementedError

    def moves(self, state: State) -> list[Move]:
        raise NotImplementedError

    def obstacle(self, state: State) -> str:
        """Why there is no move."""
        raise NotImplementedError

    def tree(self, path: list[Move]) -> Tree:
        checked, downwards = self.origins.checked, self.name == "top-down"
        built: list[list[Tree | Leaf]] = []  # for each symbol, what it adds to its parent
        for _, _, rule, words in reversed(path) if downwards else path:
            if words:
                built.append(list(words))
            elif rule:
                parts = [built.pop() for _ in rule.rhs]
                children = [child for part in (parts if downwards else parts[::-1]) for child in part]
                label = checked.label_of(rule.lhs)
                built.append([Tree(label, children)] if label else children)
        return next(each for each in built[0] if isinstance(each, Tree))

    def refuse(self, rule: Production, fault: str, option: str) -> None:
        origin = self.origins.origin(rule.lhs, rule.rhs)
        where = f"{place(origin._asdict())}: " if origin else ""
        raise InputError(
            f"{where}a {self.name} parser might never stop, because {fault}; "
            f"`grammarc transform {option}` rewrites the grammar, and `--parser chart` traces it as it is"
        )

    def refuse_cycles(self, relation: properties.Relation, what: str, option: str) -> None:
        for group in graph.cyclic_components(relation):
            cycle = graph.cycle_through(relation, group[0], set(group)) + group[:1]
            path = " → ".join(" ".join(self.shown([symbol])) for symbol in cycle)
            self.refuse(relation[cycle[0]][cycle[1]][0], f"of {what} ({path})", option)

    def shown(self, symbols: Iterable[Symbol]) -> list[str]:
        """A helper that only gathers choices of features shows as the symbols whose features are still open."""
        if not self.origins.has_features:
            return list(map(str, symbols))
        found, waiting = [], [(symbol, False) for symbol in symbols][::-1]
        while waiting:
            symbol, is_open = waiting.pop()
            if isinstance(symbol, Terminal):
                found.append(str(symbol))
            elif symbol not in self.origins.helpers:
                found.append(_FEATURES.sub("", symbol) + _OPEN if is_open else symbol)
            elif _GATHERING.search(symbol) and symbol in self.rules:
                waiting += [(each, True) for each in reversed(self.rules[symbol][0].rhs)]
            else:
                found.append(_COPY.sub("", symbol) + _OPEN * is_open)
        return found

    def shown_rule(self, rule: Production) -> str:
        if not self.origins.has_features:
            return spelt(rule.lhs, rule.rhs)
        return " ".join([*self.shown([rule.lhs]), "->", *(self.shown(rule.rhs) or [EMPTY])])

    def upcoming(self, state: State) -> str:
        return quote(self.words[state.position]) if state.position < len(self.words) else "the end of the sentence"


class TopDown(Strategy):
    """It passes over rules that begin with the wrong terminal, or the lexicon would fill the trace."""

    name = "top-down"

    def prepare(self) -> None:
        rules = self.grammar.productions
        corners = properties.left_corners(rules, properties.nullable(rules))
        self.refuse_cycles(corners, "left recursion", "--no-left-recursion")

    def beginnings(self) -> list[Move]:
        return [Move("start", State((start,), 0)) for start in self.grammar.starts]

    def moves(self, state: State) -> list[Move]:
        stack, at = state
        if not stack:
            return [Move("accept", state)] * (at == len(self.words))
        goal, rest = stack[0], stack[1:]
        if isinstance(goal, Terminal):
            ends = [end for terminal, end in self.matches[at] if terminal == goal]
            return [Move("match", State(rest, end), None, tuple(self.words[at:end])) for end in ends]
        here = {terminal for terminal, _ in self.matches[at]}
        return [
            Move("expand", State(rule.rhs + rest, at), rule)
            for rule in self.rules.get(goal, ())
            if not rule.rhs or isinstance(rule.rhs[0], str) or rule.rhs[0] in here
        ]

    def obstacle(self, state: State) -> str:
        if not state.stack:
            return "words are left over"
        return f"{self.shown(state.stack[:1])[0]} does not fit {self.upcoming(state)}"


class ShiftReduce(Strategy):
    """It reduces where it can. Going back, it shifts instead only if some rule goes on after the top symbol."""

    name = "shift-reduce"

    def prepare(self) -> None:
        rules = self.origins.in_written_order(self.grammar.productions)
        self._ending: dict[Symbol, list[Production]] = {}
        for rule in rules:
            if not rule.rhs:
                what = (
                    "this rule has an optional part"
                    if rule.lhs in self.origins.helpers
                    else f"`{rule.lhs}` can be empty"
                )
                self.refuse(rule, f"{what}, which it could reduce again and again", "--cnf")
            self._ending.setdefault(rule.rhs[-1], []).append(rule)
        self._continued = {symbol for rule in rules for symbol in rule.rhs[:-1]}
        self.refuse_cycles(properties.units(rules, ()), "a unit cycle", "--cnf")

    def beginnings(self) -> list[Move]:
        return [Move("start", State((), 0))]

    def moves(self, state: State) -> list[Move]:
        stack, at = state
        moves = [Move("accept", state)] * (
            at == len(self.words) and len(stack) == 1 and stack[0] in self.grammar.starts
        )
        for rule in self._ending.get(stack[-1], ()) if stack else ():
            if stack[-len(rule.rhs) :] == rule.rhs:
                moves.append(Move("reduce", State((*stack[: -len(rule.rhs)], rule.lhs), at), rule))
        if not moves or stack[-1] in self._continued:
            for terminal, end in self.matches[at]:
                moves.append(Move("shift", State((*stack, terminal), end), None, tuple(self.words[at:end])))
        return moves

    def obstacle(self, state: State) -> str:
        if state.position < len(self.words):
            return f"no terminal matches {self.upcoming(state)}"
        return "nothing to reduce or shift"


STRATEGIES = {each.name: each for each in (TopDown, ShiftReduce)}


def of_search(strategy: Strategy, every: bool) -> Data:
    """Depth first, up to the first tree or through them all. Steps count from 1."""
    steps: list[Data] = []
    trees: list[str] = []
    path: list[Move] = []
    gave_up = None
    # Each move that is still to be tried, with the length of the path to it and the step that it follows.
    untried = [(move, 0, 0) for move in reversed(strategy.beginnings())]
    while untried and len(steps) < limits.TRACE_STEPS and (every or not trees):
        move, depth, parent = untried.pop()
        path[depth:] = [move]
        origin = strategy.origins.origin(*move.rule[:2]) if move.rule else None
        moves = [] if move.action == "accept" else strategy.moves(move.state)
        is_stuck = not moves and move.action != "accept"
        steps.append(
            {
                "after": parent,
                "action": move.action,
                "detail": strategy.shown_rule(move.rule) if move.rule else " ".join(move.words),
                "rule": origin and origin._asdict(),
                "stack": strategy.shown(move.state.stack),
                "position": move.state.position,
                "dead_end": strategy.obstacle(move.state) if is_stuck else None,
            }
        )
        if move.action == "accept":
            trees.append(strategy.tree(path).to_penn())
        elif is_stuck and not (trees or gave_up):
            gave_up = len(steps)
        untried += ((each, depth + 1, len(steps)) for each in reversed(moves))
    is_cut = bool(untried) and (every or not trees)
    return {"steps": steps, "greedy_gives_up": gave_up, "trees": trees, "stopped_at_limit": is_cut}


def search_lines(data: Data, words: list[str]) -> Iterator[str]:
    downwards = data["parser"] == "top-down"
    rows = [["", "action", "to find" if downwards else "stack", "input"]]
    notes: list[list[str]] = [[]]  # under each row
    found = iter(data["trees"])
    for number, step in enumerate(data["steps"], 1):
        if step["after"] != number - 1:
            notes[-1].append(f"back to step {step['after']}" if step["after"] else "back to the beginning")
        stack, rest = " ".join(step["stack"]), words[step["position"] :]
        action = f"{step['action']} {step['detail']}".strip()
        left = " ".join(rest[:4]) + " …" * (len(rest) > 4)
        rows.append([str(number), shortened(action), shortened(stack, _STACK), left, place(step["rule"])])
        notes.append([f"✗ {step['dead_end']}"] * bool(step["dead_end"]))
        notes[-1] += ["a greedy parser gives up here"] * (number == data["greedy_gives_up"])
        notes[-1] += [f"✓ {next(found)}"] if step["action"] == "accept" else []
    for line, own in zip(table(rows), notes):
        yield line
        yield from [" " * (len(str(len(rows) - 1)) + 4) + "; ".join(own)] * bool(own)
    trees, steps = plural(len(data["trees"]), "tree"), plural(len(data["steps"]), "step")
    yield ""
    yield f"  The search {'stopped at its limit, with' if data['stopped_at_limit'] else 'found'} {trees} in {steps}."
    if data["trees"]:
        fate = f"gives up at step {data['greedy_gives_up']}" if data["greedy_gives_up"] else "succeeds too"
        yield f"  A greedy parser, which never goes back, {fate}."
