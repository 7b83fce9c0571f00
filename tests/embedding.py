"""Work that touches every kind of section, and ways to share it out.

`python -m tests.embedding WAY MODEL...` pickles the answers to standard output. Only a new process is really cold.
"""

import gc
import multiprocessing
import pickle
import random
import sys
import threading
import time
import warnings
from array import array
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import cycle

import grammarc
from grammarc.runtime.kernels import jit

TASKS = range(16)
_KNOWN = "the a cat dog runs naps to book NYC Bostn San Diego Arbeitszimmer Cafés walk shop cup of tea can't Dr. 2"


def texts(task, count):
    """Half of the words are new, so that caches are written to throughout."""
    pick = random.Random(task)

    def word():
        if pick.random() < 0.5:
            return pick.choice(_KNOWN.split())
        return "".join(pick.choices("abdeiklnorstuäB", k=pick.randint(2, 7))) + pick.choice(
            ["", "s", "ing", "'s", "-x"]
        )

    return [" ".join(word() for _ in range(pick.randint(2, 7))) for _ in range(count)]


def answers(models, task, count=12, threads=1):
    """As the library gives them, so that a pool has to pickle them."""
    every, english = models
    given = texts(task, count)
    found = [every.run(given, confidence=True, threads=threads), english(". ".join(given), threads=threads)]
    found.append(every.parser("induced").parse_many([*given, "a yak naps"], threads=threads))
    found.append(every.chunker("towns").spans_many(given, threads=threads))
    found.append(english.tagger("upos").tag_many(given, threads=threads))
    found.append(every.dependency_parser().parse_many(given, threads=threads))
    found += [every.tagger(name).nbest(given[0], 3) for name in ("trigram", "spans", "maxent")]
    found += [every.language_model("orders").logprob_many(given), every.language_model("language").identify_many(given)]
    found += [every.vectorizer(name).similarity(given, ["a cup of tea"]).tolist() for name in ("terms", "lsa", "lda")]
    for name, text in [("trips", f"fly {task} to New York"), ("agreeing", "dog bark"), ("headed", "2 dogs chaze cats")]:
        parser = every.parser(name)
        found += [parser.count(text), parser.logprob(text)]
        try:
            found.append(parser.parse(text))
        except grammarc.NoParse as error:
            found.append(error)
    return found


def plain(value):
    """All that a result holds, as one flat list. The results' own `==` leaves out scores and captures."""
    if isinstance(value, grammarc.Tree):
        return [str(value), *plain([(tree.logprob, tree.captures) for tree in value.subtrees()])]
    if isinstance(value, grammarc.Sentence):
        return plain([getattr(value, name) for name in value.__slots__])
    if isinstance(value, Exception):
        return [type(value).__name__, str(value), *plain(vars(value))]
    if isinstance(value, dict):
        return plain(list(value.items()))
    if isinstance(value, list | tuple | array):
        return [type(value).__name__, len(value), *(each for item in value for each in plain(item))]
    return [value]


def serial(models):
    return [answers(models, task) for task in TASKS]


def threads(models):
    start = threading.Barrier(8)
    with ThreadPoolExecutor(8, initializer=start.wait) as pool:
        return list(pool.map(partial(answers, models), TASKS))


def spawn(models):
    with multiprocessing.get_context("spawn").Pool(2) as pool:
        return pool.map(partial(answers, models), TASKS)


def fork(models):
    with multiprocessing.get_context("fork").Pool(2, _inherit, [models]) as pool:
        return pool.map(_inherited_answers, TASKS)


def fork_after_threads(models):
    threads(models)
    answers(models, -1, count=450, threads=4)
    return fork(models)


def fork_during_threads(models):
    """Several forks, while other threads build indexes, load kernels and run batches."""
    # Python cannot fork safely in the middle of an import, so a copy of the models has the modules loaded first.
    jit.Budget.seconds = float("inf")
    answers(pickle.loads(pickle.dumps(models)), -1, count=2)
    jit.Budget.seconds = 0.01
    done = threading.Event()

    def keep_busy(task):
        while not done.is_set():
            answers(models, task := task - 4, count=210, threads=2)

    with ThreadPoolExecutor(2) as busy, ExitStack() as pools:
        running = [busy.submit(keep_busy, task) for task in range(2)]
        try:
            while "numba" not in sys.modules and not running[0].done():  # its import has not begun
                time.sleep(0.001)
            forked = []
            for _ in range(4):
                forked.append(pools.enter_context(multiprocessing.get_context("fork").Pool(1, _inherit, [models])))
                time.sleep(0.05)
        finally:
            done.set()
        for each in running:
            each.result()
        return [pool.apply_async(_inherited_answers, [task]).get(180) for task, pool in zip(TASKS, cycle(forked))]


_inherited = []


def _inherit(models):
    _inherited[:] = models


def _inherited_answers(task):
    assert gc.isenabled()
    return answers(_inherited, task, threads=2)


if __name__ == "__main__":
    way, *paths = sys.argv[1:]
    loaded = [grammarc.load(path) for path in paths]
    assert jit.interpreting() and "numba" not in sys.modules
    if way == "threads":
        sys.setswitchinterval(1e-6)
    result = globals()[way](loaded)
    assert gc.isenabled()
    assert ("ignore", None, Warning, None, 0) not in warnings.filters
    assert way in ("fork", "spawn") or not jit.interpreting()
    pickle.dump(result, sys.stdout.buffer)
