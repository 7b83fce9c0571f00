"""The `lexicon` section. Entries that depend on the word alone are looked up, and only the rest are evaluated."""

import numpy as np

from grammarc.analysis.lexicon import Lexicon
from grammarc.compiler.conditions import ConditionTable, targets_of
from grammarc.compiler.context import Compiled, Context, json_array
from grammarc.core.conditions import ALWAYS, WORD, Condition, Test
from grammarc.core.errors import InputError
from grammarc.core.terminals import Terminal
from grammarc.core.text import comparable, fold, nfc, printable, quote
from grammarc.runtime.batch import Batch
from grammarc.runtime.list import TABLES
from grammarc.runtime.seen import seen_words, were_seen
from grammarc.runtime.tables import Tables
from grammarc.syntax import printer

Entry = tuple[Condition, tuple[str, ...]]


def tables(lexicon: Lexicon, context: Context) -> Compiled:
    return _trained(lexicon, context) if context.section.data else _tables(lexicon.entries, lexicon.homes, context)


def _trained(lexicon: Lexicon, context: Context) -> Compiled:
    from grammarc.compiler.corpus import examples
    from grammarc.training.lexicon import learn

    batch, labels = examples(context)
    learnt = learn(batch.compared("word"), checked_labels(labels))
    exact = {comparable(each.text) for each in lexicon.literals}
    folded = {fold(comparable(each.text)) for each in lexicon.literals if each.any_case}
    words = {
        word: tuple(tags)
        for word, tags in learnt.tags.items()
        if printer.is_literal(word) and word not in exact and not (folded and fold(word) in folded)
    }
    # As if the learnt words were written below the others.
    nowhere = len(context.section.rules)
    literals = [(each.text, entry, home) for each, entry, home in zip(lexicon.literals, lexicon.entries, lexicon.homes)]
    literals += [(word, (Test(WORD, (Terminal("word", word),)), tags), nowhere) for word, tags in words.items()]
    literals.sort(key=lambda each: -each[0].count(" "))
    entries = [entry for _, entry, _ in literals] + lexicon.entries[len(lexicon.literals) :]
    homes = [home for _, _, home in literals] + lexicon.homes[len(lexicon.literals) :]
    shown = {tags: " | ".join(map(printer.label, tags)) for tags in set(words.values())}
    lines = [statement.text.strip() for statement in context.section.rules]
    lines += (f"{quote(word)} -> {shown[tags]}" for word, tags in words.items())
    if not (lexicon.overrides or any(condition == ALWAYS for condition, _ in lexicon.entries)):
        entries.append((ALWAYS, (learnt.unknown,)))
        homes.append(nowhere)
        lines.append(f"* -> {printer.label(learnt.unknown)}")
    facts, arrays = _tables(entries, homes, context)
    rare = json_array([word for word in learnt.rare if word in words])
    return facts, arrays | {"learnt": json_array(lines), "seen": seen_words(batch), "rare": rare}


def checked_labels(labels: list[str]) -> list[str]:
    """Labels as rules would give them."""
    normal = {label: nfc(label) for label in dict.fromkeys(labels)}
    for label in normal:
        if label.split() != [label] or printable(label) != label:
            raise InputError(f"the label {quote(printable(label))} is not one word, so no rule can give it")
    return list(map(normal.__getitem__, labels))


def without_rare_words(tables: Tables, batch: Batch) -> Tables:
    """If the lexicon has learnt all the batch's words, the same without those that it saw once."""
    if "rare" not in tables.arrays or not were_seen(tables.array("seen", np.uint32), batch).all():
        return tables
    rare, known = set(tables.json("rare")), tables.strings("words")
    kept = [number for number, word in enumerate(known) if word not in rare]
    facts = tables.facts | {"words": [known[number] for number in kept]}
    return tables._replace(facts=facts, arrays=tables.arrays | {"word_entry": tables.arrays["word_entry"][kept]})


def _tables(all_entries: list[Entry], homes: list[int], context: Context) -> Compiled:
    conditions = ConditionTable(context)
    words: dict[str, int] = {}
    patterns, entries, numbers = [], [], []
    runs: list[dict[str, int]] = [{} for _ in range(TABLES)]
    default = len(all_entries)
    for number, (condition, _) in enumerate(all_entries):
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
    tags = [" ".join(own) for _, own in all_entries]
    facts = {"tags": tags, "default": default, "words": list(words), "patterns": patterns, "entries": entries}
    arrays = {"word_entry": np.array(list(words.values()), np.uint32), "entry_number": np.array(numbers, np.uint32)}
    arrays["entry_rule"] = np.array(homes, np.uint32)  # past the written rules for a learnt entry
    return conditions.with_tables(facts | {"runs": runs}, arrays)
