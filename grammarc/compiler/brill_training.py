"""Training a `brill` section: its data as numbers for the learner, and the learner's rules as the language's."""

from itertools import islice

import numpy as np

from grammarc.analysis.brill import Brill, BrillRule, Fixed
from grammarc.compiler.conditions import ConditionTable
from grammarc.compiler.context import Compiled, Context
from grammarc.compiler.corpus import examples
from grammarc.compiler.lexicon import checked_labels, without_rare_words
from grammarc.core.conditions import Condition, Logic, Read, Test, Value
from grammarc.core.terminals import Terminal
from grammarc.core.text import comparable
from grammarc.runtime.batch import Batch
from grammarc.runtime.brill import Section
from grammarc.runtime.conditions import Conditions
from grammarc.runtime.pipeline import Job, Pipeline
from grammarc.runtime.tables import Tables
from grammarc.syntax import printer
from grammarc.training.brill import Codes, Column, Factor, Learner, Rule
from grammarc.training.brill_kernels import NONE

Source = Value | Condition  # of a column of the learner's


def learn(brill: Brill, by_hand: Compiled, context: Context) -> tuple[list[tuple[BrillRule, str]], Batch]:
    """The rules that follow the hand-written ones, each with its text, and the data."""
    batch, truth = examples(context)
    factors = [factor for template in brill.templates for factor in template]
    if any(isinstance(each, Read) and each.value.column == "word" and each.value.calls for each in factors):
        _hide_rare_words(batch, context)
    Section(_tables(by_hand, context), context.shared).apply(batch)
    given, truth = checked_labels(batch[context.name]), checked_labels(truth)
    labels = list(dict.fromkeys([*truth, *given]))
    coder = _Coder(context, batch, labels)
    templates = [[coder.factor(factor) for factor in template] for template in brill.templates]
    learner = Learner(batch.bounds, _coded(given, labels), _coded(truth, labels), coder.columns, templates)
    most, rules = int(context.section.number("rules")), []
    for rule in islice(learner.rules(int(context.section.number("min-score"))), most):
        rules.append(coder.rule(rule, brill.templates[rule.template]))
        context.progress(len(rules), most)
    return rules, batch


def _hide_rare_words(batch: Batch, context: Context) -> None:
    """A lexicon that has learnt every word here leaves nothing to guess, so its rarest stand in for unknown ones."""
    earlier = [
        without_rare_words(tables, batch) if (tables.kind, tables.name) == ("lexicon", context.name) else tables
        for tables in context.earlier
    ]
    if any(new is not old for new, old in zip(earlier, context.earlier)):
        others = Batch({name: cells for name, cells in batch.columns.items() if name != context.name}, batch.bounds)
        job = Job(Pipeline(earlier), [], [context.name])
        if not job.plan(others.columns)[1]:
            batch[context.name] = job.run(others)[context.name]


def _tables(compiled: Compiled, context: Context) -> Tables:
    return Tables("brill", context.name, {"reads": sorted(context.section.reads)} | compiled[0], compiled[1])


def _coded(cells: list[str], names: list[str]) -> Codes:
    numbers = dict.fromkeys(cells, NONE) | {name: number for number, name in enumerate(names)}
    return np.fromiter(map(numbers.__getitem__, cells), np.int32, len(cells))


class _Coder:
    """Gives each value and condition that templates read a column of numbers."""

    def __init__(self, context: Context, batch: Batch, labels: list[str]) -> None:
        self._context, self._batch, self._labels = context, batch, labels
        self._each_label = Batch({context.name: labels}, range(len(labels) + 1))
        self._numbers: dict[Source, int] = {}
        self._names: dict[Value, list[str]] = {}
        self.columns: list[Column] = []

    def factor(self, factor: Read | Fixed) -> Factor:
        source: Source
        if isinstance(factor, Read):
            source, low, high = factor
        elif isinstance(test := factor.condition, Test):
            source, low, high = test._replace(low=0, high=0), test.low, test.high
        else:
            source, low, high = factor.condition, 0, 0
        if source not in self._numbers:
            self._numbers[source] = len(self.columns)
            self.columns.append(self._column(source))
        return Factor(self._numbers[source], low, high)

    def _column(self, source: Source) -> Column:
        value = source.value if isinstance(source, Test) else source
        by_label = isinstance(value, Value) and value.column == self._context.name
        batch = self._each_label if by_label else self._batch
        if isinstance(source, Value):
            cells = batch.values(Value.from_json(source, self._context.shared.lists))
            self._names[source] = [text for text in dict.fromkeys(cells) if printer.is_literal(text)]
            return Column(_coded(cells, self._names[source]), by_label)
        table = ConditionTable(self._context)
        entry = table.add(source)
        tables = _tables(table.with_tables({}, {}), self._context)
        conditions = Conditions(tables, self._context.shared)
        holds = conditions.each(conditions.entries(tables, [entry]), batch).ravel()
        return Column(np.where(holds, 0, NONE).astype(np.int32), by_label)

    def rule(self, rule: Rule, template: tuple[Read | Fixed, ...]) -> tuple[BrillRule, str]:
        parts = []
        for factor, number in zip(template, rule.values):
            if isinstance(factor, Read):
                text = self._names[factor.value][number]
                shown = printer.label(text) if factor.value == Value(self._context.name) else Terminal("word", text)
                test = Test(factor.value, (Terminal("word", text),), factor.low, factor.high)
                parts.append(Fixed(test, f"{printer.read(factor)} = {shown}"))
            else:
                parts.append(factor)
        old, new = self._labels[rule.old], self._labels[rule.new]
        own = Test(Value(self._context.name), (Terminal("word", comparable(old)),))
        condition = " if " * bool(parts) + " and ".join(part.source for part in parts)
        line = f"{printer.label(old)} -> {printer.label(new)}{condition}  # score {rule.score}"
        return BrillRule(own, new, Logic("and", tuple(part.condition for part in parts))), line
