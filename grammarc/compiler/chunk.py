"""The `chunk` section: its automata as the rows that runtime/kernels/chunk.py runs."""

from itertools import accumulate
from typing import Any

import numpy as np

from grammarc.analysis.automaton import Step
from grammarc.analysis.chunk import CLOSE, OPEN, Cascade
from grammarc.compiler.conditions import ConditionTable
from grammarc.compiler.context import Compiled, Context
from grammarc.runtime.kernels import chunk


def tables(cascade: Cascade, context: Context) -> Compiled:
    conditions = ConditionTable(context)
    marks: dict[Any, int] = {OPEN: chunk.OPEN, CLOSE: chunk.CLOSE}
    marks |= {(field, end): 2 * n + 2 + end for n, field in enumerate(cascade.fields) for end in (0, 1)}
    runs: dict[Any, int] = {}

    def instruction(step: Step) -> tuple[int, int]:
        if step.operation == "anchor":
            return chunk.START if step.argument == "^" else chunk.END, 0
        if step.operation != "token":
            return chunk.OPERATIONS.index(step.operation), marks.get(step.argument, 0)
        condition, takes_all = step.argument
        if takes_all and (source := conditions.phrase_source(condition.targets[0])):
            return chunk.RUN, runs.setdefault(source, len(runs))
        return chunk.TOKEN, conditions.add(condition)

    steps: list[tuple[int, ...]] = []
    rules = []
    for action, automata in (rule for _, own in cascade.stages for rule in own):
        firsts, slots = [], 0
        for automaton in automata:
            firsts.append(base := len(steps))
            for step in automaton:
                operation, argument = instruction(step)
                steps.append((operation, argument, base + step.then, base + step.otherwise, slots))
                slots += operation in (chunk.EITHER, chunk.RUN)
        rules.append((chunk.ACTIONS.index(action), firsts[0], firsts[-1], slots))
    facts = {
        "labels": [label for label, _ in cascade.stages],
        "loop": cascade.loop,
        "fields": list(cascade.fields.values()),
        "runs": list(runs),
    }
    arrays = {
        "steps": np.array(steps, np.int32).ravel(),
        "rules": np.array(rules, np.int32).ravel(),
        "stage_first": np.array([0, *accumulate(len(own) for _, own in cascade.stages)], np.uint32),
        "rule_statement": np.flatnonzero([each.node.action for each in context.section.rules]).astype(np.uint32),
    }
    return conditions.with_tables(facts, arrays)
