"""Definitions, references and renaming. Each takes the file in every program that it belongs to."""

import os
import re
from collections.abc import Iterable

from grammarc.core import library
from grammarc.core.diagnostics import Edit, Place
from grammarc.core.errors import InputError
from grammarc.core.kinds import KINDS
from grammarc.core.text import nfc
from grammarc.ide.names import Cursor, Piece, meaning, occurrences, piece_at
from grammarc.ide.outline import target
from grammarc.ide.workspace import View
from grammarc.syntax.labelling_nodes import Example
from grammarc.syntax.spelling import read_name, write_name

_RENAMED = ("symbol", "list", "let")
_CONDITION_WORDS = ("if", "and", "or", "not", "first", "last")


def references(views: list[View], cursor: Cursor) -> list[Piece]:
    found = (occurrences(view.program, piece) for view in views if (piece := piece_at(view, cursor)))
    return _distinct(piece for each in found for piece in each)


def definitions(views: list[View], cursor: Cursor) -> list[Place]:
    piece = piece_at(views[0], cursor)
    if piece and piece.role == "path":
        return [Place(path) for path in [target(piece)] if path]
    return [each.place for each in references(views, cursor) if each.defines]


def renamable(view: View, cursor: Cursor) -> Piece | None:
    piece = piece_at(view, cursor)
    return piece if piece and meaning(view.program, piece)[0] in _RENAMED else None


def rename(views: list[View], cursor: Cursor, typed: str) -> list[Edit]:
    """Raises InputError rather than change what the program means."""
    if not (piece := renamable(views[0], cursor)):
        raise InputError("only a symbol, a list or a `%let` name can be renamed")
    role, name = meaning(views[0].program, piece)[0], nfc(typed.strip())
    name = read_name(name) if re.fullmatch("`.+`", name) else name.removeprefix("@") if role == "list" else name
    is_word = re.fullmatch(r"[^\W\d]\w*", name) and name.lower() not in (*_CONDITION_WORDS, "ε")
    if not (name and name.isprintable() and (role == "symbol" or is_word)):
        raise InputError(f"`{name}` cannot be a name here")
    if name != piece.text and any(_is_taken(view, piece._replace(text=name, role=role)) for view in views):
        raise InputError(f"`{name}` is already in use")
    found = references(views, cursor)
    if any(each.defines and library.name_of(each.statement.path) for each in found):
        raise InputError(f"`{piece.text}` belongs to the standard library")
    return [Edit(each.place, _spelt(each, name)) for each in found]


def _is_taken(view: View, piece: Piece) -> bool:
    if piece.role == "list":
        return piece.text in view.program.scope.names("list")
    if piece.role == "symbol":
        return piece.text in view.program.scope.lets or bool(occurrences(view.program, piece))
    # A `%let` holds in every section, so it would take the place of any column or symbol of its name.
    sections = [section for section, _ in view.program.sections if KINDS[section.kind].turn == 2]
    symbols = [piece._replace(role="symbol", block=piece.block._replace(name=each.name)) for each in sections]
    others = [piece, piece._replace(role="column"), *symbols]
    return piece.text in ("word", "tag") or any(occurrences(view.program, other) for other in others)


def _spelt(piece: Piece, name: str) -> str:
    if piece.role == "list":
        return name if piece.defines else f"@{name}"
    return write_name(name) if piece.role == "symbol" and not isinstance(piece.statement.node, Example) else name


def _distinct(found: Iterable[Piece]) -> list[Piece]:
    found = list(found)
    real = {path: os.path.realpath(path) for path in {piece.statement.path for piece in found}}
    return list({(real[piece.statement.path], piece.statement.line, piece.start): piece for piece in found}.values())
