"""Checking a file that somebody else wrote: it reads no other file, and cannot excuse or test itself."""

import re
import stat
from collections.abc import Iterable
from pathlib import Path

from grammarc.analysis.program import Program, analyse
from grammarc.analysis.sources import Document, Sources
from grammarc.core.diagnostics import CompileError, diagnostic
from grammarc.core.errors import InputError
from grammarc.core.kinds import KINDS, directives_of
from grammarc.syntax.nodes import Directive, Statement

_READERS = {name for kind in KINDS for name, each in directives_of(kind).items() if each.argument in ("file", "data")}
_ALLOW = re.compile(r"\s*%\s*allow(?![\w-])")


def analysed(path: str, encoding: str, allow: Iterable[str]) -> Program:
    try:
        mode = Path(path).lstat().st_mode
    except OSError as error:
        raise InputError(f"cannot read it: {(error.strerror or '').lower()}") from None
    if stat.S_ISDIR(mode):
        raise InputError("it is a folder; add /* for the files in it")
    if not stat.S_ISREG(mode):
        raise InputError("it is a link, which is not followed" if stat.S_ISLNK(mode) else "it is not a plain file")
    return analyse(path, encoding=encoding, allow=allow, reader=_Sealed)


class _Sealed(Sources):
    def _document(self, text: str, path: str, importer: Document | None) -> Document:
        """Nothing has acted on a statement yet, so no path that one names is even looked up."""
        blocks = [
            block._replace(statements=[each for each in block.statements if not _ALLOW.match(each.text)])
            for block in super()._document(text, path, importer).blocks
            if block.kind != "test"
        ]
        for statement in (each for block in blocks for each in block.statements if _reads(each)):
            message = f"a submission cannot use `%{statement.node.name.text}`: it must be all in one file"
            raise CompileError([diagnostic("bad-directive", message, statement.place())])
        return Document(path, blocks, importer)


def _reads(statement: Statement) -> bool:
    return isinstance(statement.node, Directive) and statement.node.name.text in _READERS
