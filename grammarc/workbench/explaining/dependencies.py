"""The features that made the dependency parser prefer each arc to its next best move."""

from collections.abc import Iterator

import numpy as np

from grammarc.core import arc_drawing, arcs
from grammarc.core.conditions import Read
from grammarc.core.text import plural, quote
from grammarc.runtime.batch import Batch
from grammarc.runtime.dependencies import Section, state_for
from grammarc.runtime.kernels import dependencies as moves
from grammarc.runtime.kernels.dependencies import FIRST_STEP, KNOWN, MOVES, NONE, SHIFT, STACK, State
from grammarc.runtime.tables import Tables
from grammarc.syntax import printer
from grammarc.workbench import citations
from grammarc.workbench.explaining.report import Data, cited, finite, table

_SHOWN = 3


def of_dependencies(section: Section, tables: Tables, batch: Batch) -> Data:
    """Parses again, a move at a time. An arc's features add up to its move's lead over the rival."""
    section.apply(batch)
    layout, templates = section.layout, _Templates(section, batch)
    state, values = state_for(layout, batch.size), section.scorer.extractor.keys(batch)
    tokens: list[Data] = [{} for _ in range(batch.size)]
    moves.begin(state, 0, batch.size)
    while not moves.is_done(state):
        moves.set_keys(layout, values, state)
        weights = section.scorer.weights(state.keys)
        state.scores[:] = weights.sum(axis=0)
        legal = [move for move in range(MOVES) if moves.is_legal(state, move)]
        move, *others = sorted(legal, key=lambda move: -state.scores[move])
        if move < SHIFT:
            leads = weights[:, move] - weights[:, others[0]] if others else np.zeros(0)
            order = [each for each in np.argsort(-abs(leads), kind="stable").tolist() if leads[each]]
            tokens[moves.token_at(state, STACK, 0)] = {
                "rival": _rival(state, others[0], batch["word"]) if others else None,
                "features": [{"feature": templates.text(state, each), "lead": finite(leads[each])} for each in order],
            }
        moves.make(state, move, moves.best_label(layout, state, move))
    data = [citations.of_statement(rule)._asdict() for rule in citations.training(tables)]
    return arcs_of(batch) | {"data": data, "tokens": tokens}


def arcs_of(batch: Batch) -> Data:
    return {column: list(batch[column]) for column in arcs.COLUMNS}


def _rival(state: State, move: int, words: list[str]) -> str:
    if move >= SHIFT:
        return "waiting" if move == SHIFT else "a swap"
    return _arc_from(moves.head_after(state, move) + 1, words)


def _arc_from(head: int, words: list[str]) -> str:
    return f"{words[head - 1]}-{head}" if head else "ROOT"


class _Templates:
    """A model keeps no text of the default templates, so all are spelt from the tables."""

    def __init__(self, section: Section, batch: Batch) -> None:
        self._layout, self._labels = section.layout, section.labels
        self._values = [section.scorer.extractor.readings(batch, value)[0] for value in range(self._layout.values)]
        self._positions: list[str] = []
        for where, argument in self._layout.positions.reshape(-1, 2).tolist():
            is_step = where >= FIRST_STEP
            name = f"{self._positions[argument]}.{arcs.STEPS[where - FIRST_STEP]}" if is_step else None
            self._positions.append(name or f"{'sb'[where]}{argument}")

    def text(self, state: State, template: int) -> str:
        members = self._layout.members[slice(*self._layout.first[template : template + 2])]
        return " & ".join(dict.fromkeys(self._factor(state, factor) for factor in members.tolist()))

    def _factor(self, state: State, factor: int) -> str:
        position, what = self._layout.factors[2 * factor : 2 * factor + 2].tolist()
        at, token, reading = self._positions[position], int(state.tokens[position]), int(state.readings[factor])
        if token in (NONE, state.sizes[3]):
            return f"no {at}" if token == NONE else f"{at} is ROOT"
        if what < KNOWN:
            return f"{arcs.KNOWN[what]}[{at}] = {self._known(state, token, what, reading)}"
        value, offset, texts = self._values[what - KNOWN]
        if value is None:
            return f"the condition on {at} is {'true' if texts[token] else 'false'}"
        at += f"{offset:+}" if offset else ""
        if not 0 <= token + offset < len(texts):
            return f"no {at}"
        return f"{printer.read(Read(value, 0, 0))}[{at}] = {quote(texts[token + offset])}"

    def _known(self, state: State, token: int, what: int, reading: int) -> str:
        if what == moves.DEPREL:
            return self._labels[reading] or "none"
        if what == moves.RELATIONS:
            given = state.known[moves.DEPREL :: KNOWN]
            own = {self._labels[label] for label in given[(state.heads == token) & (given > 0)].tolist()}
            return f"{{{', '.join(sorted(own))}}}"
        if what == moves.DISTANCE:
            return {5: "5..9", 6: "10 or more"}.get(abs(reading), str(abs(reading)))
        return str(reading)


def diagram_lines(data: Data, words: list[str]) -> list[str]:
    diagram = arc_drawing.diagram({"word": words} | {column: data.get(column, []) for column in arcs.COLUMNS})
    return [f"  {line}" for line in diagram.text().split("\n")] if diagram else []


def dependency_lines(data: Data, words: list[str]) -> Iterator[str]:
    yield from table(["learnt from", *cited(rule)] for rule in data["data"])
    yield from [*diagram_lines(data, words), ""]
    for number, (word, head, label, token) in enumerate(zip(words, data["head"], data["deprel"], data["tokens"]), 1):
        reason = f" rather than {token['rival']}" if token["rival"] else ", the only move left"
        yield f"  {number}  {word}  {label} of {_arc_from(int(head), words)}{reason}"
        rows = [[f"{each['lead']:+8.2f}", each["feature"]] for each in token["features"][:_SHOWN]]
        if rest := token["features"][_SHOWN:]:
            rows.append([f"{sum(each['lead'] for each in rest):+8.2f}", plural(len(rest), "other feature")])
        yield from table(rows, 3)
