"""Grammars with features, against NLTK's FeatureChartParser."""

import random
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import nltk
from nltk.featstruct import TYPE

import grammarc
from benchmarks.harness import NLTK_DATA, Row, benchmark, timed
from grammarc.analysis.memo import Memo
from grammarc.analysis.program import analyse
from grammarc.core import agreement, bundles

BOOK = [
    *(NLTK_DATA / "grammars" / "book_grammars" / f"{name}.fcfg" for name in ("feat0", "feat1", "german")),
    NLTK_DATA / "grammars" / "spanish_grammars" / "spanish1.fcfg",
]


def nltk_trees(parser: nltk.FeatureChartParser, words: list[str]) -> set[str]:
    """The distinct trees, as grammarc prints them."""
    try:
        return {_printed(tree) for tree in parser.parse(words)}
    except ValueError as error:
        if "does not cover" not in str(error):
            raise
        return set()


def _printed(tree: nltk.Tree | str) -> str:
    if isinstance(tree, str):
        return tree
    return f"({_label(tree.label(), {})} {' '.join(map(_printed, tree))})"


def _label(value: object, variables: dict) -> str:
    if isinstance(value, nltk.Variable):
        return variables.setdefault(value, f"?{chr(ord('a') + len(variables))}")
    if not isinstance(value, dict):
        return str(value)
    name = _label(value.get(TYPE, ""), variables)
    slash = value.get(nltk.featstruct.SLASH)
    slash = f"/{_label(slash, variables)}" if slash else ""
    parts = [
        f"{'-+'[value[key]]}{key}" if isinstance(value[key], bool) else f"{key}={_label(value[key], variables)}"
        for key in sorted(key for key in value if isinstance(key, str))
    ]
    return name + (f"[{','.join(parts)}]" if parts or not name else "") + slash


def sentences(grammar: nltk.grammar.FeatureGrammar, count: int, longest: int = 12) -> list[list[str]]:
    """Sentences of the grammar, by unifying from the top down, and after each a corruption of it."""
    chance, found = random.Random(0), []
    vocabulary = sorted({word for rule in grammar.productions() for word in rule.rhs() if isinstance(word, str)})
    while len(found) < count:
        if words := _derived(grammar, chance, longest):
            at = chance.randrange(len(words))
            found += [words, [*words[:at], *chance.sample(vocabulary, chance.choice([0, 1, 1, 1])), *words[at + 1 :]]]
    return found


def _derived(grammar: nltk.grammar.FeatureGrammar, chance: random.Random, longest: int) -> list[str]:
    words, pending = [], nltk.featstruct.FeatList([grammar.start()])
    while pending and len(words) + len(pending) <= longest:
        if isinstance(pending[0], str):
            words.append(pending.pop(0))
            continue
        rules = grammar.productions(pending[0])
        for rule in chance.sample(rules, len(rules)):
            wanted = nltk.FeatStruct(lhs=pending[0], rest=nltk.featstruct.FeatList(list(pending)[1:]))
            if joined := wanted.unify(nltk.FeatStruct(lhs=rule.lhs(), rhs=nltk.featstruct.FeatList(rule.rhs()))):
                pending = nltk.featstruct.FeatList([*joined["rhs"], *joined["rest"]])
                break
        else:
            break
    return [] if pending else words


def large(rules: int) -> str:
    """Phrases of many kinds that agree in case, number and gender. Half of the rules are word forms.

    A quarter of those leave a feature open.
    """
    chance, kinds = random.Random(0), rules // 10
    forms = list(product(["nom", "acc", "dat", "gen"], ["sg", "pl"], ["masc", "fem", "neut"]))
    shared = "[CASE=?c, NUM=?n, GND=?g]"
    lines = ["S -> P0[CASE=nom]"]
    for kind in range(kinds):
        first, second = (f"P{(kind + step) % kinds}" for step in (1, chance.randint(2, 9)))
        a, b, c = (f"W{chance.randrange(20)}" for _ in range(3))
        sides = [
            f"{a}{shared} {b}{shared}",
            f"{a}{shared} {first}{shared}",
            f"{b}{shared} {c}{shared} {second}{shared}",
            f"{c}{shared} {second}[CASE={chance.choice(forms)[0]}]",
            f"{a}[CASE=?c] {b}[NUM=?n, GND=?g] {first}[NUM=?n]",
        ]
        lines += [f"P{kind}{shared} -> {side}" for side in sides]
    for word in range(rules - len(lines)):
        own = [f"{name}={value}" for name, value in zip(("CASE", "NUM", "GND"), chance.choice(forms))]
        lines.append(f"W{word % 20}[{', '.join(chance.sample(own, chance.choice([2, 3, 3, 3])))}] -> 'w{word}'")
    return "\n".join(lines) + "\n"


@benchmark
def feature_parsing(folder: Path) -> Iterator[Row]:
    works = [(path.name, path.read_text("utf-8"), 200) for path in BOOK] + [("2,000 rules", large(2_000), 10)]
    for name, text, count in works:
        grammar, parser = nltk.grammar.FeatureGrammar.fromstring(text), grammarc.compile_text(text).parser()
        peer, given = nltk.FeatureChartParser(grammar), sentences(grammar, count)
        theirs, wanted = timed(lambda: [list(peer.parse(words)) for words in given])
        distinct = [sorted(set(map(_printed, trees))) for trees in wanted]
        ours, found = timed(lambda: [list(parser.parses(words)) for words in given])
        assert [sorted(map(str, trees)) for trees in found] == distinct
        yield Row(f"All trees of {count} sentences, {name}", ours, "FeatureChartParser", theirs, 50, "the same")
        ours, counts = timed(lambda: [parser.count(words) for words in given])
        assert counts == list(map(len, distinct))
        yield Row(f"Count them, {name}", ours, "FeatureChartParser", theirs, 50, "the same")


@benchmark
def large_feature_grammar(folder: Path) -> Iterator[Row]:
    def compiled() -> grammarc.Model:
        for module in (agreement, bundles):
            for each in vars(module).values():
                getattr(each, "cache_clear", lambda: None)()
        return grammarc.compile_text(text)

    text = large(2_000)
    yield Row("Compile 2,000 rules with case, number and gender", timed(compiled)[0], "", None, None)
    memos = [Memo()]
    analyse("large.grm", text, memo=memos[0])

    def edited() -> None:
        memos.append(Memo(memos[-1]))
        analyse("large.grm", text.replace("'w7'", f"'edit{len(memos)}'"), memo=memos[-1])

    yield Row("Check them again after an edit", timed(edited)[0], "", None, None)
