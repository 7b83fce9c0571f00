"""The process that runs submissions, one after another. Jobs and answers are pickled on its standard streams."""

import faulthandler
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from grammarc.analysis.program import TEXT_PATH, analyse
from grammarc.analysis.test import Example
from grammarc.compiler.model import build
from grammarc.core import limits
from grammarc.core.diagnostics import CompileError
from grammarc.core.errors import GrammarcError
from grammarc.runtime.kernels import jit
from grammarc.runtime.model import Model
from grammarc.workbench import grading_submission
from grammarc.workbench.examples import outcome, outcomes
from grammarc.workbench.grading_cnf import with_cnf_required

_GRACE = 60  # seconds

# Loading or compiling a kernel must not count against whichever submission first needs it.
_WARM_UP = """
S -> S S [0.25] | /a/
test main:
    'a a' -> 1 parse
    'a a' -> total 0.1
    'a a' -> probability 0.1
    'a b' -> 0 parses
    reject 'a b'
"""
_WARM_UP_LABELS = """
hmm tag:
    A -> A | 'a'
lexicon tag:
    'a' -> A | B
brill tag:
    A -> B if tag[-1] = A
chunk x:
    X: {<A>}
test x:
    accept 'a a'
"""


class Exam(NamedTuple):
    tests: list[tuple[str, Example]]  # each with the section that it tries
    time_limit: float
    encoding: str
    allow: list[str]
    cnf: bool


def serve() -> None:
    """Answers an Exam with None when ready. Then, for each path: (passed, actual) for each test, or a fault's text."""
    jobs, answers = sys.stdin.buffer, sys.stdout.buffer

    def send(answer: object) -> None:
        pickle.dump(answer, answers)
        answers.flush()

    exam: Exam = pickle.load(jobs)
    jit.Budget.seconds = 0
    for text in [_WARM_UP] + [_WARM_UP_LABELS] * any(each.subject != "grammar" for _, each in exam.tests):
        program = analyse(TEXT_PATH, text)
        list(outcomes(program, build(program)))
    _cap_memory()
    send(None)
    with suppress(EOFError):
        while True:
            path = pickle.load(jobs)
            # In case the grader is gone, and cannot end this process.
            faulthandler.dump_traceback_later(exam.time_limit + _GRACE, exit=True)
            for answer in _answers(exam, path):
                send(answer)
            faulthandler.cancel_dump_traceback_later()


def _cap_memory() -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):  # the limit is lower already, or the system has no such limit
            resource.setrlimit(resource.RLIMIT_DATA, (limits.GRADING_BYTES, limits.GRADING_BYTES))


def _answers(exam: Exam, path: str) -> Iterator[str | tuple[bool, str]]:
    try:
        program = grading_submission.analysed(path, exam.encoding, exam.allow)
        model = build(with_cnf_required(program) if exam.cnf else program)
    except Exception as error:
        yield _fault(error)
        return
    for name, example in exam.tests:
        try:
            found = outcome(model, _own_name(model, exam, name, example.subject), example)
            yield found.ok, found.actual[: limits.GRADING_CHARACTERS]
        except Exception as error:
            yield False, _fault(error)


def _own_name(model: Model, exam: Exam, name: str, kind: str) -> str:
    """If the key tests one grammar or chunk section and the submission has one, their names need not agree."""
    own = [each for other, each in model.sections if other == kind != "tokens"]
    tested = {each for each, example in exam.tests if example.subject == kind}
    return own[0] if len(own) == len(tested) == 1 else name


def _fault(error: Exception) -> str:
    if isinstance(error, CompileError):
        first, *others = [each for each in error.diagnostics if each.severity == "error"]
        text = f"line {first.line}: {first.message}" + f" (and {len(others):,} more)" * bool(others)
    elif isinstance(error, MemoryError):
        text = f"it needs more than {limits.GRADING_BYTES >> 30} GiB of memory"
    else:
        text = str(error) if isinstance(error, GrammarcError) else f"it could not be run ({type(error).__name__})"
    return text[: limits.GRADING_CHARACTERS]
