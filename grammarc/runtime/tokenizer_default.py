"""Where text is cut when no rule says otherwise, in any script.

A chunk is a run of characters between white space. Its shape has a stand-in for each character, so that one small
regex serves all of Unicode.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from grammarc.core.text import nfc

# These end a sentence whatever follows: their scripts have no capitals, or put no space after them.
FIRM_STOPS = "。｡！？؟۔।॥։።፧။។"

_STAND_INS = {
    character: stand_in
    for stand_in, characters in {
        "。": FIRM_STOPS,
        "…": "…",
        "!": "‼⁇⁈⁉‽",
        "'": "’",
        "-": "\u2010\u2011",
        "/": "\u2044",
        "&": "·\u05f3\u05f4",  # inside Catalan and Hebrew words
        ",": "\u066b\u066c",  # inside Arabic numbers
    }.items()
    for character in characters
}
_MARK, _JOINER, _FLAG, _KATAKANA, _ALONE = "\u0301", "\u200d", "⚑", "㋐", "□"
_EXTENDER = re.compile(f"[{_MARK}{_JOINER}{_FLAG}]")
_CLUSTER = re.compile(f"(?:{_FLAG}{_FLAG}|.)(?>(?:{_JOINER}{_ALONE}|[{_MARK}{_JOINER}])*)")

# Whatever can fail after reading ahead is bounded, so that no text is read more than a fixed number of times.
_TOKEN = re.compile(
    rf"""
      (?i:[a-z]{{2,12}}://|www\.|mailto:) (?:[-\w.~:/?\#@!$&*+,;=%]|\([-\w.,%]*+\))* (?:[\w/=]|\([-\w.,%]*+\))
    | \w[-\w.+%']{{0,63}}+ @ \w[-\w]{{0,62}}+ (?>(?:\.\w[-\w]*+)+)
    | (?:[A-ZÉ][a-z]?\.|[a-zé]\.){{2,12}} (?!\w|\.\.)             # U.S., e.g., Ph.D.
    | [A-ZÉ]\. (?=(?:[A-ZÉ]\.){{0,3}}[A-ZÉ][a-zé]|[^\w.]|$)       # an initial
    | (?:(?<![\w.])\.(?=\d))? \w++
      (?>(?: (?:[-'&] | \.(?![A-Z][a-zé])(?=[A-Za-z\d]) | (?<=\d)[,:/](?=\d)) \w++ )*)
    | [.…]++ | [-—]++ | [!?]++ | 。++ | {_KATAKANA}++ | ([*=+~\#^<>`'])\1*+
    | .
    """,
    re.VERBOSE,
)


@lru_cache(maxsize=1 << 14)
def _stand_in(character: str) -> str:
    if character.isascii() or character == _JOINER:
        return character
    if character in _STAND_INS:
        return _STAND_INS[character]
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if category[0] == "M" or category == "Cf" or name.startswith(("EMOJI MODIFIER", "HANGUL JUNG", "HANGUL JONG")):
        return _MARK
    if name.startswith("REGIONAL INDICATOR"):
        return _FLAG
    if category[0] == "N":
        return "0"
    if category[0] != "L" or name.startswith(("CJK", "HIRAGANA", "IDEOGRAPHIC")):
        return "—" if category == "Pd" else _ALONE
    if "KATAKANA" in name:
        return _KATAKANA
    return {"Lu": "É", "Lt": "É", "Ll": "é"}.get(category, "ª")


def shape_of(chunk: str) -> tuple[str, Sequence[int]]:
    """A stand-in for each character as a reader counts them, and the offsets around these: the only places to cut."""
    shape = chunk if chunk.isascii() else "".join(map(_stand_in, chunk))
    if not _EXTENDER.search(shape):
        return shape, range(len(chunk) + 1)
    # A direction mark that opens the chunk goes with the character after it.
    skipped = min(len(shape) - len(shape.lstrip(_MARK + _JOINER)), len(shape) - 1)
    spans = [cluster.span() for cluster in _CLUSTER.finditer(shape, skipped)]
    # A letter with an accent has one stand-in, whether or not it was written composed.
    bases = [nfc(chunk[start : min(end, start + 4)])[0] for start, end in spans]
    return "".join(map(_stand_in, bases)), [0, *[end for _, end in spans]]


def default_cuts(shape: str, places: Sequence[int]) -> list[int]:
    """The offsets between the tokens of a chunk, with its two ends."""
    if shape.isalnum():
        return [0, places[-1]]
    return [0, *[places[token.end()] for token in _TOKEN.finditer(shape)]]
