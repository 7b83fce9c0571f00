"""Values, conditions and token patterns as written, to what they mean."""

import re
from collections.abc import Collection, Mapping
from itertools import product
from typing import Any

from grammarc.analysis.scope import Definition, Scope
from grammarc.analysis.section import Section
from grammarc.core import limits
from grammarc.core.conditions import ALWAYS, FUNCTIONS, TAG, WORD, Condition, Logic, Test, Value, conjuncts, tests_in
from grammarc.core.diagnostics import Label, diagnostic, replacement
from grammarc.core.errors import MissingExtra
from grammarc.core.terminals import Terminal
from grammarc.core.text import comparable, listing, near_matches, quote
from grammarc.syntax import labelling_nodes as written
from grammarc.syntax.labelling_nodes import Call, Combination, Comparison, Edge, Reading
from grammarc.syntax.nodes import Choice, Name, Run, Statement

_MOST_VALUES = 1_000


class Reader:
    """Reads the conditions of one statement, and reports their faults to its section."""

    def __init__(self, scope: Scope, section: Section, statement: Statement, chunks: Collection[str] = ()) -> None:
        self.scope, self.section, self.statement = scope, section, statement
        self.chunks = chunks  # labels that `tag` can hold as well

    def token(self, run: Run) -> Condition:
        """A terminal, as a condition on the token that it stands for."""
        terminal = run.terminal
        if terminal.kind == "condition":
            return self.condition(run.condition)
        if terminal.kind == "any":
            return ALWAYS
        value = TAG if terminal.kind == "tag" else WORD
        names_chunks = value == TAG and all(name.strip() in self.chunks for name in terminal.text.split("|"))
        if not names_chunks or "tag" in self.scope.labels:
            self.scope.read(self.section, value.column, self.statement, run)
        return self.comparison(value, [run])

    def comparison(self, value: Value, runs: list[Run], low: int = 0, high: int = 0) -> Condition:
        targets = []
        for run in runs:
            terminal = run.terminal
            if terminal.kind in ("condition", "any"):
                self.section.refuse(self.statement, run, "a value is compared with a name, literal, regex or list")
                continue
            if terminal.kind == "list":
                self.scope.check_list(self.section, self.statement, run)
            elif not value.calls:
                also = self.chunks if value == TAG else ()
                self.scope.check_label(self.section, value.column, self.statement, run, also)
            if terminal.kind == "regex" and value == WORD and re.search(r"^[^\[]*[^\\(?\[] (?![?*])", terminal.text):
                hint = "a regex matches one token; write one for each, as in /\\d+/ /\\d\\/\\d/"
                message = "this regex needs a space, which no word of tokenised text has"
                self.section.report(diagnostic("likely-typo", message, self.statement.place(run), hint=hint))
            targets.append(terminal._replace(text=comparable(terminal.text)))
        return self._cased(Test(value, tuple(targets), low, high))

    def _cased(self, condition: Condition) -> Condition:
        """`%any-case` is for words as they are written, not for their shapes or other values."""
        if not self.section.directive("any-case"):
            return condition
        if isinstance(condition, Logic):
            return Logic(condition.operator, tuple(map(self._cased, condition.parts)))
        targets = tuple(each._replace(any_case=True) if each.kind == "word" else each for each in condition.targets)
        return condition._replace(targets=targets) if condition.value == WORD else condition

    def condition(self, node: written.Condition | None) -> Condition:
        match node:
            case None:
                return ALWAYS
            case Edge():
                return Logic("not", (Test(WORD, (), node.offset, node.offset),))
            case Combination():
                return Logic(node.operator, tuple(map(self.condition, node.parts)))
            case Comparison() if self._names_chunks(node):
                return self.comparison(TAG, node.targets, node.value.offsets[0], node.value.offsets[-1])
            case Comparison():
                found = [self.comparison(value, node.targets, at[0], at[-1]) for value, at in self.values(node.value)]
                return found[0] if len(found) == 1 else Logic("or", tuple(found))
            case Reading():
                meaning = self.meaning(node.column)
                if isinstance(meaning, Test | Logic) and not node.calls and node.offsets == range(1):
                    self._check_position(node)
                    for test in tests_in(meaning):
                        self.scope.read(self.section, test.value.column, self.statement, node)
                        self.section.lists.update(each.text for each in test.targets if each.kind == "list")
                        self.section.lists.update(test.value.lists)
                        for target in () if test.value.calls else test.targets:
                            used = Run((target,), node.start, node.end)
                            self.scope.check_label(self.section, test.value.column, self.statement, used, self.chunks)
                    return self._cased(meaning)
                hint = f"compare it with something, as in `{self.statement.source(node)} = 'x'`"
                self.section.refuse(self.statement, node, "this is a value, not a condition", hint)
                return ALWAYS

    def _names_chunks(self, node: Comparison) -> bool:
        """Whether it asks only for labels of the cascade's own, so that tokens need no tags."""
        is_tag = node.value.column.text == "tag" and not (node.value.calls or node.value.position)
        is_tag = is_tag and "tag" not in self.scope.labels
        return is_tag and all(run.terminal.kind == "word" and run.terminal.text in self.chunks for run in node.targets)

    def values(self, node: Reading) -> list[tuple[Value, range]]:
        """One for each choice among ranges of arguments, with the offsets at which it is read."""
        self._check_position(node)
        found = self.meaning(node.column)
        if found is None:
            found = [(Value(node.column.text), range(1))]
        elif not isinstance(found, list):
            self.section.refuse(self.statement, node.column, f"`{node.column.text}` is not a value")
            return []
        for value, _ in found[:1]:
            self.scope.read(self.section, value.column, self.statement, node.column)
            self.section.lists.update(value.lists)
        for call in node.calls:
            steps = self._steps(call) if found else []
            found = [(Value(v.column, (*v.calls, step)), at) for v, at in found for step in steps]
            if len(found) > _MOST_VALUES or (found and len(found[0][0].calls) > limits.NESTING):
                self.section.report(diagnostic("too-large", "this value is too large", self.statement.place(node)))
                return []
        return [(value, range(at[0] + node.offsets[0], at[-1] + node.offsets[-1] + 1)) for value, at in found]

    def _check_position(self, node: Reading) -> None:
        if node.position and self.section.kind != "dependencies":
            message = "only a template of a `dependencies` section takes a position"
            self.section.refuse(self.statement, node.position, message, "an offset is a number, as in tag[-1]")

    def meaning(self, name: Name) -> Any:
        return self.scope.lets[name.text].meaning if name.text in self.scope.lets else None

    def _steps(self, call: Call) -> list[tuple[Any, ...]]:
        name, place = call.function.text, self.statement.place(call.function)
        if name not in FUNCTIONS:
            fixes = [replacement(place, meant) for meant in near_matches(name, FUNCTIONS, 1)]
            hint = "" if fixes else f"the functions are {listing(list(FUNCTIONS), most=30)}"
            message = f"there is no function `{name}`"
            self.section.report(diagnostic("undefined-name", message, place, hint=hint, fixes=fixes))
            return []
        function = FUNCTIONS[name]
        wanted, absent = function.parameters, len(function.parameters) - len(call.arguments)
        choices = [_argument(kind, given) for kind, given in zip(wanted, call.arguments)]
        if not 0 <= absent <= len(function.defaults) or not all(choices):
            hint = f"for example: {function.example}"
            self.section.refuse(self.statement, call.function, f"`{name}` does not take these arguments", hint)
            return []
        choices += ([default] for default in function.defaults[len(function.defaults) - absent :])
        for given in call.arguments:
            if isinstance(given, Run) and given.terminal.kind == "list":
                self.scope.check_list(self.section, self.statement, given)
        if function.languages:
            choices[0] = [choices[0][0].lower()]
            try:
                self._check_language(call, choices[0][0], function.languages())
            except MissingExtra as error:
                self.section.report(diagnostic("missing-extra", str(error), place))
        return [(name, *arguments) for arguments in product(*choices)]

    def _check_language(self, call: Call, language: str, known: Mapping[str, str]) -> None:
        for given in call.arguments:
            if isinstance(given, Run) and language not in known:
                place = self.statement.place(given)
                fixes = [replacement(place, quote(meant)) for meant in near_matches(language, known, 1)]
                hint = "" if fixes else f"it has {listing(list(known), most=50)}"
                message = f"`{call.function.text}` has no language `{language}`"
                self.section.report(diagnostic("undefined-name", message, place, hint=hint, fixes=fixes))


def _argument(kind: str, given: Run | range) -> list[Any]:
    if isinstance(given, range):
        return list(given) if kind == "count" or (kind == "size" and 0 not in given) else []
    terminal = given.terminal
    if kind == "regex" and terminal.kind != "list":
        pattern = terminal.text if terminal.kind == "regex" else re.escape(terminal.text)
        return [f"(?i){pattern}" if terminal.any_case else pattern]
    return [terminal.text] if kind == terminal.kind else []


def define(scope: Scope, section: Section, statement: Statement) -> None:
    """Reads a `%let`. It may use those above it, so none can refer to itself."""
    name, body = statement.node.argument
    taken = {"word", "tag", *scope.inputs, *(other.name for other in scope.sections if other.writes(other.name))}
    if name.text in scope.lets or name.text in taken:
        first = scope.lets.get(name.text)
        related = [Label(first.statement.place(), "first defined here")] if first else []
        message = f"`{name.text}` is already the name of {'a `%let`' if first else 'a column'}"
        section.report(diagnostic("bad-directive", message, statement.place(name), related=related))
        return
    scope.let_statements[name.text] = statement
    reader = Reader(scope, section, statement)
    if isinstance(body, Choice):
        for used in statement.names(body):
            if not pattern_named(scope, section, statement, used):
                body = Choice([], body.start, body.end)
        meaning: Any = body
    elif isinstance(body, Reading) and (
        body.calls or body.position or isinstance(reader.meaning(body.column), list | None)
    ):
        meaning = reader.values(body)
    elif isinstance(body, Reading):
        scope.lets[name.text] = scope.lets[body.column.text]
        return
    else:
        meaning = reader.condition(body)
        if _too_large(meaning):
            section.report(diagnostic("too-large", "this condition is too large", statement.place(body)))
            meaning = ALWAYS
    scope.lets[name.text] = Definition(statement, meaning)


def _too_large(condition: Condition) -> bool:
    level, seen = [condition], 0
    for _ in range(limits.NESTING):
        level = [part for each in level if isinstance(each, Logic) for part in each.parts]
        if (seen := seen + len(level)) > limits.PATTERN_STATES:
            break
    return bool(level)


def pattern_named(scope: Scope, section: Section, statement: Statement, name: Name) -> Definition | None:
    patterns = dict(scope.patterns())
    if name.text not in patterns:
        place = statement.place(name)
        fixes = [replacement(place, meant) for meant in near_matches(name.text, patterns, 1)]
        hint = f"a tag or an earlier chunk is <{name.text}>, and a word is {Terminal('word', name.text)}"
        message = f"no `%let` above names a pattern `{name.text}`"
        section.report(diagnostic("undefined-name", message, place, hint=hint, fixes=fixes))
    return patterns.get(name.text)


def _has_capitals(target: Terminal) -> bool:
    return target.kind == "word" and not target.any_case and target.text != target.text.lower()


def is_impossible(condition: Condition) -> bool:
    """Whether its parts plainly contradict each other."""
    parts = conjuncts(condition)
    denied = {part.parts[0] for part in parts if isinstance(part, Logic) and part.operator == "not"}
    edges = {test.low for test in denied if isinstance(test, Test) and not test.targets}
    possible: dict[tuple[Value, int], set[Terminal]] = {}
    for test in parts:
        if test in denied:
            return True
        if isinstance(test, Test):
            if (-1 in edges and test.high < 0) or (1 in edges and test.low > 0):
                return True
            if test.value.calls[-1:] == (("lower",),) and test.targets and all(map(_has_capitals, test.targets)):
                return True
            # A literal with more than letters in it may be a run of words.
            plain = all(t.kind == "word" and not t.any_case and t.text.isalnum() for t in test.targets)
            if plain and test.targets and test.low == test.high and not test.value.most_pieces:
                key = (test.value, test.low)
                possible[key] = possible.get(key, set(test.targets)).intersection(test.targets)
    return not all(possible.values())
