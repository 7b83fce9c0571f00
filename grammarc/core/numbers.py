"""Numbers as people write them in text."""

import math
import re
import unicodedata
from fractions import Fraction
from functools import lru_cache

_NUMBER = re.compile(
    r"(?P<sign>[-−+]?)(?:(?P<decimal>(?:[1-9]\d{0,2}(?:,\d{3})+|\d*)(?:\.\d+)?)"
    r"|(?:(?P<whole>\d+)(?:\s+|\s*-\s*))?(?P<above>\d+)\s*[/⁄]\s*(?P<below>\d+))"
)
_VULGAR = re.compile("[¼-¾⅐-⅞]")


@lru_cache(maxsize=4096)
def number(text: str) -> int | float | None:
    """The value of `12`, `1,000`, `0.5`, `3/4`, `1 1/2` or `1½`. None for anything else, such as `1,5`."""
    spelt = _VULGAR.sub(lambda found: " " + unicodedata.normalize("NFKC", found[0]), text).strip()
    found = _NUMBER.fullmatch(spelt) if len(spelt) < 300 else None
    if not found or found["decimal"] == "" or (found["below"] and not int(found["below"])):
        return None
    if found["decimal"]:
        value = Fraction(found["decimal"].replace(",", ""))
    else:
        value = int(found["whole"] or 0) + Fraction(int(found["above"]), int(found["below"]))
    value = -value if found["sign"] in ("-", "−") else value
    return math.floor(value) if value.denominator == 1 else float(value)
