"""Which written rules the tests, and any other sentences, use."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from grammarc.analysis.program import Program, analyse
from grammarc.compiler.model import build
from grammarc.core import library, limits
from grammarc.core.errors import GrammarcError, LimitError
from grammarc.core.files import PathLike
from grammarc.core.sentence import SentenceLike
from grammarc.runtime.model import Model
from grammarc.runtime.pipeline import Job, sentences_of
from grammarc.runtime.tables import Tables
from grammarc.workbench import citations
from grammarc.workbench.citations import Origin
from grammarc.workbench.examples import sentence_of
from grammarc.workbench.explain import LABELLERS, job_for
from grammarc.workbench.origins import Origins

_DECIDED = {kind: each for kind, each in LABELLERS.items() if each.deciders}


class Coverage(NamedTuple):
    """Both are in source order. Learnt, loaded and standard library rules are in neither."""

    used: list[Origin]
    unused: list[Origin]


def coverage(
    path: PathLike, sentences: Iterable[SentenceLike] = (), *, encoding: str = "utf-8", allow: Iterable[str] = ()
) -> Coverage:
    """Of a file's rules, by its tests and the sentences."""
    program = analyse(os.fspath(path), encoding=encoding, allow=allow)
    return measured(program, build(program), sentences)


def measured(program: Program, model: Model, sentences: Iterable[SentenceLike]) -> Coverage:
    meter, job = _Meter(model), cache(partial(job_for, model))
    for section, examples in program.sections:
        for example in examples if section.kind == "test" else ():
            with suppress(GrammarcError):  # the test fails, and says why
                if example.subject != "tokens":
                    meter.add(job(section.name.removesuffix(".fields")), sentence_of(example))
    for sentence in sentences_of(sentences):
        with suppress(LimitError):
            meter.add(job(None), sentence)
    # The compiler moves and repeats the library's sections, and keeps the others in order.
    own = [section for section, _ in program.sections if section.kind != "test" and not section.library]
    compiled = [tables for tables in model.tables if "library" not in tables.facts]
    written = {each for section, tables in zip(own, compiled) if not section.loaded for each in meter.rules(tables)}

    def placed(found: Iterable[Origin]) -> list[Origin]:
        folder, kept = Path(program.path).parent, (each for each in found if not each.path.startswith(library.PREFIX))
        return sorted(each._replace(path=os.path.normpath(folder / each.path)) for each in kept)

    return Coverage(placed(written & meter.used), placed(written - meter.used))


def combined(parts: list[Coverage]) -> Coverage:
    """Several files may import the same rules, and a use by any of them counts."""
    used = {each for part in parts for each in part.used}
    return Coverage(sorted(used), sorted({each for part in parts for each in part.unused} - used))


class _Meter:
    def __init__(self, model: Model) -> None:
        self.used: set[Origin] = set()
        self._grammars = {name: Origins(model, name) for kind, name in model.sections if kind == "grammar"}
        self._tables = model._pipeline.tables_of

    def add(self, job: Job, sentence: SentenceLike) -> None:
        batch = job.batch(sentence)
        for stage in job.stages(batch):
            if stage.kind == "grammar":
                parses = islice(self._grammars[stage.name].parses(sentence), limits.COVERAGE_TREES)
                self.used.update(each for parse in parses for use in parse.uses for each in (use.origin, *use.twins))
            elif stage.kind in _DECIDED and batch.size:
                explained, _, part = _DECIDED[stage.kind]
                cited = explained(stage, self._tables[stage], batch)[part]
                self.used.update(Origin(**each["rule"]) for each in cited if each["rule"])
            else:
                stage.apply(batch)

    def rules(self, tables: Tables) -> Iterator[Origin]:
        if tables.kind == "grammar":
            yield from self._grammars[tables.name].alternatives
        elif tables.kind in _DECIDED:
            written = citations.brill_rules(tables) if tables.kind == "brill" else citations.rules(tables)
            if tables.kind == "chunk":  # a label on a line of its own is no rule
                written = [written[number] for number in tables.indexes("rule_statement", len(written))]
            yield from map(citations.of_statement, written)
