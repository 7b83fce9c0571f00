"""The `classifier` section: other ways to fill the tables of a `crf`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from grammarc.analysis.classifier import Classifier, has_pieces
from grammarc.analysis.templates import Template
from grammarc.compiler import crf
from grammarc.compiler.context import Compiled, Context
from grammarc.compiler.corpus import examples
from grammarc.runtime.classifier import GREEDY
from grammarc.runtime.conditions import Conditions
from grammarc.runtime.features import ABSENT, Extractor, Integers, numbered
from grammarc.runtime.kernels.classifier import joined
from grammarc.runtime.lattice import width_for
from grammarc.runtime.tables import Tables
from grammarc.training import classifier
from grammarc.training.classifier import Entries
from grammarc.training.crf_data import feature_set


def tables(checked: Classifier, context: Context) -> Compiled:
    """Training sees the previous label as a part of a template's value. The last template reads nothing."""
    data, model = examples(context), checked.model
    labels, gold = crf.numbered_labels(data, context)
    width, bounds = width_for(len(labels)), np.array(data.batch.bounds)
    templates = [*checked.templates, Template((), False, context.section.rules[0].place())]
    places, joins = [each.place for each in templates], np.array([each.previous for each in templates])
    crf.check_memory(places, np.full(len(places), 60.0 * len(gold)))
    facts, arrays = crf.template_tables([each._replace(previous=False) for each in templates], context)
    own = Tables("classifier", context.name, facts, arrays)
    keys = Extractor(own, "states", Conditions(own, context.shared)).keys(data.batch).reshape(len(gold), -1)
    previous = np.roll(gold, 1)
    previous[bounds[:-1]] = len(labels)
    alone = keys[:, joins]
    keys[:, joins] = np.where(alone == ABSENT, ABSENT, joined(alone, previous[:, None]))

    nodes = np.empty(0, np.int64)
    if model == "most-frequent":
        entries = classifier.most_frequent(keys, gold, checked.cutoff)
    else:
        features = feature_set(keys.ravel(), len(templates), gold, width, min(checked.cutoff, len(gold)))
        kinds = [(seed, each.previous) for (seed, _), each in zip(facts["states"], templates)]
        family = np.array([kinds.index(kind) for kind in kinds])
        if model == "decision-tree":
            entries, nodes = classifier.decision_tree(features, gold, family, checked.depth, context.progress)
        elif model == "naive-bayes":
            pieces = np.array([has_pieces(each) for each in templates])
            entries = classifier.naive_bayes(features, gold, family, pieces, checked.added)
        else:
            crf.check_memory(places, crf.memory_for(features, len(gold), width))
            settings = checked.l1, checked.l2, checked.iterations
            entries = classifier.maxent(features, gold, width, *settings, context.progress)

    transitions = np.zeros((len(labels) + 1,) * 2, np.float32)
    if model in GREEDY:
        arrays |= {"nodes": nodes.ravel(), "joins": joins.astype(np.uint8)}
    else:
        facts, arrays = crf.template_tables(templates, context)
        templates.sort(key=lambda template: template.previous)
        entries, edges = _apart(entries, alone, previous, width)
        arrays |= _stored("edges", edges, (len(labels) + 1) * width)
        crf.forbid_illegal(transitions, labels, data)
    arrays |= _stored("states", entries, width) | {"template_rule": crf.rule_numbers(templates, context)}
    label_facts, label_arrays = crf.label_tables(labels, transitions, checked.fields, data)
    return facts | label_facts | {"model": model}, arrays | label_arrays


def _apart(entries: Entries, alone: Integers, previous: Integers, width: int) -> tuple[Entries, Entries]:
    """The plain entries, and those joined with a previous label, which moves from their key to their target."""
    together = joined(alone, previous[:, None]).ravel()
    numbers, firsts, _ = numbered(np.append(together, entries.key), len(entries.key))
    origin = firsts[numbers[len(together) :]]
    is_edge = origin < len(together)
    key, before = alone.ravel()[origin[is_edge]], previous[origin[is_edge] // max(1, alone.shape[1])]
    order = np.argsort(key, kind="stable")
    edges = key, before * width + entries.label[is_edge], entries.value[is_edge]
    return Entries(*(each[~is_edge] for each in entries)), Entries(*(each[order] for each in edges))


def _stored(name: str, entries: Entries, width: int) -> dict[str, NDArray[Any]]:
    starts = np.flatnonzero(np.diff(entries.key, prepend=0))
    sizes = np.diff(starts, append=len(entries.key))
    return crf.weight_tables(name, entries.key[starts], sizes, entries.label, entries.value.astype(np.float32), width)
