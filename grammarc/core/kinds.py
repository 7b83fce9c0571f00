"""The register of section kinds and their directives.

Each phase finds its code for a kind in the file named after it, such as analysis/grammar.py.
"""

from collections.abc import Collection
from importlib import import_module
from types import ModuleType
from typing import Literal, NamedTuple

from grammarc.core.errors import InputError
from grammarc.core.text import listing

# Each has a start rule, `<name>_argument`, in grm.lark.
ArgumentType = Literal["no", "keyword", "keywords", "file", "symbols"]


class Directive(NamedTuple):
    argument: ArgumentType
    example: str
    help: str
    default: str | None = None
    choices: tuple[str, ...] = ()
    repeats: bool = False


class Kind(NamedTuple):
    help: str
    directives: dict[str, Directive]


# These may stand in any section, or above the first.
EVERYWHERE = {
    "import": Directive(
        "file",
        "%import 'words.grm'",
        "Reads another file first. The path is relative to this file.",
        repeats=True,
    ),
    "allow": Directive(
        "keywords",
        "%allow unreachable-symbol",
        "Silences diagnostics in the section or, above the first header, in the file and its imports.",
        repeats=True,
    ),
}

KINDS = {
    "grammar": Kind(
        "A context-free grammar, with or without weights.",
        {
            "start": Directive(
                "symbols", "%start S | Q", "The start symbols. Without it, the first rule's left side starts."
            ),
            "normalize": Directive("no", "%normalize", "Makes weights relative, so that they can be counts."),
            "parser": Directive(
                "keyword",
                "%parser top-down",
                "The strategy to check the grammar for. Results are the same under each.",
                default="chart",
                choices=("chart", "top-down", "shift-reduce"),
            ),
        },
    ),
}

# Kinds of the language that this release does not compile.
RESERVED = (
    "tokens",
    "list",
    "lexicon",
    "constraints",
    "brill",
    "chunk",
    "test",
    "hmm",
    "crf",
    "classifier",
    "dependencies",
    "ngram",
    "vectors",
)


def directives_of(kind: str) -> dict[str, Directive]:
    return EVERYWHERE | KINDS[kind].directives


def pick(what: str, names: Collection[str], name: str | None) -> str:
    """The section that a caller means: the one named, or else the only one."""
    if name is None and len(names) == 1:
        return next(iter(names))
    if name is not None and name in names:
        return name
    if not names:
        raise InputError(f"there is no {what} in this model")
    known = listing([f"`{other}`" for other in names], "or")
    raise InputError(f"say which {what}: {known}" if name is None else f"there is no {what} `{name}`; try {known}")


def code_for(phase: Literal["analysis", "compiler", "runtime"], kind: str) -> ModuleType:
    """The module that handles a kind in a phase, imported only when a file uses that kind."""
    return import_module(f"grammarc.{phase}.{kind}")
