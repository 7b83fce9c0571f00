"""A compiled .grm file: its sections, ready to run, and its saved form."""

from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from grammarc.core import arcs
from grammarc.core.errors import InputError
from grammarc.core.files import PathLike
from grammarc.core.kinds import pick
from grammarc.core.memory import collector_paused
from grammarc.core.sentence import Sentence, SentenceLike
from grammarc.runtime.labellers import Chunker, Tagger
from grammarc.runtime.pipeline import Job, Pipeline
from grammarc.runtime.storage import DAMAGED, naming, read_sections, write_sections
from grammarc.runtime.tables import Tables, reading

if TYPE_CHECKING:
    from grammarc.runtime.dependency_parser import DependencyParser
    from grammarc.runtime.language_model import LanguageModel
    from grammarc.runtime.parser import Parser
    from grammarc.runtime.tokenizer import Tokenizer
    from grammarc.runtime.vectors import Vectorizer


class Rule(NamedTuple):
    """A rule or directive as its author wrote it. The path is relative to the compiled file."""

    path: str
    line: int
    text: str


def statements_of(tables: Tables) -> list[Rule]:
    with tables.reading():
        return [Rule(str(path), int(line), str(text)) for path, line, text in tables.json("written")]


class Model:
    """Immutable: threads may share it, and it can be pickled."""

    def __init__(self, sections: list[Tables]) -> None:
        self._tables = sections
        self._pipeline = Pipeline(sections)
        self._stages = self._pipeline.stages
        self._jobs: dict[frozenset[str], Job] = {}

    @property
    def sections(self) -> list[tuple[str, str]]:
        """The kind and name of each section, in the order that they run."""
        return [(tables.kind, tables.name) for tables in self._tables]

    @property
    def tables(self) -> Sequence[Tables]:
        """The compiled sections, for tools. Their content is no stable interface."""
        return self._tables

    @property
    def columns(self) -> list[str]:
        """The columns that the model sets."""
        return list(dict.fromkeys(column for stage in self._stages for column in stage.writes))

    @property
    def inputs(self) -> list[str]:
        """The columns that input must bring."""
        return Job(self._pipeline, self._stages).plan(())[1]

    @property
    def fields(self) -> list[str]:
        return list(dict.fromkeys(field for stage in self._stages for field in stage.fields))

    @property
    def tokenizer(self) -> "Tokenizer":
        return self._pipeline.shared.tokenizer

    @collector_paused()
    def __call__(self, text: str, *, threads: int | None = None) -> list[Sentence]:
        """Cuts raw text into sentences, and runs every section on them."""
        if not isinstance(text, str):
            raise InputError("a model is called with raw text; `run` takes sentences")
        return self.run(self.tokenizer.sentences(text), threads=threads)

    def run(
        self,
        sentences: Iterable[SentenceLike],
        keep: Collection[str] = (),
        *,
        confidence: bool = False,
        threads: int | None = None,
    ) -> list[Sentence]:
        """Runs every section. Columns in `keep` are taken from the input instead.

        A `crf` with spans always gives confidences. With `confidence`, every other does too, which takes time.
        """
        kept = frozenset([keep] if isinstance(keep, str) else keep)
        if kept not in self._jobs:
            goals = [stage for stage in self._stages if kept.isdisjoint([stage.name, *stage.writes])]
            self._jobs[kept] = Job(self._pipeline, goals, kept=kept)
        job, columns = self._jobs[kept], self.columns
        return job.many(sentences, lambda batch: job.sentences(batch, columns, confidence), threads)

    def parser(self, name: str | None = None) -> "Parser":
        from grammarc.runtime.parser import Parser

        return Parser(self._pipeline, pick("grammar", self._names("grammar"), name))

    def tagger(self, name: str | None = None) -> Tagger:
        """For any column that the model sets. Without a name, for the one column that taggers set."""
        names = self.meant(besides=("chunk", "dependencies", "grammar", "let")) if name is None else self.columns
        return Tagger(self._pipeline, pick("tagged column", names, name))

    def meant(self, besides: Collection[str]) -> list[str]:
        """The sections, of other kinds, that a caller who names none may mean: the author's, or the library's first."""
        stages = [stage for stage in self._stages if stage.kind not in besides]
        return list(dict.fromkeys(stage.name for stage in [s for s in stages if not s.is_library] or stages[:1]))

    def chunker(self, name: str | None = None) -> Chunker:
        return Chunker(self._pipeline, pick("chunk section", self._names("chunk"), name))

    def dependency_parser(self, name: str | None = None) -> "DependencyParser":
        """That of a `dependencies` section or, without one, of a grammar that captures `head=`."""
        from grammarc.runtime.dependency_parser import DependencyParser

        names = [stage.name for stage in self._stages if stage.writes == list(arcs.COLUMNS)]
        return DependencyParser(self._pipeline, pick("source of dependencies", names, name))

    def language_model(self, name: str | None = None) -> "LanguageModel":
        from grammarc.runtime.language_model import LanguageModel

        return LanguageModel(self._pipeline, pick("ngram section", self._names("ngram"), name))

    def vectorizer(self, name: str | None = None) -> "Vectorizer":
        from grammarc.runtime.vectors import Vectorizer

        names = [own for kind, own in self.sections if kind == "vectors"]
        return Vectorizer(self._pipeline, pick("vectors section", names, name))

    def _names(self, kind: str) -> list[str]:
        return [stage.name for stage in self._stages if stage.kind == kind]

    def rules(self, name: str | None = None) -> list[Rule]:
        """The statements of the sections of that name."""
        name = pick("section", dict.fromkeys(tables.name for tables in self._tables), name)
        return [rule for tables in self._tables if tables.name == name for rule in statements_of(tables)]

    def save(self, path: PathLike) -> None:
        """Writes a .grmc file. The same source always gives the same bytes."""
        write_sections(path, self._tables)

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self._tables,)

    def __repr__(self) -> str:
        return f"<Model: {', '.join(f'{kind} {name}' for kind, name in self.sections)}>"


def load(path: PathLike) -> Model:
    """Opens a .grmc file. Nothing in it is run as code."""
    sections = read_sections(path)
    with naming(path):
        return opened(sections)


def opened(sections: list[Tables]) -> Model:
    """A model of tables from outside, which may be damaged."""
    with reading(DAMAGED):
        return Model(sections)
