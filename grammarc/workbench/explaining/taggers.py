"""Which entries and rules of a `lexicon`, `constraints`, `brill` or `chunk` section decided.

Each function is given the batch before its section has run, and runs it.
"""

from collections import Counter
from collections.abc import Iterator

from grammarc.core.text import quote
from grammarc.runtime import brill, chunk, constraints, lexicon
from grammarc.runtime.batch import Batch
from grammarc.runtime.tables import Tables
from grammarc.syntax import printer
from grammarc.workbench import citations
from grammarc.workbench.explaining.report import Data, cited, phrase, table


def of_lexicon(section: lexicon.Section, tables: Tables, batch: Batch) -> Data:
    written, tags = citations.rules(tables), tables.strings("tags")
    homes = tables.indexes("entry_rule", len(written) + 1, len(tags))
    tokens = []
    for word, entry in zip(batch["word"], section.entries(batch)):
        candidates = tags[entry].split(" ") if entry < len(tags) else []
        if not candidates:
            rule = None
        elif homes[entry] < len(written):
            rule = citations.of_statement(written[homes[entry]])
        else:
            left = "*" if entry == tables.facts["default"] else quote(word)
            rule = citations.of_learnt(tables, f"{left} -> {' | '.join(map(printer.label, candidates))}")
        tokens.append({"candidates": candidates, "rule": rule and rule._asdict()})
    section.apply(batch)
    return {"tokens": tokens}


def lexicon_lines(data: Data, words: list[str]) -> list[str]:
    rows = [
        [str(number), word, label, *cited(token["rule"])]
        for number, (word, label, token) in enumerate(zip(words, data["labels"], data["tokens"]), 1)
        if token["rule"]
    ]
    return table(rows) + [f"  no entry matches {'the other words' if rows else 'any word'}"] * (len(rows) < len(words))


def of_constraints(section: constraints.Section, tables: Tables, batch: Batch) -> Data:
    log: list[tuple[int, int, str, str]] = []
    section.apply(batch, log)
    written = citations.rules(tables)
    changes = [
        _change(citations.of_statement(written[rule]), token, old.split(" "), new.split(" "))
        for rule, token, old, new in log
    ]
    return {"changes": changes}


def of_brill(section: brill.Section, tables: Tables, batch: Batch) -> Data:
    learnt = tables.json("learnt") if "learnt" in tables.arrays else None
    written = citations.brill_rules(tables)
    labels, changes = list(batch[section.name]), []
    for rule, token, label in section.history(batch):
        if rule < len(written) or not learnt:
            origin = citations.of_statement(written[rule])
        else:
            origin = citations.of_learnt(tables, citations.one_line(learnt[rule]))
        if label != labels[token]:
            changes.append(_change(origin, token, [labels[token]], [label]))
        labels[token] = label
    section.apply(batch)
    return {"changes": changes}


def _change(origin: citations.Origin, token: int, old: list[str], new: list[str]) -> Data:
    return {"token": token, "old": old, "new": new, "rule": origin._asdict()}


def change_lines(data: Data, words: list[str]) -> list[str]:
    rows = [
        [str(token + 1), words[token], f"{'|'.join(old)} → {'|'.join(new)}", *cited(rule)]
        for token, old, new, rule in map(dict.values, data["changes"])
    ]
    return table(rows or [["no rule changes anything"]])


def of_chunk(section: chunk.Section, tables: Tables, batch: Batch) -> Data:
    written = citations.rules(tables)
    homes = tables.indexes("rule_statement", len(written))
    steps, before = [], Counter[tuple[str, int, int]]()
    for rule, spans in section.history(batch):
        if (after := Counter(spans)) != before:
            origin = citations.of_statement(written[homes[rule]])
            steps.append({"rule": origin._asdict(), "removed": _spans(before - after), "made": _spans(after - before)})
        before = after
    section.apply(batch)
    captures = batch.captures.get(section.name, [[]])[0]
    fields = [{"name": each.name, "start": each.start, "end": each.end, "value": each.value} for each in captures]
    return {"steps": steps, "captures": fields}


def _spans(spans: Counter[tuple[str, int, int]]) -> list[Data]:
    return [{"label": label, "start": start, "end": end} for label, start, end in spans.elements()]


def chunk_lines(data: Data, words: list[str]) -> Iterator[str]:
    rows = []
    for step in data["steps"]:
        rule = cited(step["rule"])
        for verb, spans in (("undoes", step["removed"]), ("makes", step["made"])):
            for label, start, end in map(dict.values, spans):
                rows.append([*rule, verb, f"[{label} {phrase(words, start, end)}]"])
                rule = ["", ""]
    yield from table(rows or [["no rule matches"]])
    for name, start, end, value in map(dict.values, data["captures"]):
        text = phrase(words, start, end)
        yield f"  field {name} = {value}" + f", from {quote(text)}" * (text != str(value))
