import sys
from pathlib import Path

from tests.install.conftest import run


def test_pre_commit_formats_and_checks(clone, files, monkeypatch, tmp_path_factory):
    def hooks():
        run("git", "add", ".")
        done = run(sys.executable, "-m", "pre_commit", "run", check=False, capture_output=True, text=True)
        return done.returncode, done.stdout

    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path_factory.mktemp("pre-commit")))
    commit = run("git", "rev-parse", "HEAD", cwd=clone, capture_output=True, text=True).stdout.strip()
    config = (clone / "docs/install.md").read_text("utf-8").split("```yaml\n")[1].split("```")[0]
    config = config.replace("/path/to/grammarc", str(clone)).replace("COMMIT", commit)
    files({".pre-commit-config.yaml": config, "a.grm": "S->Noun\n", "setup.cfg": "[not a grammar]\n"})
    run("git", "init", "--quiet")
    status, said = hooks()
    assert status == 1 and "formatted a.grm" in said and "`Noun` has no rule" in said, said
    assert Path("a.grm").read_text("utf-8") == "S -> Noun\n"
    files({"a.grm": "S -> 'a'\n"})
    status, said = hooks()
    assert (status, said.count("Passed")) == (0, 2), said
