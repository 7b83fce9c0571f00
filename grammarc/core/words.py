"""The forms of a word, and the pieces that it is cut into."""

import re
import unicodedata
from collections.abc import Callable, Collection
from functools import cache, lru_cache
from threading import get_ident
from typing import Any

from grammarc.core import extras, limits
from grammarc.core.text import fold, nfc
from grammarc.core.threads import cached_property

UNKNOWN = "[UNK]"
_LONGEST_LINK = 4
# Marks that a reader can do without. Those of the Indic scripts and of kana spell other words, so they stay.
_ACCENTS = re.compile(
    "[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u065f\u0670]"
)
_STROKED = str.maketrans("øØłŁđĐħĦ", "oOlLdDhH")
_NAMES = (
    "ar arabic,bg bulgarian,ca catalan,cs czech,cy welsh,da danish,de german,el greek,en english,eo esperanto,"
    "es spanish,et estonian,eu basque,fa persian,fi finnish,fr french,ga irish,he hebrew,hi hindi,hu hungarian,"
    "hy armenian,id indonesian,is icelandic,it italian,la latin,lt lithuanian,lv latvian,nb norwegian,ne nepali,"
    "nl dutch,pl polish,pt portuguese,ro romanian,ru russian,sk slovak,sl slovenian,sr serbian,sv swedish,"
    "sw swahili,ta tamil,tr turkish,uk ukrainian,yi yiddish"
)
_CODES = {pair[3:]: pair[:2] for pair in _NAMES.split(",")}


class Vocabulary(str):
    """A list's name that brings the list's entries with it, so that a call can still be saved and compared."""

    _read: Callable[[], tuple[Collection[str], Collection[str]]]

    @classmethod
    def of(cls, name: str, read: Callable[[], tuple[Collection[str], Collection[str]]]) -> "Vocabulary":
        """`read` gives the entries that match as written, and the folded ones that match in any case."""
        found = cls(name)
        found._read = read
        return found

    @cached_property
    def has(self) -> Callable[[str], bool]:
        exact, folded = self._read()
        return (lambda text: text in exact or fold(text) in folded) if folded else exact.__contains__

    @cached_property
    def by_folded(self) -> dict[str, str]:
        exact, folded = self._read()
        return {fold(entry): entry for entry in reversed([*exact, *folded])}


def unaccented(text: str) -> str:
    return text if text.isascii() else nfc(_ACCENTS.sub("", unicodedata.normalize("NFD", text))).translate(_STROKED)


def squeezed(most: int, text: str) -> str:
    return _repeats(most).sub(lambda run: run[0][:most], text)


@cache
def _repeats(most: int) -> re.Pattern[str]:
    return re.compile(rf"([^\W\d_])\1{{{most},}}", re.IGNORECASE)


@cache
def stem_languages() -> dict[str, str]:
    """Each way to name a language, and what the library calls it."""
    import Stemmer

    names = Stemmer.algorithms()
    return {name: name for name in names} | {_CODES[name]: name for name in names if name in _CODES}


@cache
def lemma_languages() -> dict[str, str]:
    codes = sorted(extras.imported("simplemma.strategies.dictionaries.dictionary_factory").SUPPORTED_LANGUAGES)
    return {name: code for name, code in sorted(_CODES.items()) if code in codes} | {code: code for code in codes}


@lru_cache(256)
def _stemmer(language: str, thread: int) -> Callable[[str], str]:
    """One for each thread, since a stemmer must not be called concurrently."""
    import Stemmer

    stem_word: Callable[[str], str] = Stemmer.Stemmer(stem_languages()[language], 0).stemWord
    return stem_word


def stem(language: str, text: str) -> str:
    try:
        return _stemmer(language, get_ident())(text.lower()) or text.lower()  # Porter leaves nothing of `s`
    except UnicodeError:
        return text


@cache
def _lemmatizer() -> Any:
    return extras.imported("simplemma").Lemmatizer(cache_max_size=0)


def lemma(language: str, text: str) -> str:
    code = lemma_languages()[language]
    try:
        return str(_lemmatizer().lemmatize(text, code)) if 0 < len(text) <= limits.WORD_CHARACTERS else text
    except UnicodeError:
        return text


def ngrams(size: int, text: str) -> list[str]:
    return [text[start : start + size] for start in range(len(text) - size + 1)] or [text]


def subwords(vocabulary: Vocabulary, text: str) -> list[str]:
    """WordPiece: the longest entry that fits, again and again."""
    if len(text) > limits.WORD_CHARACTERS:
        return [UNKNOWN]
    found, mark, has = [], 0, vocabulary.has
    while not has(text):
        for end in range(len(text) - 1, mark, -1):
            if has(piece := text[:end]):
                break
        else:
            return [UNKNOWN if text else text]
        found.append(piece)
        text, mark = "##" + text[end:], 2
    return [*found, text]


def parts(vocabulary: Vocabulary, link: str, text: str) -> list[str]:
    """The fewest entries that spell the word. Then the fewest linking letters count, and then a long last part."""
    if len(text) > limits.WORD_CHARACTERS:
        return [text]
    word, entries, links = fold(text), vocabulary.by_folded, re.compile(link).fullmatch
    ways: dict[int, tuple[int, int, list[str]]] = {0: (0, 0, [])}  # by where the next part starts
    for start in range(len(word)):
        if start not in ways:
            continue
        count, linking, before = ways[start]
        for end in range(start + 1, len(word) + 1):
            if (entry := entries.get(word[start:end])) is None:
                continue
            gaps = range(1, min(_LONGEST_LINK + 1, len(word) - end))
            for gap in [0, *(gap for gap in gaps if links(word[end : end + gap]))]:
                if end + gap not in ways or (count + 1, linking + gap) < ways[end + gap][:2]:
                    ways[end + gap] = count + 1, linking + gap, [*before, entry]
    return ways[len(word)][2] if word and len(word) in ways else [text]
