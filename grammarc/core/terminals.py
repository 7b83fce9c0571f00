"""What a rule can ask of the input."""

import re
from typing import Literal, NamedTuple

from grammarc.core.text import quote

_TAG_PART = re.compile(r"\\.|[$#]|\s")


class Terminal(NamedTuple):
    kind: Literal["word", "regex", "tag", "any"]
    text: str = ""
    any_case: bool = False

    def __str__(self) -> str:
        """The terminal as .grm source."""
        flag = "i" if self.any_case else ""
        match self.kind:
            case "word":
                return quote(self.text) + flag
            case "regex":
                return f"/{self.text}/{flag}"
            case "tag":
                return f"<{self.text}>"
            case "any":
                return "."

    def regex(self) -> re.Pattern[str]:
        """The expression that a `regex` terminal's word, or a `tag` terminal's tag, must match whole."""
        pattern = _TAG_PART.sub(_tag_part, self.text) if self.kind == "tag" else self.text
        return re.compile(pattern, re.IGNORECASE if self.any_case else 0)


def _tag_part(part: re.Match[str]) -> str:
    # `$` and `#` are Penn tags, and an anchor is of no use where the whole tag must match.
    return "" if part[0].isspace() else "\\" + part[0][-1]
