"""Dependency parsing, beside UDPipe 1 where `ufal.udpipe` is installed.

The peer takes minutes for each round of training, so its model is kept in the user's cache folder. UDPIPE_ITERATIONS
sets the rounds. Without it, the kept model with the most is used, or else one is trained with UDPipe's default.
"""

import os
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

import grammarc
from benchmarks.harness import SHARED, Row, benchmark, timed, timed_fresh
from grammarc.core.files import replacing
from grammarc.corpus.reading import read

EWT = Path(os.environ.get("EWT", SHARED / "ewt"))
_KEPT = user_cache_path("grammarc-benchmarks", appauthor=False)
_DEFAULT_ITERATIONS = 10


def peer_sentences(path: Path) -> list[Any]:
    from ufal import udpipe

    reader, found = udpipe.InputFormat.newConlluInputFormat(), []
    reader.setText(path.read_text("utf-8"))
    while reader.nextSentence(sentence := udpipe.Sentence()):
        found.append(sentence)
    return found


def peer_model() -> tuple[Any, int]:
    """The parser alone, of the default size, on gold tags. And its rounds of training."""
    from ufal import udpipe

    kept = [int(path.stem.rpartition("-")[2]) for path in _KEPT.glob("udpipe-ewt-*.model")]
    rounds = int(os.environ.get("UDPIPE_ITERATIONS") or max(kept, default=_DEFAULT_ITERATIONS))
    if not (path := _KEPT / f"udpipe-ewt-{rounds}.model").exists():
        train, options = udpipe.Sentences(peer_sentences(EWT / "train.conllu")), f"iterations={rounds};use_gold_tags=1"
        model = udpipe.Trainer.train("morphodita_parsito", train, udpipe.Sentences(), "none", "none", options)
        _KEPT.mkdir(parents=True, exist_ok=True)
        with replacing(path) as stream:
            stream.write(model)
    return udpipe.Model.load(str(path)), rounds


def scores(found: list[list[tuple[str, str]]], gold: list[grammarc.Sentence]) -> str:
    pairs = [
        pair for own, each in zip(found, gold) for pair in zip(own, zip(each["head"], each["deprel"]), strict=True)
    ]
    heads, both = sum(a[0] == b[0] for a, b in pairs), sum(a == b for a, b in pairs)
    return f"UAS {100 * heads / len(pairs):.2f}, LAS {100 * both / len(pairs):.2f}"


@benchmark
def dependency_parsing(folder: Path) -> Iterator[Row]:
    if not EWT.is_dir():
        return
    source = f"dependencies syntax:\n%train '{(EWT / 'train.conllu').as_posix()}'"
    ours, model = timed(lambda: grammarc.compile_text(source), runs=1)
    yield Row("Dependency training, EWT", ours, "", None, None)
    gold = list(read(EWT / "dev.conllu", "conllu"))
    given = [list(zip(each["word"], each["tag"])) for each in gold]
    ours, parsed = timed_fresh(model, "dependency_parser", lambda parser: parser.parse_many(given, threads=1))
    singly, _ = timed_fresh(model, "dependency_parser", lambda parser: [parser.parse(each) for each in given])
    note = scores([list(zip(each["head"], each["deprel"])) for each in parsed], gold)
    if not find_spec("ufal"):
        yield Row("Dependency parsing, EWT dev", ours, "UDPipe 1", None, 2, note)
        return
    (peer, rounds), sentences = peer_model(), peer_sentences(EWT / "dev.conllu")
    for name, options in (("UDPipe 1", ""), ("UDPipe 1 without its beam", "beam_search=1")):
        theirs, _ = timed(lambda: [peer.parse(each, options) for each in sentences])
        found = [[(str(word.head), word.deprel) for word in list(each.words)[1:]] for each in sentences]
        both = f"{note}; peer, trained for {rounds} of its default {_DEFAULT_ITERATIONS} rounds: {scores(found, gold)}"
        yield Row("Dependency parsing, EWT dev", ours, name, theirs, 2, both)
        yield Row("Dependency parsing one sentence a call", singly, name, theirs, 2, "as above")
