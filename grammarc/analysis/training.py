"""`%train` and `%load`. Checking looks for the files, but never reads a corpus."""

import glob
import os
from pathlib import Path
from typing import Any

from grammarc.analysis.scope import Scope
from grammarc.analysis.section import Data, Section
from grammarc.analysis.sources import beside, missing, system_name
from grammarc.core import arcs, modelfile
from grammarc.core.diagnostics import diagnostic
from grammarc.core.errors import ModelFileError
from grammarc.core.kinds import EVERYWHERE, directives_of
from grammarc.core.text import listing, plural
from grammarc.corpus.formats import READABLE, by_suffix
from grammarc.syntax.nodes import Statement

# The columns of the formats that name their own.
_BROUGHT = {
    "conllu": ["word", "lemma", "upos", "tag", "feats", "head", "deprel", "deps", "misc"],
    "penn": ["word", "tag"],
    "tagged": ["word", "tag"],
}
_AMOUNTS = {"lidstone": (1e-9, 1e6), "kneser-ney": (1e-9, 1)}
_ONLY_FOR_TRAINING = (
    "format",
    "encoding",
    "iterations",
    "rules",
    "min-score",
    "order",
    "smoothing",
    "over",
    "horizontal",
    "vertical",
)


def find_data(section: Section, scope: Scope) -> None:
    for statement in section.directives.get("train", ()):
        if data := _data(section, scope, statement):
            section.data.append(data)
            scope.trained_on.update(columns_of(data))
    if not (section.directive("train") or section.broken):
        for statement in filter(None, map(section.directive, _ONLY_FOR_TRAINING)):
            message = f"`%{statement.node.name.text}` has no effect without `%train`"
            section.report(diagnostic("bad-directive", message, statement.place()))


def columns_of(data: Data) -> list[str]:
    """The columns that training takes from the files. JSON Lines may bring any."""
    return [name for name in data.columns if name != "_"] or _BROUGHT.get(data.format, ["word"])


def require_labels(section: Section) -> None:
    """For the kinds that learn only from data that has their column."""
    for data in section.data:
        if section.name not in columns_of(data) and (data.columns or data.format != "jsonl"):
            message = f"this data has no `{section.name}` column to learn from"
            hint = f"name the file's columns, as in %train 'train.txt' word {section.name}"
            section.report(diagnostic("unknown-column", message, data.place, hint=hint))


def smoothing(section: Section) -> tuple[str, float | None]:
    """The method, and what it adds to each count or takes from it."""
    method, statement = section.keyword("smoothing") or "", section.directive("smoothing")
    amount, fault = statement.node.argument.figure if statement else None, ""
    if method not in _AMOUNTS and amount is not None:
        takers = [f"`{name}`" for name in _AMOUNTS if name in directives_of(section.kind)["smoothing"].choices]
        fault = f"only {listing(takers, 'or')} takes a number"
    elif method == "lidstone" or amount is not None:
        least, most = _AMOUNTS[method]
        if not least <= (amount or 0) <= most:
            fault = f"`{method}` takes a number from {least:g} to {most:g}, as in `{method} 0.1`"
    if statement and fault:
        section.report(diagnostic("bad-directive", fault, statement.place()))
    return method, 1.0 if method == "laplace" else amount


def _data(section: Section, scope: Scope, statement: Statement) -> Data | None:
    written, names = statement.node.argument
    path, place = beside(statement, written.terminal.text), statement.place(written)
    paths = [path]
    # Unlike those of Path, these tests raise nothing for a name that is too long or a folder that is shut.
    if not os.path.exists(path):  # noqa: PTH110
        folder = Path(statement.path).parent
        found = glob.glob(system_name(written.terminal.text), root_dir=folder)  # noqa: PTH207
        paths = [str(each) for each in sorted(map(folder.joinpath, found), key=Path.as_posix)]  # alike on any system
    if not (paths := list(filter(os.path.isfile, paths))):
        reason = "it is a folder; add /* for the files in it" if os.path.isdir(path) else "no such file"  # noqa: PTH112
        section.report(missing(path, reason, place))
    columns = [name.text for name in names]
    named = by_suffix(paths[0] if paths else path)
    plain = "conll" if columns else "text" if scope.names("tokens") else "tokens"
    format = section.keyword("format") or (named if named in READABLE else plain)
    encoding = section.keyword("encoding") or scope.sources.encoding
    fault = ""
    if columns and "word" not in columns:
        fault = "one of the columns must be `word`"
    elif format == "conll" and not columns:
        fault = f"name the file's columns, as in `{statement.source(written)} word {section.name}`"
    elif twice := [name for name in columns if name != "_" and columns.count(name) > 1]:
        fault = f"two columns are named `{twice[0]}`"
    elif format == "conllu" and not set(columns) <= {"_", *_BROUGHT[format]}:
        fault = f"the columns of CoNLL-U are {listing(_BROUGHT[format], most=9)}"
    if fault:
        section.report(diagnostic("bad-directive", fault, statement.place()))
    return None if fault else Data(paths, format, columns, encoding, place)


def check_loaded(section: Section, scope: Scope) -> None:
    """A section with `%load` is what the model's header says of it."""
    (statement,) = [found for found in [section.directive("load")] if found]
    settings = [found[0] for name, found in section.directives.items() if name not in (*EVERYWHERE, "load")]
    for other in section.rules[:1] + settings:
        section.refuse(other, None, "a section with `%load` is ready, and takes no rules or other directives")
    path, place = _load_path(statement), statement.place(statement.node.argument)
    if section.kind != "grammar":
        scope.labels |= dict.fromkeys(arcs.COLUMNS if section.kind == "dependencies" else [section.name])
    try:
        with Path(path).open("rb") as stream:
            header, _ = modelfile.unpack(stream)
        section.loaded_number = _number(section, scope, statement, header["sections"])
        facts = header["sections"][section.loaded_number]["facts"]
        for name in facts.get("lists", ()):
            section.lists.add(name)
            if name not in scope.names("list"):
                raise ModelFileError(f"its section needs the list `{name}`, which this file must define too")
        for column in facts["reads"]:
            scope.read(section, column, None)
        if section.kind in ("hmm", "crf", "classifier"):
            scope.labels[section.name] = set(facts["labels"])
        section.loaded = path
    except OSError as error:
        found = missing(path, error.strerror or "", place)
        if os.path.isfile(source := os.path.splitext(path)[0] + ".grm"):  # noqa: PTH113, PTH122
            found = found._replace(hint=f"make it with `grammarc compile {source}`", fixes=())
        section.report(found)
    except (ModelFileError, LookupError, TypeError, ValueError, AttributeError) as error:
        section.report(diagnostic("missing-file", f"cannot load {path}: {error}", place))


def _load_path(statement: Statement) -> str:
    return beside(statement, statement.node.argument.terminal.text)


def _number(section: Section, scope: Scope, statement: Statement, stored: list[dict[str, Any]]) -> int:
    """The n-th `%load` of one kind, name and file takes the n-th such section."""
    key, path = (section.kind, section.name), _load_path(statement)
    named = [number for number, each in enumerate(stored) if (each["kind"], each["name"]) == key]
    offered = [number for number in named if "library" not in stored[number]["facts"]] or named[:1]
    loads = [other.directive("load") for other in scope.sections if (other.kind, other.name) == key]
    takers = [each for each in loads if each and os.path.realpath(_load_path(each)) == os.path.realpath(path)]
    turn, title = takers.index(statement), f"`{section.kind} {section.name}`"
    if not offered:
        raise ModelFileError(f"it has no {title}")
    if turn >= len(offered):
        raise ModelFileError(
            f"it has {plural(len(offered), f'{title} section')}, and this is `%load` number {turn + 1}"
        )
    if turn + 1 == len(takers) < len(offered):
        message = f"{path} has {len(offered)} {title} sections, and this file loads only {len(takers)}"
        hint = "each `%load` takes the next one, so write this section once for each"
        section.report(diagnostic("partly-loaded", message, statement.place(), hint=hint))
    return offered[turn]
