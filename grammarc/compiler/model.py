"""Source to model."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from grammarc.analysis.program import TEXT_PATH, Program, analyse
from grammarc.analysis.section import Section
from grammarc.core.diagnostics import CompileError, diagnostic
from grammarc.core.errors import LimitError
from grammarc.core.files import PathLike
from grammarc.core.kinds import code_for
from grammarc.core.memory import collector_paused
from grammarc.runtime.model import Model
from grammarc.runtime.tables import Tables


@collector_paused()
def compile(path: PathLike, *, encoding: str = "utf-8", allow: Iterable[str] = ()) -> Model:
    """Checks and compiles a file. Raises CompileError, which holds every diagnostic."""
    return build(analyse(os.fspath(path), encoding=encoding, allow=allow))


def compile_text(text: str, *, allow: Iterable[str] = ()) -> Model:
    """As `compile`, for source in a string. Its paths are relative to the working directory."""
    return build(analyse(TEXT_PATH, text, allow=allow))


@collector_paused()
def build(program: Program) -> Model:
    program.require_no_errors()
    sections = []
    for section, checked in program.sections:
        try:
            facts, arrays = code_for("compiler", section.kind).tables(checked)
        except LimitError as error:
            raise CompileError([*program.diagnostics, diagnostic("too-large", str(error), section.place)]) from None
        arrays["written"] = np.frombuffer(_written(section, program.path), np.uint8)
        sections.append(Tables(section.kind, section.name, facts, arrays))
    return Model(sections)


def _written(section: Section, root: str) -> bytes:
    """The statements, with paths that say nothing of the machine that compiled them."""
    relative = {path: Path(os.path.relpath(path, Path(root).parent)).as_posix() for path in section.depths}
    return json.dumps([(relative[found.path], found.line, found.text) for found in section.statements]).encode()
