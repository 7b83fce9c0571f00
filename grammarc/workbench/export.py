"""Sections as text, learnt ones too."""

import os
from collections.abc import Iterable
from typing import Literal

from grammarc.core.errors import InputError
from grammarc.core.files import PathLike
from grammarc.core.kinds import pick
from grammarc.core.memory import collector_paused
from grammarc.core.modelfile import is_model
from grammarc.runtime.model import Model, load
from grammarc.workbench import export_nltk
from grammarc.workbench.model_parts import of_model
from grammarc.workbench.parts import Part, grammar_of, source, with_context

Notation = Literal["grm", "nltk"]


def export(
    model: Model | PathLike,
    to: Notation = "grm",
    *,
    section: str | None = None,
    encoding: str = "utf-8",
    allow: Iterable[str] = (),
) -> str:
    """A model, or the .grm or .grmc at a path, as text. With `section`, just that and what it needs."""
    if to not in ("grm", "nltk"):
        raise InputError(f"the notations are 'grm' and 'nltk', not {to!r}")
    path = None
    if not isinstance(model, Model):
        from grammarc.compiler.model import compile

        path = os.fspath(model)
        model = load(path) if is_model(path) else compile(path, encoding=encoding, allow=allow)
    return written(selected(of_model(model, path), to, section), to)


def selected(parts: list[Part], to: Notation, section: str | None) -> list[Part]:
    """For NLTK, the grammar comes last."""
    if to == "nltk":
        name = pick("grammar", [part.name for part in parts if part.kind == "grammar"], section)
        return with_context(parts, [part for part in parts if part[:2] == ("grammar", name)])
    if section is None:
        return parts
    name = pick("section", dict.fromkeys(part.name for part in parts), section)
    return with_context(parts, [part for part in parts if part.name == name])


@collector_paused()
def written(parts: list[Part], to: Notation) -> str:
    if to == "nltk":
        checked = grammar_of(parts[-1], parts)
        if parts[-1].is_induced and checked.unknown:
            raise InputError(
                "a grammar induced over words guesses unknown words by their shape and suffix, which NLTK's grammars "
                "cannot do; with `%over tags` it can be written for NLTK"
            )
        terminals = {
            symbol for rule in checked.grammar.productions for symbol in rule.rhs if not isinstance(symbol, str)
        }
        over_tags = parts[-1].is_induced and {terminal.kind for terminal in terminals} == {"tag"}
        return "\n".join(export_nltk.lines(checked.grammar, over_tags)) + "\n"
    main = [part for part in parts if part.kind not in ("list", "tokens", "let", "vectors") and not part.is_imported]
    if main and all(part.fault for part in main):
        kind, name, lines, *_ = main[-1]
        load = lines[0] if lines else "%load '….grmc'"
        raise InputError(f"{main[-1].fault}. To use it elsewhere, compile it and write `{load}` under `{kind} {name}:`")
    return "\n".join(source(parts)) + "\n"
