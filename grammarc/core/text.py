"""Comparing, measuring and quoting text."""

import re
import unicodedata
from collections.abc import Collection, Sequence

# Controls would act on a terminal, and lone surrogates cannot be encoded.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_REORDERING = re.compile("[\u202a-\u202e\u2066-\u2069]")


def nfc(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def fold(text: str) -> str:
    """The form under which texts are equal in any case."""
    return nfc(text.casefold())


def comparable(text: str) -> str:
    """The form under which conditions and lists compare text: NFC, with straight apostrophes."""
    return text if text.isascii() else unicodedata.normalize("NFC", text).replace("’", "'")


def printable(text: str) -> str:
    """One line of a user's text, safe to show, with as many characters as before."""
    return _UNPRINTABLE.sub("\ufffd", text)


def contained(text: str) -> str:
    """As `printable`, and without the marks that would turn the rest of a row around."""
    return _REORDERING.sub("\ufffd", printable(text))


def right_to_left(text: str) -> bool:
    """Whether most of its letters are written that way."""
    if text.isascii():
        return False
    kinds = list(map(unicodedata.bidirectional, text))
    return kinds.count("R") + kinds.count("AL") > kinds.count("L")


def width(text: str) -> int:
    """The terminal cells that the text takes."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def near_matches(word: str, known: Collection[str], limit: int = 3) -> list[str]:
    """The known words that `word` may be a slip for, likeliest first."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    slips = 0 if len(word) < 2 else 1 if len(word) < 6 else 2
    found = process.extract(
        word, list(known), scorer=OSA.distance, processor=str.casefold, score_cutoff=slips, limit=limit + 1
    )
    return [match for match, _, _ in found if match != word][:limit]


def listing(items: Sequence[str], last: str = "and", most: int = 8) -> str:
    """`a, b and c`, cut short after `most` items."""
    if len(items) > most:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quote(word: str) -> str:
    """The word as a .grm literal."""
    mark = '"' if "'" in word and '"' not in word else "'"
    escaped = re.sub(r"""\\(?=[\\'"‘’“”]|$)""", r"\\\\", word).replace(mark, "\\" + mark)
    return mark + escaped + mark
