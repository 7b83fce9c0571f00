"""Messages for people: in colour on a terminal, and plain elsewhere."""

import errno
import os
import sys
from collections import Counter
from collections.abc import Sequence
from typing import TextIO

from grammarc.core.diagnostics import Diagnostic, Line, layout
from grammarc.core.text import listing, plural

_STYLES = {
    "error": "bold red",
    "warning": "bold yellow",
    "info": "bold cyan",
    "margin": "blue",
    "title": "bold",
}


def show(lines: Sequence[Line], stream: TextIO) -> None:
    if not stream.isatty():
        stream.writelines("".join(text for text, _ in line) + "\n" for line in lines)
        return
    from rich.console import Console
    from rich.text import Text

    console = Console(file=stream, soft_wrap=True)
    for line in lines:
        console.print(Text.assemble(*((text, _STYLES.get(role, "")) for text, role in line)))


def give_up_if_unread(error: OSError) -> bool:
    """Whether the reader of standard output has gone. If so, Python will not complain of it again as it exits."""
    is_windows_pipe = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    if is_unread := isinstance(error, BrokenPipeError) or is_windows_pipe:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return is_unread


def show_error(message: str) -> None:
    show([[("error", "error"), (f": {message}", "")]], sys.stderr)


def show_diagnostics(diagnostics: Sequence[Diagnostic], stream: TextIO) -> None:
    if diagnostics:
        counts = Counter(found.severity for found in diagnostics)
        nouns = (("error", "error"), ("warning", "warning"), ("info", "note"))
        summary = listing(
            [plural(count, noun) for level, noun in nouns for key, count in counts.items() if key == level]
        )
        show([*(line for found in diagnostics for line in [*layout(found), []]), [(summary, "title")]], stream)
