"""`%allow`: which diagnostics an author may silence, and has."""

from collections.abc import Iterable

from grammarc.core.diagnostics import CODES, Diagnostic, diagnostic, replacement
from grammarc.core.errors import InputError
from grammarc.core.text import near_matches
from grammarc.syntax.nodes import Directive, Statement

# `probability-sum` is here for its warning.
ALLOWABLE = [code for code, about in CODES.items() if about.severity != "error"]
ALLOWABLE += ["undefined-symbol", "unparsed-data", "probability-sum"]


def from_caller(codes: Iterable[str]) -> set[str]:
    allowed = {codes} if isinstance(codes, str) else set(codes)
    for code in sorted(allowed.difference(ALLOWABLE)):
        meant = near_matches(code, ALLOWABLE, 1)
        raise InputError(_refusal(code) + (f"; did you mean `{meant[0]}`?" if meant else ""))
    return allowed


def from_source(statements: Iterable[Statement], diagnostics: list[Diagnostic]) -> set[str]:
    allowed = set()
    for statement in statements:
        if isinstance(statement.node, Directive) and statement.node.name.text == "allow":
            for code in statement.node.argument:
                if code.text in ALLOWABLE:
                    allowed.add(code.text)
                else:
                    place = statement.place(code)
                    fixes = [replacement(place, meant) for meant in near_matches(code.text, ALLOWABLE, 1)]
                    diagnostics.append(diagnostic("bad-directive", _refusal(code.text), place, fixes=fixes))
    return allowed


def silences(allowed: set[str], found: Diagnostic) -> bool:
    return found.code in allowed and (found.severity != "error" or found.code == "undefined-symbol")


def _refusal(code: str) -> str:
    return f"`{code}` is an error that cannot be allowed" if code in CODES else f"`{code}` is no diagnostic code"
