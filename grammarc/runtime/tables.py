"""A compiled section as plain data, and the checks that make it safe to hand to a kernel."""

import json
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from grammarc.core.errors import ModelFileError

_FAULTS = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError, StopIteration, re.error)


@contextmanager
def reading(message: str) -> Iterator[None]:
    """Data of the wrong shape raises all sorts of errors, and each means that the model is damaged."""
    try:
        yield
    except _FAULTS as error:
        raise ModelFileError(message) from error


class Tables(NamedTuple):
    """Kernels check no bounds, so every array is fetched through a method that checks it first."""

    kind: str
    name: str
    facts: dict[str, Any]  # as JSON holds them
    arrays: dict[str, NDArray[Any]]

    def require(self, condition: object, what: str) -> None:
        if not condition:
            raise ModelFileError(f"the `{what}` table of {self.kind} `{self.name}` is not valid")

    def array(self, name: str, dtype: DTypeLike, length: int | None = None) -> NDArray[Any]:
        found = self.arrays[name]
        self.require(found.dtype == dtype and found.ndim == 1 and length in (None, len(found)), name)
        return found

    def indexes(self, name: str, below: int, length: int | None = None) -> NDArray[np.uint32]:
        found = self.array(name, np.uint32, length)
        self.require(len(found) == 0 or found.max() < below, name)
        return found

    def offsets(self, name: str, groups: int, total: int) -> NDArray[np.uint32]:
        """Where each group begins in an array of `total` elements, and where the last one ends."""
        found = self.indexes(name, total + 1, groups + 1)
        self.require((found[:-1] <= found[1:]).all(), name)
        return found

    def strings(self, name: str) -> list[str]:
        found: list[str] = self.facts[name]
        self.require(isinstance(found, list) and set(map(type, found)) <= {str}, name)
        return found

    def json(self, name: str) -> Any:
        """A large table that is kept as text, so that it costs nothing until it is needed."""
        with self.reading():
            return json.loads(self.array(name, np.uint8).tobytes())

    def reading(self) -> AbstractContextManager[None]:
        return reading(f"the tables of {self.kind} `{self.name}` are not valid")

    def number(self, name: str, below: int) -> int:
        found: int = self.facts[name]
        self.require(type(found) is int and 0 <= found < below, name)
        return found
