"""Source to model."""

import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from grammarc.analysis.program import TEXT_PATH, Program, analyse
from grammarc.compiler.context import Context, json_array
from grammarc.core.diagnostics import CompileError, diagnostic
from grammarc.core.errors import LimitError
from grammarc.core.files import PathLike
from grammarc.core.kinds import code_for
from grammarc.core.memory import collector_paused
from grammarc.runtime.model import Model
from grammarc.runtime.tables import Tables
from grammarc.syntax.nodes import Statement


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
    context = Context(program.scope.checked.get(("tokens", "tokens"), []))
    for section, checked in program.sections:
        if section.kind == "test":
            continue
        context.name = section.name
        try:
            facts, arrays = code_for("compiler", section.kind).tables(checked, context)
        except LimitError as error:
            raise CompileError([*program.diagnostics, diagnostic("too-large", str(error), section.place)]) from None
        facts["reads"] = sorted(section.reads)
        arrays["written"] = _written(section.statements, program.path)
        sections.append(Tables(section.kind, section.name, facts, arrays))
    for name, (statement, meaning) in program.scope.lets.items():
        if isinstance(meaning, list) and len(meaning) == 1 and meaning[0][1] == range(1):
            facts = {"value": meaning[0][0], "reads": []}
            sections.append(Tables("let", name, facts, {"written": _written([statement], program.path)}))
    return Model(sections)


def _written(statements: list[Statement], root: str) -> NDArray[np.uint8]:
    """The statements, with paths that say nothing of the machine that compiled them."""
    paths = {found.path for found in statements}
    relative = {path: Path(os.path.relpath(path, Path(root).parent)).as_posix() for path in paths}
    return json_array([(relative[found.path], found.line, found.text) for found in statements])
