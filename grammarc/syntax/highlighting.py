"""What every highlighter of .grm colours, and how. Pygments reads this, and `editors.generate` writes the others.

Patterns keep to what five regex dialects share: classes, `(?:…)`, `|`, `?`, `*` and `+`. No token spans lines.
"""

from typing import NamedTuple

from grammarc.core.kinds import KINDS


class Token(NamedTuple):
    name: str
    role: str  # "" for plain text
    pattern: str


class Word(NamedTuple):
    """A name whose spelling or place gives it a role."""

    role: str
    spelling: str = ""  # a pattern for the whole name; "" for any
    then: tuple[str, ...] = ()  # the tokens that must follow
    opens_line: bool = False


def _between(opening: str, closing: str, inside: str = "") -> str:
    return rf"{opening}(?:[^{closing}{inside}\\\n]|\\[^\n])*[{closing}]"


_NO_LETTER = r"\t\n\r\[-^`{-~" + "\xa0‘’“”„→⟶≠–—"
_LETTER = f"[^ -#%-/:-@{_NO_LETTER}]"
NAME_PART = rf"{_LETTER}|[/^]|[.'-]{_LETTER}|<[0-9A-Za-z_-]*>"
NAME = rf"-[A-Z]+-|[^ -@{_NO_LETTER}](?:{NAME_PART})*|{_between('`', '`')}"
_DOUBLE = _between('"', '"')
_STRINGS = "|".join([_between("'", "'"), _DOUBLE, _between("[“„]", "”“"), r"‘(?:[^’\n]|’[a-hj-z])*’"])
_NUMBER = r"(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_WEIGHT = rf" *{_NUMBER}(?: */ *[0-9]+)? *"
_OFFSET = r"[+-]?[0-9]+"
_MACRO = rf"%[xXtTmM]\[ *@?{_OFFSET} *, *[0-9]+ *(?:, *{_DOUBLE} *)?\]"

# At each place, the first that matches wins.
TOKENS = (
    Token("punctuation", "", r"[.,:;!?#]/[.,:#]|\]/"),  # `,/,` and `S[+q]/NP` start no regex
    Token("comment", "comment", r"#[^\n]*"),
    Token("string", "string", rf"(?:{_STRINGS})i?"),
    Token("regex", "regex", _between("/", "/") + "i?"),
    Token("tag", "tag", _between("<", ">", "<")),
    Token("list", "list", rf"@{_LETTER}(?:-?{_LETTER})*"),
    Token("macro", "macro", f"{_MACRO}/?"),  # with its slash, which starts no regex
    Token("directive", "directive", r"% ?[a-z][a-z0-9-]*"),
    Token("weight", "number", rf"\[{_WEIGHT}\]|\({_WEIGHT}\)|\[ *{_OFFSET}(?: *\.\. *{_OFFSET})? *\]"),
    Token("number", "number", rf"[0-9]+\.\.[0-9]+|{_NUMBER}"),
    Token("arrow", "operator", r"(?:--?|[–—])>|[→⟶]"),
    Token("equals", "operator", r"==?|!=|≠"),
    Token("variable", "field", r"\?[a-z][a-z0-9_]*"),
    Token("operator", "operator", r"[|?*+&{}^$\\]"),
    Token("colon", "", r":"),
    Token("paren", "", r"\("),
    Token("bracket", "", r"\["),
    Token("name", "", NAME),
)

_TEST_WORDS = "todo|accept|reject|tagged"
WORDS = (
    Word("keyword", "tokens", ("colon",), opens_line=True),
    Word("keyword", "|".join(sorted(KINDS)), ("name", "colon"), opens_line=True),
    Word("label", then=("colon",)),
    Word("definition", then=("arrow",), opens_line=True),
    Word("definition", then=("bracket",), opens_line=True),
    Word("field", then=("equals",)),
    Word("keyword", "if|and|or|not|first|last|parses|probability|total"),
    Word("function", "[a-z_]+", ("paren",)),
    Word("keyword", f"abbreviation|keep|prefix|suffix|infix|remove|select|{_TEST_WORDS}", opens_line=True),
    Word("keyword", _TEST_WORDS, ("string",)),
    Word("number", "ε"),
)


def following(word: Word) -> str:
    """A pattern for what must come after the word."""
    patterns = {token.name: token.pattern for token in TOKENS}
    # A bracket opens features only where it is no offset or weight.
    patterns["bracket"] = r"\[[+-]?[A-Za-z]"
    patterns["paren"] = r"\([^0-9.]"
    return "".join(rf"[ \t]*(?:{patterns[name]})" for name in word.then)


def perl_rules() -> list[tuple[str, str]]:
    """Patterns and the role of the one group in each, for engines that can look ahead: Python's and TextMate's."""
    rules = []
    for word in WORDS:
        # Every word may take the indentation, or one that must would win by starting sooner.
        before = r"^[ \t]*" if word.opens_line else r"(?:^[ \t]+)?"
        after = f"(?={following(word)})" if word.then else ""
        rules.append((f"{before}({word.spelling or NAME})(?!{NAME_PART}){after}", word.role))
    return rules + [(f"({token.pattern})", token.role) for token in TOKENS]
