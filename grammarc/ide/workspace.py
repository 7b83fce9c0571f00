"""The files that an editor has open, the programs that they belong to, and their diagnostics."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from grammarc.analysis import allow as allowing
from grammarc.analysis.memo import Memo
from grammarc.analysis.program import Program, analyse
from grammarc.analysis.sources import Document, Sources, imported
from grammarc.cfg import graph
from grammarc.core import limits
from grammarc.core.diagnostics import Diagnostic, Place
from grammarc.syntax import statements

_IMPORT = re.compile(r"%[ \t]*import\b(?:\\\s+|[^\r\n])*")
_DIRECTIVE = re.compile(r"%(?:\\\s+|[^\r\n])*")


class View(NamedTuple):
    """A file, as part of the program that it is checked in."""

    program: Program
    document: Document
    text: str


class Workspace:
    """Paths are real paths. A file that others import is checked as part of those, and not on its own."""

    def __init__(self, encoding: str = "utf-8", allow: Iterable[str] = ()) -> None:
        self.encoding, self.allow = encoding, allowing.from_caller(allow)
        self.buffers: dict[str, str] = {}
        self._sources = Sources(encoding, [], self.buffers)
        self._imports: dict[str, list[str]] = {}  # of each open file, and of each .grm file in the folders
        self._programs: dict[str, Program] = {}
        self._memos: dict[str, Memo] = {}

    def edit(self, path: str, text: str | None) -> None:
        """Sets a file's unsaved text. With None, what is on disk counts again."""
        if text is None:
            self.buffers.pop(path, None)
        else:
            self.buffers[path] = text
        self._note_imports(path)
        for root, program in list(self._programs.items()):
            if path in files(program) or any(found.code == "missing-file" for found in program.diagnostics):
                del self._programs[root]

    def scan(self, folders: Iterable[str]) -> None:
        """Forgets what was read from disk, and looks in the folders for files that may import the open ones."""
        self._imports.clear()
        self._programs.clear()
        for path in [*self.buffers, *_sources_in(folders)]:
            self._note_imports(path)

    def may_depend_on(self, paths: Iterable[str]) -> bool:
        """Whether a change on disk to one of these files or folders may matter. Lists and corpora have any name."""
        programs = self.programs()
        sections = [section for program in programs for section in program.scope.sections]
        read = {os.path.realpath(path) for section in sections for data in section.data for path in data.paths}
        # By name too, as a file that is missing has no other trace.
        texts = [self.text(path) for program in programs for path in files(program)]
        named = "\n".join(found[0] for text in texts for found in _DIRECTIVE.finditer(text))
        return any(path.endswith(".grm") or path in read or Path(path).name in named for path in paths)

    def is_current(self, program: Program) -> bool:
        return self._programs.get(program.path) is program

    def text(self, path: str) -> str:
        return self._sources.text(path, Place(path), []) or ""

    def document(self, path: str) -> Document:
        """Read but not checked, unless it is part of a program that has been."""
        known = (each for program in self._programs.values() for each in program.documents if each.path == path)
        return next(known, None) or Document(path, statements.read(self.text(path), path), None)

    @property
    def paths(self) -> list[str]:
        return sorted(self._imports)

    def roots(self, path: str) -> list[str]:
        """The files that lead to this one by imports and that no other imports. Of a cycle, one stands for all."""
        importers: dict[str, list[str]] = {}
        for importer, targets in self._imports.items():
            for target in targets:
                importers.setdefault(target, []).append(importer)
        above = {each: importers.get(each, []) for each in sorted(graph.reach(importers, [path]))}
        tops = (group for group in graph.components(above) if graph.reach(above, group).issubset(group))
        return sorted(map(min, tops))

    def program(self, root: str) -> Program:
        if root not in self._programs:
            memo = self._memos[root] = Memo(self._memos.get(root))
            program = analyse(root, encoding=self.encoding, allow=self.allow, buffers=self.buffers, memo=memo)
            self._programs[root] = program
            memo.finish()
        return self._programs[root]

    def views(self, path: str) -> list[View]:
        """The file in each program that it belongs to."""
        found = [
            View(program, document, self.text(path))
            for program in map(self.program, self.roots(path))
            for document in program.documents
            if os.path.realpath(document.path) == path
        ]
        return found or [View(self.program(path), self.document(path), self.text(path))]

    def programs(self) -> list[Program]:
        """Those that the open files belong to. Others are forgotten."""
        roots = sorted({root for path in self.buffers for root in self.roots(path)})
        self._programs = {root: self.program(root) for root in roots}
        self._memos = {root: self._memos[root] for root in roots}
        return list(self._programs.values())

    def _note_imports(self, path: str) -> None:
        text = self.text(path)
        # From the start of its line, as the match may lie in a comment.
        lines = (text[text.rfind("\n", 0, found.start()) + 1 : found.end()] for found in _IMPORT.finditer(text))
        targets = map(imported, Document(path, statements.read("\n".join(lines), path), None).directives("import"))
        self._imports[path] = [os.path.realpath(target) for target in targets if target]


def files(program: Program) -> list[str]:
    return [os.path.realpath(document.path) for document in program.documents] or [program.path]


def by_file(diagnostics: Iterable[Diagnostic]) -> dict[str, list[Diagnostic]]:
    """Each once, though several programs may share its file."""
    real: dict[str, str] = {}
    found: dict[str, dict[object, Diagnostic]] = {}
    for each in diagnostics:
        if each.path not in real:
            real[each.path] = os.path.realpath(each.path)
        found.setdefault(real[each.path], {}).setdefault((each.code, each.message, each.place[1:5]), each)
    return {path: list(own.values()) for path, own in found.items()}


def _sources_in(folders: Iterable[str]) -> Iterator[str]:
    entries = 0
    for folder in folders:
        for parent, children, names in os.walk(folder):
            children[:] = sorted(name for name in children if name[0] != "." and name != "node_modules")
            paths = (Path(parent, name) for name in names if name.endswith(".grm"))
            yield from (os.path.realpath(path) for path in paths if path.is_file())
            if (entries := entries + len(children) + len(names)) > limits.WORKSPACE_ENTRIES:
                return
