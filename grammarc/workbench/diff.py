"""How two models differ on given sentences."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import islice
from typing import Literal, NamedTuple, get_args

from grammarc.core import limits
from grammarc.core.errors import InputError, LimitError
from grammarc.core.kinds import pick
from grammarc.core.sentence import Sentence, SentenceLike
from grammarc.core.text import listing
from grammarc.core.tree import Tree
from grammarc.runtime.model import Model
from grammarc.runtime.parser import Parser
from grammarc.runtime.pipeline import sentences_of
from grammarc.workbench.examples import bracketed, shown_count, shown_fields
from grammarc.workbench.token_grammar import grammar_names

Aspect = Literal["all", "acceptance", "trees", "probability"]
Change = Literal["gained", "lost", "trees", "probability", "fields", "labels", "tokens"]


class Difference(NamedTuple):
    section: str
    sentence: str
    change: Change
    old: str
    new: str
    number: int = 0  # of the sentence in its corpus, from 1


class Diff(NamedTuple):
    differences: list[Difference]
    sentences: int
    partly_compared: int  # those with too many trees to compare one by one
    too_long: int  # those past a limit of the parser


def diff(
    old: Model, new: Model, sentences: Iterable[SentenceLike], *, section: str | None = None, by: Aspect = "all"
) -> Diff:
    """Compares each grammar and, with `all`, each column that both models set."""
    columns = [name for name in new.columns if name in old.columns and not name.endswith(".fields") and by == "all"]
    if section in columns:
        grammars, columns = [], [section]
    else:
        grammars, columns = paired(old, new, section), columns if section is None else []
    if not (grammars or columns):
        raise InputError("these have no grammar or column in common")
    comparisons = [Comparison(old.parser(a), new.parser(b), by, ties=True) for a, b in grammars]
    taggers = [(old.tagger(name), new.tagger(name)) for name in columns]
    found: list[Difference | None] = []
    number = too_long = 0
    for number, given in enumerate(sentences_of(sentences), 1):
        a, b = _as_read(old, given), _as_read(new, given)
        own: list[Difference | None] = []
        if a["word"] != b["word"]:
            own.append(Difference("tokens", b.text, "tokens", " ".join(a["word"]), " ".join(b["word"])))
        else:
            own += [_labels(after.name, before.sentence(a), after.sentence(b)) for before, after in taggers]
            try:
                own += [comparison.difference(a, b) for comparison in comparisons]
            except LimitError:
                too_long += 1
        found += [each._replace(number=number) for each in own if each]
    return Diff(list(filter(None, found)), number, sum(each.partly for each in comparisons), too_long)


def paired(old: Model, new: Model, section: str | None) -> list[tuple[str, str]]:
    """The names of the grammars to compare. If each model has just one, they may differ."""
    a, b = grammar_names(old), grammar_names(new)
    if section is not None:
        pick("grammar", dict.fromkeys(a + b), section)
        before, after = (pick("grammar", own, None if len(own) == 1 else section) for own in (a, b))
        return [(before, after)]
    return [(a[0], b[0])] if len(a) == len(b) == 1 else [(name, name) for name in b if name in a]


def _as_read(model: Model, given: SentenceLike) -> Sentence:
    """Each model cuts raw text in its own way."""
    if isinstance(given, Sentence) and given.source is not None:
        return model.tokenizer.record(given.text)
    return model._pipeline.sentence(given)


def _labels(name: str, a: Sentence, b: Sentence) -> Difference | None:
    if name in a.chunks and name in b.chunks:
        before, after = (bracketed(each, each.spans(name)) for each in (a, b))
    else:
        changed = [at for at, (x, y) in enumerate(zip(a[name], b[name])) if x != y]
        before, after = (" ".join(f"{each['word'][at]}/{each[name][at]}" for at in changed) for each in (a, b))
    if before != after:
        return Difference(name, b.text, "labels", before, after)
    if a.fields != b.fields:
        return Difference(name, b.text, "fields", shown_fields(a.fields), shown_fields(b.fields))
    return None


class Comparison:
    """Of two parsers. With `ties`, it matters which of several equally good trees is the best."""

    def __init__(self, old: Parser, new: Parser, by: Aspect, *, ties: bool) -> None:
        if by not in get_args(Aspect):
            raise InputError(f"grammars are compared by {listing(get_args(Aspect), 'or')}, not by {by!r}")
        self._parsers, self._by, self._ties = (old, new), by, ties
        self.partly = 0  # how many sentences had too many trees

    def difference(self, a: Sentence, b: Sentence) -> Difference | None:
        found = next(self._changes(list(zip(self._parsers, (a, b)))), None)
        if found is None:
            return None
        given = [b[name] for name in b.columns if name in ("word", "tag")]
        text = b.text if len(given) == 1 else " ".join(map("/".join, zip(*given)))
        change, (before, after) = found
        return Difference(self._parsers[1].name, text, change, before, after)

    def _changes(self, sides: list[tuple[Parser, Sentence]]) -> Iterator[tuple[Change, Iterable[str]]]:
        """The plainest first."""
        accepted = [parser.accepts(sentence) for parser, sentence in sides]
        if accepted[0] != accepted[1]:
            shown = [
                str(parser.parse(sentence)) if ok else "no parse" for (parser, sentence), ok in zip(sides, accepted)
            ]
            yield "gained" if accepted[1] else "lost", shown
        if not all(accepted) or self._by == "acceptance":
            return
        weighted = [parser.weighted for parser, _ in sides]
        trees: list[list[Tree]] = []
        if self._by != "probability":
            counts = [parser.count(sentence) for parser, sentence in sides]
            most = limits.DIFF_TREES if max(counts) <= limits.DIFF_TREES else 1
            trees = [list(islice(parser.parses(sentence), most)) for parser, sentence in sides]
            yield from self._tree_changes(counts, trees)
        if self._by != "trees" and any(weighted):
            totals = [parser.logprob(sentence) for parser, sentence in sides]
            if not (all(weighted) and _close(*totals)):
                shown = [f"total {_probability(p)}" if has else "no weights" for p, has in zip(totals, weighted)]
                yield "probability", shown
            for pair in zip(*(sorted((str(tree), tree.logprob) for tree in own) for own in trees)):
                if not _close(pair[0][1], pair[1][1]):
                    yield "probability", [f"probability {_probability(p)} for {text}" for text, p in pair]

    def _tree_changes(self, counts: list[float], trees: list[list[Tree]]) -> Iterator[tuple[Change, Iterable[str]]]:
        is_whole = max(counts) <= limits.DIFF_TREES
        a, b = (Counter(map(str, own)) for own in trees)
        if counts[0] != counts[1] or (is_whole and a != b):
            only = [list(own) if is_whole else [] for own in (a - b, b - a)]
            yield "trees", [shown_count(n) + "".join(f", with {x}" for x in own[:1]) for n, own in zip(counts, only)]
        self.partly += not is_whole
        best = [own[0] for own in trees]
        if str(best[0]) != str(best[1]):
            # Under `trees` alone, weights may have changed the order.
            if (self._ties or not is_whole) and (self._by == "all" or not any(p.weighted for p in self._parsers)):
                yield "trees", [f"best {tree}" for tree in best]
        elif best[0].fields != best[1].fields:
            yield "fields", [shown_fields(tree.fields) for tree in best]


def _close(a: float, b: float) -> bool:
    return math.isclose(a, b, rel_tol=0, abs_tol=1e-9)


def _probability(logprob: float) -> str:
    return f"{Decimal(logprob).exp():.10g}".replace("E", "e") if logprob < -700 else f"{math.exp(logprob):.10g}"
