"""The chart of a sentence, cell by cell as CKY fills it."""

from collections.abc import Iterator
from itertools import islice

from grammarc.core import limits
from grammarc.core.errors import LimitError
from grammarc.core.text import width
from grammarc.runtime.derivations import Item
from grammarc.workbench.explaining.forest import Forest
from grammarc.workbench.explaining.report import Data, cited, phrase, probability, table

_WAYS = 10
_WIDEST_GRID = 120


def of_chart(forest: Forest) -> Data:
    items: list[Item] = []
    for start in range(len(forest.words)):
        items += forest.items(start)
        if len(items) > limits.TRACE_STEPS:
            raise LimitError(f"this chart has more than {limits.TRACE_STEPS:,} entries; trace a shorter sentence")
    entries = []
    # The nodes are numbered so that a unit rule's child comes before its parent.
    for item in sorted(items, key=lambda item: (item[2] - item[1], item[1], item[0])):
        ways = list(islice(forest.ways(item), _WAYS + 1))
        symbol = forest.origins.symbols[item[0]]
        entries.append(
            {"symbol": symbol, "start": item[1], "end": item[2], "ways": ways[:_WAYS], "more": len(ways) > _WAYS}
        )
    return {"chart": entries}


def chart_lines(data: Data, words: list[str]) -> Iterator[str]:
    cells: dict[tuple[int, int], list[Data]] = {}
    for entry in data["chart"]:
        cells.setdefault((entry["start"], entry["end"]), []).append(entry)
    grid = [["", *(f"{word} {end}" for end, word in enumerate(words, 1))]]
    for start in range(len(words)):
        row = (",".join(each["symbol"] for each in cells.get((start, end), ())) for end in range(1, len(words) + 1))
        grid.append([str(start), *(cell or "." * (at >= start) for at, cell in enumerate(row))])
    if words and max(map(width, lines := table(grid))) <= _WIDEST_GRID:
        yield from [*lines, ""]
    rows = []
    for (start, end), entries in cells.items():
        lead = [f"[{start},{end}]", phrase(words, start, end)]
        for entry in entries:
            for way in entry["ways"]:
                rule, place = cited(way["rule"])
                cuts = " ".join(f"[{child['start']},{child['end']}]" for child in way["children"])
                score = probability(way["logprob"]) * (way["logprob"] is not None)
                rows.append([*lead, rule, cuts * (len(way["children"]) > 1), score, place])
                lead = ["", ""]
            rows += [["", "", f"{entry['symbol']} in further ways"]] * entry["more"]
    yield from table(rows)
