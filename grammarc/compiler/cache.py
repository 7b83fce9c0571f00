"""Trained sections, kept by the content of everything that they depend on."""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from grammarc.analysis.scope import Scope
from grammarc.analysis.training import columns_of
from grammarc.compiler.context import Context
from grammarc.compiler.corpus import suppliers
from grammarc.core import limits
from grammarc.core.errors import GrammarcError, InputError
from grammarc.runtime.storage import from_bytes, read_sections, to_bytes, write_sections
from grammarc.runtime.tables import Tables
from grammarc.syntax.labelling_nodes import Template
from grammarc.syntax.nodes import Statement
from grammarc.syntax.statements import without_comment


def folder() -> Path | None:
    """None if caching is off."""
    if (chosen := os.environ.get("GRAMMARC_CACHE")) is not None:
        return Path(chosen) if chosen else None
    from platformdirs import user_cache_path

    return user_cache_path("grammarc", appauthor=False)


def cached(context: Context, scope: Scope, train: Callable[[], Tables]) -> Tables:
    """A cache that cannot be read or written only costs time."""
    home, key = folder(), _key(context, scope)
    path = home / f"{key}.trained" if home else None
    if path:
        with suppress(GrammarcError, ValueError):
            (tables,) = read_sections(path)
            with suppress(OSError):
                path.touch()
            return tables
    # Through bytes, so that a fresh section and a cached one are the very same.
    (tables,) = from_bytes(to_bytes([train()]))
    if path and key == _key(context, scope):  # the data may have changed meanwhile
        with suppress(InputError, OSError):
            write_sections(path, [tables])
            _trim(path.parent)
    return tables


def _key(context: Context, scope: Scope) -> str:
    digest = hashlib.sha256()
    for part in _ingredients(context, scope):
        digest.update(hashlib.sha256(part).digest())
    return digest.hexdigest()


def _ingredients(context: Context, scope: Scope) -> Iterator[bytes]:
    section = context.section
    yield _code()
    text = "\n".join(_meaning(each) for each in section.statements)
    for name, (statement, _) in reversed(scope.lets.items()):
        text += "\n" + _meaning(statement) if name in text else ""
    # Which file a rule is in decides the start symbol.
    depths = [section.depths[each.path] for each in section.statements]
    yield ascii((section.kind, section.name, sorted(section.reads), text, depths)).encode()
    yield bytes(["unparsed-data" in section.allowed])
    yield ascii(
        [each.facts["fields"] for each in context.earlier if each.kind == "chunk" and each.facts["fields"]]
    ).encode()
    needed = {id(each) for data in section.data for each in suppliers(context, columns_of(data))}
    lists = section.lists.union(*(each.facts["lists"] for each in context.earlier if id(each) in needed))
    for tables in context.earlier:
        if id(tables) in needed or (tables.kind == "list" and tables.name in lists) or tables.kind == "tokens":
            arrays = {name: array for name, array in tables.arrays.items() if name != "written"}
            yield to_bytes([tables._replace(arrays=arrays)])
    for data in section.data:
        yield ascii((data.format, data.encoding, len(data.paths))).encode()
        if section.directives.get("by-file"):
            yield ascii([Path(path).name for path in data.paths]).encode()
        for path in data.paths:
            try:
                with Path(path).open("rb") as stream:
                    yield hashlib.file_digest(stream, "sha256").digest()
            except OSError as error:
                raise InputError(f"cannot read {path}: {error.strerror}") from None


def _meaning(statement: Statement) -> str:
    if isinstance(statement.node, Template) and statement.node.line:  # which has its own rule for comments
        return statement.text
    return "\n".join(without_comment(line).strip() for line in statement.text.split("\n"))


@cache
def _code() -> bytes:
    """Any change to grammarc may change what it learns."""
    package = Path(__file__).parents[1]
    files = sorted(path for pattern in ("*/**/*.py", "*/*.lark") for path in package.glob(pattern))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).digest()


def _trim(home: Path) -> None:
    entries = sorted(((path.stat(), path) for path in home.glob("*.trained")), key=lambda each: -each[0].st_mtime)
    size = 0
    for number, (status, path) in enumerate(entries):
        if (size := size + status.st_size) > limits.CACHE_BYTES and number:
            path.unlink(missing_ok=True)
