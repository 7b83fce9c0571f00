"""Keeping shared state sound under threads, and in a child that is forked while they run."""

import functools
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING


def at_fork(**hooks: Callable[[], object]) -> None:
    if sys.platform != "win32":
        os.register_at_fork(**hooks)


if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property as cached_property
else:

    class cached_property(functools.cached_property):
        """Python 3.11's has one lock for all instances. Threads queue at it, and a forked child may find it held."""

        def __get__(self, instance, owner=None):
            return self if instance is None else instance.__dict__.setdefault(self.attrname, self.func(instance))
