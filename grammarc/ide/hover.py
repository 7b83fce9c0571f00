"""What to say of the piece under the cursor, in Markdown."""

import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice

from grammarc.analysis import weights
from grammarc.analysis.grammar import CheckedGrammar
from grammarc.analysis.program import Program
from grammarc.cfg import graph
from grammarc.cfg.grammar import Production, Symbol, by_lhs
from grammarc.cfg.shortest import shortest
from grammarc.core.conditions import FUNCTIONS
from grammarc.core.diagnostics import CODES, Place
from grammarc.core.kinds import KINDS, directives_of
from grammarc.core.text import listing, plural, printable
from grammarc.ide.names import Cursor, Piece, meaning, piece_at, rules_of, section_of
from grammarc.ide.workspace import View
from grammarc.syntax.nodes import Statement

_LINES, _WORDS = 12, 60


def hover(view: View, cursor: Cursor) -> tuple[Place, str] | None:
    piece = piece_at(view, cursor)
    text = "\n\n".join(_paragraphs(view.program, piece)) if piece else ""
    return (piece.place, text) if piece and text else None


def code(text: str, language: str = "grm") -> str:
    """A block that no text can break out of."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return "\n".join([fence + language, *map(printable, text.split("\n")), fence])


def _paragraphs(program: Program, piece: Piece) -> Iterator[str]:
    name, scope = piece.text, program.scope
    match meaning(program, piece)[0]:
        case "symbol":
            yield from _symbol(program, piece)
        case "let" if name in scope.lets:
            yield _excerpt([scope.lets[name].statement])
        case "list":
            yield from (
                _excerpt(each.statements) for each in scope.sections if (each.kind, each.name) == ("list", name)
            )
        case "column":
            if setters := [f"{each.kind} {each.name}:" for each in scope.sections if each.writes(name)]:
                yield from ("A column, set by:", code("\n".join(setters)))
            if labels := scope.labels.get(name):
                yield from ("It can be:", code(listing(sorted(labels), "or", 30), "text"))
        case "directive":
            declared = directives_of(piece.block.kind)[name]
            yield from (declared.help, code(declared.example))
            if declared.choices:
                yield f"It takes {listing([f'`{each}`' for each in declared.choices], 'or')}."
            if declared.default:
                yield f"The default is `{declared.default}`."
        case "kind":
            yield from (KINDS[name].help, code(KINDS[name].example))
        case "function" if name in FUNCTIONS:
            yield from (FUNCTIONS[name].help, code(FUNCTIONS[name].example))
        case "keyword" if name in CODES:
            yield CODES[name].meaning


def _symbol(program: Program, piece: Piece) -> Iterator[str]:
    section, checked = section_of(program, piece.block)
    if not (rules := rules_of(section, piece.text)):
        return
    yield _excerpt(rules)
    if isinstance(checked, CheckedGrammar):
        alternatives = [each for rule in rules for each in rule.node.rhs.alternatives]
        summary = plural(len(alternatives), "alternative")
        if given := [each.weight.value for each in alternatives if each.weight]:
            summary += f", whose written weights sum to {weights.shown(sum(given, Fraction(0)))}"
        yield f"{summary}."
        plain = checked.features.rules_for(piece.text) if checked.features else None
        words = _shortest(*plain or (checked.grammar.productions, piece.text))
        yield "It derives no sentence." if words is None else f"Shortest example:\n\n{code(words or 'ε', 'text')}"


def _excerpt(statements: list[Statement]) -> str:
    lines = [line for each in statements for line in each.text.strip().split("\n")]
    more = [f"# and {plural(len(lines) - _LINES, 'more line')}"] if len(lines) > _LINES else []
    return code("\n".join([*(line[:200].rstrip() for line in lines[:_LINES]), *more]))


def _shortest(productions: list[Production], goal: str) -> str | None:
    """Searches only the symbols that the goal uses."""
    own = by_lhs(productions)
    below = graph.reach(
        {lhs: (s for rule in rules for s in rule.rhs if type(s) is str) for lhs, rules in own.items()}, [goal]
    )
    rules = [rule for lhs, rules in own.items() if lhs in below for rule in rules]
    best: dict[Symbol, tuple[Symbol, ...]] = {}
    for length, rule in shortest(rules):
        best[rule.lhs] = rule.rhs if length else ()
        if rule.lhs == goal:
            break
    else:
        return None
    words = list(islice(_words(best, goal), _WORDS + 1))
    return " ".join(words[:_WORDS]) + " …" * (len(words) > _WORDS)


def _words(best: dict[Symbol, tuple[Symbol, ...]], goal: str) -> Iterator[str]:
    stack: list[Symbol] = [goal]
    while stack:
        if isinstance(symbol := stack.pop(), str):
            stack += reversed(best[symbol])
        else:
            yield symbol.text if symbol.kind == "word" else str(symbol)
