"""How names and literals are spelt: from source to text, and back."""

import re

from grammarc.core.text import nfc

EMPTY = "ε"
# A cautious subset of NAME in grm.lark. Any other name is written in backticks.
_PLAIN_NAME = re.compile(r"-?\w(?:[\w/^$<]|-(?!>)|(?<!-)>|[\u0300-\u1fff](?<!\s))*")
_ESCAPE = re.compile(r"""\\([\\'"‘’“”])""")
_STRAIGHTEN = str.maketrans("‘’“”", "''\"\"")


def read_name(source: str) -> str:
    return nfc(re.sub(r"""\\([\\`'"])""", r"\1", source[1:-1]) if source[0] == "`" else source)


def write_name(name: str) -> str:
    if _PLAIN_NAME.fullmatch(name) and name != EMPTY:
        return name
    return "`" + re.sub(r"([\\`])", r"\\\1", name) + "`"


def read_literal(source: str) -> str:
    """The text between the quotes. What curled the quotes around it also curled those within it."""
    text = _ESCAPE.sub(r"\1", source[1:-1]) if "\\" in source else source[1:-1]
    return nfc(text if source[0] in "'\"" else text.translate(_STRAIGHTEN))
