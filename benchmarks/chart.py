"""python -m benchmarks.chart draws docs/speed.svg from the tables of docs/speed.md, so that each figure stands once."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

PAGE = Path(__file__).parents[1] / "docs" / "speed.md"
CHART = PAGE.with_suffix(".svg")
SECTIONS = ("Main targets", "Other languages and treebanks")
_MET, _MISSED = "#2a78b5", "#e08a1e"


class Bar(NamedTuple):
    work: str
    ratio: float
    target: float
    is_missed: bool


def bars(section: str) -> Iterator[Bar]:
    text = PAGE.read_text("utf-8").partition(f"\n## {section}\n")[2].partition("\n## ")[0]
    for line in text.splitlines():
        cells = [cell.strip() for cell in line.replace("`", "").split("|")]
        if len(cells) > 7 and cells[6][:1].isdigit():
            ratio, target = (float(cell.partition("x")[0]) for cell in cells[5:7])
            yield Bar(cells[1], ratio, target, "missed" in cells[6])


def draw() -> None:
    from matplotlib import pyplot, ticker

    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "", "font.size": 9, "text.parse_math": False})
    groups = [list(bars(section)) for section in SECTIONS]
    heights = list(map(len, groups))
    figure, panels = pyplot.subplots(
        2, sharex=True, figsize=(9, 1.6 + 0.19 * sum(heights)), height_ratios=heights, layout="constrained"
    )
    for section, own, panel in zip(SECTIONS, groups, panels):
        works, ratios, targets, missed = zip(*own)
        colours = [_MISSED if is_missed else _MET for is_missed in missed]
        panel.barh(range(len(own)), [ratio - 1 for ratio in ratios], left=1, color=colours, height=0.7)
        panel.scatter(targets, range(len(own)), marker="|", color="black", zorder=3)
        for row, (ratio, target) in enumerate(zip(ratios, targets)):
            panel.text(1.1 * max(ratio, target), row, f"{ratio:g}x", va="center")
        panel.set_yticks(range(len(own)), works)
        panel.set(xscale="log", xlim=(0.7, 4000), ylim=(len(own) - 0.4, -0.6))
        panel.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:g}x"))
        panel.set_title(section, loc="left", fontweight="bold")
        panel.spines[["top", "right"]].set_visible(False)
    panels[-1].set_xlabel("Times as fast as the peer\nA black mark is the target, and orange misses it")
    figure.savefig(CHART, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    draw()
