"""The sections of a compiled model as text."""

from typing import Any

from grammarc.analysis.standalone import Needs
from grammarc.core.errors import InputError
from grammarc.runtime.model import Model
from grammarc.runtime.tables import Tables
from grammarc.workbench.parts import Part, by_hand, loading


def of_model(model: Model, path: str) -> list[Part]:
    """`path` is that of the model or of its source."""
    return [_part(tables, path) for tables in model._tables]


def _part(tables: Tables, path: str) -> Part:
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
        if tables.kind in ("crf", "dependencies"):
            return part._replace(
                lines=loading(path), fault=f"{tables.kind} `{tables.name}` is weights, which have no written form"
            )
        if tables.kind == "hmm" and any(line[1:].lstrip().startswith("train") for line in lines if line[:1] == "%"):
            from grammarc.workbench import export_hmm

            try:
                return part._replace(lines=export_hmm.lines(tables))
            except InputError as error:
                return part._replace(lines=loading(path), fault=str(error))
        return part
