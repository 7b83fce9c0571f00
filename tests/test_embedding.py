"""One model under threads and process pools gives what it gives alone."""

import gc
import multiprocessing
import pickle
import subprocess
import sys
import threading
import time
import warnings
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import pytest

import grammarc
from tests import embedding
from tests.embedding import plain

ROOT = Path(__file__).parents[1]
ENGLISH = "%import english\nchunk phrases:\n    NP: {<DT>? <JJ>* noun=[upos = NOUN | PROPN and word != @stopword]+}"
needs_fork = pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    english = tmp_path_factory.mktemp("embedding") / "english.grmc"
    grammarc.compile_text(ENGLISH).save(english)
    return [ROOT / "tests/formats/1.grmc", english]


def in_a_new_process(way, paths):
    done = subprocess.run(
        [sys.executable, "-m", "tests.embedding", way, *paths], cwd=ROOT, capture_output=True, timeout=300
    )
    assert done.returncode == 0 and b"Traceback" not in done.stderr, done.stderr.decode()
    return plain(pickle.loads(done.stdout))


@pytest.fixture
def serial(paths):
    """Never pickled."""
    return plain(embedding.serial([grammarc.load(path) for path in paths]))


@pytest.fixture
def quick_switches():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(usual)


@pytest.mark.parametrize(
    "way",
    [
        "threads",
        "spawn",
        *(pytest.param(way, marks=needs_fork) for way in ("fork", "fork_after_threads", "fork_during_threads")),
    ],
)
def test_a_cold_model_gives_the_serial_results(way, paths, serial):
    assert in_a_new_process(way, paths) == serial


def test_batches_on_eight_threads_give_the_serial_results(paths, quick_switches):
    many, one = ([grammarc.load(path) for path in paths] for _ in range(2))
    assert plain(embedding.answers(many, 0, 1700, threads=8)) == plain(embedding.answers(one, 0, 1700, threads=1))


@pytest.fixture
def switch_at_every_line():
    """A switch interval, however short, seldom hits a window of two lines."""

    def trace(frame, event, argument):
        if frame.f_globals.get("__name__", "").startswith("grammarc.core."):
            time.sleep(1e-6)
            return trace

    usual = threading.gettrace()
    threading.settrace(trace)
    yield
    threading.settrace(usual)


def test_threads_leave_the_collector_and_the_warning_filters_alone(switch_at_every_line):
    source = "lexicon tag:\n    * -> A | B\nconstraints tag:\n    select <A.*> if first"
    saved, filters = pickle.dumps(grammarc.compile_text(source)), list(warnings.filters)

    def use(_):
        return pickle.loads(saved)("one two")[0]["tag"]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(use, range(200))) == [["A", "A"]] * 200
    assert (gc.isenabled(), warnings.filters) == (True, filters)


@needs_fork
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_child_forked_during_a_batch_has_its_collector_on():
    begun, forked = threading.Event(), threading.Event()

    def sentences():
        begun.set()
        forked.wait()
        yield "a"

    with ThreadPoolExecutor(1) as busy:
        busy.submit(grammarc.compile_text("S -> 'a'").run, sentences())
        begun.wait()
        with multiprocessing.get_context("fork").Pool(1) as pool:
            forked.set()
            assert pool.apply(gc.isenabled)


@pytest.fixture(scope="module")
def pool():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        yield pool


def test_deep_trees_come_back(pool):
    model, words = grammarc.compile_text("S -> first='a' S [0.5] | 'b'"), ["a"] * 1200 + ["b"]
    assert len(words) > sys.getrecursionlimit()
    assert plain(pool.submit(model.parser().parse, words).result()) == plain(model.parser().parse(words))
    assert plain(pool.submit(model.run, [words]).result()) == plain(model.run([words]))


@pytest.mark.parametrize(
    ("kind", "call", "argument"),
    [
        (grammarc.NoParse, grammarc.compile_text("S -> 'the' 'dogs'").parser().parse, "the dgos"),
        (grammarc.LimitError, grammarc.compile_text("S -> 'a'+").parser().parse, "a " * 3000),
        (grammarc.InputError, grammarc.compile_text("S -> <A>").parser().parse, "untagged"),
        (grammarc.CompileError, grammarc.compile_text, "S -> Noun | 'a' | 'a'\nNuon -> 'b'"),
        (grammarc.ModelFileError, grammarc.load, "none.grmc"),
    ],
    ids=lambda value: value.__name__ if isinstance(value, type) else "",
)
def test_errors_come_back_whole(pool, kind, call, argument):
    with pytest.raises(kind) as here:
        call(argument)
    assert plain(pool.submit(call, argument).exception()) == plain(here.value)
