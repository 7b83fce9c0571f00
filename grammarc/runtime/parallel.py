"""Spreading a batch over the cores. Kernels release the GIL, so threads are enough."""

import os
from collections.abc import Callable, Sequence
from numbers import Integral
from typing import TypeVar

from grammarc.core.errors import InputError
from grammarc.runtime.kernels import jit

T = TypeVar("T")
R = TypeVar("R")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_on_cores(function: Callable[[T], R], items: Sequence[T], threads: int | None) -> list[R]:
    if not isinstance(threads, Integral | None):
        raise InputError(f"`threads` is a whole number, not {threads!r}")
    threads = min(threads or cores(), len(items))
    results: list[R] = []
    while len(results) < len(items) and (threads < 2 or jit.interpreting()):
        results.append(function(items[len(results)]))
    if len(results) < len(items):
        from concurrent.futures import ThreadPoolExecutor

        size = max(1, len(items) // (16 * threads))
        chunks = [items[start : start + size] for start in range(len(results), len(items), size)]
        with ThreadPoolExecutor(threads) as pool:
            for done in pool.map(lambda chunk: [function(item) for item in chunk], chunks):
                results += done
    return results
