"""The weights that alternatives have without their being written."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from grammarc.analysis import weights
from grammarc.analysis.grammar import CheckedGrammar
from grammarc.analysis.hmm import CheckedHmm
from grammarc.analysis.section import Section
from grammarc.analysis.weights import Written
from grammarc.core.diagnostics import Place
from grammarc.ide.workspace import View
from grammarc.syntax import nodes
from grammarc.syntax.nodes import Choice, Range, Run


def implied_weights(view: View, lines: range) -> list[tuple[Place, str]]:
    """Each with the place just after its alternative."""
    found = []
    for section, checked in view.program.sections:
        for written in _rivals(section, checked):
            shown = [statement.path == view.document.path and not each.weight for statement, each in written]
            if any(shown) and len(written) > 1:
                for (statement, alternative), value, is_shown in zip(written, shares(section, written), shown):
                    place = statement.place(Range(alternative.end, alternative.end))
                    if is_shown and place.line in lines:
                        found.append((place, f"[{weights.shown(value)}]"))
    return sorted(found)


def shares(section: Section, written: Sequence[Written]) -> list[Fraction]:
    """None at all if the weights are wrong."""
    weigh = weights.method_of(section)
    return weigh(written, "", lambda _: None) or []


def _rivals(section: Section, checked: object) -> Iterator[list[Written]]:
    """Each set of alternatives whose weights sum to 1."""
    is_hmm = isinstance(checked, CheckedHmm)
    if not (is_hmm or (isinstance(checked, CheckedGrammar) and checked.grammar.weighted)):
        return
    rivals: dict[tuple[str, bool], list[Written]] = {}
    for statement in section.rules:
        for each in statement.node.rhs.alternatives:
            emits = is_hmm and not any(statement.names(Choice([each], 0, 0)))
            rivals.setdefault((statement.node.lhs.text, emits), []).append((statement, each))
        for item in list(nodes.walk(statement.node.rhs))[1:] if "(" in statement.text else ():
            if isinstance(item, Choice):
                yield [(statement, each) for each in item.alternatives]
    if end := section.directive("end"):
        for each in end.node.argument.alternatives:
            if each.items and isinstance(each.items[0], Run):
                rivals.setdefault((each.items[0].terminal.text, False), []).append((end, each))
    if start := section.directive("start"):
        yield [(start, each) for each in start.node.argument.alternatives]
    yield from rivals.values()
