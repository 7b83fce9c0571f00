"""The `hmm` section: weights written by hand, or the settings to train them with."""

from fractions import Fraction
from typing import Any, NamedTuple

from grammarc.analysis import weights
from grammarc.analysis.scope import Scope
from grammarc.analysis.section import Data, Section
from grammarc.analysis.training import columns_of, smoothing
from grammarc.cfg import graph
from grammarc.core import limits
from grammarc.core.diagnostics import Label, Place, diagnostic, replacement
from grammarc.core.terminals import Terminal
from grammarc.core.text import comparable, fold, near_matches, quote
from grammarc.syntax.nodes import Alternative, Run, Statement
from grammarc.syntax.spelling import write_name

_SUGGESTIONS = 50


class CheckedHmm(NamedTuple):
    transitions: dict[str | None, dict[str | None, Fraction]]  # from None is the start, and to None the end
    emissions: dict[str, dict[Terminal, Fraction]]  # by state, in written order
    order: int
    smoothing: str
    added: float  # to each count, under Laplace or Lidstone smoothing
    iterations: int


def check(section: Section, scope: Scope) -> CheckedHmm:
    section.reads.add("word")
    reported = len(section.diagnostics)
    moves, words = _choices(section)
    scope.labels[section.name] = None
    if section.broken or len(section.diagnostics) > reported:
        moves, words = {}, {}  # what cannot be read may hold a state, or the rest of a sum
    elif words:
        _check_states(section, moves, words)
        _check_cases(section, words)
        scope.labels[section.name] = set(words)
    transitions = {
        state: _weighed(section, choices, f"the transitions from `{state}`" if state else "`%start`")
        for state, choices in moves.items()
    }
    if None not in transitions:
        transitions[None] = {state: Fraction(1, len(words)) for state in words}
    emissions = {state: _weighed(section, choices, f"the words of `{state}`") for state, choices in words.items()}
    return CheckedHmm(transitions, emissions, *_settings(section), int(section.number("iterations")))


class Choice(NamedTuple):
    """One thing that a state may do."""

    outcome: Any  # a state, None for the end, or a Terminal
    statement: Statement
    alternative: Alternative

    @property
    def place(self) -> Place:
        return self.statement.place(self.alternative.items[0])


Moves = dict[str | None, list[Choice]]
Words = dict[str, list[Choice]]


def _choices(section: Section) -> tuple[Moves, Words]:
    moves: Moves = {}
    words: Words = {}
    for statement in section.rules:
        state = statement.node.lhs.text
        own_moves, own_words = moves.setdefault(state, []), words.setdefault(state, [])
        for alternative in statement.node.rhs.alternatives:
            symbol = _only_symbol(alternative)
            if isinstance(symbol, str):
                own_moves.append(Choice(symbol, statement, alternative))
            elif symbol and symbol.kind in ("word", "any"):
                text = comparable(symbol.text)
                terminal = Terminal(symbol.kind, fold(text) if symbol.any_case else text, symbol.any_case)
                own_words.append(Choice(terminal, statement, alternative))
            else:
                hint = "write transitions and words apart, as in A -> B and A -> 'word'; `%end` lets a state end"
                section.refuse(statement, alternative, "an alternative of an `hmm` is one state, one word or `.`", hint)
    for name in ("start", "end"):
        for statement in filter(None, [section.directive(name)]):
            for alternative in statement.node.argument.alternatives:
                if not isinstance(symbol := _only_symbol(alternative), str):
                    message = f"`%{name}` takes one state, or several with `|` between them"
                    section.report(diagnostic("bad-directive", message, statement.place(alternative)))
                else:
                    source, outcome = (None, symbol) if name == "start" else (symbol, None)
                    moves.setdefault(source, []).append(Choice(outcome, statement, alternative))
    return moves, words


def _only_symbol(alternative: Alternative) -> str | Terminal | None:
    match alternative.items:
        case [Run(symbols=(symbol,))]:
            return symbol
    return None


def _weighed(section: Section, choices: list[Choice], owner: str) -> dict[Any, Fraction]:
    written = [(choice.statement, choice.alternative) for choice in choices]
    weigh = weights.method_of(section)
    values = weigh(written, owner, section.report) if written else None
    found: dict[Any, Fraction] = {}
    first: dict[Any, Choice] = {}
    for choice, value in zip(choices, values or ()):
        if (earlier := first.setdefault(choice.outcome, choice)) is not choice:
            related = [Label(earlier.place, "first written here")]
            message = "this is written twice, so its weights are added"
            section.report(diagnostic("duplicate-rule", message, choice.place, related=related))
            value += found[choice.outcome]
        found[choice.outcome] = value
    return found


def _check_states(section: Section, moves: Moves, words: Words) -> None:
    if len(words) > limits.LABELS:
        section.report(diagnostic("too-large", f"an `hmm` may have {limits.LABELS:,} states at most", section.place))
    undefined: dict[str, Choice] = {}
    for source, choices in moves.items():
        for choice in choices:
            if (state := choice.outcome or source) and state not in words:
                undefined.setdefault(state, choice)
    for number, (state, choice) in enumerate(undefined.items()):
        meant = near_matches(state, words, 1) if number < _SUGGESTIONS else []
        fixes = [replacement(choice.place, write_name(name)) for name in meant]
        hint = "" if fixes else f"add rules for it, or write {quote(state)} for the word"
        section.report(diagnostic("undefined-symbol", f"`{state}` has no rule", choice.place, hint=hint, fixes=fixes))
    if undefined:
        return
    onward = {state: [choice.outcome for choice in choices] for state, choices in moves.items()}
    reached = graph.reach(onward, [None] if None in moves else list(words))
    for state, statement in {each.node.lhs.text: each for each in reversed(section.rules)}.items():
        name, place = write_name(state), statement.place(statement.node.lhs)
        if not words[state]:
            hint = f"add its words, as in {name} -> 'word'"
            section.report(diagnostic("probability-sum", f"`{state}` gives no word", place, hint=hint))
        if not moves[state]:
            hint = f"add its transitions, as in {name} -> {name}, or name it in `%end`"
            section.report(diagnostic("probability-sum", f"nothing can follow `{state}`", place, hint=hint))
        if state not in reached:
            hint = "add a transition to it, or add it to `%start`"
            section.report(diagnostic("unreachable-symbol", f"`{state}` cannot be reached", place, hint=hint))
    if section.directive("end"):
        _check_ending(section, onward, words)


def _check_ending(section: Section, onward: dict[str | None, list[Any]], words: Words) -> None:
    backward: dict[str | None, list[str | None]] = {}
    for source, states in onward.items():
        for state in states:
            backward.setdefault(state, []).append(source)
    ending = graph.reach(backward, [None])
    for state, choices in words.items():
        if state not in ending and choices and onward[state]:
            place = choices[0].statement.place(choices[0].statement.node.lhs)
            message = f"no sentence can end after `{state}`"
            section.report(diagnostic("unproductive-symbol", message, place, hint="add it to `%end`"))


def _check_cases(section: Section, words: Words) -> None:
    """A word that two literals match would be two events at once."""
    choices = [choice for own in words.values() for choice in own]
    any_case = {choice.outcome.text: choice for choice in reversed(choices) if choice.outcome.any_case}
    for choice in choices if any_case else ():
        if not choice.outcome.any_case and (other := any_case.get(fold(choice.outcome.text))):
            related = [Label(other.place, "in any case here")]
            message, hint = "this word is also written in any case", "write it the same way in every state"
            section.report(diagnostic("bad-rule", message, choice.place, related=related, hint=hint))


def _settings(section: Section) -> tuple[int, str, float]:
    """The order, the smoothing and what it adds to each count."""

    def refuse(name: str, message: str) -> None:
        if statement := section.directive(name):
            section.report(diagnostic("bad-directive", message, statement.place()))

    method, added = smoothing(section)
    labelled = [data for data in section.data if section.name in columns_of(data)]
    plain = [data for data in section.data if data not in labelled and not _names_its_own(data)]
    textbook = method != "interpolated" or plain or section.rules
    if section.data and textbook and section.number("order") == 2:
        refuse("order", "written weights, unlabelled text and any smoothing but `interpolated` need `%order 1`")
    if labelled and labelled == section.data:
        refuse("iterations", "`%iterations` has no effect, because all the data is labelled")
    if section.rules and section.data:
        refuse("smoothing", "`%smoothing` has no effect on written weights")
        if labelled:
            hint = f"remove the rules, or skip the data's `{section.name}` column with `_`"
            section.refuse(section.rules[0], None, "an `hmm` starts from written weights or from labelled data", hint)
    elif section.data and not section.broken:
        for name in ("start", "end", "normalize"):
            refuse(name, f"`%{name}` has no effect, because the weights are learnt")
        if plain == section.data:
            message = f"this data has no `{section.name}` column to learn from"
            hint = f"name its columns, as in %train 'train.txt' word {section.name}, or write weights to start from"
            section.report(diagnostic("unknown-column", message, plain[0].place, hint=hint))
    return 1 if textbook else int(section.number("order")), method, added or 1.0


def _names_its_own(data: Data) -> bool:
    """Whether only reading the data tells which columns it has."""
    return data.format == "jsonl" and not data.columns
