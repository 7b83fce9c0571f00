"""Saying what is wrong with a statement that lark refused, in its author's terms."""

import re

from grammarc.core.kinds import KINDS
from grammarc.core.text import quote
from grammarc.syntax.nodes import Broken

_CLOSERS = {"'": "'", '"': '"', "‘": "’", "’": "’", "“": "”", "”": "”", "`": "`", "/": "/", "<": ">"}
_OTHER_ARROW = re.compile(r"::=|:=|=+>|- +>|[=:>⇒➔➝\uf0e0]|-(?=\s)")
_CHUNK_RULE = re.compile(r"\s*+(?:[\w-]++\s*+:\s*+)?(?>(?:<[^<>]*+>[*+?]?\s*+)*)[{}]\s*+[<({}]")
_PYTHON = re.compile(r"\s*(?:import|from) nltk\b|.*?CFG\.fromstring\(")
_HEADER = re.compile(r"\s*\w+[^\S\n]+\S+:\s*(?:#.*)?\Z")


def explain(start: str, text: str, at: int, expected: set[str], first: int = 0) -> Broken:
    """`at` is where reading stopped, and `expected` the tokens that could stand there."""
    rest = text[at:]
    piece = re.match(r"\w+|--?>|.?", rest, re.DOTALL)
    shown = piece[0] if piece else ""

    def broken(message: str, hint: str = "", length: int = len(shown), replacement: str | None = None) -> Broken:
        return Broken("syntax", message, at, at + length, hint, replacement)

    if comma := re.match(r"([\[(] *\d+),(\d+ *[\])])", rest):
        return broken("a weight takes a decimal point", "", comma.end(), f"{comma[1]}.{comma[2]}")
    if shown == "[" and start == "template_rule" and (position := re.match(r"\[ *[sbSB][0-9][^\]]*\]?", rest)):
        hint = "write `s0.left` or `s0-1`, steps first; to see two values together, join them with `&`"
        return broken("this position cannot stand here", hint, position.end())
    if shown == "[" and at > first and not text[at - 1].isspace() and re.match(r"\[\s*(?:[^\W\d]|[-+?]\D)", rest):
        hint = "for a condition, put a space before it"
        return broken("features follow a symbol's name, in a grammar's rules", hint, rest.find("]") + 1 or 1)
    if start == "grammar_rule" and _CHUNK_RULE.match(text):
        return broken("this is a chunk rule, in a grammar", "put a header above it, such as `chunk phrases:`")
    if start == "grammar_rule" and _PYTHON.match(text):
        return broken("this is Python, and not a rule", "keep only the rules that stand between the quotes")
    if "ARROW" in expected and (arrow := _OTHER_ARROW.match(rest)):
        return broken(f"a rule's arrow is `->`, not `{arrow[0]}`", "", arrow.end(), "->")
    if text[:at].endswith("(") and re.match(r"\?<?[=!]", rest):
        return broken("patterns have no look-around", "use context, as in <DT>{<NN>}, or a condition: [tag[1] = NN]")
    if _HEADER.match(text) and not first:
        return Broken("syntax", "a section header starts in the first column", 0, len(text) - len(text.lstrip()))
    if start == "grammar_rule" and re.match(r"\w['’′](?:\s|$)", text[at - 1 : at + 2]):
        return broken("a name with a prime goes in backticks", "for example: `V'` -> V NP")
    if shown in _CLOSERS and "WORD" in expected and ("ARROW" not in expected or start != "grammar_rule"):
        return broken(f"this {shown} is never closed", f"end it with {_CLOSERS[shown]} on the same line")
    if (kind := start.removesuffix("_rule")) != "grammar" and start != kind:
        example = (
            KINDS[kind].example
            if kind in KINDS
            else "tag[-1] & word"
            if kind == "template"
            else "tag[-1] = DT and word != 'that'"
        )
        if shown and not shown.isalnum() and "NAME" in expected and kind != "chunk":
            return broken(f"unexpected `{shown}`", f"for the word or tag, write {quote(shown)}")
        return broken(
            f"unexpected `{shown}`" if shown else f"this {kind} rule ends too soon", f"for example: {example}"
        )
    if "ARROW" in expected:
        return broken("expected `->` here", "a rule is one symbol, an arrow and its alternatives: NP -> Det N | N")
    if not text[first:at].strip() and shown and not first:
        if shown == "|":
            return broken("this line continues a rule, but no rule comes before it")
        return broken(f"a rule starts with a name, not `{shown}`", "any other name goes in backticks: `,` -> ','")
    if shown == "[":
        return broken("this is not a weight", "weights look like [0.5], [1/3] or [1e-5]", rest.find("]") + 1 or 1)
    if shown in ("->", "-->", "→"):
        return broken("a rule has only one arrow", "start each rule on a line of its own")
    if not shown:
        if "CLOSE" in expected and "(" in text:
            return Broken("syntax", "a `(` is never closed", at, at, "add `)`, or write '(' for the word")
        return broken("this statement ends too soon")
    if shown in "?*+{":
        return broken(f"`{shown}` must follow a symbol or group", f"a count is {{2,3}}; the word is {quote(shown)}")
    return broken(f"unexpected `{shown}`", f"for the word, write {quote(shown)}" if "WORD" in expected else "")
