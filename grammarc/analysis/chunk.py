"""The `chunk` section: a cascade of stages, each a list of rules over tokens."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from grammarc.analysis import automaton, fields
from grammarc.analysis.automaton import Fragment, Step
from grammarc.analysis.conditions import Reader, is_impossible, pattern_named
from grammarc.analysis.fields import Field
from grammarc.analysis.scope import Scope
from grammarc.analysis.section import Section
from grammarc.core import iob
from grammarc.core.conditions import TAG, WORD, Test
from grammarc.core.diagnostics import diagnostic
from grammarc.core.errors import LimitError
from grammarc.syntax import nodes
from grammarc.syntax.nodes import Capture, Choice, Repeat, Run, Statement

# What a `mark` step notes. A field's start and end are (field, 0) and (field, 1).
OPEN, CLOSE = "open", "close"


class Rule(NamedTuple):
    action: str
    automata: list[list[Step]]  # runtime/kernels/chunk.py says which each action has


class Cascade(NamedTuple):
    stages: list[tuple[str, list[Rule]]]
    loop: int
    fields: dict[Field, Field]  # as marked, and with what `%number` says


def check(section: Section, scope: Scope) -> Cascade:
    loop = int(section.number("loop"))
    labels = [statement.node.label.text for statement in section.rules if statement.node.label]
    unsure = [found.text.partition(":")[0].strip() for found in section.broken]
    stages: list[tuple[str, list[Rule]]] = []
    marked: dict[Field, None] = {}  # in written order
    for statement in section.rules:
        label, action, _ = statement.node
        if label:
            stages.append((label.text, []))
        if not stages:
            if not section.broken:
                section.refuse(statement, None, "the first rule needs a label", "for example: NP: {<DT> <NN>}")
        elif action:
            patterns = _Patterns(
                scope, section, (labels if loop > 1 else labels[: len(stages) - 1]) + unsure, stages[:-1]
            )
            if action != "chunk" and not stages[-1][1] and not section.broken:
                section.dead(statement, None, f"this stage has made no chunk yet, so there is nothing to {action}")
            try:
                stages[-1][1].append(_rule(section, statement, patterns, marked))
            except LimitError as error:
                section.report(diagnostic("too-large", str(error), statement.place()))
    numbers = fields.numbers(section, [field.name for field in marked])
    scope.labels[section.name] = iob.inventory(labels + unsure)
    if marked or section.broken:
        scope.labels[f"{section.name}.fields"] = iob.inventory(field.name for field in marked)
    return Cascade(stages, loop, {field: field._replace(is_number=field.name in numbers) for field in marked})


def _rule(section: Section, statement: Statement, patterns: "_Patterns", marked: dict[Field, None]) -> Rule:
    _, action, parts = statement.node
    before, between, after = (patterns.fragment(statement, part) for part in parts)
    captured = [step.argument[0] for step in before + between + after if step.operation == "mark"]
    marked |= dict.fromkeys(captured)
    if action != "chunk" and captured:
        section.refuse(statement, None, f"a {action} rule cannot capture", "captures go in rules that make chunks")
    whole = automaton.sequence([before, [Step("mark", OPEN)], between, [Step("mark", CLOSE)], after])
    ahead = [Step("mark", OPEN), Step("look"), *after]
    fragments = {
        "chunk": [automaton.nonempty(whole)],
        "chink": [automaton.nonempty(whole)],
        "split": [automaton.nonempty(before) + ahead, before + ahead],
        "merge": [before, after],
    }[action]
    useful = before + automaton.nonempty(between) + after if action in ("chunk", "chink") else before + after
    if not automaton.can_match(automaton.finish(useful), anchors_hold=action == "chunk") and not patterns.faulty:
        section.dead(statement, None, "this pattern can match no tokens")
    return Rule(action, [automaton.finish(fragment) for fragment in fragments])


class _Patterns:
    def __init__(
        self, scope: Scope, section: Section, labels: Collection[str], earlier: list[tuple[str, list[Rule]]]
    ) -> None:
        self.earlier = earlier
        self.scope, self.section, self.labels = scope, section, labels
        self.faulty = False
        self._named: dict[str, Fragment] = {}

    def fragment(self, statement: Statement, root: Choice) -> Fragment:
        # Each `%let` uses only those above it, so the ones that are needed can be made in order.
        needed = {name.text for name in statement.names(root)}
        patterns = self.scope.patterns()
        for name, (source, body) in reversed(patterns):
            if name in needed:
                needed.update(used.text for used in source.names(body))
        for name, (source, body) in patterns:
            if name in needed and name not in self._named:
                self._named[name] = self._build(source, body)
        return self._build(statement, root)

    def _build(self, statement: Statement, root: Choice) -> Fragment:
        done: dict[int, Fragment] = {}
        for item in reversed(list(nodes.walk(root))):
            match item:
                case Run():
                    made = self._run(statement, item)
                case Repeat():
                    body = done.pop(id(item.item))
                    body = body if item.most in (0, 1) else [_repeated(step) for step in body]
                    made = automaton.repeat(body, item.least, item.most, item.lazy)
                case Capture():
                    body = done.pop(id(item.item))
                    field = Field(item.field, False, _lists(body, self.earlier))
                    made = [Step("mark", (field, 0)), *body, Step("mark", (field, 1))]
                case Choice():
                    for weight in filter(None, (each.weight for each in item.alternatives)):
                        self.section.refuse(statement, weight, "chunk rules take no weights")
                    sides = [[done.pop(id(part)) for part in each.items] for each in item.alternatives]
                    made = automaton.choice([automaton.sequence(side) for side in sides])
                    self.faulty |= not sides
            done[id(item)] = made
        return done[id(root)]

    def _run(self, statement: Statement, run: Run) -> Fragment:
        if not run.symbols or isinstance(run.symbols[0], str):
            names = list(statement.names(run))
            found = [name for name in names if pattern_named(self.scope, self.section, statement, name)]
            self.faulty |= len(found) < len(names)
            return automaton.sequence([self._named[name.text] for name in found])
        if run.terminal.kind == "anchor":
            return [Step("anchor", run.terminal.text)]
        condition = Reader(self.scope, self.section, statement, self.labels).token(run)
        if is_impossible(condition):
            return [Step("fail")]
        # A literal or list takes all the tokens of its match, where a condition on it takes one.
        return [Step("token", (condition, run.terminal.kind in ("word", "list")))]


def _repeated(step: Step) -> Step:
    if step.operation != "mark":
        return step
    return step._replace(argument=(step.argument[0]._replace(repeated=True), step.argument[1]))


def _lists(steps: Iterable[Step], stages: list[tuple[str, list[Rule]]]) -> tuple[str, ...]:
    """The lists whose entries these steps take, directly or as the chunks of earlier stages."""
    found: list[str] = []
    wanted = [step.argument[0] for step in steps if step.operation == "token"]
    for label, rules in [*reversed(stages), ("", [])]:
        tests = [test for test in dict.fromkeys(wanted) if isinstance(test, Test) and test.low == test.high == 0]
        found += (each.text for test in tests if test.value == WORD for each in test.targets if each.kind == "list")
        tags = (each for test in tests if test.value == TAG for each in test.targets if each.kind != "list")
        if any(each.matches(label) for each in tags):
            wanted += (step.argument[0] for rule in rules for step in rule.automata[0] if step.operation == "token")
    return tuple(dict.fromkeys(found))
