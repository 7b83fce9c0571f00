"""The standard library: the files that `%import name` reads."""

from pathlib import Path

FOLDER = Path(__file__).parents[1] / "stdlib"
NAMES = ("english",)
PREFIX = "<stdlib>/"  # stands for the folder in a model, which must not depend on where grammarc is installed
_NAME_OF = {str(FOLDER / f"{name}.grm"): name for name in NAMES}


def path_of(name: str) -> str | None:
    return next((path for path, own in _NAME_OF.items() if own == name), None)


def name_of(path: str) -> str | None:
    """The name that imports this file, if it is the library's."""
    return _NAME_OF.get(path)
