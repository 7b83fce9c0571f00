"""A grammar's verdict: the rules of the tree, where several trees part, or the pieces of a failed parse."""

from collections.abc import Iterator
from itertools import islice

from grammarc.core.errors import ModelFileError
from grammarc.core.sentence import SentenceLike
from grammarc.core.text import listing, quote
from grammarc.runtime.derivations import NO_TREE
from grammarc.workbench.explaining.dependencies import diagram_lines
from grammarc.workbench.explaining.forest import Forest, spans, trees_counted
from grammarc.workbench.explaining.report import Data, cited, finite, phrase, probability, table
from grammarc.workbench.origins import Origins, Parse

_TREES = 10


def of_grammar(origins: Origins, sentence: SentenceLike) -> Data:
    forest = Forest(origins, sentence)
    data, weighted = forest.outcome(), forest.tables.weighted
    parses = list(islice(origins.parses(sentence), _TREES)) if data["count"] else []
    if data["count"] and not parses:
        raise ModelFileError(NO_TREE)
    trees = [
        {
            "tree": tree.to_penn(),
            "logprob": finite(tree.logprob) if weighted else None,
            "nodes": [spans([use[1:4]])[0] | {"rule": use.origin._asdict()} for use in uses],
        }
        for tree, uses in parses
    ]
    return data | {"trees": trees, "differences": _differences(parses), "pieces": [] if parses else _pieces(forest)}


def _differences(parses: list[Parse]) -> list[Data]:
    """Each symbol and span that the trees build in more than one way, widest first."""
    points: dict[tuple[str, int, int], dict[object, Data]] = {}
    for number, (_, uses) in enumerate(parses):
        whole = uses[0][1:4]
        choices = [(("%start", *whole[1:]), None, [whole]), *((use[1:4], use.origin, use.children) for use in uses)]
        for point, origin, children in choices:
            new = {"rule": origin and origin._asdict(), "children": spans(children), "trees": []}
            way = points.setdefault(point, {}).setdefault((origin, *children), new)
            way["trees"] += [number] * (number not in way["trees"])
    ordered = sorted(points, key=lambda point: (point[1] - point[2], point[1]))
    return [spans([point])[0] | {"ways": list(points[point].values())} for point in ordered if len(points[point]) > 1]


def _pieces(forest: Forest) -> list[Data]:
    """The spans that some symbol covers and that lie within no other such span, and the words left over."""
    pieces, covered = [], 0
    for start in range(len(forest.words)):
        items = list(forest.items(start))
        end = max((item[2] for item in items), default=start + 1)
        if end > covered:
            symbols = [
                {"symbol": forest.origins.symbols[item[0]], "rule": next(forest.ways(item))["rule"]}
                for item in reversed(items)
                if item[2] == end
            ]
            pieces.append({"start": start, "end": end, "symbols": symbols})
            covered = end
    return pieces


def grammar_lines(data: Data, words: list[str]) -> Iterator[str]:
    if data["error"]:
        yield from (f"  {line}" for line in data["error"].split("\n"))
        yield from ["", "  The largest pieces that parse:", *table(_piece_rows(data, words), 4)] if words else ()
        return
    trees = data["trees"]
    yield f"  {trees_counted(data['count'])}" + f", of which these are the best {len(trees)}" * (
        data["count"] != len(trees)
    )
    yield from table(
        [str(number), probability(tree["logprob"]) * (tree["logprob"] is not None), tree["tree"]]
        for number, tree in enumerate(trees, 1)
    )
    for point in data["differences"]:
        ways = [[_numbered(way["trees"]), *cited(way["rule"]), _cut(way, words)] for way in point["ways"]]
        text = quote(phrase(words, point["start"], point["end"]))
        yield from ["", f"  They differ at {point['symbol']} over {text}:", *table(ways, 4)]
    if len(trees) > 1 and not data["differences"]:
        yield from ["", "  They look alike, since a group or repetition can match the same symbols in several ways."]
    yield from ["", f"  The rules of {'tree 1' if len(trees) > 1 else 'the tree'}:"]
    yield from table(
        ([*cited(node["rule"]), phrase(words, node["start"], node["end"])] for node in trees[0]["nodes"]), 4
    )
    if arcs := diagram_lines(data, words):
        yield from ["", "  The dependencies that their captures give:", *(f"  {line}" for line in arcs)]


def _numbered(trees: list[int]) -> str:
    return f"tree{'s' * (len(trees) > 1)} {listing([str(number + 1) for number in trees], most=_TREES)}"


def _cut(way: Data, words: list[str]) -> str:
    """A literal needs no brackets."""
    return " ".join(
        text if symbol == quote(text := phrase(words, start, end)) else f"[{symbol} {text}]"
        for symbol, start, end in map(dict.values, way["children"])
    )


def _piece_rows(data: Data, words: list[str]) -> Iterator[list[str]]:
    for start, end, symbols in map(dict.values, data["pieces"]):
        lead = [f"{start + 1}" + f"-{end}" * (end > start + 1), phrase(words, start, end)]
        if not symbols:
            yield [*lead, "no symbol covers it alone"]
        for each in symbols:
            yield [*lead, *cited(each["rule"])]
            lead = ["", ""]
