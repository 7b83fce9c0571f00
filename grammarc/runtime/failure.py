"""Saying why a sentence has no parse."""

import math

import numpy as np

from grammarc.core.errors import NoParse
from grammarc.core.text import listing, near_matches, nfc, printable, quote
from grammarc.runtime.batch import Batch
from grammarc.runtime.grammar_tables import GrammarTables
from grammarc.runtime.kernels import jit
from grammarc.runtime.kernels.chart import Cells, Edges, value
from grammarc.runtime.kernels.forest import viable_prefix

END = "the end of the sentence"
_MOST_SUGGESTIONS = 5


def no_parse(grammar: GrammarTables, edges: Edges, cells: Cells, sentence: Batch) -> NoParse:
    position, expected = _furthest(grammar, edges, cells)
    unknown = _unknown(grammar, edges, sentence)
    words = sentence["word"]
    wish = f"expected {listing(expected, 'or')}"
    if not expected:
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


def _furthest(grammar: GrammarTables, edges: Edges, cells: Cells) -> tuple[int, list[str]]:
    arcs, root = grammar.arcs, grammar.root
    wanted = np.zeros((cells.length + 1) * arcs.nodes, np.uint8)
    jit.expect(len(arcs.node) * (cells.length + 1) * 4)
    position = viable_prefix(arcs, cells, root, wanted, np.empty(arcs.nodes, np.int64))
    lexical = np.flatnonzero(wanted[position * arcs.nodes :][arcs.node[: grammar.lexical_arcs]])
    terminals = dict.fromkeys((np.searchsorted(arcs.terminal_first, lexical, "right") - 1).tolist())
    whole = value(cells, arcs.nodes, root, 0, position, -math.inf) if position else arcs.empty_score[root]
    return position, [END] * bool(whole > -math.inf) + [str(grammar.terminals[number]) for number in terminals]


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
