"""What each word adds to a sentence's probability under an `ngram` section, or to its label's lead."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from grammarc.core.text import quote
from grammarc.runtime.batch import Batch
from grammarc.runtime.kernels.ngram import BOUNDARY, UNKNOWN
from grammarc.runtime.ngram import SPECIAL, Section, ranked
from grammarc.runtime.tables import Tables
from grammarc.workbench.explaining.report import Data, finite, probability, shortened, table

_SHOWN = 5


def of_ngram(section: Section, tables: Tables, batch: Batch) -> Data:
    """The parts add up to the whole sentence. Over characters, a part is a word with the space or the end after it."""
    section.apply(batch)
    (text,) = map(section.reading.of_tokens, batch.tokens())
    if isinstance(text, str):
        words = text.split(" ")
        bounds = np.cumsum([0, *(len(word) + 1 for word in words)])
    else:
        words, bounds = [*text, SPECIAL[BOUNDARY]], np.arange(len(text) + 2)
    symbols, _ = section.alphabet.encoded([text])
    scores = section.runs(symbols, bounds)
    totals, units = scores.sum(axis=0), [*text, SPECIAL[BOUNDARY]]
    ranking = ranked(totals)
    best, rival = ranking[0][0], ranking[1][0] if len(ranking) > 1 else None
    parts = [
        {
            "text": word,
            "logprob": finite(row[best]),
            "rival_logprob": None if rival is None else finite(row[rival]),
            "unknown": list(dict.fromkeys(units[at] for at in range(*span) if symbols[at] == UNKNOWN)),
        }
        for word, row, span in zip(words, scores, pairwise(bounds.tolist()))
    ]
    labels = [{"label": section.labels[own], "probability": finite(share)} for own, share in ranking if section.labels]
    return {"logprob": finite(totals[best]), "ranking": labels, "parts": parts}


def ngram_lines(data: Data, words: list[str]) -> Iterator[str]:
    if ranking := [f"{each['label']} ({each['probability']:.1%})" for each in data["ranking"][:_SHOWN]]:
        yield f"  {ranking[0]} rather than {', '.join(ranking[1:])}"
    else:
        yield f"  probability {probability(data['logprob'])}"
    yield from table(map(_row, data["parts"]), 5)


def _row(part: Data) -> list[str]:
    own, rival = part["logprob"], part["rival_logprob"]
    unknown = shortened(" ".join(map(quote, part["unknown"])))
    score = probability(own) if rival is None else f"{own - rival:+6.2f}"
    return [score, shortened(part["text"]), unknown and f"unknown: {unknown}"]
