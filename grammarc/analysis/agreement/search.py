"""Finding the bundles that each symbol can really have, from the words up."""

from collections import deque
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from grammarc.analysis.agreement.rules import Family, Head, Shape, Source
from grammarc.cfg import graph
from grammarc.core import agreement, bundles, limits
from grammarc.core.agreement import Automaton
from grammarc.core.diagnostics import CompileError, diagnostic
from grammarc.core.text import listing

_NONE: frozenset[str] = frozenset()


class Found(NamedTuple):
    bundles: dict[Head, frozenset[str]]
    automata: dict[Shape, Automaton]


def search(families: Mapping[Shape, Family]) -> Found:
    """Raises CompileError past a limit."""
    own: dict[Head, list[tuple[Shape, tuple[agreement.Patterns, ...], list[Head]]]] = {}
    for shape, family in families.items():
        own.setdefault(shape.lhs, []).append((shape, tuple(family), shape.children))
    uses = {head: {child: None for _, _, children in each for child in children} for head, each in own.items()}
    users: dict[Head, list[Head]] = {}
    for head, used in uses.items():
        for child in used:
            users.setdefault(child, []).append(head)

    found = Found({}, {})
    inputs: dict[Shape, tuple[frozenset[str], ...]] = {}
    interned: dict[frozenset[str], frozenset[str]] = {}  # so that equal sets compare at once
    size = work = 0
    for component in graph.components(uses):
        members, queue, queued = set(component), deque(reversed(component)), set(component)
        while queue:
            queued.remove(head := queue.popleft())
            results: set[str] = set()
            for shape, rules, children in own[head]:
                given = tuple([found.bundles.get(child, _NONE) for child in children])
                if inputs.get(shape) != given:
                    made = _automaton(families[shape], rules, given)
                    size += made.size - (found.automata[shape].size if shape in inputs else 0)
                    inputs[shape], found.automata[shape] = given, made
                    work += made.work + made.size
                    if size > limits.FEATURE_RULES or work > limits.FEATURE_STEPS:
                        raise _largest(families, found, inputs)
                results |= found.automata[shape].results
            if len(results) > len(found.bundles.get(head, _NONE)):
                found.bundles[head] = interned.setdefault(frozenset(results), frozenset(results))
                waking = [user for user in users.get(head, ()) if user in members and user not in queued]
                queue += waking
                queued.update(waking)
    return found


def _automaton(family: Family, rules: tuple[agreement.Patterns, ...], given: tuple[frozenset[str], ...]) -> Automaton:
    try:
        return agreement.automaton(rules, given)
    except agreement.TooMany as error:
        number, bindings = error.args
        raise _too_large(rules[number], family[rules[number]], bindings) from None
    except bundles.TooDeep as error:
        rule = next((rule for rule in rules if _is_too_deep(rule, given)), rules[0])
        _, statement, where = family[rule]
        outermost = error.args[0][0]  # a feature, or a variable that stands for one
        message = f"this rule nests {_named([*_features(rule, outermost), outermost][0])} without bound"
        hint = f"unbounded nesting is out of scope: features nest {limits.FEATURE_DEPTH} deep at most"
        raise CompileError([diagnostic("unsupported", message, statement.place(where), hint=hint)]) from None


def _is_too_deep(rule: agreement.Patterns, given: tuple[frozenset[str], ...]) -> bool:
    try:
        agreement.automaton((rule,), given)
    except bundles.TooDeep:
        return True
    except agreement.TooMany:
        pass
    return False


def _largest(
    families: Mapping[Shape, Family], found: Found, inputs: Mapping[Shape, tuple[frozenset[str], ...]]
) -> CompileError:
    shape = max(found.automata, key=lambda shape: found.automata[shape].work + found.automata[shape].size)
    rule, source = max(families[shape].items(), key=lambda each: sum(map(len, map(bundles.variables_of, each[0]))))
    matches = (bundles.match(pattern, bundle) for pattern, child in zip(rule[1:], inputs[shape]) for bundle in child)
    return _too_large(rule, source, filter(None, matches))


def _too_large(rule: agreement.Patterns, source: Source, bindings: Iterable[str]) -> CompileError:
    values: dict[bundles.Path, set[str]] = {}
    for each in set(bindings):
        for path, atom in bundles.atoms(each).items():
            values.setdefault(path, set()).add(atom)
    counts: dict[str, int] = {}
    for (variable, *inner), own in sorted(values.items(), key=lambda each: (-len(each[1]), each[0])):
        for name in _features(rule, variable)[:1] if len(own) > 1 else ():
            counts.setdefault(".".join([name, *inner]), len(own))
    message = "this rule expands to too many plain rules"
    if counts:
        message += f": it combines {listing([f'{_named(name)} ({count} values)' for name, count in counts.items()])}"
    label = f"the limits are {limits.FEATURE_RULES_EACH:,} for a rule and {limits.FEATURE_RULES:,} for a grammar"
    hint = "pass up only the features that a rule above needs, or split the rule so that fewer are open at once"
    place = source.statement.place(source.where)
    return CompileError([diagnostic("too-large", message, place, label=label, hint=hint)])


def _features(rule: agreement.Patterns, variable: str) -> list[str]:
    """Those that the variable stands for."""
    paths = (path for pattern in rule for path, value in bundles.leaves(pattern) if value == f"?{variable}")
    return list(dict.fromkeys(".".join(path) for path in paths))


def _named(feature: str) -> str:
    return "the slash" if feature.startswith(bundles.SLASH) else f"`{feature}`"
