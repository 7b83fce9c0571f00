"""An HMM's emission scores, from sparse rows."""

from grammarc.runtime.kernels import lanes
from grammarc.runtime.kernels.jit import Array, Kernel
from grammarc.runtime.kernels.lanes import LANES


@Kernel
def fill_scores(rows: Array, first: Array, label: Array, value: Array, floor: Array, scores: Array) -> None:
    """Gives each token its row, with `floor` for the labels that the row does not list."""
    width = len(floor)
    for token in range(len(rows)):
        for block in range(0, width, LANES):
            lanes.store(scores, token * width + block, lanes.load(floor, block))
        for entry in range(first[rows[token]], first[rows[token] + 1]):
            scores[token * width + label[entry]] = value[entry]
