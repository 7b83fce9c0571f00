"""The `hmm` section: written weights as they are, or trained."""

import numpy as np

from grammarc.analysis.hmm import CheckedHmm
from grammarc.compiler.context import Compiled, Context
from grammarc.compiler.corpus import sentences
from grammarc.core.errors import InputError
from grammarc.core.sentence import Sentence
from grammarc.core.terminals import Terminal
from grammarc.runtime.batch import Batch
from grammarc.runtime.hmm_weights import Rows, Weights
from grammarc.runtime.seen import seen_words
from grammarc.training import hmm_em
from grammarc.training.hmm import Counted, train


def tables(hmm: CheckedHmm, context: Context) -> Compiled:
    found = [sentence for data in context.section.data for sentence in sentences(context, data)]
    labelled = [sentence for sentence in found if context.name in sentence]
    plain = [sentence for sentence in found if context.name not in sentence]
    if bool(labelled) == bool(hmm.emissions):
        raise InputError(f"an `hmm` starts either from written weights or from data with a `{context.name}` column")
    if labelled:
        batch, gold = _words(labelled), [label for sentence in labelled for label in sentence[context.name]]
        start = train(batch.compared("word"), gold, batch.bounds, 1 if plain else hmm.order, hmm.smoothing, hmm.added)
    else:
        start = Counted(_written(hmm), np.zeros(len(hmm.emissions) + 1), np.zeros(len(hmm.emissions)))
    weights = start.weights
    if plain:
        batch = _words(plain)
        words = batch.compared("word")
        start = hmm_em.with_words(start, words) if labelled else start
        weights = hmm_em.reestimate(start, words, batch.bounds, hmm.iterations, context.progress)
    facts, arrays = weights.stored()
    return facts | {"counted": bool(labelled)}, arrays | ({"seen": seen_words(_words(found))} if found else {})


def _words(found: list[Sentence]) -> Batch:
    return Batch.of_sentences([Sentence({"word": sentence["word"]}) for sentence in found])


def _written(hmm: CheckedHmm) -> Weights:
    labels = list(hmm.emissions)
    numbers = {state: number for number, state in enumerate([*labels, None])}
    transitions = np.zeros((len(numbers), len(numbers)))
    for source, shares in hmm.transitions.items():
        for target in shares.keys() & numbers.keys():  # an undefined state may have been allowed
            if source in numbers:
                transitions[numbers[source], numbers[target]] = shares[target]
    if not (ends := any(None in shares for shares in hmm.transitions.values())):
        transitions[:, -1] = 1.0
    named = dict.fromkeys(terminal for shares in hmm.emissions.values() for terminal in shares if terminal.text)
    exact, folded = ([each for each in named if each.any_case == any_case] for any_case in (False, True))
    rows = {terminal: row for row, terminal in enumerate([*exact, *folded, Terminal("any")])}
    entries = sorted(
        (rows[terminal], numbers[state], float(share))
        for state, shares in hmm.emissions.items()
        for terminal, share in shares.items()
    )
    row, column, value = np.array(entries).reshape(-1, 3).T.copy()
    emissions = Rows.of(len(rows), row, column, value)
    words, any_case = [each.text for each in exact], [each.text for each in folded]
    return Weights(labels, transitions, ends, words, any_case, [], emissions, np.zeros(len(labels)))
