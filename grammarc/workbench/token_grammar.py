"""A model's grammar as rules over single tokens, which generating and comparing both start from."""

from typing import NamedTuple

from grammarc.analysis.grammar import CheckedGrammar
from grammarc.cfg.grammar import ONE, Grammar, Production, Symbol
from grammarc.cfg.useless import useful
from grammarc.core.kinds import pick
from grammarc.core.terminals import Terminal
from grammarc.runtime.list import table_of
from grammarc.runtime.model import Model
from grammarc.runtime.tables import Tables
from grammarc.workbench.model_parts import of_model
from grammarc.workbench.parts import grammar_of


class TokenGrammar(NamedTuple):
    checked: CheckedGrammar
    grammar: Grammar  # only rules that some sentence uses, with each list as a symbol and each phrase as its words
    lists: dict[str, list[Terminal]]


def grammar_names(model: Model) -> list[str]:
    return [name for kind, name in model.sections if kind == "grammar"]


def token_grammar(model: Model, section: str | None) -> TokenGrammar:
    name = pick("grammar", grammar_names(model), section)
    lists = [tables for tables in model.tables if tables.kind == "list"]
    parts = of_model(Model([*lists, *(tables for tables in model.tables if tables[:2] == ("grammar", name))]))
    checked = grammar_of(parts[-1], parts)
    entries = {tables.name: _entries(tables) for tables in lists}
    rules = [rule._replace(rhs=_tokens(rule.rhs)) for rule in checked.grammar.productions]
    rules += [Production(_list_symbol(name), _tokens((each,)), ONE) for name, own in entries.items() for each in own]
    return TokenGrammar(checked, useful(checked.grammar._replace(productions=rules)), entries)


def _entries(tables: Tables) -> list[Terminal]:
    keys = tables.json("entries")
    with tables.reading():
        return [
            Terminal("word", key, any_case) for any_case in (False, True) for key in keys[table_of(any_case, False)]
        ]


def _list_symbol(name: str) -> str:
    return f"\0@{name}"  # no written name holds a NUL


def _tokens(rhs: tuple[Symbol, ...]) -> tuple[Symbol, ...]:
    found: list[Symbol] = []
    for symbol in rhs:
        if isinstance(symbol, Terminal) and symbol.kind == "list":
            found.append(_list_symbol(symbol.text))
        elif isinstance(symbol, Terminal) and symbol.kind == "word" and len(words := symbol.text.split()) > 1:
            found += [symbol._replace(text=word) for word in words]
        else:
            found.append(symbol)
    return tuple(found)
