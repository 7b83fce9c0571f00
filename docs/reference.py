"""Writes reference.md from the declarations that the compiler itself reads."""

from pathlib import Path

from grammarc.core import limits
from grammarc.core.conditions import FUNCTIONS
from grammarc.core.diagnostics import CODES
from grammarc.core.kinds import EVERYWHERE, KINDS, TRAINED, Directive
from grammarc.core.text import listing

PAGE = Path(__file__).with_name("reference.md")


def _table(heading: list[str], rows: list[list[str]]) -> str:
    lines = [heading, ["---"] * len(heading), *rows]
    return "".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |\n" for line in lines)


def _directives(directives: dict[str, Directive]) -> str:
    def meaning(each: Directive) -> str:
        choices = f" One of {', '.join(f'`{choice}`' for choice in each.choices)}." if each.choices else ""
        is_small = each.argument == "number" and each.bounds[1] <= 1_000
        bounds = f" At most {each.bounds[1]:,}." * is_small
        return each.help + choices + bounds + (f" Default: `{each.default}`." if each.default else "")

    rows = [[f"`{each.example}`", meaning(each)] for each in directives.values()]
    return _table(["Directive", "Meaning"], rows) if rows else ""


def text() -> str:
    parts = ["# Reference\n", "## Directives\n", "### Anywhere\n", _directives(EVERYWHERE)]
    learning = [f"`{name}`" for name, kind in KINDS.items() if TRAINED.keys() <= kind.directives.keys()]
    parts += ["### Sections that learn\n", f"Those are {listing(learning, most=len(KINDS))}.\n", _directives(TRAINED)]
    for name, kind in KINDS.items():
        own = {key: each for key, each in kind.directives.items() if each != TRAINED.get(key)}
        parts += [f"### `{name}`\n", kind.help + "\n", _directives(own)]
    parts += ["## Functions\n", _table(["Value", "Is"], [[f"`{f.example}`", f.help] for f in FUNCTIONS.values()])]
    codes = [[f"`{code}`", about.severity, about.meaning] for code, about in CODES.items()]
    parts += ["## Diagnostics\n", _table(["Code", "Level", "When"], codes)]
    parts += [
        "## Limits\n",
        "Past a limit of the first two tables, a message says so. Past the others, grammarc does less.\n",
    ]
    for title, own in ("Compiling", limits.ON_COMPILING), ("Running", limits.ON_RUNNING), ("Effort", limits.ON_EFFORT):
        parts.append(_table([title, "At most"], [list(row) for row in own.items()]))
    return "\n".join(filter(None, parts))


if __name__ == "__main__":
    PAGE.write_text(text(), encoding="utf-8")
