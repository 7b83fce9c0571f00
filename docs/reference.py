"""Writes reference.md from the declarations that the compiler itself reads."""

from pathlib import Path

from grammarc.core import limits
from grammarc.core.conditions import FUNCTIONS
from grammarc.core.diagnostics import CODES
from grammarc.core.kinds import EVERYWHERE, KINDS, Directive

PAGE = Path(__file__).with_name("reference.md")


def _table(heading: list[str], rows: list[list[str]]) -> str:
    lines = [heading, ["---"] * len(heading), *rows]
    return "".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |\n" for line in lines)


def _directives(directives: dict[str, Directive]) -> str:
    def meaning(each: Directive) -> str:
        choices = f" One of {', '.join(f'`{choice}`' for choice in each.choices)}." if each.choices else ""
        return each.help + choices + (f" Default: `{each.default}`." if each.default else "")

    rows = [[f"`{each.example}`", meaning(each)] for each in directives.values()]
    return _table(["Directive", "Meaning"], rows) if rows else ""


def text() -> str:
    parts = ["# Reference\n", "## Directives\n", "### Anywhere\n", _directives(EVERYWHERE)]
    for name, kind in KINDS.items():
        parts += [f"### `{name}`\n", kind.help + "\n", _directives(kind.directives)]
    parts += ["## Functions\n", _table(["Value", "Is"], [[f"`{f.example}`", f.help] for f in FUNCTIONS.values()])]
    codes = [[f"`{code}`", about.severity, about.meaning] for code, about in CODES.items()]
    parts += ["## Diagnostics\n", _table(["Code", "Level", "When"], codes)]
    parts += ["## Limits\n", _table(["What", "At most"], [list(row) for row in limits.STATED.items()])]
    return "\n".join(filter(None, parts))


if __name__ == "__main__":
    PAGE.write_text(text(), encoding="utf-8")
