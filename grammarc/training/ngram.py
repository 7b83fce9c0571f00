"""N-gram models from counts, in the additive form of kernels/ngram.py."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grammarc.core import limits
from grammarc.core.errors import InputError, LimitError
from grammarc.runtime.features import Integers, numbered
from grammarc.runtime.kernels.classifier import spread
from grammarc.runtime.kernels.ngram import BOUNDARY
from grammarc.runtime.lattice import Floats
from grammarc.training.hmm import best_amount

_DISCOUNTS = (0.5, 1.0, 1.5)  # for counts of one, two and more, where the text is too small to estimate them


class Level(NamedTuple):
    """The n-grams of one length. An event is one of them under one label."""

    node: Integers  # [event]
    label: Integers
    times: Integers
    shorter: Integers  # the event without its first symbol
    context: Integers
    context_node: Integers  # [context]
    context_label: Integers


def train(
    symbols: Integers,
    labels: Integers,
    size: int,
    order: int,
    method: str,
    amount: float | None,
    progress: Callable[[float, float], None],
) -> dict[str, NDArray[Any]]:
    """Each symbol is below `size` and has a label, and each sentence ends with a boundary."""
    if 100 * len(symbols) * order > limits.TRAINING_BYTES:
        raise LimitError(f"counting {len(symbols):,} symbols may take over {limits.TRAINING_BYTES >> 30} GiB")
    starts, kinds = np.roll(symbols, 1) == BOUNDARY, int(labels.max()) + 1
    nodes, events = np.zeros(len(symbols), np.int64), np.zeros(len(symbols), np.int64)
    levels, edges, total = [], [], order
    for length in range(order):
        contexts = np.where(starts, length, np.roll(nodes, 1))
        numbers, firsts = _distinct(steps := contexts * size + symbols)
        edges.append(steps[firsts])
        nodes, total = total + numbers, total + len(firsts)
        if kinds > 1:
            numbers, firsts = _distinct(nodes * kinds + labels)
        label, parent = labels[firsts], contexts[firsts]
        context, own = _distinct(parent * kinds + label)
        levels.append(
            Level(nodes[firsts], label, np.bincount(numbers), events[firsts], context, parent[own], label[own])
        )
        events = numbers
        progress(length + 1, order)

    if method in ("kneser-ney", "interpolated"):
        weights = _interpolated(levels, size, method, amount)
    else:
        top, levels = levels[-1], levels[-1:]
        added = _tuned(top.context[events], symbols, starts, size) if method == "held-out" else amount or 1.0
        weights = [(np.log1p(top.times / added), -np.log1p(np.bincount(top.context, top.times) / (added * size)))]
    group = np.concatenate([part for each in levels for part in (2 * each.node, 2 * each.context_node + 1)])
    label = np.concatenate([part for each in levels for part in (each.label, each.context_label)])
    by_group = np.argsort(group, kind="stable")
    return {
        "edges": np.concatenate(edges),
        "sizes": np.bincount(group, minlength=2 * total).astype(np.uint16),
        "targets": label[by_group].astype(np.uint16),
        "weights": np.concatenate([part for pair in weights for part in pair])[by_group].astype(np.float32),
    }


def _distinct(values: Integers) -> tuple[Integers, Integers]:
    numbers, firsts, _ = numbered(spread(values), len(values))
    return numbers.astype(np.int64), firsts


def _interpolated(levels: list[Level], size: int, method: str, amount: float | None) -> list[tuple[Floats, Floats]]:
    """For each level, the weights of its events and of its contexts. `interpolated` is Witten and Bell's."""
    found, probability = [], np.full(1, 1 / size)
    for level, longer in zip(levels, [*levels[1:], None]):
        if method == "interpolated":
            kept, given = level.times.astype(float), np.ones(len(level.times))
        else:  # below the top, an n-gram counts once for each symbol that has come before it
            count = np.bincount(longer.shorter) if longer else level.times
            given = np.full(len(count), amount) if amount else _discounts(count, level.label)
            kept = count - given
        totals = np.bincount(level.context, kept + given)
        share = np.bincount(level.context, given) / totals
        inherited = share[level.context] * probability[level.shorter]
        probability = kept / totals[level.context] + inherited
        found.append((np.log(probability / inherited), np.log(share)))
    return found


def _discounts(count: Integers, label: Integers) -> Floats:
    """Chen and Goodman's three, from how many n-grams of the label occur once, twice, and so on."""
    times = np.zeros((label.max() + 1, 6))
    times.ravel()[:] = np.bincount(6 * label + np.minimum(count, 5), minlength=times.size)
    counts = np.arange(1, 4)
    with np.errstate(all="ignore"):
        ratio = times[:, 1:2] / (times[:, 1:2] + 2 * times[:, 2:3])
        estimates = counts - (counts + 1) * ratio * times[:, 2:5] / times[:, 1:4]
        is_sound = ((estimates > 0) & (estimates < counts)).all(axis=1, keepdims=True)
    found: Floats = np.where(is_sound, estimates, _DISCOUNTS)[label, np.minimum(count, 3) - 1]
    return found


def _tuned(contexts: Integers, symbols: Integers, starts: NDArray[np.bool_], size: int) -> float:
    """The amount to add under which every tenth sentence is likeliest."""
    if not (held := np.cumsum(starts) % 10 == 2).any():
        raise InputError("held-out smoothing needs at least two sentences")
    return best_amount(contexts, symbols, held, np.full(contexts.max() + 1, size))
