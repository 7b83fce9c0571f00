"""Keeping the cycle collector out of work that makes many objects and no cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from threading import get_ident

from grammarc.core.threads import at_fork

_pausing: set[int] = set()  # threads


@contextmanager
def collector_paused() -> Iterator[None]:
    """Left on, the collector walks every node of a large grammar again and again, for a third of the time."""
    if not gc.isenabled():  # whoever turned it off may turn it on at any moment, so it is left alone
        yield
        return
    _pausing.add(thread := get_ident())
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
        _pausing.discard(thread)


def _resume() -> None:
    """A forked child lacks the threads that would have done it."""
    if _pausing:
        gc.enable()
        _pausing.clear()


at_fork(after_in_child=_resume)
