"""Saying why a sentence has no parse."""

import math
from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from grammarc.core.errors import NoParse
from grammarc.core.terminals import Terminal
from grammarc.core.text import listing, near_matches, nfc, printable, quote
from grammarc.runtime.batch import Batch
from grammarc.runtime.grammar_tables import GrammarTables
from grammarc.runtime.kernels import jit
from grammarc.runtime.kernels.chart import Cells, Edges, value
from grammarc.runtime.kernels.forest import viable_prefix

END = "the end of the sentence"
_UNKNOWN = "an unknown word"
_MOST_SUGGESTIONS = 5
_LONGEST_RUN = 12


def no_parse(
    grammar: GrammarTables, edges: Edges, cells: Cells, sentence: Batch, clashes: Sequence[str] = ()
) -> NoParse:
    position, expected = _furthest(grammar, edges, cells, sentence.compared("word"))
    unknown = _unknown(grammar, edges, sentence)
    words = sentence["word"]
    wish = f"expected {listing(expected, 'or')}"
    if clashes:
        lines = [f"no parse: the words do not agree: {'; '.join(clashes)}"]
    elif not expected:
        lines = ["no parse: the grammar derives no sentence at all"]
    elif position == len(words):
        lines = [f"no parse: the sentence {'ends too soon' if words else 'is empty'}; {wish}"]
    else:
        tagged = f"/{sentence['tag'][position]}" if grammar.terminals.reads_tags else ""
        after = f", after {quote(' '.join(words[max(0, position - 4) : position]))}" if position else ""
        lines = [f"no parse: stuck at word {position + 1}, {quote(words[position])}{tagged}{after}; {wish}"]
    for word, meant in list(unknown.items())[:_MOST_SUGGESTIONS]:
        hint = f"; did you mean {listing([quote(other) for other in meant], 'or')}?" if meant else ""
        lines.append(f"the grammar does not know the word {quote(word)}{hint}")
    return NoParse("\n".join(map(printable, lines)), position, expected, unknown)


def _furthest(grammar: GrammarTables, edges: Edges, cells: Cells, words: list[str]) -> tuple[int, list[str]]:
    arcs, root = grammar.arcs, grammar.root
    wanted = np.zeros((cells.length + 1) * arcs.nodes, np.uint8)
    jit.expect(len(arcs.node) * (cells.length + 1) * 4)
    last = viable_prefix(arcs, cells, root, wanted, np.empty(arcs.nodes, np.int64))

    def terminals_at(position: int) -> list[Terminal]:
        lexical = np.flatnonzero(wanted[position * arcs.nodes :][arcs.node[: grammar.lexical_arcs]])
        numbers = (np.searchsorted(arcs.terminal_first, lexical, "right") - 1).tolist()
        return [grammar.terminals[number] for number in dict.fromkeys(numbers)]

    whole = value(cells, arcs.nodes, root, 0, last, -math.inf) if last else arcs.empty_score[root]
    kept = {grammar.terminals[number] for number in grammar.terminals.for_unknown}
    names = [_UNKNOWN if terminal in kept else str(terminal) for terminal in terminals_at(last)]
    expected = {last: [END] * bool(whole > -math.inf) + names}
    # A literal of several words may have been begun, and may reach further than anything whole.
    for start in range(max(0, last - _LONGEST_RUN), last + 1) if grammar.terminals.has_runs else ():
        for terminal in terminals_at(start):
            run = [terminal._replace(text=part) for part in terminal.text.split()] if terminal.kind == "word" else []
            matched = len(list(takewhile(bool, map(Terminal.matches, run, words[start:]))))
            if 0 < matched < len(run):
                expected.setdefault(start + matched, []).append(str(run[matched]))
    return max(expected), list(dict.fromkeys(expected[max(expected)]))


def _unknown(grammar: GrammarTables, edges: Edges, sentence: Batch) -> dict[str, list[str]]:
    terminals = grammar.terminals
    if terminals.reads_tags:
        return {}
    unknown: dict[str, list[str]] = {}
    covered = 0
    for position, word in enumerate(sentence["word"]):
        covered = max([covered, *edges.end[edges.first[position] : edges.first[position + 1]].tolist()])
        if covered <= position and nfc(word) not in terminals.vocabulary and word not in unknown:
            unknown[word] = near_matches(word, terminals.vocabulary) if len(unknown) < _MOST_SUGGESTIONS else []
    return unknown
