"""The `list` section."""

from grammarc.analysis.list import ListEntry
from grammarc.compiler.context import Compiled, Context, json_array
from grammarc.core import limits
from grammarc.core.errors import LimitError


def tables(entries: list[ListEntry], context: Context) -> Compiled:
    keys: list[dict[str, str]] = [{}, {}]
    for text, any_case, canonical in entries:
        for key in context.keys(text, any_case):
            if key.count(" ") >= limits.ENTRY_TOKENS:
                raise LimitError(f"the entry that starts with `{text[:30]}` has more than {limits.ENTRY_TOKENS} tokens")
            # The last canonical form counts, so that a file can override one that it imports.
            keys[any_case][key] = canonical or keys[any_case].get(key, "")
    return {}, {"entries": json_array(keys)}
