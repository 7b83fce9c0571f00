"""Source to model."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grammarc.analysis import standalone
from grammarc.analysis.program import TEXT_PATH, Program, analyse
from grammarc.analysis.section import Section
from grammarc.compiler.context import Context, Progress, json_array
from grammarc.core import library
from grammarc.core.diagnostics import CompileError, diagnostic
from grammarc.core.errors import InputError, LimitError, NotTrained
from grammarc.core.files import PathLike, relative
from grammarc.core.kinds import KINDS, code_for
from grammarc.core.memory import collector_paused
from grammarc.runtime.model import Model, opened
from grammarc.runtime.storage import naming, read_sections
from grammarc.runtime.tables import Tables
from grammarc.syntax.nodes import Statement


@collector_paused()
def compile(
    path: PathLike, *, encoding: str = "utf-8", allow: Iterable[str] = (), progress: Progress | None = None
) -> Model:
    """Checks, trains and compiles a file. Raises CompileError, which holds every diagnostic."""
    return build(analyse(os.fspath(path), encoding=encoding, allow=allow), progress)


def compile_text(text: str, *, allow: Iterable[str] = (), progress: Progress | None = None) -> Model:
    """As `compile`, for source in a string. Its paths are relative to the working directory."""
    return build(analyse(TEXT_PATH, text, allow=allow), progress)


def build(program: Program, progress: Progress | None = None) -> Model:
    return _build(program, progress or (lambda *_: None), _compiled)


def build_cached(program: Program) -> Model:
    """As `build`, but raises NotTrained rather than train."""

    def refuse(checked: Any, context: Context) -> Tables:
        raise NotTrained(f"{context.section.kind} `{context.name}` is not trained yet; run `grammarc compile`")

    return _build(program, lambda *_: None, refuse)


def _compiled(checked: Any, context: Context) -> Tables:
    section = context.section
    facts, arrays = code_for("compiler", section.kind).tables(checked, context)
    facts["unbroken"] = sorted(context.unbroken)
    return Tables(
        section.kind, section.name, {"reads": sorted(section.reads), "lists": sorted(section.lists)} | facts, arrays
    )


@collector_paused()
def _build(program: Program, progress: Progress, train: Callable[[Any, Context], Tables]) -> Model:
    program.require_no_errors()
    sections: list[Tables] = []
    needs: list[tuple[Tables, standalone.Needs]] = []
    # Lists come before `tokens`, which may use them, and yet their entries are cut as it says.
    tokens = [_compiled(rules, Context(own, [], progress)) for own, rules in program.sections if own.kind == "tokens"]
    for section, checked in program.sections:
        if section.kind == "test":
            continue
        context = Context(section, sections + tokens * (section.kind == "list"), progress)
        try:
            if section.loaded:
                _add(sections, _loaded(section, sections), section)
                continue
            if section.data:
                from grammarc.compiler.cache import cached

                tables = cached(context, program.scope, partial(train, checked, context))
            else:
                tables = _compiled(checked, context)
        except CompileError as error:
            raise CompileError([*program.diagnostics, *error.diagnostics]) from None
        except (LimitError, InputError) as error:
            code = "too-large" if isinstance(error, LimitError) else "bad-data"
            place = section.data[0].place if section.data else section.place
            raise CompileError([*program.diagnostics, diagnostic(code, str(error), place)]) from None
        tables.arrays["written"] = _written(section.statements, program.path)
        needs.append((tables, standalone.of_section(section, checked, program.scope)))
        _add(sections, tables, section)
    for name, (statement, meaning) in program.scope.lets.items():
        if program.scope.lets[name].is_column:
            column = meaning[0][0].column
            facts = {"value": meaning[0][0], "reads": [column] * (column in program.scope.labels), "unbroken": []}
            sections.append(Tables("let", name, facts, {"written": _written([statement], program.path)}))
            needs.append((sections[-1], standalone.of_statements([program.scope.let_statements[name]], program.scope)))
    for tables, own in needs:  # only now, so that they are no part of any cache key
        if any(own):
            tables.arrays["needs"] = json_array(own)
    return Model(sections)


def _add(sections: list[Tables], tables: Tables, section: Section) -> None:
    """A column that the library derives from another is derived again after each change to that one."""
    tables.facts.pop("library", None)  # a loaded section may have had one
    if section.library:
        tables.facts["library"] = section.library
    sections.append(tables)
    latest = {each.name: number for number, each in enumerate(sections) if KINDS[each.kind].turn == 1}
    for number in sorted(latest.values(), reverse=True):
        derived = sections[number]
        if "library" in derived.facts and section.writes(section.name) and section.name in derived.facts["reads"]:
            if not any(derived.name in later.facts["reads"] for later in sections[number + 1 :]):
                del sections[number]
            sections.append(derived)


def _loaded(section: Section, earlier: list[Tables]) -> Tables:
    path = section.loaded or ""
    found = read_sections(path)[section.loaded_number]
    if library.name_of(section.place.path):
        rules = [(library.PREFIX + file, line, text) for file, line, text in found.json("written")]
        found.arrays["written"] = json_array(rules)
        return found
    with naming(path), found.reading():  # from here on it is trusted as if it were compiled here
        found.strings("lists")
        opened([*(each for each in earlier if each.kind == "list"), found])
    return found


def _written(statements: list[Statement], root: str) -> NDArray[np.uint8]:
    """The statements, with paths that say nothing of the machine that compiled them."""
    stored = {path: stored_path(path, root) for path in {found.path for found in statements}}
    return json_array([(stored[found.path], found.line, found.text) for found in statements])


def stored_path(path: str, root: str) -> str:
    """A file's path as the model compiled from `root` has it."""
    if library.name_of(path):
        return library.PREFIX + Path(path).name
    return relative(path, Path(root).parent)
