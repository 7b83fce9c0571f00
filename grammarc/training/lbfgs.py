"""Minimising a smooth function plus an L1 penalty: L-BFGS, and with the penalty Andrew and Gao's OWL-QN."""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float32]
_MEMORY = 6
# CRFsuite's rule: stop when ten rounds gain less than this share.
_PERIOD, _GAIN = 10, 1e-5


def dot(a: Vector, b: Vector) -> float:
    """Not BLAS's, whose rounding depends on its number of threads."""
    return float(np.einsum("i,i", a, b))


def descend(
    function: Callable[[Vector], tuple[float, Vector]], scale: Vector, l1: float
) -> Iterator[tuple[Vector, float]]:
    """Each point on the way from 0, with its value. `scale` is a guess at the inverse of the Hessian's diagonal."""
    x = np.zeros_like(scale)
    value, gradient = function(x)
    history: deque[tuple[Vector, Vector, float]] = deque(maxlen=_MEMORY)
    values = deque([value], maxlen=_PERIOD + 1)
    while len(values) <= _PERIOD or values[0] - value > _GAIN * abs(value):
        yield x, value
        slope = _steepest(x, gradient, l1) if l1 else gradient
        direction = _direction(slope, history, scale)
        if l1:
            direction[direction * slope >= 0] = 0
        if not dot(direction, slope) < 0:
            return
        orthant = np.where(x != 0, x, -slope) if l1 else x
        step = 1.0 if history else min(1.0, 1 / float(np.abs(direction).max()))
        for _ in range(20):
            trial = x + direction * step
            if l1:
                trial[trial * orthant <= 0] = 0
            smooth, trial_gradient = function(trial)
            trial_value, moved = smooth + (l1 * float(np.abs(trial).sum(dtype=float)) if l1 else 0), trial - x
            if trial_value < value + 1e-4 * dot(moved, slope):
                break
            step /= 2
        else:
            return  # rounding hides any further gain
        turned = trial_gradient - gradient
        if (curvature := dot(moved, turned)) > 0:
            history.append((moved, turned, curvature))
        x, value, gradient = trial, trial_value, trial_gradient
        values.append(value)
    yield x, value


def _steepest(x: Vector, gradient: Vector, l1: float) -> Vector:
    """The gradient with the penalty's, which at 0 takes whichever side leads down, if any."""
    at_zero = np.sign(gradient) * np.maximum(np.abs(gradient) - l1, 0)
    slope: Vector = np.where(x == 0, at_zero, gradient + l1 * np.sign(x))
    return slope


def _direction(slope: Vector, history: deque[tuple[Vector, Vector, float]], scale: Vector) -> Vector:
    direction, shares = -slope, []
    for moved, turned, curvature in reversed(history):
        shares.append(dot(moved, direction) / curvature)
        direction -= turned * shares[-1]
    direction *= scale
    if history:
        _, turned, curvature = history[-1]
        direction *= curvature / dot(turned, turned * scale)
    for (moved, turned, curvature), share in zip(history, reversed(shares)):
        direction += moved * (share - dot(turned, direction) / curvature)
    return direction
