"""A compile that fails, is stopped or has a rival leaves the model and the training cache usable."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import grammarc
from grammarc.core import limits

resource = pytest.importorskip("resource")

# The command, which stops at a call of the function that is named first, says so, and goes on when it is told to.
PAUSING = """
import pkgutil, sys
from grammarc.cli.app import main

owner, name = sys.argv.pop(1).rsplit(".", 1)
owner, turn = pkgutil.resolve_name(owner), int(sys.argv.pop(1))
real = getattr(owner, name)

def pausing(*arguments):
    global turn
    if not (turn := turn - 1):
        print("paused", flush=True)
        sys.stdin.readline()
    return real(*arguments)

setattr(owner, name, pausing)
main()
"""
MOMENTS = {
    "training": ("grammarc.compiler.lexicon.tables", "1"),
    "writing the cache": ("os.fsync", "1"),
    "writing the model": ("os.fsync", "2"),
}


@pytest.fixture(autouse=True)
def _compiled_once_and_then_changed(files, tmp_path, monkeypatch):
    monkeypatch.setenv("GRAMMARC_CACHE", str(tmp_path / "cache"))
    files({"a.grm": "lexicon tag:\n    %train 'a.txt' word tag", "a.txt": "cat OLD\n"})
    grammarc.compile("a.grm").save("a.grmc")
    files({"a.txt": "cat NEW\n"})


@pytest.fixture
def paused():
    children = []

    def start(moment):
        child = subprocess.Popen(
            [sys.executable, "-c", PAUSING, *MOMENTS[moment], "compile", "a.grm"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits SIG_IGN
        )
        children.append(child)
        assert child.stdout.readline() == "paused\n"
        return child

    yield start
    for child in children:
        with child:
            child.kill()


def tag(model):
    return model.run(["cat"])[0]["tag"][0]


def drafts():
    return list(Path().rglob(".*.grammarc"))


def assert_cache_is_usable():
    assert tag(grammarc.compile("a.grm")) == "NEW"
    entries = {path: path.stat().st_ino for path in Path("cache").glob("*.trained")}
    for label in ("OLD", "NEW"):
        Path("a.txt").write_text(f"cat {label}\n")
        assert tag(grammarc.compile("a.grm")) == label
    assert {path: path.stat().st_ino for path in Path("cache").glob("*.trained")} == entries, "it trained again"


def on_a_full_disk(*arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    return subprocess.run([sys.executable, "-B", *arguments], capture_output=True, text=True, preexec_fn=cap)


def test_a_full_disk():
    done = on_a_full_disk("-m", "grammarc", "compile", "a.grm")
    assert (done.returncode, done.stderr) == (1, "error: cannot write a.grmc: File too large\n")
    assert tag(grammarc.load("a.grmc")) == "OLD" and not drafts()
    assert_cache_is_usable()


def test_a_full_disk_does_not_stop_a_job_that_only_caches_on_it(monkeypatch, tmp_path):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "kernels"))
    script = (
        "import grammarc; from grammarc.runtime.kernels import jit; jit.Budget.seconds = 0;"
        "model = grammarc.compile_text(open('a.grm').read() + '\\nbrill tag:\\n NEW -> NEWER if first');"
        "print(*model.run(['cat'])[0]['tag'])"
    )
    done = on_a_full_disk("-c", script)
    assert (done.stdout, done.stderr) == ("NEWER\n", "")


@pytest.mark.parametrize("moment", MOMENTS)
def test_ctrl_c(moment, paused):
    child = paused(moment)
    child.send_signal(signal.SIGINT)
    assert child.communicate()[1].strip() == "Aborted!" and child.returncode == 1
    assert tag(grammarc.load("a.grmc")) == "OLD" and not drafts()
    assert_cache_is_usable()


@pytest.mark.parametrize("moment", MOMENTS)
def test_a_kill(moment, paused):
    child = paused(moment)
    child.kill()
    child.wait()
    assert tag(grammarc.load("a.grmc")) == "OLD"
    assert_cache_is_usable()


@pytest.mark.parametrize("moment", MOMENTS)
def test_two_compiles_at_once(moment, paused, cli):
    first = paused(moment)
    assert cli("compile", "a.grm").returncode == 0
    second = Path("a.grmc").read_bytes()
    assert first.communicate("\n")[1] == "wrote a.grmc\n"
    assert Path("a.grmc").read_bytes() == second and tag(grammarc.load("a.grmc")) == "NEW" and not drafts()
    assert_cache_is_usable()


def test_data_that_changes_during_training_is_not_cached_as_the_old(paused):
    child = paused("training")
    Path("a.txt").write_text("cat MEANWHILE\n")
    child.communicate("\n")
    Path("a.txt").write_text("cat NEW\n")
    assert_cache_is_usable()


def test_the_draft_of_a_killed_compile_counts_towards_the_bound(paused):
    child = paused("writing the cache")
    child.kill()
    child.wait()
    (draft,) = drafts()
    os.truncate(draft, limits.CACHE_BYTES)
    os.utime(draft, (0, 0))
    assert tag(grammarc.compile("a.grm")) == "NEW" and not drafts()
