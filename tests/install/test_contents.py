import email
import tarfile
import zipfile

from tests.install.conftest import run


def tracked(clone, *folders):
    return set(run("git", "ls-files", *folders, cwd=clone, capture_output=True, text=True).stdout.splitlines())


def test_the_wheel_has_both_packages_their_terms_and_nothing_else(clone, dist):
    with zipfile.ZipFile(*dist.glob("*-py3-none-any.whl")) as wheel:
        names = set(wheel.namelist())
        (info,) = {name.partition("/")[0] for name in names if ".dist-info/" in name}
        metadata = email.message_from_bytes(wheel.read(f"{info}/METADATA"))
    packaged = {name for name in names if not name.startswith(info)}
    assert packaged == {name.removeprefix("lsp/") for name in tracked(clone, "grammarc", "lsp")}
    assert {"grammarc/py.typed", "grammarc_lsp/py.typed", "grammarc/stdlib/english.grmc"} <= names
    assert {f"{info}/licenses/LICENSE", f"{info}/licenses/grammarc/stdlib/NOTICE.md"} <= names
    assert metadata["License-Expression"] == "MIT AND CC-BY-SA-4.0"


def test_the_sdist_has_what_git_has(clone, dist):
    with tarfile.open(*dist.glob("*.tar.gz")) as sdist:
        assert {name.partition("/")[2] for name in sdist.getnames()} == tracked(clone) | {"PKG-INFO"}
