"""The `list` section."""

from grammarc.analysis.list import ListEntry
from grammarc.compiler.context import Compiled, Context, json_array
from grammarc.core import limits
from grammarc.core.errors import LimitError
from grammarc.runtime.list import TABLES


def tables(entries: list[ListEntry], context: Context) -> Compiled:
    keys: list[dict[str, str]] = [{} for _ in range(TABLES)]
    edits = int(context.section.number("fuzzy"))
    spellings: dict[str, str] = {}  # what a loose match is a slip for, where the key does not say
    for text, any_case, canonical in entries:
        for table, key in context.keys(text, any_case):
            if key.count(" ") >= limits.ENTRY_TOKENS:
                raise LimitError(f"the entry that starts with `{text[:30]}` has more than {limits.ENTRY_TOKENS} tokens")
            # The last canonical form counts, so that a file can override one that it imports.
            keys[table][key] = canonical or keys[table].get(key, "")
            if edits and key != text:
                spellings.setdefault(key, text)
    if not edits:
        return {}, {"entries": json_array(keys)}
    return {"edits": edits}, {"entries": json_array(keys), "spellings": json_array(spellings)}
