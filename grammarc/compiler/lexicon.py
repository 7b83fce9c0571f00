"""The `lexicon` section. Entries that depend on the word alone are looked up, and only the rest are evaluated."""

import numpy as np

from grammarc.analysis.lexicon import Lexicon
from grammarc.compiler.conditions import ConditionTable, targets_of
from grammarc.compiler.context import Compiled, Context
from grammarc.core.conditions import ALWAYS, WORD
from grammarc.runtime.list import TABLES


def tables(lexicon: Lexicon, context: Context) -> Compiled:
    conditions = ConditionTable(context)
    words: dict[str, int] = {}
    patterns, entries, numbers = [], [], []
    runs: list[dict[str, int]] = [{} for _ in range(TABLES)]
    default = len(lexicon.entries)
    for number, (condition, _) in enumerate(lexicon.entries):
        targets = targets_of(condition, WORD)
        if condition == ALWAYS:
            default = min(default, number)
        elif not targets or any(target.kind == "list" for target in targets):
            entries.append(conditions.add(condition))
            numbers.append(number)
        else:
            for target in targets:
                if target.kind == "word" and not target.any_case:
                    words.setdefault(target.text, number)
                else:
                    patterns.append((*target, number))
                for table, key in context.runs(target.text, target.any_case) if target.kind == "word" else ():
                    runs[table].setdefault(key, number)
    tags = [" ".join(own) for _, own in lexicon.entries]
    facts = {"tags": tags, "default": default, "words": list(words), "patterns": patterns, "entries": entries}
    arrays = {"word_entry": np.array(list(words.values()), np.uint32), "entry_number": np.array(numbers, np.uint32)}
    return conditions.with_tables(facts | {"runs": runs}, arrays)
