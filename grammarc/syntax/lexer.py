"""The Pygments lexer for .grm, found through an entry point."""

from typing import ClassVar

from pygments.lexer import RegexLexer
from pygments.token import Comment, Keyword, Name, Number, Operator, String, Text

from grammarc.syntax.highlighting import perl_rules

TYPES = {
    "": Text,
    "comment": Comment.Single,
    "string": String,
    "regex": String.Regex,
    "tag": Name.Tag,
    "list": Name.Decorator,
    "macro": Name.Builtin.Pseudo,
    "directive": Comment.Preproc,
    "number": Number,
    "operator": Operator,
    "keyword": Keyword,
    "label": Name.Class,
    "definition": Name.Function,
    "field": Name.Variable,
    "function": Name.Builtin,
}


class GrmLexer(RegexLexer):
    name = "grm"
    aliases = ("grm", "grammarc")
    filenames = ("*.grm", "*.pcfg", "*.fcfg")
    mimetypes = ("text/x-grm",)
    tokens: ClassVar = {"root": [*((pattern, TYPES[role]) for pattern, role in perl_rules()), (r"[ \t]+|[\s\S]", Text)]}
