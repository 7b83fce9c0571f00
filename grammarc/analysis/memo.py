"""What one check of a file leaves for the next, so that an edit costs less than a first reading."""

from collections.abc import Hashable
from typing import Any


class Memo:
    """Holds only what the last check used, so it does not grow with the number of edits."""

    def __init__(self, earlier: "Memo | None" = None) -> None:
        self._earlier = earlier._kept if earlier else {}
        self._kept: dict[Hashable, Any] = {}

    def recall(self, key: Hashable) -> Any:
        return self._earlier.get(key)

    def keep(self, key: Hashable, value: Any) -> None:
        """The value must not change afterwards."""
        self._kept[key] = value

    def finish(self) -> None:
        self._earlier = {}
