"""All that a model makes of one sentence, as plain data, with the rule behind each node and chunk."""

import math
from decimal import Decimal
from itertools import islice
from typing import Any

from grammarc.analysis.program import Program
from grammarc.compiler.model import stored_path
from grammarc.core.diagnostics import Place
from grammarc.core.errors import NoParse
from grammarc.core.sentence import Sentence, SentenceLike
from grammarc.core.tree import Tree
from grammarc.corpus.inline import from_tagged
from grammarc.runtime.model import Model
from grammarc.syntax.nodes import Rule
from grammarc.workbench.citations import Origin
from grammarc.workbench.explain import explain
from grammarc.workbench.origins import Origins, Parse

_TREES = 5


class _Places:
    """Where a section's origins lie in the source. Those of a loaded section lie in none of it."""

    def __init__(self, program: Program, kind: str, name: str) -> None:
        own = [
            each
            for section, _ in program.sections
            if (section.kind, section.name) == (kind, name) and not section.loaded
            for each in section.statements
        ]
        stored = {path: stored_path(path, program.path) for path in {each.path for each in own}}
        self._statements = {
            (stored[each.path], each.line + line): each for each in own for line in range(each.text.count("\n") + 1)
        }

    def of(self, origin: Origin) -> Place | None:
        if not (statement := self._statements.get(origin[:2])):
            return None
        places = map(statement.place, statement.node.rhs.alternatives if isinstance(statement.node, Rule) else ())
        return next((each for each in places if each[1:3] == origin[1:3]), statement.place())


def trial(program: Program, model: Model, text: str) -> dict[str, Any]:
    """In the shape of the language server's `grammarc/try`, but with a Place or None as each `location`."""
    given: SentenceLike = from_tagged(text) if "tag" in model.inputs else text
    (sentence,) = model.run([given], threads=1)
    spans: list[dict[str, Any]] = []
    for name in sentence.chunks:
        makers = _makers(program, model, name, given) if ("chunk", name) in model.sections else {}
        spans += (
            {"section": name, "label": span.label, "start": span.start, "end": span.end, "fields": span.fields}
            | {"location": makers.get((span.label, span.start, span.end))}
            for span in sentence.spans(name)
        )
    grammars = [_grammar(program, model, name, given) for kind, name in model.sections if kind == "grammar"]
    return {"words": sentence["word"], "columns": _columns(sentence), "spans": spans, "grammars": grammars}


def _count(count: float) -> str:
    return "infinitely many" if count == math.inf else f"{Decimal(count)}"


def _columns(sentence: Sentence) -> dict[str, list[str]]:
    return {name: list(column) for name, column in sentence.columns.items() if name != "word"}


def _makers(program: Program, model: Model, name: str, given: SentenceLike) -> dict[tuple[str, int, int], Place | None]:
    """For each chunk, the last rule that made it."""
    places = _Places(program, "chunk", name)
    return {
        (made["label"], made["start"], made["end"]): places.of(Origin(**step["rule"]))
        for section in explain(model, given, section=name)["sections"]
        if (section["kind"], section["name"]) == ("chunk", name)
        for step in section["steps"]
        for made in step["made"]
    }


def _grammar(program: Program, model: Model, name: str, given: SentenceLike) -> dict[str, Any]:
    parser = model.parser(name)
    try:
        parser.parse(given)
    except NoParse as failure:
        return {"section": name, "count": "0", "failure": str(failure), "trees": []}
    places = _Places(program, "grammar", name)
    trees = [
        {"logprob": parse.tree.logprob if parser.weighted else None, "nodes": _nodes(parse, places)}
        for parse in islice(Origins(model, name).parses(given), _TREES)
    ]
    return {"section": name, "count": _count(parser.count(given)), "trees": trees}


def _nodes(parse: Parse, places: _Places) -> list[dict[str, Any]]:
    locations = (places.of(use.origin) for use in parse.uses if use.node is not None)
    nodes: list[dict[str, Any]] = []
    parent, position = -1, 0
    for item in parse.tree.walk():
        if isinstance(item, Tree):
            nodes.append({"label": item.label, "parent": parent, "start": position, "location": next(locations)})
            parent = len(nodes) - 1
        elif item is None:
            nodes[parent]["end"], parent = position, nodes[parent]["parent"]
        else:
            position += 1
    return nodes
