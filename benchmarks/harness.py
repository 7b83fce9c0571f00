"""Timing two programs on the same work, and printing the ratio."""

import compileall
import copy
import gc
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from grammarc.runtime.kernels import jit

SHARED = Path(__file__).parents[2] / "shared" / "data"
NLTK_DATA = Path(os.environ.get("NLTK_DATA", SHARED / "nltk_data"))
GRAMMARC = Path(sys.executable).with_name("grammarc")
_MEASURE = """import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""
_ONE_TOKEN = {"word": ["a"], "tag": ["DT"], "upos": ["DET"], "lemma": ["a"], "feats": ["_"]}


class Row(NamedTuple):
    work: str
    ours: float  # seconds
    peer: str
    theirs: float | None  # None if the peer is not installed
    target: float | None
    note: str = ""

    HEADINGS = ("Work", "grammarc", "Peer", "Its time", "Ratio", "Target", "Answers")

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


class Run(NamedTuple):
    seconds: float
    megabytes: int = 0  # at the peak; known only for a whole process


class Growth(NamedTuple):
    """One job on tiny input, usual input and ten times that."""

    work: str
    library: Sequence[Run] = ()
    command: Sequence[Run] = ()
    editor: Sequence[Run] = ()

    HEADINGS = ("Work", "Library", "Command line", "Its memory, MB", "Editor")

    def __str__(self) -> str:
        library, command, editor = (" · ".join(_time(run.seconds) for run in runs) for runs in self[1:])
        memory = " · ".join(str(run.megabytes) for run in self.command)
        return f"| {self.work} | {library} | {command} | {memory} | {editor} |"


Benchmark = Callable[[Path], Iterator[Row | Growth]]
_BENCHMARKS: dict[Benchmark, Path] = {}


def benchmark(function: Benchmark | None = None, *, needs: Path = NLTK_DATA) -> Any:
    """Registers a function that takes a scratch folder and yields rows. It is skipped if `needs` is missing."""
    if function is None:
        return partial(benchmark, needs=needs)
    _BENCHMARKS[function] = needs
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


def process(*command: str | Path, runs: int = 3) -> Run:
    """The quickest of some runs. Each starts from a small parent, whose memory would otherwise count as its own."""
    found: list[Run] = []
    while len(found) < runs and sum(run.seconds for run in found) < 3:
        seconds, kilobytes = output_of(sys.executable, "-Sc", _MEASURE, *command).split()
        found.append(Run(float(seconds), round(int(kilobytes) * 1024 / 10**6)))
    return min(found)


def _time(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def run(words: list[str]) -> None:
    if not NLTK_DATA.is_dir():
        sys.exit("Set NLTK_DATA to a folder with NLTK's corpora and grammars.")
    jit.Budget.seconds = 0
    for package in ("grammarc", "lsp"):  # as pip does, and did for the peers
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
    headings = None
    for function, needs in _BENCHMARKS.items():
        name = f"{function.__module__}.{function.__name__}"
        if words and not any(word in name for word in words):
            continue
        if not needs.exists():
            print(f"skipped {name}: it needs {needs}", file=sys.stderr)
            continue
        with tempfile.TemporaryDirectory() as folder:
            os.environ["GRAMMARC_CACHE"] = ""  # so that every run trains
            for row in function(Path(folder)):
                if headings != (headings := row.HEADINGS):
                    print(f"\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
                print(row, flush=True)
