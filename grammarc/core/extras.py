"""Heavy libraries that only some files need, and how to install one that is missing."""

import json
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from grammarc.core.errors import MissingExtra

# By module: its distribution, and the extra that brings it.
_EXTRAS = {"simplemma": ("simplemma", "lemma"), "scipy": ("SciPy", "vectors"), "sklearn": ("scikit-learn", "vectors")}


def lacking(module: str) -> str:
    """What to say if a library is not installed, or else "". It is not imported."""
    if sys.modules.get(module) or find_spec(module):
        return ""
    library, extra = _EXTRAS[module]
    return f'this needs {library}; install it with: pip install "{_project()}[{extra}]"'


def imported(module: str) -> Any:
    if fault := lacking(module.partition(".")[0]):
        raise MissingExtra(fault)
    return import_module(module)


def _project() -> str:
    """The folder that grammarc came from. Its bare name would ask a registry, which does not have it."""
    from importlib import metadata
    from urllib.parse import urlparse
    from urllib.request import url2pathname

    if ((root := Path(__file__).parents[2]) / "pyproject.toml").is_file():
        return str(root)
    for installed in metadata.distributions(name="grammarc"):
        origin = urlparse(json.loads(installed.read_text("direct_url.json") or "{}").get("url", ""))
        if origin.scheme == "file":
            return url2pathname(origin.path)
    return "path/to/grammarc"
