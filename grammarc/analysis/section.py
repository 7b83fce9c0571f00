"""A section as written: what every kind's checks start from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from grammarc.core import library
from grammarc.core.diagnostics import Diagnostic, Label, Place, diagnostic, replacement
from grammarc.core.kinds import KINDS, directives_of
from grammarc.core.text import listing, near_matches
from grammarc.syntax.nodes import Broken, Directive, Ranged, Statement


class Data(NamedTuple):
    """One `%train`."""

    paths: list[str]
    format: str
    columns: list[str]  # as named; without any, all that the format has
    encoding: str
    place: Place


@dataclass
class Section:
    kind: str
    name: str
    place: Place
    statements: list[Statement] = field(default_factory=list)
    rules: list[Statement] = field(default_factory=list)
    # The rules that may have a weight, a feature or a capture. A large grammar has few, so this saves passes over it.
    marked: list[Statement] = field(default_factory=list)
    broken: list[Statement] = field(default_factory=list)
    directives: dict[str, list[Statement]] = field(default_factory=dict)
    depths: dict[str, int] = field(default_factory=dict)  # for each file, the imports that lead to it
    allowed: set[str] = field(default_factory=set)
    reads: set[str] = field(default_factory=set)  # columns
    lists: set[str] = field(default_factory=set)
    data: list[Data] = field(default_factory=list)  # what it trains on
    loaded: str | None = None  # the path of the model that it comes from
    loaded_number: int = 0  # its place among that model's sections
    diagnostics: list[Diagnostic] = field(default_factory=list)

    def add(self, statements: Sequence[Statement]) -> None:
        self.statements += statements
        for statement in statements:
            if (kind := type(statement.node)) is Broken:
                self.broken.append(statement)
                self.report(unreadable(statement))
            elif kind is Directive:
                self._add_directive(statement)
            else:
                self.rules.append(statement)
                if "[" in (text := statement.text) or "(" in text or "=" in text or "/" in text:
                    self.marked.append(statement)

    def first_rule(self) -> Statement | None:
        """Of the file nearest the root that has any."""
        depths = sorted(set(self.depths.values()))
        return next((rule for depth in depths for rule in self.rules if self.depths[rule.path] == depth), None)

    def writes(self, column: str) -> bool:
        return KINDS[self.kind].turn == 1 and column.removesuffix(".fields") == self.name

    @property
    def revises(self) -> bool:
        """Whether it needs its column to be there already."""
        return KINDS[self.kind].revises

    @property
    def library(self) -> str | None:
        """The name of the standard library's file that gives all of it."""
        return library.name_of(self.place.path) if len(self.depths) == 1 else None

    def report(self, found: Diagnostic) -> None:
        self.diagnostics.append(found)

    def directive(self, name: str) -> Statement | None:
        """The directive in force. An importing file's overrides an imported one's."""
        found = self.directives.get(name)
        return min(found, key=lambda statement: self.depths[statement.path]) if found else None

    def keyword(self, name: str) -> str | None:
        statement = self.directive(name)
        return statement.node.argument.text if statement else directives_of(self.kind)[name].default

    def number(self, name: str) -> float:
        return float(self.keyword(name) or 0)

    def refuse(self, statement: Statement, where: Ranged | None, message: str, hint: str = "") -> None:
        self.report(diagnostic("bad-rule", message, statement.place(where), hint=hint))

    def dead(self, statement: Statement, where: Ranged | None, message: str, *related: Label) -> None:
        self.report(diagnostic("dead-rule", message, statement.place(where), related=related))

    def _add_directive(self, statement: Statement) -> None:
        name, argument = statement.node
        declared = directives_of(self.kind)[name.text]
        earlier = [other for other in self.directives.get(name.text, ()) if other.path == statement.path]
        if earlier and not declared.repeats:
            self.report(
                diagnostic(
                    "bad-directive",
                    f"this section already has `%{name.text}`",
                    statement.place(),
                    related=[Label(earlier[0].place(), "first given here")],
                    hint=f"write it once, as in `{declared.example}`",
                )
            )
        elif declared.choices and argument.text not in declared.choices:
            message = f"`%{name.text}` takes {listing(declared.choices, 'or')}"
            place = statement.place(argument)
            fixes = [replacement(place, meant) for meant in near_matches(argument.text, declared.choices, 1)]
            self.report(diagnostic("bad-directive", message, place, fixes=fixes))
        elif declared.argument == "number" and (fault := _wrong_number(float(argument.text), *declared.bounds)):
            self.report(diagnostic("bad-directive", f"`%{name.text}` takes {fault}", statement.place(argument)))
        else:
            self.directives.setdefault(name.text, []).append(statement)


def _wrong_number(value: float, least: float, most: float) -> str:
    whole = isinstance(least, int)
    if least <= value <= most and (value.is_integer() or not whole):
        return ""
    return f"a {'whole ' if whole else ''}number from {least:,g} to {most:,.12g}"


def unreadable(statement: Statement) -> Diagnostic:
    broken: Broken = statement.node
    place = statement.place(broken)
    fixes = [] if broken.replacement is None else [replacement(place, broken.replacement)]
    return diagnostic(broken.code, broken.message, place, hint=broken.hint, fixes=fixes)
