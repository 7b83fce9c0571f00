"""The `lexicon` section: words first, then patterns in order."""

from typing import NamedTuple

from grammarc.analysis import training
from grammarc.analysis.conditions import Reader, is_impossible
from grammarc.analysis.scope import Scope
from grammarc.analysis.section import Section
from grammarc.core.conditions import ALWAYS, WORD, Condition, Test
from grammarc.core.diagnostics import Label
from grammarc.core.sentence import BLANK
from grammarc.core.terminals import Terminal
from grammarc.core.text import fold
from grammarc.syntax.nodes import Run, Statement


class Lexicon(NamedTuple):
    entries: list[tuple[Condition, tuple[str, ...]]]  # by precedence, each with its tags, likeliest first
    overrides: bool  # whether a token that it does not match keeps an earlier tag
    literals: list[Terminal]  # of the first entries
    homes: list[int]  # for each entry, which of the section's rules it is in


def check(section: Section, scope: Scope) -> Lexicon:
    training.require_labels(section)
    written = [(statement, run) for statement in section.rules for run in statement.node.left]
    written.sort(key=lambda each: (each[1].terminal.kind != "word", -_spaces(each[1].terminal)))
    tags = {id(statement): labels(section, statement, statement.node.right) for statement in section.rules}
    overrides = section.name in scope.labels or section.name in scope.inputs
    if overrides:
        section.reads.add(section.name)
    numbers = {id(statement): number for number, statement in enumerate(section.rules)}
    entries, literals, homes = [], [], []
    earlier: dict[Terminal, tuple[Statement, Run]] = {}
    for statement, run in written:
        if isinstance(run.symbols[0], str):
            section.refuse(statement, run, "a word goes in quotes", f"write {run.terminal}")
            continue
        condition, terminal = Reader(scope, section, statement).token(run), run.terminal
        folded = Terminal("word", fold(terminal.text), True) if terminal.kind == "word" else terminal
        covering = (terminal, folded, Terminal("any"), Terminal("regex", ".*"), Terminal("regex", ".+"))
        if hider := next((earlier[other] for other in covering if other in earlier), None):
            related = Label(hider[0].place(hider[1]), "this one comes first")
            section.dead(statement, run, "an earlier entry hides this one", related)
        elif (words := _words(condition, scope)) and all(word in earlier for word in words):
            section.dead(statement, run, "earlier entries hide all the words of this one")
        elif is_impossible(condition):
            section.dead(statement, run, "this condition can never hold")
        else:
            earlier[folded if terminal.any_case else terminal] = (statement, run)
            entries.append((condition, tags[id(statement)]))
            homes.append(numbers[id(statement)])
            literals += [terminal] * (terminal.kind == "word")
    if not overrides:
        scope.labels[section.name] = set() if any(condition == ALWAYS for condition, _ in entries) else {BLANK}
    scope.give(section.name, (tag for _, own in entries for tag in own))
    if section.broken or section.directive("train"):
        scope.labels[section.name] = None
    return Lexicon(entries, overrides, literals, homes)


def _words(condition: Condition, scope: Scope) -> list[Terminal]:
    """What the token's own word must be, if the condition says no more than that."""
    if not isinstance(condition, Test) or condition != Test(WORD, condition.targets):
        return []
    words = [target for target in condition.targets if target.kind != "list"]
    lists = (scope.checked.get(("list", target.text), ()) for target in condition.targets if target.kind == "list")
    return words + [Terminal("word", entry.text, entry.any_case) for entries in lists for entry in entries]


def _spaces(terminal: Terminal) -> int:
    return terminal.text.count(" ") if terminal.kind == "word" else 0


def labels(section: Section, statement: Statement, runs: list[Run]) -> tuple[str, ...]:
    """The tags that a rule gives."""
    for run in runs:
        if run.terminal.kind != "word" or len(run.terminal.text.split()) != 1:
            section.refuse(statement, run, "expected a tag", "one that is no plain name goes in quotes, as in ','")
    return tuple(dict.fromkeys(run.terminal.text for run in runs))
