"""Symbols with features, as NLTK's .fcfg writes them.

They are read here and blanked out, and lark reads the plain statement that is left. So a rule's nodes hold bare
names at their true offsets, and whatever knows nothing of features still finds every symbol.
"""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from grammarc.core import bundles, limits
from grammarc.core.text import nfc, quote
from grammarc.syntax import nodes, plain
from grammarc.syntax.builder import Unreadable, refuse
from grammarc.syntax.nodes import Broken, Choice, Item, Name, Rule, Run
from grammarc.syntax.spelling import read_literal, read_name

_QUOTED = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|[‘’](?:[^‘’'\n]|[’'](?=\w))*[’']|[“”„][^“”"\n]*[“”"]"""
_LETTER = r"[^\x00-#%-/:-@\[-^`{-\x9f\s‘’“”„→⟶\u200b\ufeff]"
_NAME = rf"(?!\$)-?{_LETTER}(?>(?:{_LETTER}|<[\w/^$-]*+>|[\^<>]|-(?!>))*)|`(?:[^`\\\n]|\\.)+`"
_REGEX = r"/(?:[^/\\\n]|\\.)+/"
_CONDITION = rf"\[(?>(?:{_QUOTED}|{_REGEX}|\[[^\[\]]*\]|[^\[\]])*)\]"
_PIECE = re.compile(rf"(?P<name>{_NAME})|--?>|{_QUOTED}|{_REGEX}|<[^<>\n]+>|{_CONDITION}|#.*|@[\w-]+|%\s*\w+")
_OPENS = re.compile(r"\[(?!\s*[-+]?[\d.])")
_SLASH = re.compile(rf"/(\?\w+|{_NAME})")
_SURE = re.compile(r"\[|/\?")
_GAP = re.compile(r"(?:[\s\\]|#.*)*")
_FEATURE = re.compile(rf"([-+]?)({_LETTER}+(?:[-.]{_LETTER}+)*)")
_VALUE = re.compile(rf"\?\w+|{_QUOTED}|-?{_LETTER}+(?:-{_LETTER}+)*|[-+]")
_DETACHED = re.compile(r"\[\s*[-+][^\W\d]|\[[^\]]*=\s*\?\w")  # no condition looks like this
_TRUTHS = {"True": "+", "False": "-"}


class Mention(NamedTuple):
    """A feature where it is written. Its value is None if that is a bundle."""

    path: bundles.Path
    feature: Name
    value: Name | None


class Category(NamedTuple):
    name: Name
    pattern: str
    slashed: bool
    mentions: tuple[Mention, ...]
    start: int
    end: int

    @property
    def gaps(self) -> list[Name]:
        """The symbols that it names after a slash."""
        named = [value for path, _, value in self.mentions if path[-2:] == (bundles.SLASH, bundles.NAME)]
        return [value for value in named if value and value.text[0] != "?"]


def read(source: str, parse: Callable[[str], Any], slashes: bool = False) -> Any:
    """The node of a grammar's statement. `parse` reads one without features.

    `S/NP` is a plain name unless the statement has other features, or `slashes` says that its grammar has.
    """
    if re.match(r"\s*%(?!\s*start\b)", source):
        return parse(source)
    try:
        found = scan(source)
    except Unreadable as error:
        return error.args[0]
    if not any(slashes or _SURE.search(source, each.name.end, each.end) for each in found):
        return _explained(parse(source), source)
    pieces, done = list[str](), 0
    for each in found:
        pieces += source[done : each.name.end], " " * (each.end - each.name.end)
        done = each.end
    bare = "".join(pieces) + source[done:]
    node = plain.rule(bare) or parse(bare)
    if not isinstance(node, Rule):
        return _explained(node, bare)
    ends = {each.name.end: each.end for each in found}
    for choice in [item for item in nodes.walk(node.rhs) if isinstance(item, Choice)]:
        choice.alternatives[:] = [
            each._replace(
                items=[p for item in each.items for p in _apart(item, bare)], end=ends.get(each.end, each.end)
            )
            for each in choice.alternatives
        ]
    return Rule(node.lhs, node.rhs._replace(end=node.rhs.alternatives[-1].end), tuple(found))


def _explained(node: Any, bare: str) -> Any:
    """Features that do not touch a symbol's name are read as a condition, whose faults would mislead."""
    for number, piece in enumerate(_PIECE.finditer(bare) if isinstance(node, Broken) else ()):
        is_here = piece.start() <= node.start < piece.end() and _OPENS.match(piece[0])
        if is_here and (number == 1 or _DETACHED.match(piece[0])):
            hint = "write N[NUM=sg], with no space; a word or a group takes no features"
            return Broken("syntax", "features must touch a symbol's name", *piece.span(), hint)
    return node


def _apart(item: Item, bare: str) -> list[Item]:
    if not isinstance(item, Run) or len(item.symbols) < 2:
        return [item]
    return [Run((name[0],), *name.span()) for name in re.compile(r"\S+").finditer(bare, item.start, item.end)]


def scan(source: str) -> list[Category]:
    """Each symbol that has features or a slash. Raises Unreadable."""
    found, at = [], 0
    while piece := _PIECE.search(source, at):
        at = piece.end()
        if piece["name"] and (_OPENS.match(source, at) or _SLASH.match(source, at)):
            found.append(Reader(source, at).category(Name(read_name(piece[0]), *piece.span())))
            at = found[-1].end
    return found


def readable(source: str) -> list[Category]:
    """As `scan`, but none for a statement that `read` finds fault with."""
    try:
        return scan(source)
    except Unreadable:
        return []


def name_at(source: str, at: int) -> Name | None:
    piece = _PIECE.match(source, at)
    return Name(read_name(piece[0]), *piece.span()) if piece and piece["name"] else None


class Reader:
    """Reads what follows one symbol's name. It recurses, within the limit on nesting."""

    def __init__(self, source: str, at: int) -> None:
        self.source, self.at = source, at
        self._mentions: list[Mention] = []

    def category(self, name: Name, loose: bool = False) -> Category:
        """With `loose`, more features may follow without brackets, to the end of the source."""
        features = self._after_name((), {})
        if loose:
            self._features((), features, "")
        slashed = bundles.SLASH in features
        return Category(name, _spelt(features), slashed, tuple(self._mentions), name.start, self.at)

    def _after_name(self, path: bundles.Path, features: dict[str, str]) -> dict[str, str]:
        if len(path) > limits.FEATURE_DEPTH:
            raise self._fault(f"features may nest {limits.FEATURE_DEPTH} deep at most", code="too-large")
        if _OPENS.match(self.source, self.at):
            self.at += 1
            self._features(path, features, "]")
        if slash := _SLASH.match(self.source, self.at):
            self.at = slash.end()
            name = Name(read_name(slash[1]), *slash.span(1))
            features[bundles.SLASH] = self._named((*path, bundles.SLASH), name)
        return features

    def _named(self, path: bundles.Path, name: Name) -> str:
        self._mentions.append(Mention((*path, bundles.NAME), name, name))
        return _spelt(self._after_name(path, {bundles.NAME: self._token(name)}))

    def _features(self, path: bundles.Path, features: dict[str, str], closer: str) -> None:
        opening = self.at - 1
        while self._next() != closer:
            found = _FEATURE.match(self.source, self.at)
            if not found and closer and "]" not in self.source[self.at :]:
                raise refuse("syntax", "this [ is never closed", opening, opening + 1, "end the features with ]")
            if not found:
                raise self._fault("expected a feature here", "features look like [NUM=sg, CASE=?c, +AUX]")
            feature, self.at = Name(nfc(found[2]), *found.span(2)), found.end()
            if feature.text in features:
                raise refuse("syntax", f"`{feature.text}` is given twice", feature.start, feature.end)
            if found[1]:
                self._mentions.append(Mention((*path, feature.text), feature, Name(found[1], *found.span(1))))
                features[feature.text] = f"={found[1]}"
            else:
                features[feature.text] = self._value((*path, feature.text), feature)
            before = self.at
            if (mark := self._next()) == ",":
                self.at += 1
            elif mark != closer and (closer or "\t" not in self.source[before : self.at]):
                if closer and "]" not in self.source[self.at :].partition("[")[0]:
                    raise refuse("syntax", "this [ is never closed", opening, opening + 1, "end the features with ]")
                hint = "a feature has one value; for either of two, write two rules" if mark in "|/" else ""
                raise self._fault("expected a comma between features", hint)
        self.at += len(closer)

    def _value(self, path: bundles.Path, feature: Name) -> str:
        mark = self._next()
        if self.source.startswith("->", self.at):
            raise self._unsupported("numbered references")
        if mark != "=":
            hint = "features look like NUM=sg, +AUX or -AUX"
            hint += "; a condition takes a space before it" if "[" in self.source[: feature.start] else ""
            raise refuse("syntax", f"`{feature.text}` needs a value", feature.start, feature.end, hint)
        self.at += 1
        if (mark := self._next()) == "<":
            hint = "features have finitely many values; compute meanings from the tree, or from its captures"
            raise self._fault("lambda semantics are out of scope", hint, "unsupported")
        if mark in ("{", "("):
            raise self._unsupported("sets, tuples and numbered references")
        if _OPENS.match(self.source, self.at):
            self._mentions.append(Mention(path, feature, None))
            return _spelt(self._after_name(path, {}))
        if not (found := _VALUE.match(self.source, self.at)):
            raise self._fault(f"expected a value for `{feature.text}`", "a value is a name, ?variable or [bundle]")
        value, self.at = Name(_atom(found[0]), *found.span()), found.end()
        if _OPENS.match(self.source, self.at):
            self._mentions.append(Mention(path, feature, None))
            return self._named(path, value)
        self._mentions.append(Mention(path, feature, value))
        return self._token(value)

    def _token(self, value: Name) -> str:
        if bundles.SEPARATOR in value.text or "\0" in value.text:
            raise refuse("syntax", "a value cannot hold control characters", value.start, value.end)
        return value.text if self.source[value.start] == "?" else f"={value.text}"

    def _next(self) -> str:
        gap = _GAP.match(self.source, self.at)
        self.at = gap.end() if gap else self.at
        return self.source[self.at : self.at + 1]

    def _fault(self, message: str, hint: str = "", code: str = "syntax") -> Unreadable:
        return refuse(code, message, self.at, min(self.at + 1, len(self.source)), hint)

    def _unsupported(self, what: str) -> Unreadable:
        return self._fault(f"{what} are out of scope", "share a value with a variable: [A=?x, B=?x]", "unsupported")


def _atom(source: str) -> str:
    """`sg` and `'sg'` are one value, and so are `3` and `03`, but `3` and `'3'` are two, as in NLTK."""
    if source.isascii() and source.isdigit():
        return source.lstrip("0") or "0"
    if source[0] not in "'\"‘’“”„":
        return _TRUTHS.get(source) or nfc(source)
    text = read_literal(source)
    return text if text.isidentifier() and text not in _TRUTHS else quote(text)


def _spelt(features: dict[str, str]) -> str:
    return bundles.SEPARATOR.join(["[", *(token for pair in sorted(features.items()) for token in pair), "]"])
