"""What can be wrong with features: slips of the pen, and rules that never unify."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from grammarc.analysis.agreement.rules import FeatureExpansion, Head
from grammarc.analysis.agreement.search import Found
from grammarc.core import bundles
from grammarc.core.agreement import Patterns
from grammarc.core.diagnostics import Diagnostic, diagnostic, replacement
from grammarc.core.text import listing, near_matches
from grammarc.syntax import nodes
from grammarc.syntax.categories import Category
from grammarc.syntax.nodes import Name, Repeat, Statement

_MOST_SUGGESTIONS = 200


def misspelt(rules: Sequence[Statement]) -> Iterator[Diagnostic]:
    """A feature or value is suspect if it is near a commoner one, or is asked for and never given."""
    # Each is counted under its feature, or under "" if it is a feature.
    counts: Counter[tuple[str, str]] = Counter()
    firsts: dict[tuple[str, str], tuple[Statement, Name]] = {}
    given: set[tuple[str, str]] = set()
    has: dict[str, set[str]] = {}
    asked: dict[tuple[str, str], tuple[Statement, Name]] = {}
    for statement in rules:
        for category in statement.node.features:
            gives = category.start == statement.node.lhs.start
            for path, feature, value in category.mentions:
                if path[-1] == bundles.NAME:
                    continue
                if len(path) == 1 and gives:
                    has.setdefault(category.name.text, set()).add(path[0])
                elif len(path) == 1:
                    asked.setdefault((category.name.text, path[0]), (statement, feature))
                for owner, name in (("", feature), (feature.text, value)):
                    if name and name.text[0] not in "?+-":
                        counts[key := (owner, name.text)] += 1
                        firsts.setdefault(key, (statement, name))
                        if gives:
                            given.add(key)
    known: dict[str, list[str]] = {}
    for (owner, text), count in counts.items():
        if count > 1 or (owner, text) in given:
            known.setdefault(owner, []).append(text)
    suspects = [key for key, count in counts.items() if count == 1 or key not in given]
    reported = set()
    for owner, text in suspects[:_MOST_SUGGESTIONS]:
        rivals = [other for other in known.get(owner, ()) if counts[owner, other] > 1 or (owner, text) not in given]
        # `sg1` is no slip for `sg3`.
        near = [other for other in near_matches(text, rivals) if re.sub(r"\d", "", other) != re.sub(r"\d", "", text)]
        if near:
            statement, name = firsts[owner, text]
            reported.add((owner, text))
            what = f"the value `{text}` of `{owner}`" if owner else f"the feature `{text}`"
            yield _slip(f"{what} looks misspelt", statement, name, near[0])
    defined = {statement.node.lhs.text for statement in rules}
    for (symbol, text), (statement, name) in asked.items():
        if symbol in defined and text not in has.get(symbol, ()) and ("", text) not in reported:
            meant = near_matches(text, sorted(has.get(symbol, ())), 1)
            message = f"no rule gives `{symbol}` the feature `{text}`, so any value fits"
            yield _slip(message, statement, name, meant[0] if meant else "")
    yield from _misspelt_gaps(rules, defined)


def _misspelt_gaps(rules: Sequence[Statement], defined: set[str]) -> Iterator[Diagnostic]:
    """A name after a slash needs no rule, so only one that is written nowhere else is suspect."""
    gaps = [(statement, gap) for statement in rules for category in statement.node.features for gap in category.gaps]
    counts = Counter(gap.text for _, gap in gaps)
    known = sorted(defined.union(text for text, count in counts.items() if count > 1))
    suspects = [(statement, gap) for statement, gap in gaps if counts[gap.text] == 1 and gap.text not in defined]
    for statement, gap in suspects[:_MOST_SUGGESTIONS]:
        for meant in near_matches(gap.text, known, 1):
            yield _slip(f"`{gap.text}` after the slash looks misspelt", statement, gap, meant)


def _slip(message: str, statement: Statement, name: Name, meant: str) -> Diagnostic:
    place = statement.place(name)
    hint, fixes = (f"did you mean `{meant}`?", [replacement(place, meant)]) if meant else ("", [])
    return diagnostic("unknown-feature", message, place, hint=hint, fixes=fixes)


def lone_variables(statement: Statement) -> Iterator[Diagnostic]:
    """A variable ties nothing unless some alternative has it twice, with the left side, or repeats it."""
    categories: Sequence[Category] = statement.node.features
    places: dict[str, list[Name]] = {}
    for category in categories:
        for _, _, value in category.mentions:
            if value and value.text[0] == "?" and value.text[1:2] != "_":
                places.setdefault(value.text, []).append(value)
    lhs, rhs = statement.node.lhs, statement.node.rhs
    left = categories[0].end if categories and categories[0].start == lhs.start else 0
    for text, own in places.items():
        if len(own) > 1 and (own[0].start < left or len(rhs.alternatives) == 1):
            continue
        if any(sum(each.start <= name.start < each.end for name in own) > 1 for each in rhs.alternatives):
            continue
        repeats = [item for item in nodes.walk(rhs) if isinstance(item, Repeat) and item.most != 1]
        if any(each.start <= name.start < each.end for each in repeats for name in own):
            continue
        meant = near_matches(text[1:], [other[1:] for other in places], 1)
        hint = f"did you mean `?{meant[0]}`?" if meant else "use it on another symbol too, or leave the feature out"
        message = f"`{text}` is used only once, so it makes nothing agree"
        yield diagnostic("lone-variable", message, statement.place(own[0]), hint=hint)


def never_unify(expansion: FeatureExpansion, found: Found) -> Iterator[Diagnostic]:
    """A rule with a child that derives nothing at all is not to blame."""
    names = {head.name for head in found.bundles}
    for shape, family in expansion.families.items():
        used = found.automata[shape].used
        if len(used) == len(family) or not all(child.name in names for child in shape.children):
            continue
        for number, (patterns, (_, statement, where)) in enumerate(family.items()):
            if number not in used:
                label = _why(patterns, shape.children, found)
                yield diagnostic("dead-rule", "this rule can never unify", statement.place(where), label=label)


def _others(pattern: str, child: Head, found: Found) -> str:
    """What there is instead, where one value or a missing slash is to blame."""
    if child not in found.bundles:
        return f" {'with' if child.slashed else 'without'} a slash"
    for path, atom in bundles.atoms(pattern).items():
        values = {bundles.atoms(bundle).get(path, atom) for bundle in found.bundles[child]}
        if atom not in values and path[-1] != bundles.NAME:
            return f"; its `{path[-1]}` is {listing(sorted(values), 'or')}"
    return ""


def _why(patterns: Patterns, children: list[Head], found: Found) -> str:
    for pattern, child in zip(patterns[1:], children):
        own = found.bundles.get(child, ())
        if not any(bundles.fits(pattern, bundle) for bundle in own):
            return f"nothing is a `{child.name}{bundles.shown(pattern)}`{_others(pattern, child, found)}"
    shared = Counter(name for pattern in patterns[1:] for name in sorted(bundles.variables_of(pattern)))
    return f"its symbols never agree on {listing([f'`?{name}`' for name, count in shared.items() if count > 1])}"
