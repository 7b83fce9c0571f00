"""Texts that a regex matches.

Python has no public way to read a regex's structure, and the libraries that generate matches use this private one too.
"""

import re
import string
from collections.abc import Iterable
from itertools import islice
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any

from grammarc.core import limits
from grammarc.core.regexes import bounded

_CHARACTERS = string.ascii_lowercase + string.digits + string.ascii_uppercase + string.punctuation + "é"
_EXAMPLES = 200  # of one regex


def regex_examples(pattern: re.Pattern[str]) -> list[str]:
    return list(filter(bounded(pattern).fullmatch, _texts(_parser.parse(pattern.pattern, pattern.flags))))


def _texts(parsed: Any) -> list[str]:
    """Likely matches of a parsed regex: a plain one, and that with each part varied in turn."""
    parts = [list(_variants(parsed, *each)) or [""] for each in parsed]
    plain = [own[0] for own in parts]
    varied = ("".join([*plain[:at], text, *plain[at + 1 :]]) for at, own in enumerate(parts) for text in own[1:])
    return list(dict.fromkeys(["".join(plain), *islice(varied, _EXAMPLES)]))


def _variants(parsed: Any, operation: Any, argument: Any) -> Iterable[str]:
    match str(operation):
        case "LITERAL":
            return [chr(argument)]
        case "IN" | "ANY" | "NOT_LITERAL":
            one: re.Pattern[str] = _compiler.compile(_parser.SubPattern(parsed.state, [(operation, argument)]))
            named = [(c,) if isinstance(c, int) else c for _, c in argument] if str(operation) == "IN" else []
            ends = [chr(code) for codes in named for code in codes if type(code) is int]
            return filter(one.fullmatch, dict.fromkeys([*ends, *_CHARACTERS]))
        case "BRANCH":
            return [text for branch in argument[1] for text in _texts(branch)]
        case "SUBPATTERN":
            return _texts(argument[-1])
        case "ATOMIC_GROUP":
            return _texts(argument)
        case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
            least, most, inner = argument
            first, *others = _texts(inner)
            counts = [n for n in (least, least + 1, least + 2, most, least + 12) if n <= most]
            texts = [(first, n) for n in counts] + [(text, max(least, 1)) for text in others]
            return [text * n for text, n in texts if len(text) * n <= limits.REPEAT]
    return []
