"""The `dependencies` section: from templates and a treebank to weights."""

from collections.abc import Sequence
from itertools import accumulate, chain, pairwise
from typing import Any

import numpy as np

from grammarc.analysis import templates
from grammarc.analysis.dependencies import Dependencies, Template, defaults
from grammarc.analysis.section import Data
from grammarc.compiler.context import Compiled, Context
from grammarc.compiler.corpus import joined, prepared, sentences
from grammarc.compiler.crf import template_tables, weight_tables
from grammarc.core import arcs, limits
from grammarc.core.diagnostics import CompileError, diagnostic
from grammarc.core.errors import LimitError
from grammarc.core.sentence import BLANK, Sentence
from grammarc.corpus.source import excerpt
from grammarc.runtime.conditions import Conditions
from grammarc.runtime.dependencies import layout_of
from grammarc.runtime.features import Extractor
from grammarc.runtime.kernels.dependencies import BUFFER, FIRST_STEP, LEFT, MOVES, RIGHT, ROOT, STACK
from grammarc.runtime.lattice import width_for
from grammarc.runtime.tables import Tables
from grammarc.training import dependencies


def tables(checked: Dependencies, context: Context) -> Compiled:
    corpora = [(data, sentences(context, data)) for data in context.section.data]
    heads = [head for data, found in corpora for n, each in enumerate(found, 1) for head in _tree(each, n, data)]
    labels = [label for _, found in corpora for each in found for label in each.columns.pop(arcs.DEPREL)]
    tags = _tags(checked, context, [each for _, found in corpora for each in found])
    batch = joined(context, [prepared(context, data, found) for data, found in corpora])

    places = (token for first, end in pairwise(batch.bounds) for token in range(1, end - first + 1))
    moves = [ROOT if not head else LEFT if token < head else RIGHT for token, head in zip(places, heads)]
    used = set(zip(moves, labels))
    targets = sorted(used | {(move, arcs.UNSPECIFIED) for move in {LEFT, RIGHT} - set(moves)})
    if len(set(labels)) > limits.LABELS:
        raise LimitError(f"`deprel` has {len(set(labels)):,} labels, over {limits.LABELS:,}; is it the right column?")
    facts, arrays = _layout([*(defaults(tags) if tags else ()), *checked.templates], context)
    facts["labels"] = [label for _, label in targets]
    blocks = MOVES + np.searchsorted([move for move, _ in targets], range(ROOT + 2))
    arrays["blocks"] = blocks.astype(np.uint32)

    own = Tables("dependencies", context.name, facts, arrays)
    values = Extractor(own, "states", Conditions(own, context.shared)).keys(batch)
    numbers = {target: number for number, target in enumerate(targets, MOVES)}
    gold = dependencies.gold_of(np.array(batch.bounds), heads, np.array([numbers[each] for each in zip(moves, labels)]))
    learnt = dependencies.train(layout_of(own), values, gold, checked.iterations, checked.cutoff, context.progress)
    return facts, arrays | weight_tables("states", *learnt, width_for(MOVES + len(targets)))


def _tree(sentence: Sentence, number: int, data: Data) -> list[int]:
    heads = arcs.heads_of(sentence.columns) or []
    if not all(name in sentence for name in arcs.COLUMNS):
        fault = "has no `head` and `deprel` columns"
    elif len(sentence) > limits.SENTENCE_TOKENS:
        fault = f"has more than {limits.SENTENCE_TOKENS:,} tokens"
    elif not heads:
        fault = "has a head that is neither 0 nor the number of another token"
    elif heads.count(0) != 1:
        fault = f"has {heads.count(0)} tokens with the head 0, and a tree has one"
    elif len(arcs.projective_order(heads)) < len(heads):
        fault = "has heads that form a cycle"
    else:
        return heads
    raise CompileError([diagnostic("bad-data", f"sentence {number:,}, {excerpt(sentence.text)}, {fault}", data.place)])


def _tags(checked: Dependencies, context: Context, found: list[Sentence]) -> str | None:
    """Many treebanks leave `tag` blank, and have only universal tags."""

    def cells(column: str) -> set[str]:
        return set(chain.from_iterable(each.columns.get(column, ()) for each in found))

    if checked.tags == "tag" and not context.section.directive("defaults") and cells("tag") == {BLANK}:
        column = "upos" if cells("upos") - {BLANK} else "word"
        context.section.reads = {column}
        return column
    return checked.tags


def _layout(written: Sequence[Template], context: Context) -> Compiled:
    factors = {factor: None for template in written for factor in template}
    values = list(dict.fromkeys(what for _, what in factors if not isinstance(what, str)))
    facts, arrays = template_tables([templates.Template((v,), False, context.section.place) for v in values], context)
    # A position comes after the one that it steps from.
    paths = list(dict.fromkeys(path for at, _ in factors for path in accumulate(at.split("."), "{}.{}".format)))
    positions = [
        (FIRST_STEP + arcs.STEPS.index(last), paths.index(start))
        if start
        else (STACK if last[0] == "s" else BUFFER, int(last[1:]))
        for start, _, last in (path.rpartition(".") for path in paths)
    ]
    readable = {what: number for number, what in enumerate([*arcs.KNOWN, *values])}
    numbers = {factor: number for number, factor in enumerate(factors)}
    rows: dict[str, Any] = {
        "positions": positions,
        "factors": [(paths.index(at), readable[what]) for at, what in factors],
        "first": [0, *accumulate(map(len, written))],
        "members": [numbers[factor] for template in written for factor in template],
    }
    return facts, arrays | {name: np.array(own, np.uint32).ravel() for name, own in rows.items()}
