"""A compiled .grm file: its sections, ready to run, and its saved form."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import safetensors.numpy

from grammarc.core import modelfile
from grammarc.core.errors import ModelFileError
from grammarc.core.files import PathLike, replacing
from grammarc.core.kinds import KINDS, code_for, pick
from grammarc.runtime.grammar import Parser
from grammarc.runtime.tables import Tables


class Rule(NamedTuple):
    """A rule or directive as its author wrote it. The path is relative to the compiled file."""

    path: str
    line: int
    text: str


class Model:
    """Immutable: threads may share it, and it can be pickled."""

    def __init__(self, sections: Sequence[Tables]) -> None:
        self._tables = list(sections)
        self._sections = [code_for("runtime", tables.kind).open_section(tables) for tables in sections]

    @property
    def sections(self) -> list[tuple[str, str]]:
        """The kind and name of each section, in the order that they run."""
        return [(tables.kind, tables.name) for tables in self._tables]

    def parser(self, name: str | None = None) -> Parser:
        parsers = {section.name: section for section in self._sections if isinstance(section, Parser)}
        return parsers[pick("grammar", parsers, name)]

    def rules(self, name: str | None = None) -> list[Rule]:
        """The statements of the sections of that name."""
        name = pick("section", dict.fromkeys(tables.name for tables in self._tables), name)
        written = [tables.arrays["written"].tobytes() for tables in self._tables if tables.name == name]
        return [Rule(*rule) for text in written for rule in json.loads(text)]

    def save(self, path: PathLike) -> None:
        """Writes a .grmc file. The same source always gives the same bytes."""
        data = self._to_bytes()
        with replacing(path) as stream:
            stream.write(data)

    def _to_bytes(self) -> bytes:
        header = {"sections": [{"kind": t.kind, "name": t.name, "facts": t.facts} for t in self._tables]}
        arrays = {f"{n}/{name}": array for n, t in enumerate(self._tables) for name, array in t.arrays.items()}
        return modelfile.pack(header, safetensors.numpy.save(arrays))

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_bytes, (self._to_bytes(),)

    def __repr__(self) -> str:
        return f"<Model: {', '.join(f'{kind} {name}' for kind, name in self.sections)}>"


def load(path: PathLike) -> Model:
    """Opens a .grmc file. Nothing in it is run as code."""
    try:
        return _from_bytes(Path(path).read_bytes())
    except OSError as error:
        raise ModelFileError(f"cannot load {path}: {(error.strerror or '').lower()}") from None
    except ModelFileError as error:
        raise ModelFileError(f"cannot load {path}: {error}") from None


def _from_bytes(data: bytes) -> Model:
    try:
        header, payload = modelfile.unpack(data)
        sections = [Tables(each["kind"], each["name"], each["facts"], {}) for each in header["sections"]]
        for key, array in safetensors.numpy.load(payload).items():
            number, name = key.split("/")
            sections[int(number)].arrays[name] = array
        for tables in sections:
            if tables.kind not in KINDS:
                raise ModelFileError(f"it has a `{tables.kind}` section, from a newer release; upgrade grammarc")
        return Model(sections)
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError, re.error) as error:
        raise ModelFileError("it is damaged (its tables are not valid); compile it again") from error
    except safetensors.SafetensorError as error:
        raise ModelFileError("it is damaged (its arrays are not valid); compile it again") from error
