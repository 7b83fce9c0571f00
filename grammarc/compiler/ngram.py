"""The `ngram` section: from text to a trie of weights."""

from collections import Counter
from itertools import chain

import numpy as np

from grammarc.analysis.ngram import Ngram, label_of
from grammarc.compiler.context import Compiled, Context, json_array
from grammarc.compiler.corpus import sentences
from grammarc.core.errors import InputError
from grammarc.runtime.ngram import SPECIAL, Alphabet, Reading
from grammarc.training.ngram import train


def tables(checked: Ngram, context: Context) -> Compiled:
    reading = Reading(checked.over_characters, checked.any_case, bool(checked.labels))
    files = [(path, data._replace(paths=[path])) for data in context.section.data for path in data.paths]
    texts, labels = [], []
    for path, data in files:
        found = [reading.of_tokens(sentence.tokens) for sentence in sentences(context, data)]
        texts += found
        labels += [checked.labels.index(label_of(path)) if checked.labels else 0] * len(found)
    counts = Counter(chain.from_iterable(texts))
    ignored = (*SPECIAL, " ") if reading.by_word else SPECIAL
    if not (known := sorted(unit for unit, count in counts.items() if count >= checked.cutoff and unit not in ignored)):
        raise InputError(f"nothing in this text occurs {checked.cutoff:,} times; lower `%cutoff`")
    symbols, bounds = Alphabet(reading, known).encoded(texts)
    settings = checked.order, checked.smoothing, checked.amount
    arrays = train(symbols, np.repeat(labels, np.diff(bounds)), len(SPECIAL) + len(known), *settings, context.progress)
    facts = {"order": checked.order, "labels": checked.labels}
    facts |= {"over_characters": checked.over_characters, "any_case": checked.any_case}
    return facts, arrays | {"vocabulary": json_array(known)}
