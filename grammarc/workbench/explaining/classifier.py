"""Why a `classifier` gave each token its label, once the label before it was settled."""

from collections.abc import Iterator

import numpy as np

from grammarc.core.text import plural
from grammarc.runtime.batch import Batch
from grammarc.runtime.classifier import Section
from grammarc.runtime.kernels.classifier import HIGH, KEY, LOW, NO, YES
from grammarc.runtime.tables import Tables
from grammarc.workbench.explaining import crf
from grammarc.workbench.explaining.report import Data, place, table


def of_classifier(section: Section, tables: Tables, batch: Batch) -> Data:
    if not section.is_greedy:
        return {"model": tables.facts["model"]} | crf.of_crf(section, tables, batch)
    section.apply(batch)
    path, deciding, keys = section.decisions(batch)
    templates, tokens = crf.Templates(section, tables, batch, on_edges=False), []
    for token, (own, counts) in enumerate(zip(keys.reshape(batch.size, -1).tolist(), section.states.weights(deciding))):
        left = crf.before(section, int(path[token - 1]) if token else len(section.labels))
        steps = []
        for template, answer in _steps(section, own, int(deciding[token])):
            text, rule = templates.described(token, template)
            if section.joins[template]:
                text = left if text == crf.ANY_TOKEN else f"{left} & {text}"
            steps.append({"feature": text, "answer": answer, "rule": None if text == crf.ANY_TOKEN else rule})
        seen = [label for label in np.argsort(-counts, kind="stable").tolist() if counts[label]]
        tokens.append({"steps": steps, "counts": {section.labels[label]: int(counts[label]) for label in seen}})
    return {"model": tables.facts["model"], "tokens": tokens}


def _steps(section: Section, keys: list[int], deciding: int) -> Iterator[tuple[int, str]]:
    """The templates that were consulted. A model holds no text, so a value that a token lacks cannot be named."""
    if not len(section.nodes):
        last = keys.index(deciding)
        yield from ((template, "seen" if template == last else "never seen") for template in range(last + 1))
        return
    node, asked = section.nodes[0].tolist(), {}
    while node[YES]:
        own = keys[node[LOW] : node[HIGH]]
        if matches := node[KEY] in own:
            asked[node[LOW] + own.index(node[KEY])] = "matches"
        else:
            asked.setdefault(node[LOW], "is no value that was asked for")
        node = section.nodes[node[YES if matches else NO]].tolist()
    yield from asked.items()


def classifier_lines(data: Data, words: list[str]) -> Iterator[str]:
    if not any("steps" in token for token in data["tokens"]):
        yield from crf.crf_lines(data, words)
        return
    for number, (word, label, token) in enumerate(zip(words, data["labels"], data["tokens"]), 1):
        total = plural(sum(token["counts"].values()), "training token")
        yield f"  {number}  {word}  {label} ({token['counts'].get(label, 0):,} of {total})"
        yield from table([[each["feature"], each["answer"], place(each["rule"])] for each in token["steps"]], 5)
