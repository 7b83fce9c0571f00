"""The steps by which a parser or an HMM comes to its answer for one sentence."""

from collections.abc import Iterator

from grammarc.core import limits
from grammarc.core.errors import InputError, LimitError
from grammarc.core.kinds import pick
from grammarc.core.sentence import SentenceLike
from grammarc.core.text import listing
from grammarc.runtime.model import Model
from grammarc.workbench.explain import explain
from grammarc.workbench.explaining import cky, search, trellis
from grammarc.workbench.explaining.forest import Forest, trees_counted
from grammarc.workbench.explaining.report import Data, Report
from grammarc.workbench.origins import Origins


def traceable(model: Model, section: str | None) -> tuple[str, str]:
    """The kind and name of the section to trace. Without a name, a grammar comes before an `hmm`."""
    kinds = {name: kind for kind, name in model.sections if kind in ("grammar", "hmm")}
    if section is None and "grammar" in kinds.values():
        kinds = {name: kind for name, kind in kinds.items() if kind == "grammar"}
    name = pick("grammar or hmm", kinds, section)
    return kinds[name], name


def trace(
    model: Model, sentence: SentenceLike, *, section: str | None = None, parser: str | None = None, every: bool = False
) -> Report:
    """A grammar's chart or its parser's steps, or the trellis of an `hmm`.

    `parser` overrides the grammar's `%parser`. A backtracking one stops at its first tree, unless asked for `every`.
    """
    kind, name = traceable(model, section)
    if parser not in (None, "chart", *search.STRATEGIES):
        raise InputError(f"the parsers are {listing(['chart', *search.STRATEGIES])}, not {parser!r}")
    if kind == "hmm":
        if parser:
            raise InputError(f"`{name}` is an `hmm`, which has no parser to choose")
        whole = explain(model, sentence, section=name)
        own = [each for each in whole["sections"] if (each["kind"], each["name"]) == (kind, name)]
        if not own:
            raise InputError("an empty sentence has no trellis")
        return Report({"words": whole["words"]} | own[-1], _trace_lines)
    origins = Origins(model, name)
    if (size := origins.batch(sentence).size) > limits.TRACE_TOKENS:
        raise LimitError(f"a trace takes {limits.TRACE_TOKENS} tokens at most, and this sentence has {size:,}")
    forest, parser = Forest(origins, sentence), parser or origins.strategy
    steps = cky.of_chart(forest) if parser == "chart" else search.of_search(search.STRATEGIES[parser](forest), every)
    head = {"words": forest.words, "kind": kind, "name": name, "parser": parser}
    return Report(head | steps | forest.outcome(), _trace_lines)


def _trace_lines(data: Data) -> Iterator[str]:
    if data["kind"] == "hmm":
        yield from [f"hmm {data['name']}", *trellis.hmm_lines(data, data["words"])]
        return
    yield f"grammar {data['name']}, {data['parser']}"
    if data["parser"] == "chart":
        yield from [*cky.chart_lines(data, data["words"]), ""]
    else:
        yield from search.search_lines(data, data["words"])
    outcome = data["error"] or f"The chart has {trees_counted(data['count'])}."
    yield from (f"  {line}" for line in outcome.split("\n"))
