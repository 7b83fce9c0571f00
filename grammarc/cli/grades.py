"""The report of `grammarc test --against`."""

from typing import TYPE_CHECKING

from grammarc.core.diagnostics import Line

if TYPE_CHECKING:
    from grammarc.workbench.grading import Grade

_CELLS = {"passed": "ok", "failed": "FAIL", "error": "-", "timeout": "time"}


def as_json(grade: "Grade") -> dict[str, object]:
    summary = {"path": grade.path, "passed": grade.passed, "total": len(grade.marks), "fault": grade.fault or None}
    return summary | {"tests": [mark._asdict() for mark in grade.marks]}


def table(grades: "list[Grade]") -> list[Line]:
    """A row for each file and a column for each test, and then what each test asks."""
    from grammarc.corpus.display import aligned

    numbers = [str(number) for number in range(1, len(grades[0].marks) + 1)]
    rows = [
        [each.path, f"{each.passed}/{len(numbers)}", *(_CELLS[mark.status] for mark in each.marks), each.fault]
        for each in grades
    ]
    tests = [
        [number, f"{sum(mark.status == 'passed' for mark in marks)}/{len(marks)}", marks[0].sentence, marks[0].expected]
        for number, marks in zip(numbers, zip(*(each.marks for each in grades)))
    ]
    lines: list[Line] = []
    for cells in ([["file", "passed", *numbers, ""], *rows], [["test", "passed", "sentence", "expected"], *tests]):
        heading, *others = aligned(cells, [1]).split("\n")
        lines += [[(heading, "title")], *([(line, "")] for line in others), []]
    return lines[:-1]
