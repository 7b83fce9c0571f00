"""The `tokens` section."""

from typing import Any

from grammarc.compiler.context import Compiled, Context, json_array


def tables(rules: list[Any], context: Context) -> Compiled:
    return {}, {"rules": json_array(rules)}
