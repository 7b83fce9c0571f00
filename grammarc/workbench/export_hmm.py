"""A first-order HMM as the lines of an `hmm` section."""

from collections.abc import Iterable
from decimal import Decimal

from grammarc.core.errors import InputError
from grammarc.core.terminals import Terminal
from grammarc.runtime.hmm_weights import Weights
from grammarc.runtime.lattice import Floats
from grammarc.runtime.tables import Tables
from grammarc.syntax import printer
from grammarc.syntax.spelling import write_name


def lines(tables: Tables) -> list[str]:
    weights = Weights.read(tables)
    if weights.trigrams:
        raise InputError(f"hmm `{tables.name}` is of second order, which has no written form; train it with `%order 1`")
    for text in (*weights.labels, *weights.words):
        if text.splitlines() != [text]:
            raise InputError(f"{text!r} is empty or holds a line break, so it cannot be written")
    states = list(map(write_name, weights.labels))
    terminals = [Terminal("word", word) for word in weights.words]
    terminals += [*(Terminal("word", word, True) for word in weights.folded), Terminal("any")]
    words = list(map(str, terminals))
    found = [f"%start {' | '.join(_weighted(states, weights.transitions[-1]))}"]
    if weights.ends:
        found.append(f"%end {' | '.join(_weighted(states, weights.transitions[:-1, -1]))}")
    for label, row in zip(weights.labels, weights.transitions):
        if onward := _weighted(states, row[:-1]):
            found += printer.rule(label, onward)
    emissions = weights.emissions.table(weights.floor)
    # A word that no state gives must still be named, or else `.` would stand for it.
    impossible = [f"{word} [0]" for word, row in zip(words[:-1], emissions) if not row.any()]
    for label, column, floor in zip(weights.labels, emissions.T, weights.floor):
        # Smoothing gives most words the same weight, and those without one share what is left.
        rest = (column == floor) & (floor * (column == floor).sum() > 1e-4)
        unweighted = [word for word, shares in zip(words, rest.tolist()) if shares]
        found += printer.rule(label, [*_weighted(words, column * ~rest), *unweighted, *impossible])
        impossible = []
    return found


def _weighted(texts: Iterable[str], values: Floats) -> list[str]:
    return [f"{text} {printer.weight(Decimal(value))}" for text, value in zip(texts, values.tolist()) if value]
