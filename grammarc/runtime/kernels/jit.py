"""Running a kernel: as plain Python while there is little to do, and compiled once there is more.

Importing numba and loading its cache takes longer than a classroom grammar's whole job. So each kernel is
written once, in the part of Python that numba compiles, over flat arrays that the caller allocates. A
process interprets it until that has cost as much as loading would, and both ways give the same results.
"""

import logging  # noqa: F401  (see the fork hooks)
import sys
import threading
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, Generic, ParamSpec, TypeVar
from zlib import crc32

import numpy as np

from grammarc.core.threads import at_fork

P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])

# A one-dimensional, contiguous numpy array; while interpreted, a memoryview of one.
Array = Any

_helpers: list[Callable[..., Any]] = []
_lock = threading.Lock()
_locks: list[Any] = [_lock]  # and numba's own, once it is imported


def _hold() -> None:
    for lock in _locks:
        lock.acquire()


def _release() -> None:
    for lock in reversed(_locks):
        lock.release()


# A fork waits for a kernel that another thread is loading, or the child would wait for ever. Hooks run last to
# first, so `logging` is imported above: its hook must not take a lock that the loading thread still needs.
at_fork(before=_hold, after_in_parent=_release, after_in_child=_release)


class Budget:
    """The seconds that this process may still spend interpreting kernels."""

    seconds = 0.15


def helper(function: F) -> F:
    """Marks a function that kernels call."""
    _helpers.append(function)
    return function


def interpreting() -> bool:
    return Budget.seconds > 0


def spend(seconds: float) -> None:
    """Nothing is called between reading and writing the budget, so no thread brings back one that has ended."""
    Budget.seconds -= seconds


def expect(steps: float) -> None:
    """Announces a job that cannot stop halfway, so that a large one is compiled before it starts."""
    if steps * 2e-7 > Budget.seconds:
        Budget.seconds = 0


class Kernel(Generic[P, R]):
    def __init__(self, function: Callable[P, R]) -> None:
        self._function: Callable[..., R] = function
        self._compiled: Callable[P, R] | None = None

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        if Budget.seconds > 0:
            began = time.perf_counter()
            with np.errstate(all="ignore"):
                result = self._function(*map(_viewed, args))
            spend(time.perf_counter() - began)
            return result
        if self._compiled is None:
            with _lock:
                self._compiled = self._compiled or _compile(self._function)
        try:
            return self._compiled(*args, **kwargs)
        except OSError:  # numba has compiled it, but could not save it, as on a full disk
            return self._compiled(*args, **kwargs)


def _viewed(argument: Any) -> Any:
    """Memoryviews index to Python's own numbers, several times faster than arrays do."""
    if isinstance(argument, np.ndarray):
        return argument.data
    if isinstance(argument, tuple):
        return type(argument)(*map(_viewed, argument))
    return argument


def _compile(function: Callable[..., Any]) -> Any:
    import numba
    from numba.extending import register_jitable

    _prepare()
    # Kernels allocate nothing, so they need no reference counts, which would slow every helper call.
    options = {"_nrt": False, "error_model": "numpy"}
    while _helpers:
        register_jitable(forceinline=True, **options)(_helpers.pop())
    assert isinstance(function, FunctionType)
    # numba names its cache after the function, and would not notice a change to a helper in another file.
    function.__qualname__ += f"_{_checksum():08x}"
    try:
        return numba.njit(function, nogil=True, cache=True, **options)
    except RuntimeError:  # no folder can be written to
        return numba.njit(function, nogil=True, **options)


@cache
def _checksum() -> int:
    return crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))


@cache
def _prepare() -> None:
    from numba import typeof
    from numba.core import event
    from numba.core.compiler_lock import global_compiler_lock

    import grammarc.runtime.kernels.lanes_native  # noqa: F401

    _locks.append(global_compiler_lock)
    typeof(bytearray())  # this imports a module, which a kernel's first call would do under neither lock

    class Notice(event.Listener):  # type: ignore[misc]
        given = False

        def on_start(self, compiling: Any) -> None:
            ours = compiling.data["dispatcher"].py_func.__module__.startswith("grammarc.")
            if ours and not self.given and sys.stderr and sys.stderr.isatty():
                self.given = True
                print("grammarc: compiling kernels for this machine; later runs reuse them", file=sys.stderr)

        def on_end(self, compiling: Any) -> None:
            pass

    event.register("numba:compile", Notice())
