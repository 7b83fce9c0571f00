"""Checks of the `head=` captures from which a grammar gives dependencies."""

from typing import NamedTuple

from grammarc.analysis import fields
from grammarc.analysis.scope import Scope
from grammarc.analysis.section import Section
from grammarc.core.arcs import HEAD
from grammarc.core.diagnostics import Label, diagnostic
from grammarc.syntax import nodes
from grammarc.syntax.nodes import Alternative, Capture, Choice, Item, Repeat, Run, Statement


class _Count(NamedTuple):
    parts: int  # the most that an item can match, where a repetition counts as two
    unnamed: int  # those that nothing captures
    heads: list[Item]  # its own `head=` captures


def _has_heads(section: Section) -> bool:
    rules = (statement for statement in section.marked if HEAD in statement.text and "=" in statement.text)
    return section.kind == "grammar" and any(_is_head(item) for rule in rules for item in nodes.walk(rule.node.rhs))


def check(section: Section, scope: Scope) -> None:
    """Beside a `dependencies` section, `head=` is a field like any other."""
    if not _has_heads(section) or scope.names("dependencies"):
        return
    hidden = {name.text for statement in section.directives.get("hide", []) for name in statement.node.argument}
    headed: dict[str, bool] = {}  # whether all of a hidden symbol's rules of several parts have a `head=`
    for statement in section.rules:
        for alternative in statement.node.rhs.alternatives:
            count, symbol = _check_alternative(section, statement, alternative), statement.node.lhs.text
            if symbol in hidden and count.parts > 1:
                headed[symbol] = headed.get(symbol, True) and bool(count.heads)
    for statement in section.rules if headed else ():
        _check_hidden(section, statement, headed)


def _check_hidden(section: Section, statement: Statement, headed: dict[str, bool]) -> None:
    """Arcs are read off the tree, where only a capture with a `head=` inside keeps a hidden phrase together."""
    items = list(nodes.walk(statement.node.rhs))
    captured = {id(item.item) for item in items if isinstance(item, Capture)}
    for item in items:
        for symbol in item.symbols if isinstance(item, Run) else ():
            if isinstance(symbol, str) and symbol in headed and not (headed[symbol] and id(item) in captured):
                message = f"`{symbol}` is hidden, so its parts count as this rule's own"
                hint = f"to keep it one phrase, capture it here, as in `obj={symbol}`, and give its rules a `head=`"
                section.report(diagnostic("unclear-head", message, statement.place(item), hint=hint))


def _is_head(item: Item) -> bool:
    return isinstance(item, Capture) and item.field == HEAD


def _check_alternative(section: Section, statement: Statement, alternative: Alternative) -> _Count:
    root = Choice([alternative], alternative.start, alternative.end)
    order = list(nodes.walk(root))
    counts: dict[int, _Count] = {}
    for item in reversed(order):
        if isinstance(item, Run):
            counts[id(item)] = _Count(len(item.symbols), len(item.symbols), [])
        elif isinstance(item, Choice):
            sides = [[counts[id(part)] for part in each.items] for each in item.alternatives]
            parts = max(sum(count.parts for count in side) for side in sides)
            unnamed = max(sum(count.unnamed for count in side) for side in sides)
            heads = max(([head for count in side for head in count.heads] for side in sides), key=len)
            counts[id(item)] = _Count(parts, unnamed, heads[:1])
            if len(heads) > 1:
                related = [Label(statement.place(heads[0]), "this is the head already")]
                section.report(
                    diagnostic("bad-rule", "a phrase has one head", statement.place(heads[1]), related=related)
                )
        else:
            parts, unnamed, heads = counts[id(item.item)]
            if isinstance(item, Repeat):
                times = 2 if fields.repeated_items([item]) else 1
                counts[id(item)] = _Count(times * parts, times * unnamed, heads)
                if heads and times > 1:
                    section.refuse(statement, heads[0], "a phrase has one head, so `head=` cannot be repeated")
            else:
                counts[id(item)] = _Count(parts, 0, [item] if _is_head(item) else [])
                if _is_head(item) and parts > 1 and not heads:
                    _warn(section, statement, item, "`head=` may hold several parts here")
    parts, unnamed, heads = counts[id(root)]
    if parts > 1 and unnamed != 1 and not heads:
        _warn(section, statement, root, "this has several parts and no `head=`")
    return counts[id(root)]


def _warn(section: Section, statement: Statement, item: Item, message: str) -> None:
    hint = "mark one, as in `nsubj=NP head=VP`; otherwise the first without a name is taken"
    section.report(diagnostic("unclear-head", message, statement.place(item), hint=hint))
