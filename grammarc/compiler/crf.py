"""The `crf` section: from templates and a corpus to weights."""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grammarc.analysis.crf import Crf, Fields
from grammarc.analysis.templates import Template
from grammarc.compiler.conditions import ConditionTable
from grammarc.compiler.context import Compiled, Context
from grammarc.compiler.corpus import Examples, examples
from grammarc.core import iob, limits
from grammarc.core.conditions import Read
from grammarc.core.diagnostics import CompileError, diagnostic
from grammarc.core.errors import LimitError
from grammarc.runtime.conditions import Conditions
from grammarc.runtime.features import Extractor, Integers, dense_enough
from grammarc.runtime.lattice import width_for
from grammarc.runtime.seen import seen_words
from grammarc.runtime.tables import Tables
from grammarc.training import crf, perceptron
from grammarc.training.crf_data import FeatureSet, Problem, feature_set

_EPOCHS = 15


def tables(checked: Crf, context: Context) -> Compiled:
    data = examples(context)
    labels, gold = numbered_labels(data, context)
    facts, arrays = template_tables(checked.templates, context)
    arrays["template_rule"] = rule_numbers(sorted(checked.templates, key=lambda template: template.previous), context)
    problem = problem_of(checked, Tables("crf", context.name, facts, arrays), context, data, labels, gold)
    if checked.algorithm == "perceptron":
        problem, learnt = perceptron.train(problem, checked.iterations or _EPOCHS, context.progress)
    else:
        learnt, facts["loss"] = crf.train(problem, checked.l1, checked.l2, checked.iterations, context.progress)

    transitions = np.pad(learnt.transitions, (0, 1))
    forbid_illegal(transitions, labels, data)
    arrays |= _weights("states", problem.states, learnt.states, problem.width)
    arrays |= _weights("edges", problem.edges, learnt.edges, (problem.labels + 1) * problem.width)
    label_facts, label_arrays = label_tables(labels, transitions, checked.fields, data)
    return facts | label_facts, arrays | label_arrays


def numbered_labels(data: Examples, context: Context) -> tuple[list[str], Integers]:
    """The distinct labels, and each token's number among them."""
    labels = sorted(set(data.labels))
    if len(labels) > limits.LABELS:
        raise LimitError(
            f"`{context.name}` has {len(labels):,} labels, over {limits.LABELS:,}; is it the right column?"
        )
    return labels, np.fromiter(map({label: n for n, label in enumerate(labels)}.__getitem__, data.labels), np.int64)


def rule_numbers(templates: Sequence[Template], context: Context) -> Integers:
    rules = {statement.place(): number for number, statement in enumerate(context.section.rules)}
    return np.array([rules[template.place] for template in templates], np.uint32)


def forbid_illegal(transitions: NDArray[np.float32], labels: list[str], data: Examples) -> None:
    if legal := iob.legal(labels, data.batch.by_sentence(data.labels)):
        transitions[[[(a, b) not in legal for b in [*labels, None]] for a in [*labels, None]]] = -np.inf


def label_tables(labels: list[str], transitions: NDArray[np.float32], known: Fields, data: Examples) -> Compiled:
    kinds = dict.fromkeys(iob.split(label)[1] for label in labels if iob.split(label)[0] != iob.OUTSIDE)
    fields = [(kind, False, *known.get(kind, ((), False))) for kind in kinds if iob.follows_a_scheme(labels)]
    return {"labels": labels, "fields": fields}, {"transitions": transitions.ravel(), "seen": seen_words(data.batch)}


def template_tables(templates: Sequence[Template], context: Context) -> Compiled:
    conditions = ConditionTable(context)
    facts: dict[str, Any] = {"states": [], "edges": [], "reads": sorted(context.section.reads)}
    for number, template in enumerate(templates):
        digest = hashlib.blake2b(ascii(template.name or number).encode(), digest_size=8).digest()
        factors = [
            (each.value, each.low) if isinstance(each, Read) else conditions.add(each) for each in template.factors
        ]
        facts["edges" if template.previous else "states"].append((int.from_bytes(digest, signed=True), factors))
    return conditions.with_tables(facts, {})


def problem_of(
    checked: Crf, own: Tables, context: Context, data: Examples, labels: list[str], gold: Integers
) -> Problem:
    batch, width = data.batch, width_for(len(labels))
    bounds = np.array(batch.bounds)
    pairs = np.roll(gold, 1) * width + gold
    pairs[bounds[:-1]] = -1
    # First the keys, with their numbering; then, once the features are counted, everything that training keeps.
    places = [template.place for template in sorted(checked.templates, key=lambda template: template.previous)]
    check_memory(places, np.full(len(places), 40.0 * batch.size))
    conditions, sets = Conditions(own, context.shared), []
    for name, targets, size in (("states", gold, width), ("edges", pairs, 2**31)):
        extractor = Extractor(own, name, conditions)
        sets.append(feature_set(extractor.keys(batch), extractor.count, targets, size, checked.cutoff))
    longest = int(np.diff(bounds).max())
    per_template = [memory_for(sets[0], batch.size, width), memory_for(sets[1], batch.size, 0)]
    per_template[1] += 8 * longest * width * width / max(1, sets[1].templates)
    check_memory(places, np.concatenate(per_template))
    return Problem(len(labels), width, bounds, gold, *sets)


def memory_for(features: FeatureSet, tokens: int, width: int) -> NDArray[Any]:
    """Bytes for each template: L-BFGS keeps about 24 vectors, and each shard has its own sums."""
    floats = np.diff(features.first[:-1]) * (24.0 + crf.MOST_SHARDS) + 2 * features.uses.sum(1)
    floats[: features.dense] += width * (1 + crf.MOST_SHARDS)
    return 4.0 * (np.bincount(features.template, floats, features.templates) + tokens)


def check_memory(places: list[Any], needs: NDArray[np.float64]) -> None:
    if (total := needs.sum()) > limits.TRAINING_BYTES:
        by_line: dict[Any, float] = {}
        for place, need in zip(places, needs.tolist()):
            by_line[place] = by_line.get(place, 0) + need
        worst = max(by_line, key=by_line.__getitem__)
        raise CompileError(
            [
                diagnostic(
                    "too-large",
                    f"training needs about {total / 2**30:.1f} GiB; the limit is {limits.TRAINING_BYTES >> 30} GiB",
                    worst,
                    label=f"this template needs {by_line[worst] / 2**30:.1f} GiB",
                    hint="narrow its ranges, drop it, or drop rare features with `%cutoff 2`",
                )
            ]
        )


def _weights(name: str, features: FeatureSet, weights: NDArray[np.float32], width: int) -> dict[str, NDArray[Any]]:
    return weight_tables(name, features.keys, np.diff(features.first[:-1]), features.target, weights, width)


def weight_tables(
    name: str, keys: Integers, counts: Integers, target: Integers, weights: NDArray[np.float32], width: int
) -> dict[str, NDArray[Any]]:
    """Without the features that weigh nothing, and with the attributes that have many first."""
    owner = np.repeat(np.arange(len(keys)), counts)
    kept = np.flatnonzero(weights)
    sizes = np.bincount(owner[kept], minlength=len(keys))
    is_sparse = ~dense_enough(sizes, width)
    attributes = np.flatnonzero(sizes)[np.argsort(is_sparse[sizes > 0], kind="stable")]
    kept = kept[np.argsort(is_sparse[owner[kept]], kind="stable")]
    small = np.min_scalar_type(width)
    return {
        f"{name}_keys": keys[attributes],
        f"{name}_sizes": sizes[attributes].astype(small),
        f"{name}_targets": target[kept].astype(small),
        f"{name}_weights": weights[kept],
    }
