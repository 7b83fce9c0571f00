"""Each install is read-only, as is its user's home, and runs under an ASCII locale."""

import json
import os
import pickle
import shutil
import subprocess
import tempfile
import threading
import tomllib
from pathlib import Path

import pytest

import grammarc
from tests import embedding
from tests.install.conftest import PYTHONS, ROOT, run, uv

GRAMMAR = "%import 'wörter.grm'\nS -> N 'wächst'\n\ntest main:\n    accept 'Bär wächst'\n    accept 'wächst Bär'\n"
ENGLISH = "%import english\nchunk phrases:\n    NP: {<DT>? <JJ>* <NN.*>+}\n"
NOBODY = {"user": "nobody", "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}  # nothing binds root
SOURCES = [*((source, python) for python in PYTHONS for source in ("wheel", "git")), ("oldest", PYTHONS[0])]


class User:
    def __init__(self, venv, folder):
        self.venv, self.folder = venv, folder
        ascii = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
        environment = {"PATH": str(venv / "bin"), "HOME": str(venv / "home"), **ascii}
        self.options = {"cwd": folder, "env": environment, **NOBODY}

    def run(self, *command, given="", status=0):
        done = subprocess.run(command, input=given.encode(), capture_output=True, **self.options)
        assert done.returncode == status and b"Traceback" not in done.stderr, done.stderr.decode()
        return (done.stdout + done.stderr).decode()


@pytest.fixture(scope="module", params=SOURCES, ids="-".join)
def venv(request, outside, clone, dist):
    source, python = request.param
    venv = outside / f"venv{request.param_index}"
    (wheel,) = dist.glob("*.whl")
    if source == "git":
        run(python, "-m", "venv", venv)
        run(venv / "bin/pip", "install", "--quiet", f"git+{clone.as_uri()}")
    else:
        uv("venv", "--python", shutil.which(python), venv)
        # Copies, since links would share their permissions with uv's cache.
        install = ["pip", "install", "--python", venv, "--link-mode", "copy", "--compile-bytecode"]
        if source == "oldest":
            wanted = ["-r", clone / "pyproject.toml", "--extra", "lemma", "--extra", "vectors"]
            uv(*install, "--resolution", "lowest-direct", "--only-binary", ":all:", *wanted)
        uv(*install, f"{wheel}[lemma,vectors]")
    (venv / "home").mkdir()
    run("chmod", "-R", "a+rX,a-w", venv)
    yield venv
    run("chmod", "-R", "u+w", venv)
    shutil.rmtree(venv)


@pytest.fixture
def user(venv, outside):
    folder = Path(tempfile.mkdtemp(prefix="Büro ", dir=outside))
    folder.chmod(0o777)
    for name, text in {"größe.grm": GRAMMAR, "wörter.grm": "N -> 'Bär'\n", "english.grm": ENGLISH}.items():
        (folder / name).write_text(text, "utf-8")
    return User(venv, folder)


def test_the_conditions_are_as_hard_as_they_claim(user):
    script = (
        "import grammarc, os, sys; (own,) = grammarc.__path__;"
        "print(own.startswith(sys.prefix), os.access(own, os.W_OK), os.access(os.environ['HOME'], os.W_OK),"
        "sys.getfilesystemencoding())"
    )
    assert user.run("python", "-c", script) == "True False False ascii\n"


@pytest.mark.parametrize("program", ["grammarc", "grammarc-lsp"])
def test_version(user, clone, program):
    version = tomllib.loads((clone / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    assert user.run(program, "--version") == f"{program} {version}\n"


def test_compile_parse_and_grade(user):
    assert user.run("grammarc", "compile", "größe.grm") == "wrote größe.grmc\n"
    assert user.run("grammarc", "parse", "größe.grmc", "Bär wächst") == "(S (N Bär) wächst)\n"
    assert user.run("grammarc", "parse", "größe.grm", given="Bär wächst\n") == "(S (N Bär) wächst)\n"
    assert "did you mean 'wächst'?" in user.run("grammarc", "parse", "größe.grmc", "Bär wächts", status=1)
    (user.folder / "Zoë.grm").write_text("S -> 'Bär' 'wächst' | 'wächst' 'Bär'", "utf-8")
    graded = user.run("grammarc", "test", "größe.grm", "--against", "Zoë.grm")
    assert "Zoë.grm" in graded and "2/2" in graded


def test_english(user):
    (user.folder / "café.txt").write_text("The café can’t open.", "utf-8")
    user.run("grammarc", "run", "english.grm", "café.txt", "-o", "café.jsonl")
    assert "The café" in (user.folder / "café.jsonl").read_text("utf-8")
    found = user.run("grammarc", "run", "english.grm", "--to", "tagged", given="The café isn’t new.")
    assert found == "The/DT café/NN is/VBZ n’t/RB new/JJ ./.\n"


def test_the_library_finds_an_import_by_its_utf8_name(user):
    script = "import grammarc, sys; print(grammarc.compile(sys.argv[1]).parser().count('B\\xe4r w\\xe4chst'))"
    assert user.run("python", "-c", script, "größe.grm") == "1\n"


def test_every_kind_trains_and_runs_with_no_cache(user, clone):
    if not any(user.venv.glob("lib/*/site-packages/sklearn")):
        pytest.skip("this install has no extras")
    (user.folder / "lemma.grm").write_text("%let base = lemma(word)\n", "utf-8")
    assert user.run("grammarc", "run", "lemma.grm", "--to", "conll", given="mice").split() == ["mice", "mouse"]
    user.run("grammarc", "compile", clone / "tests/formats/1.grm", "-o", "trained.grmc")
    assert grammarc.load(user.folder / "trained.grmc").tagger("perceptron").tag("the runs end") == ["D", "N", "V"]
    user.run("grammarc", "compile", "english.grm")
    paths = [clone / "tests/formats/1.grmc", user.folder / "english.grmc"]
    shutil.copy(ROOT / "tests/embedding.py", user.folder)
    found = pickle.loads(subprocess.check_output(["python", "embedding.py", "threads", *paths], **user.options))
    expected = embedding.serial([grammarc.load(path) for path in paths])
    assert embedding.plain(found) == pytest.approx(embedding.plain(expected))


def test_the_server_checks_and_its_worker_runs_tests(user):
    def send(method, params, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}, ensure_ascii=False).encode()
        server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        server.stdin.flush()

    def until(wanted):
        while True:
            headers = dict(line.split(b": ") for line in iter(lambda: server.stdout.readline().strip(), b""))
            if wanted(message := json.loads(server.stdout.read(int(headers[b"Content-Length"])))):
                return message

    uri = (user.folder / "größe.grm").as_uri()
    with subprocess.Popen(["grammarc-lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, **user.options) as server:
        (deadline := threading.Timer(120, server.kill)).start()
        try:
            send("initialize", {"capabilities": {}, "rootUri": user.folder.as_uri()}, id=1)
            until(lambda message: message.get("id") == 1)
            send("initialized", {})
            document = {"uri": uri, "languageId": "grm", "version": 1, "text": GRAMMAR}
            send("textDocument/didOpen", {"textDocument": document})
            published = until(lambda message: message.get("params", {}).get("diagnostics"))["params"]
            (fault,) = published["diagnostics"]
            assert (published["uri"], fault["code"], fault["range"]["start"]["line"]) == (uri, "failed-test", 5)
            send("textDocument/definition", {"textDocument": document, "position": {"line": 1, "character": 5}}, id=2)
            (place,) = until(lambda message: message.get("id") == 2)["result"]
            assert place["uri"] == (user.folder / "wörter.grm").as_uri()
            send("shutdown", None, id=3)
            until(lambda message: message.get("id") == 3)
            send("exit", None)
            assert server.wait() == 0
        finally:
            deadline.cancel()
