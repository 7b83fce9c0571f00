"""The last commit, built and installed as a user would."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PYTHONS = os.environ.get("PYTHONS", sys.executable).split()


def run(*command, **options):
    """With nothing of the checkout on Python's path."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return subprocess.run(command, env=environment, **{"check": True} | options)


def uv(*arguments):
    run(sys.executable, "-m", "uv", "--quiet", *arguments)


@pytest.fixture(scope="session")
def outside():
    """Unlike pytest's own folders, one that another user can enter."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder).resolve()


@pytest.fixture(scope="session")
def clone(outside):
    run("git", "clone", "--quiet", ROOT, outside / "clone")
    return outside / "clone"


@pytest.fixture(scope="session")
def dist(outside, clone):
    """The wheel is built from the sdist, and that in a clone which has been worked in."""
    for junk in ["grammarc/__pycache__/a.nbi", "examples/a.grmc", ".venv/a.py", ".mypy_cache/a", "build/a", "data/a"]:
        (clone / junk).parent.mkdir(exist_ok=True)
        (clone / junk).touch()
    uv("build", "--python", sys.executable, "--out-dir", outside / "dist", clone)
    return outside / "dist"
