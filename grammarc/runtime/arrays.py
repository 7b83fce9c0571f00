"""What numpy lacks."""

from typing import Any

import numpy as np


def ranges(firsts: Any, sizes: Any) -> Any:
    """Runs of consecutive numbers, end to end."""
    ends = np.cumsum(sizes)
    return np.arange(ends[-1] if len(ends) else 0) + np.repeat(firsts - ends + sizes, sizes)
