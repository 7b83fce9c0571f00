"""The sections of a compiled model as text."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from grammarc.analysis.standalone import Needs
from grammarc.core.errors import InputError, ModelFileError
from grammarc.core.modelfile import is_model
from grammarc.core.text import quote
from grammarc.runtime.model import Model
from grammarc.runtime.storage import read_sections, to_bytes
from grammarc.runtime.tables import Tables
from grammarc.workbench.citations import training
from grammarc.workbench.parts import Part, by_hand


def of_model(model: Model, path: str | None = None) -> list[Part]:
    """`path` is that of the model or of its source."""
    parts = [_part(tables) for tables in model.tables]
    for key, fault in {part[:2]: part.fault for part in parts if part.fault}.items():
        # `%load` counts sections of one kind and name, so it takes all of them or none.
        own = _own(model.tables, key)
        lines = _loading(list(own.values()), path) if path else []
        for number in own:
            parts[number] = parts[number]._replace(lines=lines, fault=fault)
    return parts


def _own(sections: Iterable[Tables], key: tuple[str, str]) -> dict[int, Tables]:
    return {number: each for number, each in enumerate(sections) if each[:2] == key and "library" not in each.facts}


def _loading(wanted: list[Tables], path: str) -> list[str]:
    """A `%load` of the model at `path`, or of the one beside that source, if it holds these very sections."""
    file = Path(path) if is_model(path) else Path(path).with_suffix(".grmc")
    try:
        stored = _own(read_sections(file), wanted[0][:2]) if file.is_file() else {}
    except ModelFileError:
        return []
    return [f"%load {quote(file.resolve().as_posix())}"] * (to_bytes(list(stored.values())) == to_bytes(wanted))


def _part(tables: Tables) -> Part:
    def strings(found: Any) -> list[str]:
        tables.require(isinstance(found, list) and set(map(type, found)) <= {str}, "written")
        return list(found)

    with tables.reading():
        needs = Needs(*map(strings, tables.json("needs"))) if "needs" in tables.arrays else Needs()
        lines = by_hand(strings([text for _, _, text in tables.json("written")]), needs)
        reads, lists = strings(tables.facts["reads"]), strings(tables.facts.get("lists", []))
        part = Part(tables.kind, tables.name, lines, reads, lists, needs)
        if "library" in tables.facts:
            return part._replace(lines=[], needs=Needs(imports=strings([tables.facts["library"]])))
        if "learnt" in tables.arrays:
            return part._replace(
                lines=by_hand(strings(tables.json("learnt")), needs), is_induced=all(line[:1] == "%" for line in lines)
            )
        if not training(tables):
            return part
        if tables.kind == "hmm":
            from grammarc.workbench import export_hmm

            try:
                return part._replace(lines=export_hmm.lines(tables))
            except InputError as error:
                return part._replace(fault=str(error))
        return part._replace(fault=f"{tables.kind} `{tables.name}` is weights, which have no written form")
