"""Tests in real editors, run by `make test-editors`. Each skips, and says why, if its programs are not on PATH."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.highlighting import SAMPLE


@pytest.fixture(scope="session")
def needs():
    def check(*programs):
        if missing := [program for program in programs if not shutil.which(program)]:
            pytest.skip(f"not on PATH: {', '.join(missing)}")

    return check


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A folder to work in, with none of the user's settings, and with this environment's server on PATH."""
    for name in ("CONFIG", "DATA", "STATE", "CACHE"):
        monkeypatch.setenv(f"XDG_{name}_HOME", str(tmp_path / name.lower()))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    work = tmp_path / "work"
    work.mkdir()
    monkeypatch.chdir(work)
    (work / "sample.grm").write_text(SAMPLE, "utf-8")
    (work / "typo.grm").write_text("S->'😀' Nuon\nNoun -> 'cats'\n", "utf-8")
    return work


@pytest.fixture
def run(home):
    def output(*command):
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", timeout=300)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return output
