"""The exceptions that callers see. CompileError is beside the diagnostics that it carries."""

from collections.abc import Sequence


class GrammarcError(Exception):
    """The base of every error that grammarc raises."""


class InputError(GrammarcError, ValueError):
    """A sentence, file or argument that cannot be used as given."""


class LimitError(GrammarcError):
    """Input past one of the limits in the manual."""


class MissingExtra(GrammarcError):
    """A library that is not installed. The message gives the command."""


class NotTrained(GrammarcError):
    """A section needs training, and the caller asked only for what is cached."""


class ModelFileError(GrammarcError):
    """A model file that is missing, damaged or newer than this release."""


class NoParse(GrammarcError):
    """The grammar does not derive the sentence.

    `position` is the index of the first token that no sentence of the grammar continues with, `expected`
    the terminals that could stand there, and `unknown` maps each word that no terminal matches to its near
    matches.
    """

    def __init__(
        self,
        message: str,
        position: int = 0,
        expected: Sequence[str] = (),
        unknown: dict[str, list[str]] | None = None,
    ) -> None:
        super().__init__(message)
        self.position = position
        self.expected = list(expected)
        self.unknown = unknown or {}
