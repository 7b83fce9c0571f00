"""Scoring a section of a model against gold data."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from operator import eq
from typing import Any, BinaryIO, Literal, NamedTuple

import numpy as np

from grammarc.analysis.ngram import label_of
from grammarc.core import arcs, iob, limits
from grammarc.core.errors import InputError
from grammarc.core.files import PathLike
from grammarc.core.kinds import pick
from grammarc.core.sentence import BLANK, Sentence, SentenceLike, as_sentence
from grammarc.core.text import listing
from grammarc.core.tree import Tree
from grammarc.corpus.formats import READABLE, by_suffix
from grammarc.corpus.reading import name_of, read
from grammarc.corpus.scores import Mistake, Score, Tally, add_trees
from grammarc.corpus.trees import TREEBANK
from grammarc.runtime.batch import Batch
from grammarc.runtime.model import Model
from grammarc.runtime.pipeline import sentences_of
from grammarc.runtime.seen import were_seen

Unit = Literal["labels", "spans", "brackets", "arcs", "text"]
_GROUP = 1000  # sentences in memory at once


class Evaluation(NamedTuple):
    section: str
    unit: Unit  # what `total`, `labels` and `mistakes` count
    sentences: int
    tokens: int
    exact: int  # sentences without a mistake
    total: Score
    labels: dict[str, Score]
    mistakes: list[Mistake]
    accuracy: float | None = None  # of tokens' labels
    unknown: int | None = None  # tokens whose word was not in the training data
    unknown_accuracy: float | None = None
    unparsed: int | None = None
    uas: float | None = None  # the share of tokens with the right head
    las: float | None = None  # and with the right label too
    perplexity: float | None = None  # of a language model, which is scored on plain text

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {
            "total": self.total.to_json(),
            "labels": {label: score.to_json() for label, score in self.labels.items()},
            "mistakes": [mistake._asdict() for mistake in self.mistakes],
        }


def evaluate(
    model: Model,
    gold: PathLike | Iterable[SentenceLike],
    section: str | None = None,
    *,
    format: str | None = None,
    columns: Sequence[str] | None = None,
    encoding: str = "utf-8",
    max_length: int | None = None,
) -> Evaluation:
    """Scores a section against a corpus file, or against sentences that have the right answers."""
    name = scored(model, section)
    if isinstance(gold, str | os.PathLike):
        sentences = gold_sentences(model, name, gold, format, columns, encoding)
    else:
        sentences = (each if isinstance(each, Sentence) else as_sentence(each) for each in sentences_of(gold))
    chosen = (each for each in sentences if len(each) and (max_length is None or len(each) <= max_length))
    groups = iter(lambda: list(islice(chosen, _GROUP)), [])
    if not (first := next(groups, None)):
        raise InputError("the gold data has no sentences to score")
    groups, kinds = chain([first], groups), {kind for kind, other in model.sections if other == name}
    if _scores_text(model, name):
        return _language_model(model, name, groups)
    # A grammar with heads is scored on whichever the gold data has.
    has_only_arcs = arcs.HEAD in first[0] and arcs.HEAD in model.columns and not first[0].trees
    if "dependencies" in kinds or ("grammar" in kinds and has_only_arcs) or (name in arcs.COLUMNS and not kinds):
        return _dependencies(model, name if kinds else None, groups)
    return (_grammar if "grammar" in kinds else _column)(model, name, groups)


def scored(model: Model, section: str | None) -> str:
    """The column or grammar that a caller means."""
    names = model.meant(besides=("let",))
    return pick("section to score", dict.fromkeys(names if section is None else names + model.columns), section)


def gold_format(path: PathLike) -> str:
    """Raw text holds no answers, so a file of unknown suffix is taken for columns."""
    found = by_suffix(path)
    return found if found in READABLE else "conll"


def gold_sentences(
    model: Model,
    name: str,
    given: PathLike | BinaryIO,
    format: str | None,
    columns: Sequence[str] | None,
    encoding: str,
) -> Iterator[Sentence]:
    """A language model reads plain text as `%train` does, so under `%by-file` the file's name is the answer."""
    label = None
    if ("ngram", name) in model.sections and not (format or columns or by_suffix(name_of(given)) in READABLE):
        format = "text" if ("tokens", "tokens") in model.sections else "tokens"
        if (labels := model.language_model(name).labels) and (label := label_of(name_of(given))) not in labels:
            raise InputError(
                f"{name_of(given)}: name the file after one of the labels, such as `{labels[0]}.txt`, "
                f"or name its columns, as in word,{name}"
            )
    segmenter = model.tokenizer if format in ("text", "lines") else None
    found = read(given, format or gold_format(name_of(given)), columns=columns, encoding=encoding, segmenter=segmenter)
    return found if label is None else (_labelled(each, name, label) for each in found)


def _labelled(sentence: Sentence, name: str, label: str) -> Sentence:
    sentence.columns[name] = [label] * len(sentence)
    return sentence


def _scores_text(model: Model, name: str) -> bool:
    return ("ngram", name) in model.sections and not model.language_model(name).labels


def _language_model(model: Model, name: str, groups: Iterator[list[Sentence]]) -> Evaluation:
    sizes: list[int] = []

    def counted(sentence: Sentence) -> Sentence:
        sizes.append(len(sentence))
        return sentence

    perplexity = model.language_model(name).perplexity(map(counted, chain.from_iterable(groups)))
    return _summary(name, "text", Tally(), len(sizes), sum(sizes))._replace(perplexity=perplexity)


def _column(model: Model, name: str, groups: Iterator[list[Sentence]]) -> Evaluation:
    tagger, labels, spans = model.tagger(name), Tally(), Tally()
    own = [tables for tables in model.tables if tables.name == name]
    if own and name in own[0].facts["reads"]:
        raise InputError(f"the model only revises `{name}`, so scoring it needs a tagger before that section")
    trained = [tables.array("seen", np.uint32) for tables in own if "seen" in tables.arrays]
    sentences = unknown = unknown_right = 0
    for group in groups:
        gold = [_answers(sentence, name) for sentence in group]
        hidden = [_without(sentence, name) for sentence in group]
        found = tagger.tag_many(hidden)
        sentences += len(group)
        for sentence, expected, given in zip(group, gold, found):
            labels.add_labels(expected, given, sentence["word"])
            spans.add(iob.spans(expected), iob.spans(given), sentence["word"])
        if trained:
            words = [word for sentence in group for word in sentence["word"]]
            new = ~were_seen(np.concatenate(trained), Batch({"word": words}, (0, len(words))))
            unknown += int(new.sum())
            unknown_right += sum(a == b for a, b, is_new in zip(chain(*gold), chain(*found), new.tolist()) if is_new)
    is_chunked = ("chunk", name.removesuffix(".fields")) in model.sections
    has_spans = is_chunked or iob.follows_a_scheme([label for label in labels.labels() if label != BLANK])
    total = labels.total()
    result = _summary(name, "spans" if has_spans else "labels", spans if has_spans else labels, sentences, total.gold)
    return result._replace(
        accuracy=total.recall,
        unknown=unknown if trained else None,
        unknown_accuracy=unknown_right / unknown if unknown else None,
    )


def _answers(sentence: Sentence, name: str) -> list[str]:
    if name in sentence:
        return sentence[name]
    if name in sentence.chunks:
        return iob.labels(len(sentence), [(span.label, span.start, span.end) for span in sentence.chunks[name]])
    known = listing([f"`{column}`" for column in sentence.columns])
    raise InputError(f"the gold data has no `{name}` column, only {known}; name its columns, as in word,{name}")


def _without(sentence: Sentence, *names: str) -> Sentence:
    columns = {column: cells for column, cells in sentence.columns.items() if column not in names}
    return Sentence(columns, sentence.source, sentence.edges, sentence.origin)


def _dependencies(model: Model, name: str | None, groups: Iterator[list[Sentence]]) -> Evaluation:
    parser, tally = model.dependency_parser(name), Tally()
    sentences = tokens = attached = unparsed = 0
    for group in groups:
        hidden = (_without(sentence, *arcs.COLUMNS) for sentence in group)
        gold = [(_answers(each, arcs.DEPREL), _answers(each, arcs.HEAD)) for each in group]
        for (labels, cells), parsed in zip(gold, parser.parse_many(hidden)):
            sentences, tokens = sentences + 1, tokens + len(parsed)
            if (expected := arcs.heads_of({arcs.HEAD: cells})) is None:
                raise InputError(f"gold sentence {sentences:,} has a head that is neither 0 nor another token's number")
            given = arcs.heads_of(parsed.columns) or [-1] * len(parsed)
            attached, unparsed = attached + sum(map(eq, expected, given)), unparsed + (given[0] < 0)
            tally.add_arcs([*zip(expected, labels)], [*zip(given, parsed[arcs.DEPREL])], parsed["word"])
    found = _summary(parser.name, "arcs", tally, sentences, tokens)
    return found._replace(uas=attached / tokens, las=found.total.recall, unparsed=unparsed)


def _grammar(model: Model, name: str, groups: Iterator[list[Sentence]]) -> Evaluation:
    parser, tally = model.parser(name), Tally()
    over_tags = any(tables[:2] == ("grammar", name) and "tag" in tables.facts["reads"] for tables in model.tables)
    sentences = tokens = unparsed = 0
    for group in groups:
        gold = [_gold_tree(sentence, name) for sentence in group]
        trees = iter(parser.parse_many(each for each in group if len(each) <= limits.SENTENCE_TOKENS))
        for sentence, expected in zip(group, gold):
            tree = next(trees) if len(sentence) <= limits.SENTENCE_TOKENS else None
            add_trees(tally, expected, tree, sentence.columns.get("tag", [BLANK] * len(sentence)), over_tags)
            sentences, tokens, unparsed = sentences + 1, tokens + len(sentence), unparsed + (tree is None)
    return _summary(name, "brackets", tally, sentences, tokens)._replace(unparsed=unparsed)


def _gold_tree(sentence: Sentence, name: str) -> Tree:
    tree = sentence.trees.get(TREEBANK) or sentence.trees.get(name)
    if tree is None:
        raise InputError(f"scoring the grammar `{name}` needs gold trees, such as the `penn` format has")
    if len(tree.leaves()) != len(sentence):
        raise InputError("a gold tree does not have the words of its sentence")
    return tree


def _summary(name: str, unit: Unit, tally: Tally, sentences: int, tokens: int) -> Evaluation:
    return Evaluation(name, unit, sentences, tokens, tally.exact, tally.total(), tally.labels(), tally.mistakes())
