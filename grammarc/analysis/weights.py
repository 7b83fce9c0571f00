"""Weights that must sum to 1, checked in exact arithmetic."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction

from grammarc.analysis.section import Section
from grammarc.core.diagnostics import Diagnostic, Edit, Fix, Label, Severity, diagnostic
from grammarc.syntax.nodes import Alternative, Statement

Written = tuple[Statement, Alternative]
Method = Callable[[Sequence[Written], str, Callable[[Diagnostic], None]], list[Fraction] | None]
_EXACT, _ROUNDED = Fraction(1, 10**6), Fraction(1, 100)


def method_of(section: Section) -> Method:
    return relative if section.directive("normalize") else shares


def shares(written: Sequence[Written], owner: str, report: Callable[[Diagnostic], None]) -> list[Fraction] | None:
    """The alternatives' probabilities, or None after an error. Those without a weight share what is left."""
    given = [alternative.weight.value if alternative.weight else None for _, alternative in written]
    total = sum((value for value in given if value is not None), Fraction(0))
    blanks = sum(value is None for value in given)
    if blanks and total <= 1:
        share = (1 - total) / blanks
        return [share if value is None else value for value in given]
    values = [value or Fraction(0) for value in given]
    if total == 1:
        return values
    if blanks or abs(total - 1) > _EXACT:
        fatal = bool(blanks) or abs(total - 1) >= _ROUNDED
        report(_wrong_sum(written, owner, total, "error" if fatal else "warning"))
        if fatal:
            return None
    return [value / total for value in values]


def relative(written: Sequence[Written], owner: str, report: Callable[[Diagnostic], None]) -> list[Fraction] | None:
    """As `shares` under `%normalize`, where an alternative without a weight counts 1."""
    values = [alternative.weight.value if alternative.weight else Fraction(1) for _, alternative in written]
    if total := sum(values):
        return [value / total for value in values]
    report(_wrong_sum(written, owner, Fraction(0), "error"))
    return None


def decimal(value: Fraction) -> Decimal:
    return Decimal(value.numerator) / value.denominator


def shown(value: Fraction | Decimal) -> str:
    """Six digits, or as many as tell the value from 1."""
    exact = decimal(value) if isinstance(value, Fraction) else value
    digits = 6 if exact == 1 else max(6, 2 - abs(exact - 1).adjusted())
    text = f"{exact:.{digits}g}"
    return text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text


def _wrong_sum(written: Sequence[Written], owner: str, total: Fraction, severity: Severity) -> Diagnostic:
    weights = [(statement, alternative.weight) for statement, alternative in written if alternative.weight]
    places = [statement.place(weight) for statement, weight in weights]
    message = f"the weights of {owner} sum to {shown(total)}, not 1"
    hint = "write exact shares such as [1/3], leave one weight out to give it the rest, or add `%normalize`"
    fixes = []
    if len(weights) < len(written):
        message = f"the weights of {owner} sum to {shown(total)}, so less than nothing is left for the others"
        hint = "alternatives without a weight share what is left of 1"
    elif total:
        edits = [Edit(place, _exact(weight.value / total)) for place, (_, weight) in zip(places, weights)]
        fixes.append(Fix("rescale the weights to sum to 1", tuple(edits)))
    return diagnostic(
        "probability-sum",
        message,
        places[0],
        related=[Label(place, "") for place in places[1:6]],
        hint=hint,
        fixes=fixes,
        severity=severity,
    )


def _exact(value: Fraction) -> str:
    short = f"{decimal(value):.9g}"
    return f"[{value}]" if Fraction(short) != value and value.denominator < 1000 else f"[{short}]"
