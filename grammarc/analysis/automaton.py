"""A token pattern as a prioritised automaton, which tries its ways in the order that a backtracking regex does."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from grammarc.core import limits
from grammarc.core.errors import LimitError

Operation = Literal["token", "either", "go", "enter", "leave", "mark", "anchor", "look", "accept", "fail"]


class Step(NamedTuple):
    """In a fragment `then` and `otherwise` are relative, so fragments join and repeat by plain copying."""

    operation: Operation
    argument: Any = None
    then: int = 1
    otherwise: int = 1


Fragment = list[Step]


def bounded(size: int) -> None:
    if size > limits.PATTERN_STATES:
        raise LimitError(f"this pattern has more than {limits.PATTERN_STATES:,} states")


def sequence(parts: Sequence[Fragment]) -> Fragment:
    bounded(sum(map(len, parts)))
    return [step for part in parts for step in part]


def choice(parts: Sequence[Fragment]) -> Fragment:
    left = sum(len(part) + 2 for part in parts) - 2
    bounded(left)
    steps: Fragment = []
    for part in parts[:-1]:
        left -= len(part) + 2
        steps += [Step("either", None, 1, len(part) + 2), *part, Step("go", None, left + 1)]
    return steps + parts[-1] if parts else [Step("fail")]


def repeat(body: Fragment, least: int, most: int | None, lazy: bool) -> Fragment:
    """As in Python's `re`, an optional round that takes no token is the last one."""
    size, rounds = len(body) + 3, 1 if most is None else most - least
    bounded(len(body) * least + size * rounds)
    steps = body * least
    for remaining in range(rounds, 0, -1):
        past = size * remaining
        branch = Step("either", None, past, 1) if lazy else Step("either", None, 1, past)
        steps += [branch, Step("enter"), *body, Step("leave", None, 1 - size if most is None else 1, past - size + 1)]
    return steps


def nonempty(body: Fragment) -> Fragment:
    return [Step("enter"), *body, Step("leave", None, 2, 1), Step("fail")]


def finish(fragment: Fragment) -> list[Step]:
    """The automaton, starting at step 0, with absolute targets and no cycle that takes no token.

    A state is a step and how many of the open rounds have taken no token yet. That number decides where a
    `leave` goes, so `enter`, `leave` and `go` drop out.
    """
    steps = [*fragment, Step("accept")]
    numbers: dict[tuple[int, int], int] = {}
    states: list[tuple[int, int]] = []

    def state(at: int, fresh: int) -> int:
        while (step := steps[at]).operation in ("go", "enter", "leave"):
            at += step.otherwise if step.operation == "leave" and fresh else step.then
            fresh = fresh + 1 if step.operation == "enter" else max(0, fresh - (step.operation == "leave"))
        key = (at, 0 if step.operation in ("token", "accept", "fail") else fresh)
        if key not in numbers:
            numbers[key] = len(states)
            states.append(key)
            bounded(len(states))
        return numbers[key]

    state(0, 0)
    automaton = []
    for at, fresh in states:
        step = steps[at]
        then = 0 if step.operation in ("accept", "fail") else state(at + step.then, fresh)
        otherwise = state(at + step.otherwise, fresh) if step.operation == "either" else then
        automaton.append(Step(step.operation, step.argument, then, otherwise))
    return automaton


def can_match(automaton: Sequence[Step], anchors_hold: bool) -> bool:
    """Whether some tokens lead to `accept`, given that `^` follows no token and none follows `$`."""
    seen = {(0, False, False)}
    stack = list(seen)
    while stack:
        at, begun, ended = stack.pop()
        operation, argument, then, otherwise = automaton[at]
        if operation == "accept":
            return True
        blocked = operation == "anchor" and (not anchors_hold or (begun and argument == "^"))
        if not (blocked or operation == "fail" or (operation == "token" and ended)):
            after = (begun or operation == "token", ended or (operation == "anchor" and argument == "$"))
            fresh = {(then, *after), (otherwise, *after)} - seen
            seen |= fresh
            stack += fresh
    return False
