"""The `brill` section. A rule that changes one named label is indexed by it."""

from grammarc.analysis.brill import Brill, BrillRule
from grammarc.compiler.conditions import ConditionTable, targets_of
from grammarc.compiler.context import Compiled, Context, json_array
from grammarc.core.conditions import Logic, Value
from grammarc.runtime.seen import seen_words


def tables(brill: Brill, context: Context) -> Compiled:
    by_hand = _tables(brill.rules, context)
    if not context.section.data:
        return by_hand
    from grammarc.compiler.brill_training import learn

    learnt, batch = learn(brill, by_hand, context)
    facts, arrays = _tables([*brill.rules, *(rule for rule, _ in learnt)], context)
    lines = [*brill.written, *(line for _, line in learnt)]
    return facts, arrays | {"learnt": json_array(lines), "seen": seen_words(batch)}


def _tables(rules: list[BrillRule], context: Context) -> Compiled:
    def label(rule: BrillRule) -> str:
        targets = targets_of(rule.old, Value(context.name))
        return targets[0].text if len(targets) == 1 and targets[0].kind == "word" and not targets[0].any_case else ""

    changed = [label(rule) for rule in rules]
    indexed = list(dict.fromkeys(filter(None, changed)))
    conditions = ConditionTable(context, revised=context.name)
    conditions.reserve(context.name, indexed)
    entries = [
        conditions.add(rule.condition if old else Logic("and", (rule.old, rule.condition)))
        for rule, old in zip(rules, changed)
    ]
    facts = {"old": indexed, "from": changed, "new": [rule.new for rule in rules], "entries": entries}
    return conditions.with_tables(facts, {})
