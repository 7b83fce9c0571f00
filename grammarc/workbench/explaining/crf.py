"""The features that made a `crf` prefer each token's label to its nearest rival."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from grammarc.core.conditions import Read, Value
from grammarc.core.text import plural, quote
from grammarc.runtime.batch import Batch
from grammarc.runtime.crf import Section
from grammarc.runtime.tables import Tables
from grammarc.syntax import printer
from grammarc.workbench import citations
from grammarc.workbench.explaining.report import Data, finite, place, table

_SHOWN = 5
ANY_TOKEN = "any token"


def of_crf(section: Section, tables: Tables, batch: Batch) -> Data:
    """A token's features add up to what the whole labelling would lose if that token alone took the rival label."""
    section.apply(batch)
    lattice, names = batch.lattices[section.name], section.labels
    edge, width = len(names), lattice.chain.width
    path = [edge, *lattice.best().tolist(), edge]
    if -1 in path:
        return {"tokens": []}
    states, posteriors = Templates(section, tables, batch, on_edges=False), lattice.posteriors()
    edges = Templates(section, tables, batch, on_edges=True) if section.edges else None
    plain = tables.array("transitions", np.float32).reshape(edge + 1, edge + 1)
    tokens = []
    for token, (last, label, after) in enumerate(zip(path, path[1:], path[2:])):
        rival = next((int(other) for other in np.argsort(-posteriors[token], kind="stable") if other != label), label)
        found = list(states.features(token, label, rival))
        left = before(section, last)
        right = f"{section.name}[1] = {names[after]}" if after < edge else "the sentence ends here"
        found.append(_feature(left, plain[last, label], plain[last, rival], None))
        found.append(_feature(right, plain[label, after], plain[rival, after], None))
        if edges:
            found += edges.features(token, last * width + label, last * width + rival, f"{left} & ")
        if edges and after < edge and section.kind == "crf":  # a classifier decides before it sees the next label
            found += edges.features(token + 1, label * width + after, rival * width + after, f"{right}, and there ")
        found = [each for each in found if each["weight"] != 0 or each["rival_weight"] != 0]
        tokens.append(
            {
                "probability": finite(posteriors[token, label]),
                "rival": names[rival] if rival != label else None,
                "rival_probability": finite(posteriors[token, rival]) if rival != label else None,
                "features": sorted(found, key=lambda each: -abs(_lead(each))),
            }
        )
    return {"tokens": tokens}


def before(section: Section, label: int) -> str:
    is_label = label < len(section.labels)
    return f"{section.name}[-1] = {section.labels[label]}" if is_label else "the sentence starts here"


class Templates:
    """Those of a section that read the previous label, or the others."""

    def __init__(self, section: Section, tables: Tables, batch: Batch, on_edges: bool) -> None:
        self._scorer = section.edges if on_edges and section.edges else section.states
        self._previous = f"{section.name}[-1]"
        extractor, written = self._scorer.extractor, citations.rules(tables)
        homes = tables.indexes("template_rule", len(written))[section.states.extractor.count * on_edges :]
        self._origins = [citations.of_statement(written[homes[number]]) for number in range(extractor.count)]
        self._readings = [extractor.readings(batch, number) for number in range(extractor.count)]
        self._keys = extractor.keys_as_read(batch).reshape(batch.size, extractor.count)
        self._scored = extractor.keys(batch).reshape(self._keys.shape)

    def features(self, token: int, target: int, rival: int, prefix: str = "") -> Iterator[Data]:
        keys, scored = self._keys[token], Counter(self._scored[token].tolist())
        for template, (key, row) in enumerate(zip(keys.tolist(), self._scorer.weights(keys))):
            scored[key] -= 1
            if scored[key] < 0:  # a repeated piece, which counts once
                continue
            text, rule = self.described(token, template)
            whole = prefix.removesuffix(" & ") if prefix and text == ANY_TOKEN else prefix + text
            yield _feature(whole, row[target], row[rival], None if whole == ANY_TOKEN else rule)

    def described(self, token: int, template: int) -> tuple[str, Data]:
        """What the template reads at the token, and where it was written."""
        factors, origin = self._readings[template], self._origins[template]
        sources = [piece for piece in map(str.strip, origin.text.split("&")) if piece != self._previous]
        if len(sources) != len(factors):  # some `&` is within a factor
            sources = [origin.text if len(factors) == 1 else ""] * len(factors)
        text = " & ".join(_factor(token, *factor, source) for factor, source in zip(factors, sources))
        return text or ANY_TOKEN, origin._asdict()


def _factor(token: int, value: Value | None, offset: int, texts: list[Any], source: str) -> str:
    if value is None:
        return f"{source or 'its condition'} is {'true' if texts[token] else 'false'}"
    name = printer.read(Read(value, offset, offset))
    if 0 <= token + offset < len(texts):
        return f"{name} = {quote(texts[token + offset])}"
    return f"{name} is {'before the start' if offset < 0 else 'past the end'}"


def _feature(text: str, weight: float, rival: float, rule: Data | None) -> Data:
    return {"feature": text, "weight": finite(weight), "rival_weight": finite(rival), "rule": rule}


def _lead(feature: Data) -> float:
    return float("inf") if feature["rival_weight"] is None else float(feature["weight"] - feature["rival_weight"])


def crf_lines(data: Data, words: list[str]) -> Iterator[str]:
    if not data["tokens"]:
        yield "  no labelling is possible"
    for number, (word, label, token) in enumerate(zip(words, data["labels"], data["tokens"]), 1):
        rival = token["rival"] and f" rather than {token['rival']} ({token['rival_probability']:.1%})"
        yield f"  {number}  {word}  {label} ({token['probability']:.1%}){rival or ''}"
        features = token["features"] if rival else []
        rows = [
            [f"{_lead(each):+6.2f}", each["feature"], place(each["rule"])]
            if each["rival_weight"] is not None
            else ["", f"{token['rival']} is ruled out, as {each['feature']}"]
            for each in features[:_SHOWN]
        ]
        if rest := features[_SHOWN:]:
            rows.append([f"{sum(map(_lead, rest)):+6.2f}", plural(len(rest), "other feature")])
        yield from table(rows, 5)
