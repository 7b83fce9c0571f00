"""Trained sections, kept by the content of everything that they depend on."""

import hashlib
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from grammarc.analysis.scope import Scope
from grammarc.analysis.section import Section
from grammarc.analysis.training import columns_of
from grammarc.compiler.context import Context
from grammarc.compiler.corpus import suppliers
from grammarc.core import limits
from grammarc.core.errors import GrammarcError, InputError
from grammarc.core.files import DRAFTS
from grammarc.core.text import nfc
from grammarc.runtime.storage import from_bytes, read_sections, to_bytes, write_sections
from grammarc.runtime.tables import Tables
from grammarc.syntax.labelling_nodes import Template
from grammarc.syntax.nodes import Directive, Statement
from grammarc.syntax.statements import bare_text

_ENTRIES = f"{'?' * 64}.trained"
# Those whose results training learns from: stems, lemmas, loose matches, topics and rounding.
_LIBRARIES = ("PyStemmer", "simplemma", "rapidfuzz", "scikit-learn", "scipy", "numpy", "numba")


def folder() -> Path | None:
    """None if caching is off."""
    if (chosen := os.environ.get("GRAMMARC_CACHE")) is not None:
        return Path(chosen) if chosen else None
    from platformdirs import user_cache_path

    return user_cache_path("grammarc", appauthor=False)


def cached(context: Context, scope: Scope, train: Callable[[], Tables]) -> Tables:
    """A cache that cannot be read or written only costs time."""
    home, contents = folder(), list(_contents(context.section))
    path = home / f"{_digest([*_ingredients(context, scope), *contents])}.trained" if home else None
    if path:
        with suppress(GrammarcError, ValueError):
            (tables,) = read_sections(path)
            with suppress(OSError):
                os.utime(path)
            return tables
    # Through bytes, so that a fresh section and a cached one are the very same.
    (tables,) = from_bytes(to_bytes([train()]))
    if path and contents == list(_contents(context.section)):  # the data may have changed meanwhile
        with suppress(InputError, OSError):
            _trim(path.parent)  # first too, or writes that are killed again and again would pile up
            write_sections(path, [tables])
            _trim(path.parent)
    return tables


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()


def _ingredients(context: Context, scope: Scope) -> Iterator[bytes]:
    section = context.section
    yield _software()
    text = "\n".join(_meaning(section.kind, each) for each in section.statements)
    for name, statement in reversed(scope.let_statements.items()):
        text += "\n" + bare_text(section.kind, statement.text) if name in nfc(text) else ""
    # Which file a rule is in decides the start symbol.
    depths = [section.depths[each.path] for each in section.statements]
    yield ascii((section.kind, section.name, sorted(section.reads), text, depths)).encode()
    yield bytes(["unparsed-data" in section.allowed])
    yield ascii(
        [each.facts["fields"] for each in context.earlier if each.kind == "chunk" and each.facts["fields"]]
    ).encode()
    is_vectors = section.kind == "vectors"  # which may take a file as raw text, whatever columns it is said to have
    given = [["word"] if is_vectors else columns_of(data) for data in section.data]
    needed = {id(each) for columns in given for each in suppliers(context, columns)}
    lists = section.lists.union(*(each.facts["lists"] for each in context.earlier if id(each) in needed))
    for tables in context.earlier:
        if id(tables) in needed or (tables.kind == "list" and tables.name in lists) or tables.kind == "tokens":
            arrays = {name: array for name, array in tables.arrays.items() if name != "written"}
            yield to_bytes([tables._replace(arrays=arrays)])
    if is_vectors or any(data.format == "text" for data in section.data):
        # A literal such as 'St. Louis' in any section changes where the sentences of raw text end.
        yield ascii(sorted({text for each in context.earlier for text in each.facts["unbroken"]})).encode()
    for data in section.data:
        yield ascii((data.format, data.encoding, len(data.paths))).encode()
        if section.directives.get("by-file"):
            yield ascii([Path(path).name for path in data.paths]).encode()


def _contents(section: Section) -> Iterator[bytes]:
    for path in (path for data in section.data for path in data.paths):
        try:
            with Path(path).open("rb") as stream:
                yield hashlib.file_digest(stream, "sha256").digest()
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None


def _meaning(kind: str, statement: Statement) -> str:
    node = statement.node
    if isinstance(node, Template):
        is_verbatim = bool(node.line)  # a CRF++ line has its own rule for comments
    else:  # the source of what is learnt quotes these, comments and all
        is_verbatim = kind == ("grammar" if isinstance(node, Directive) else "brill")
    return statement.text.strip() if is_verbatim else bare_text(kind, statement.text)


@cache
def _software() -> bytes:
    """Any change to grammarc or its libraries may change what it learns, and Python brings its own Unicode tables."""
    package = Path(__file__).parents[1]
    files = sorted(path for pattern in ("*/**/*.py", "*/*.lark") for path in package.glob(pattern))
    versions = [[each.version for each in metadata.distributions(name=name)] for name in _LIBRARIES]
    return _digest([ascii((sys.version_info[:2], versions)).encode(), *map(Path.read_bytes, files)]).encode()


def _trim(home: Path) -> None:
    """Drafts count too. The newest file stays, whatever its size."""
    files = []
    for path in [*home.glob(_ENTRIES), *home.glob(DRAFTS)]:
        with suppress(FileNotFoundError):  # another compile has just moved it
            files.append((path.stat(), path))
    size = 0
    for number, (status, path) in enumerate(sorted(files, key=lambda each: -each[0].st_mtime)):
        if (size := size + status.st_size) > limits.CACHE_BYTES and number:
            path.unlink(missing_ok=True)
