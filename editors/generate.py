"""Writes each editor's highlighter from grammarc/syntax/highlighting.py: python -m editors.generate"""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from grammarc.syntax.highlighting import NAME, NAME_PART, TOKENS, WORDS, Word, following, perl_rules

FOLDER = Path(__file__).parent
NOTICE = "Written by `python -m editors.generate`. Do not edit."


class Style(NamedTuple):
    textmate: str
    vim: str
    emacs: str
    helix: str


STYLES = {
    "comment": Style("comment.line.number-sign", "Comment", "comment", "comment.line"),
    "string": Style("string.quoted", "String", "string", "string"),
    "regex": Style("string.regexp", "SpecialChar", "doc", "string.regexp"),
    "tag": Style("entity.name.tag", "Tag", "type", "tag"),
    "list": Style("variable.other.constant", "Constant", "constant", "constant"),
    "macro": Style("constant.other.placeholder", "Macro", "builtin", "function.macro"),
    "directive": Style("keyword.control.directive", "PreProc", "preprocessor", "keyword.directive"),
    "number": Style("constant.numeric", "Number", "constant", "constant.numeric"),
    "operator": Style("keyword.operator", "Operator", "negation-char", "operator"),
    "keyword": Style("keyword.control", "Keyword", "keyword", "keyword"),
    "label": Style("entity.name.type", "Type", "type", "type"),
    "definition": Style("entity.name.function", "Function", "function-name", "function"),
    "field": Style("variable.parameter", "Identifier", "variable-name", "variable.parameter"),
    "function": Style("support.function", "Function", "builtin", "function.builtin"),
}

_PIECE = re.compile(r"\[(?:\\.|[^\]])+\]|\(\?:|\\.|.")
_CONTROLS = {r"\t": "\t", r"\n": "\n", r"\r": "\r"}


def _translated(pattern: str, marks: dict[str, str], for_class: Callable[[str, list[str]], str]) -> str:
    """The pattern in another dialect. `for_class` gets a class's `^`, if any, and its members and ranges."""

    def piece(found: re.Match[str]) -> str:
        text = found[0]
        if text[0] == "[":
            negation = "^" * (text[1] == "^")
            return for_class(negation, re.findall(r"(?:\\.|.)(?:-.)?", text[1 + len(negation) : -1]))
        return marks.get(text, text[1] if text in (r"\(", r"\)", r"\?", r"\]") else text)

    return _PIECE.sub(piece, pattern)


def _for_vim(pattern: str) -> str:
    def for_class(negation: str, members: list[str]) -> str:
        # To Vim, `\n` in any class means that it also matches a line end.
        kept = "".join(member.replace(r"\[", "[") for member in members if member != r"\n")
        return f"[{negation}{kept}]" if kept else "."

    return _translated(pattern, {"(?:": r"\%(", ")": r"\)", "|": r"\|", "?": r"\=", "+": r"\+"}, for_class)


def _for_emacs(pattern: str) -> str:
    def for_class(negation: str, members: list[str]) -> str:
        return "[" + negation + "".join(_CONTROLS.get(member, member.removeprefix("\\")) for member in members) + "]"

    emacs = _translated(pattern, {"(?:": r"\(?:", ")": r"\)", "|": r"\|", r"\?": r"\?"}, for_class)
    return json.dumps(emacs, ensure_ascii=False)


def _json(data: Any) -> str:
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"


def textmate() -> str:
    patterns = [
        {"match": pattern} | ({"captures": {"1": {"name": f"{STYLES[role].textmate}.grm"}}} if role else {})
        for pattern, role in perl_rules()
    ]
    return _json({"comment": NOTICE, "name": "grm", "scopeName": "source.grm", "patterns": patterns})


def vim() -> str:
    rules = [
        (
            word.role,
            r"\%(^\s*\)\@<=" * word.opens_line
            + rf"\%({_for_vim(word.spelling or NAME)}\)\%({_for_vim(NAME_PART)}\)\@!\ze{_for_vim(following(word))}",
        )
        for word in WORDS
    ] + [(token.role, _for_vim(token.pattern)) for token in TOKENS]
    lines = [f'" {NOTICE}', 'if exists("b:current_syntax") | finish | endif', 'let b:current_syntax = "grm"', ""]
    # Here the last rule that matches wins. No pattern has a semicolon outside a class.
    lines += [f"syntax match grm{role.title() or 'Plain'} ;{pattern};" for role, pattern in reversed(rules)]
    lines += ["", *(f"highlight default link grm{role.title()} {style.vim}" for role, style in STYLES.items())]
    return "\n".join(lines) + "\n"


def emacs() -> str:
    def face(role: str) -> str:
        return f"font-lock-{STYLES[role].emacs}-face" if role else "nil"

    def word_row(word: Word) -> str:
        spelling, opens_line = _for_emacs(word.spelling or NAME), "t" if word.opens_line else "nil"
        return f"({face(word.role)} {spelling} {_for_emacs(following(word))} {opens_line})"

    tokens = "\n    ".join(f"({token.name} {face(token.role)} {_for_emacs(token.pattern)})" for token in TOKENS)
    words = "\n    ".join(map(word_row, WORDS))
    return (
        f";;; grm-tokens.el --- What grm-mode colours  -*- lexical-binding: t; coding: utf-8 -*-\n;; {NOTICE}\n\n"
        f'(defconst grm-tokens\n  \'({tokens})\n  "Each token as (NAME FACE REGEXP). The first that matches wins.")\n\n'
        f'(defconst grm-words\n  \'({words})\n  "Names with a role, as (FACE SPELLING FOLLOWING OPENS-LINE).")\n\n'
        "(provide 'grm-tokens)\n"
    )


def tree_sitter_grammar() -> str:
    """Lines of tokens and no more, so that half-typed text is never an error."""

    def choice(*members: dict[str, Any]) -> dict[str, Any]:
        return {"type": "CHOICE", "members": members}

    def symbol(name: str) -> dict[str, Any]:
        return {"type": "SYMBOL", "name": name}

    def pattern(text: str) -> dict[str, Any]:
        return {"type": "PATTERN", "value": text}

    patterns = {token.name: token.pattern for token in TOKENS} | {"other": r"[^ \t\r\n]"}
    line = {"type": "REPEAT1", "content": choice(*map(symbol, patterns))}
    rules = {
        "file": {"type": "REPEAT", "content": choice(symbol("line"), pattern(r"[\r\n]"))},
        "line": {"type": "PREC_RIGHT", "value": 0, "content": line},
    }
    for rank, (name, text) in enumerate(reversed(patterns.items())):
        rules[name] = {"type": "TOKEN", "content": {"type": "PREC", "value": rank, "content": pattern(text)}}
    return _json({"name": "grm", "rules": rules, "extras": [pattern(r"[ \t]")]})


def tree_sitter_queries() -> str:
    lines = [f"; {NOTICE}", "; The last pattern that matches wins.", ""]
    lines += [f"({token.name}) @{STYLES[token.role].helix}" for token in TOKENS if token.role]
    for word in reversed(WORDS):
        capture = f"@{STYLES[word.role].helix}"
        nodes = " . ".join([f"(name) {capture}", *(f"({name})" for name in word.then)])
        test = f' (#match? {capture} "^({word.spelling})$")' if word.spelling else ""
        lines.append(f"(line {'. ' * word.opens_line}{nodes}{test})")
    return "\n".join(lines) + "\n"


FILES = {
    "vscode/syntaxes/grm.tmLanguage.json": textmate,
    "neovim/syntax/grm.vim": vim,
    "emacs/grm-tokens.el": emacs,
    "helix/src/grammar.json": tree_sitter_grammar,
    "helix/queries/highlights.scm": tree_sitter_queries,
}

if __name__ == "__main__":
    for name, write in FILES.items():
        (FOLDER / name).write_text(write(), encoding="utf-8", newline="\n")
