"""What a rule can ask of the input."""

import re
from typing import Literal, NamedTuple

from grammarc.core.regexes import bounded, quietly
from grammarc.core.text import fold, quote

_TAG_PART = re.compile(r"\\.|[$#]|\s")


class Terminal(NamedTuple):
    kind: Literal["word", "regex", "tag", "any", "list", "condition", "anchor"]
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
            case "list":
                return f"@{self.text}"
            case "condition":
                return f"[{self.text}]"
            case "anchor":
                return self.text

    def regex(self) -> re.Pattern[str]:
        """The expression that a `regex` terminal's word, or a `tag` terminal's tag, must match whole."""
        pattern = _TAG_PART.sub(_tag_part, self.text) if self.kind == "tag" else self.text
        with quietly():
            return re.compile(pattern, re.IGNORECASE if self.any_case else 0)

    def matches(self, text: str) -> bool:
        """For a literal or regex, and one text at a time."""
        if self.kind == "word":
            return fold(text) == fold(self.text) if self.any_case else text == self.text
        return bounded(self.regex()).fullmatch(text) is not None

    def written_position(self, position: int) -> int:
        """Where in `text` a position of the expression that `regex` compiles was written."""
        for part in _TAG_PART.finditer(self.text) if self.kind == "tag" else ():
            if part.start() <= position:
                position += len(part[0]) - len(_tag_part(part))
        return max(0, position)


def _tag_part(part: re.Match[str]) -> str:
    # `$` and `#` are Penn tags, and an anchor is of no use where the whole tag must match.
    return "" if part[0].isspace() else "\\" + part[0][-1]
