"""A section as written: what every kind's checks start from."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from grammarc.core.diagnostics import Diagnostic, Label, Place, diagnostic, replacement
from grammarc.core.kinds import directives_of
from grammarc.core.text import listing, near_matches
from grammarc.syntax.nodes import Broken, Directive, Statement


@dataclass
class Section:
    kind: str
    name: str
    place: Place
    statements: list[Statement] = field(default_factory=list)
    rules: list[Statement] = field(default_factory=list)
    broken: list[Statement] = field(default_factory=list)
    directives: dict[str, list[Statement]] = field(default_factory=dict)
    depths: dict[str, int] = field(default_factory=dict)  # for each file, the imports that lead to it
    allowed: set[str] = field(default_factory=set)
    diagnostics: list[Diagnostic] = field(default_factory=list)

    def add(self, statements: Sequence[Statement]) -> None:
        self.statements += statements
        for statement in statements:
            if isinstance(statement.node, Broken):
                self.broken.append(statement)
                self.report(unreadable(statement))
            elif isinstance(statement.node, Directive):
                self._add_directive(statement)
            else:
                self.rules.append(statement)

    def report(self, found: Diagnostic) -> None:
        self.diagnostics.append(found)

    def directive(self, name: str) -> Statement | None:
        """The directive in force. An importing file's overrides an imported one's."""
        return min(self.directives.get(name, ()), key=lambda found: self.depths[found.path], default=None)

    def keyword(self, name: str) -> str | None:
        statement = self.directive(name)
        return statement.node.argument.text if statement else directives_of(self.kind)[name].default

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
        else:
            self.directives.setdefault(name.text, []).append(statement)


def unreadable(statement: Statement) -> Diagnostic:
    broken: Broken = statement.node
    place = statement.place(broken)
    fixes = [] if broken.replacement is None else [replacement(place, broken.replacement)]
    return diagnostic(broken.code, broken.message, place, hint=broken.hint, fixes=fixes)
