"""The scores of all candidate Brill rules, kept up to date as labels change, after Ngai and Florian (2001).

A context is a template with a label and a value for each factor. A candidate is a context and a new label. Its score
is the errors that it mends, less the right labels in its context. Only contexts of errors are kept.
"""

from typing import NamedTuple

from grammarc.runtime.kernels.jit import Array, Kernel, helper

NONE = -1  # no value, no entry, or not counted yet
# A context's record. Its key is the template, the label and the values.
NEXT, CANDIDATES, RIGHT, KEY = range(4)
# A candidate's record.
SIBLING, CONTEXT, LABEL, CANDIDATE = range(4)


class Corpus(NamedTuple):
    """Sentences lie apart by as many blank tokens as any template can reach."""

    labels: Array
    truth: Array
    values: Array  # [token, column]
    columns: int
    templates: Array  # where each one's factors start
    factors: Array  # [factor, 3]: the column, and the lowest and highest offset


class Scores(NamedTuple):
    heads: Array  # the first context for each hash; their number is a power of two
    contexts: Array
    width: int
    candidates: Array
    mended: Array  # by candidate
    sizes: Array  # the contexts and the candidates so far


@helper
def _slot(heads: Array, key: Array, start: int, length: int) -> int:
    mixed = 0
    for part in range(length):
        mixed = ((mixed ^ (mixed >> 15)) + key[start + part] + 1) * 1_640_531_527 & 0x7FFFFFFF
    return (mixed ^ (mixed >> 13)) & (len(heads) - 1)


@Kernel
def rehash(corpus: Corpus, scores: Scores) -> None:
    for context in range(scores.sizes[0]):
        at = context * scores.width
        template = scores.contexts[at + KEY]
        length = 2 + corpus.templates[template + 1] - corpus.templates[template]
        slot = _slot(scores.heads, scores.contexts, at + KEY, length)
        scores.contexts[at + NEXT] = scores.heads[slot]
        scores.heads[slot] = context


@helper
def _context(scores: Scores, key: Array, length: int, create: bool) -> int:
    slot = _slot(scores.heads, key, 0, length)
    context: int = scores.heads[slot]
    while context != NONE:
        at, same = context * scores.width, 0
        while same < length and scores.contexts[at + KEY + same] == key[same]:
            same += 1
        if same == length:
            return context
        context = scores.contexts[at + NEXT]
    if create:
        context = scores.sizes[0]
        scores.sizes[0] += 1
        at = context * scores.width
        scores.contexts[at + NEXT] = scores.heads[slot]
        scores.contexts[at + CANDIDATES] = scores.contexts[at + RIGHT] = NONE
        for part in range(length):
            scores.contexts[at + KEY + part] = key[part]
        scores.heads[slot] = context
    return context


@helper
def _candidate(scores: Scores, context: int, label: int) -> int:
    first = context * scores.width + CANDIDATES
    candidate: int = scores.contexts[first]
    while candidate != NONE and scores.candidates[candidate * CANDIDATE + LABEL] != label:
        candidate = scores.candidates[candidate * CANDIDATE + SIBLING]
    if candidate == NONE:
        candidate = scores.sizes[1]
        scores.sizes[1] += 1
        scores.candidates[candidate * CANDIDATE + SIBLING] = scores.contexts[first]
        scores.candidates[candidate * CANDIDATE + CONTEXT] = context
        scores.candidates[candidate * CANDIDATE + LABEL] = label
        scores.mended[candidate] = 0
        scores.contexts[first] = candidate
    return candidate


@helper
def _advance(corpus: Corpus, token: int, factor: int, offset: int) -> int:
    """The next offset at which the factor has a value that it has not had before, or one past its range."""
    column, low, high = corpus.factors[3 * factor], corpus.factors[3 * factor + 1], corpus.factors[3 * factor + 2]
    while offset <= high:
        value, before = corpus.values[(token + offset) * corpus.columns + column], low
        while corpus.values[(token + before) * corpus.columns + column] != value:
            before += 1
        if value != NONE and before == offset:
            break
        offset += 1
    return offset


@Kernel
def count(corpus: Corpus, scores: Scores, tokens: Array, change: int, key: Array, offsets: Array) -> None:
    """Adds `change` to every count that the tokens are part of. There must be room for all their contexts."""
    for token in tokens:
        key[1] = corpus.labels[token]
        wrong = corpus.labels[token] != corpus.truth[token]
        for template in range(len(corpus.templates) - 1):
            key[0] = template
            first, size = corpus.templates[template], corpus.templates[template + 1] - corpus.templates[template]
            depth, entering = 0, True
            while depth >= 0:
                factor = first + depth
                if depth < size:
                    start = corpus.factors[3 * factor + 1] if entering else offsets[depth] + 1
                    offsets[depth] = offset = _advance(corpus, token, factor, start)
                    entering = offset <= corpus.factors[3 * factor + 2]
                    if entering:
                        key[2 + depth] = corpus.values[(token + offset) * corpus.columns + corpus.factors[3 * factor]]
                else:
                    context, entering = _context(scores, key, 2 + size, wrong), False
                    if wrong:
                        candidate = _candidate(scores, context, corpus.truth[token])
                        scores.mended[candidate] += change
                    elif context != NONE and scores.contexts[context * scores.width + RIGHT] != NONE:
                        scores.contexts[context * scores.width + RIGHT] += change
                depth += 1 if entering else -1


@Kernel
def best(corpus: Corpus, scores: Scores, least: int) -> int:
    """The candidate of the highest score, taking a context that is not counted yet to have no right labels."""
    found, score, template = NONE, least, len(corpus.templates)
    for candidate in range(scores.sizes[1]):
        if scores.mended[candidate] >= score:
            at = scores.candidates[candidate * CANDIDATE + CONTEXT] * scores.width
            own = scores.mended[candidate] - max(scores.contexts[at + RIGHT], 0)
            if own > score or (own == score and scores.contexts[at + KEY] < template):
                found, score, template = candidate, own, scores.contexts[at + KEY]
    return found


@Kernel
def matches(corpus: Corpus, key: Array, tokens: Array) -> int:
    """Fills `tokens` with those in a context, and gives their number."""
    found, first, end = 0, corpus.templates[key[0]], corpus.templates[key[0] + 1]
    for token in range(len(corpus.labels)):
        if corpus.labels[token] == key[1]:
            holds, factor = True, first
            while holds and factor < end:
                holds = False
                for offset in range(corpus.factors[3 * factor + 1], corpus.factors[3 * factor + 2] + 1):
                    value = corpus.values[(token + offset) * corpus.columns + corpus.factors[3 * factor]]
                    holds |= value == key[2 + factor - first]
                factor += 1
            if holds:
                tokens[found] = token
                found += 1
    return found
