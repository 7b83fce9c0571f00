"""The Viterbi trellis of an `hmm`, beside the path that a greedy tagger would take."""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from grammarc.cfg.grammar import Symbol
from grammarc.core.terminals import Terminal
from grammarc.core.text import fold, listing, quote
from grammarc.runtime.batch import Batch
from grammarc.runtime.hmm import Section
from grammarc.runtime.lattice import Floats, Lattice
from grammarc.runtime.model import statements_of
from grammarc.runtime.tables import Tables
from grammarc.syntax import nodes, statements
from grammarc.workbench import citations
from grammarc.workbench.explaining.report import Data, finite, place, probability, table

_COLUMNS = 5


def of_hmm(section: Section, tables: Tables, batch: Batch) -> Data:
    section.apply(batch)
    lattice, names = batch.lattices[section.name], section.labels
    best, greedy = lattice.best().tolist(), _greedy(lattice)
    found = -1 not in best
    differs = [at for at, label in enumerate(best) if greedy[at : at + 1] != [label]] if found else []
    return {
        "trellis": list(_columns(lattice)),
        "logprob": _logprob(lattice, best) if found else None,
        "ending": finite(lattice.step(batch.size, *[len(names), *best][-2:])[-1]) if found else None,
        "rules": list(_rules(tables, batch.compared("word"), batch[section.name])) if found else [],
        "greedy": {
            "labels": [names[label] for label in greedy],
            "logprob": _logprob(lattice, greedy) if len(greedy) == batch.size else None,
            "differs": differs,
        },
    }


def _rules(tables: Tables, words: list[str], labels: list[str]) -> Iterator[Data]:
    """Where the transition and the emission of each token are written."""
    if citations.training(tables):
        learnt = citations.of_learnt(tables, "learnt weights")._asdict()
        yield from ({"transition": learnt, "emission": learnt} for _ in words)
        return
    written: dict[tuple[str | None, Symbol], Data] = {}
    for rule in statements_of(tables):
        node = statements.read(f"hmm {tables.name}:\n{rule.text}", rule.path)[-1].statements[0].node
        is_rule, statement = isinstance(node, nodes.Rule), nodes.Statement(*rule, node)
        if is_rule or node.name.text == "start":
            for each in (node.rhs if is_rule else node.argument).alternatives:
                lhs, symbol = node.lhs.text if is_rule else None, each.items[0].symbols[0]
                text = f"{statement.source(node.lhs) + ' ->' if is_rule else '%start'} {statement.source(each)}"
                key = (lhs, Terminal("word", fold(symbol.text), True) if getattr(symbol, "any_case", 0) else symbol)
                written.setdefault(
                    key, citations.Origin(*statement.place(each)[:3], citations.one_line(text))._asdict()
                )
    for before, label, word in zip([None, *labels], labels, words):
        terminals = [Terminal("word", word), Terminal("word", fold(word), True), Terminal("any")]
        emission = next((written[label, each] for each in terminals if (label, each) in written), None)
        yield {"transition": written.get((before, label)), "emission": emission}


def _columns(lattice: Lattice) -> Iterator[list[Data]]:
    """For each token, the states that a path reaches. At second order a state is two labels."""
    trellis, scores, edge = lattice.trellis, lattice.forward(exact=False), lattice.chain.labels
    memory = lattice.chain.memory

    def named(state: tuple[int, int]) -> list[str]:
        return [lattice.names[label] for label in state[1 - memory :] if label < edge]

    reached = {(edge, edge): 0.0}
    for token in range(lattice.bounds[-1]):
        earlier, labels = (
            trellis.label[trellis.first[at] : trellis.first[at + 1]].tolist() for at in (token, token + 1)
        )
        own = scores[trellis.states[token + 1] : trellis.states[token + 2]].tolist()
        states = product(earlier if memory else [edge], labels)
        sources: dict[int, list[tuple[int, int]]] = {}
        for state in reached:
            sources.setdefault(state[1] if memory else edge, []).append(state)
        rows = {key: np.array([lattice.step(token, *s) + reached[s] for s in each]) for key, each in sources.items()}
        reached, column = {state: score for state, score in zip(states, own) if score > -math.inf}, []
        for (key, label), score in reached.items():
            source = sources[key][int(rows[key][:, label].argmax())]
            column.append(
                {
                    "state": named((key, label)),
                    "logprob": finite(score),
                    "from": named(source),
                    "transition": finite(lattice.step(token, *source)[label]),
                    "emission": finite(_emissions(lattice, token)[label]),
                }
            )
        yield column


def _emissions(lattice: Lattice, token: int) -> Floats:
    return lattice.scores[token * lattice.chain.width :][: lattice.chain.labels]


def _greedy(lattice: Lattice) -> list[int]:
    """At each token the likeliest next state. It ends early where there is none."""
    path = [lattice.chain.labels] * 2
    for token in range(lattice.bounds[-1]):
        scores = lattice.step(token, *path[-2:])[:-1] + _emissions(lattice, token)
        if scores.max() == -math.inf:
            break
        path.append(int(scores.argmax()))
    return path[2:]


def _logprob(lattice: Lattice, labels: list[int]) -> float | None:
    path = [lattice.chain.labels] * 2 + labels + [lattice.chain.labels]
    moves = sum(lattice.step(at, *path[at : at + 2])[label] for at, label in enumerate(path[2:]))
    return finite(moves + sum(_emissions(lattice, at)[label] for at, label in enumerate(labels)))


def hmm_lines(data: Data, words: list[str]) -> Iterator[str]:
    yield "  Each cell has the best path to its state: its probability, and ← the state before. * marks the winner."
    yield from table(_grid(data, words))
    if data["logprob"] is None:
        stuck = next((word for word, column in zip(words, data["trellis"]) if not column), None)
        yield f"  No path {f'reaches {quote(stuck)}' if stuck is not None else 'can end here'}, so there are no labels."
        return
    labels, greedy = data["labels"], data["greedy"]
    yield from ["", *table(_factors(data, words)), ""]
    yield from table(
        [
            ["Viterbi", *labels, f"probability {probability(data['logprob'])}"],
            [
                "greedy",
                *(greedy["labels"] + ["-"] * len(words))[: len(words)],
                f"probability {probability(greedy['logprob'])}",
            ],
        ]
    )
    where = listing([f"word {at + 1} ({quote(words[at])})" for at in greedy["differs"]])
    if len(greedy["labels"]) < len(words):
        where += f", and is stuck at word {len(greedy['labels']) + 1}"
    yield f"  Greedy choice from left to right {f'differs at {where}' if where else 'takes the same path'}."


def _on_path(data: Data, token: int, cell: Data) -> bool:
    return bool(cell["state"] == data["labels"][token + 1 - len(cell["state"]) : token + 1])


def _grid(data: Data, words: list[str]) -> Iterator[list[str]]:
    """A column for each state or, if those are many, each token's best states."""
    states = list(dict.fromkeys(" ".join(cell["state"]) for column in data["trellis"] for cell in column))
    if len(states) <= _COLUMNS:
        yield ["", "", *(f" {state}" for state in states)]
    for token, (word, column) in enumerate(zip(words, data["trellis"])):
        cells = {}
        for cell in sorted(column, key=lambda cell: (not _on_path(data, token, cell), -cell["logprob"])):
            name, mark = " ".join(cell["state"]), "*" if _on_path(data, token, cell) else " "
            text = probability(cell["logprob"]) + f" ← {' '.join(cell['from'])}" * bool(cell["from"])
            cells[name] = mark + f"{name}: " * (len(states) > _COLUMNS) + text
        if len(states) <= _COLUMNS:
            yield [str(token + 1), word, *(cells.get(state, " 0") for state in states)]
        else:
            yield [str(token + 1), word, *list(cells.values())[:3], f"{len(cells) - 3:,} more" * (len(cells) > 3)]


def _factors(data: Data, words: list[str]) -> Iterator[list[str]]:
    yield ["", "", "state", "transition", "", "emission"]
    for token, (word, column, rules) in enumerate(zip(words, data["trellis"], data["rules"])):
        cell = next(cell for cell in column if _on_path(data, token, cell))
        factors = [[probability(cell[key]), place(rules[key])] for key in ("transition", "emission")]
        yield [str(token + 1), word, cell["state"][-1], *factors[0], *factors[1]]
    if data["ending"]:
        yield ["", "", "(end)", probability(data["ending"])]
