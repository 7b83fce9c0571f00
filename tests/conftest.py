import os
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

from grammarc.runtime.kernels import jit

settings.register_profile(
    "quick", max_examples=150, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("quick"), max_examples=5000, derandomize=False)
settings.load_profile("quick")


@pytest.fixture(autouse=True, scope="session")
def _own_training_cache(tmp_path_factory):
    os.environ["GRAMMARC_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def _compiled_by_default(monkeypatch):
    monkeypatch.setattr(jit.Budget, "seconds", 0)


@pytest.fixture(params=["interpreted", "compiled"])
def both_engines(request, monkeypatch, _compiled_by_default):
    monkeypatch.setattr(jit.Budget, "seconds", float("inf") if request.param == "interpreted" else 0)


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Writes files into an empty working directory."""
    monkeypatch.chdir(tmp_path)

    def write(contents):
        for name, content in contents.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    return write


@pytest.fixture
def cli():
    def run(*arguments, given=""):
        data = given if isinstance(given, bytes) else given.encode()
        done = subprocess.run([sys.executable, "-m", "grammarc", *arguments], input=data, capture_output=True)
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in done.stderr
        return done

    return run
