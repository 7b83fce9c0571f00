"""The `constraints` section."""

from grammarc.analysis.constraints import Constraint
from grammarc.compiler.conditions import ConditionTable
from grammarc.compiler.context import Compiled, Context


def tables(rules: list[Constraint], context: Context) -> Compiled:
    conditions = ConditionTable(context, revised=context.name)
    rows = [(selects, tags, conditions.add(condition)) for selects, tags, condition in rules]
    return conditions.with_tables({"rules": rows}, {})
