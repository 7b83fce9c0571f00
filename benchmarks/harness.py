"""Timing two programs on the same work, and printing the ratio."""

import copy
import gc
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from grammarc.runtime.kernels import jit

SHARED = Path(__file__).parents[2] / "shared" / "data"
NLTK_DATA = Path(os.environ.get("NLTK_DATA", SHARED / "nltk_data"))
GRAMMARC = Path(sys.executable).with_name("grammarc")
_ONE_TOKEN = {"word": ["a"], "tag": ["DT"], "upos": ["DET"], "lemma": ["a"], "feats": ["_"]}


class Row(NamedTuple):
    work: str
    ours: float  # seconds
    peer: str
    theirs: float | None  # None if the peer is not installed
    target: float | None
    note: str = ""

    def __str__(self) -> str:
        if self.theirs is None:
            skipped = "skipped" if self.peer else ""
            return f"| {self.work} | {_time(self.ours)} | {self.peer} | {skipped} | | | {self.note} |"
        ratio = self.theirs / self.ours
        target = "" if self.target is None else f"{self.target:g}x{'' if ratio >= self.target else ', missed'}"
        cells = [
            self.work,
            _time(self.ours),
            self.peer,
            _time(self.theirs),
            f"{ratio:.1f}x",
            target,
            self.note,
        ]
        return f"| {' | '.join(cells)} |"


Benchmark = Callable[[Path], Iterator[Row]]
_BENCHMARKS: list[Benchmark] = []


def benchmark(function: Benchmark) -> Benchmark:
    """Registers a function that takes a scratch folder and yields rows."""
    _BENCHMARKS.append(function)
    return function


def timed(work: Callable[[], Any], runs: int = 5, patience: float = 6) -> tuple[float, Any]:
    """The best time of several runs, or of as many as `patience` seconds allow, and the result."""
    times: list[float] = []
    while len(times) < runs and sum(times) < patience:
        result = None
        gc.collect()
        began = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - began)
    return min(times), result


def timed_fresh(model: Any, part: str, work: Callable[[Any], Any]) -> tuple[float, Any]:
    """As `timed`, each time with a tagger or chunker that has seen no text, so that its caches are empty."""
    fresh = [getattr(copy.deepcopy(model), part)() for _ in range(5)]
    for each in fresh:  # a model builds its indexes on first use, which is part of loading it, as the peers' is
        getattr(each, {"tagger": "tag", "chunker": "spans"}.get(part, "parse"))(_ONE_TOKEN)
    return timed(lambda: work(fresh.pop()))


def output_of(*command: str | Path, given: str = "") -> str:
    done = subprocess.run(command, input=given, capture_output=True, encoding="utf-8", check=True)
    return done.stdout


def _time(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def run(words: list[str]) -> None:
    if not NLTK_DATA.is_dir():
        sys.exit("Set NLTK_DATA to a folder with NLTK's corpora and grammars.")
    jit.Budget.seconds = 0
    print("| Work | grammarc | Peer | Its time | Ratio | Target | Answers |\n|---|---|---|---|---|---|---|")
    for function in _BENCHMARKS:
        if not words or any(word in f"{function.__module__}.{function.__name__}" for word in words):
            with tempfile.TemporaryDirectory() as folder:
                os.environ["GRAMMARC_CACHE"] = ""  # so that every run trains
                for row in function(Path(folder)):
                    print(row, flush=True)
