"""Running one file's tests on other people's files, in processes that can be killed."""

import os
import pickle
import subprocess
import sys
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, Literal, NamedTuple

from grammarc.analysis.program import Program, analyse
from grammarc.core import limits
from grammarc.core.errors import GrammarcError, InputError
from grammarc.core.files import PathLike
from grammarc.runtime.parallel import cores
from grammarc.workbench.examples import expectation
from grammarc.workbench.grading_worker import Exam

Status = Literal["passed", "failed", "error", "timeout"]
_PER_WORKER = 25  # submissions that repay the start of another process
_ENDED = "its process ended, perhaps for lack of memory"


class Mark(NamedTuple):
    """One test of the key, on one submission."""

    line: int
    section: str
    sentence: str
    status: Status
    expected: str
    actual: str


class Grade(NamedTuple):
    path: str
    marks: list[Mark]
    fault: str = ""  # why it could not be run to the end

    @property
    def passed(self) -> int:
        return sum(mark.status == "passed" for mark in self.marks)


def grade(
    key: PathLike | Program,
    submissions: Iterable[PathLike],
    *,
    time_limit: float = limits.GRADING_SECONDS,
    cnf: bool = False,
    encoding: str = "utf-8",
    allow: Iterable[str] = (),
) -> list[Grade]:
    """A grade for each submission, in order. Each has `time_limit` seconds to be compiled and take all tests."""
    allow = [allow] if isinstance(allow, str) else list(allow)
    program = key if isinstance(key, Program) else analyse(os.fspath(key), encoding=encoding, allow=allow)
    program.require_no_errors()
    sections = [(section.name, examples) for section, examples in program.sections if section.kind == "test"]
    tests = [(name, example) for name, examples in sections for example in examples if not example.todo]
    if not tests:
        raise InputError(f"{program.path} has no tests; add a `test` section named after the section to try")
    if not 0 < time_limit <= limits.GRADING_MOST_SECONDS:
        raise InputError(f"the time limit must be above 0, and at most {limits.GRADING_MOST_SECONDS:,} seconds")
    exam = Exam(tests, time_limit, encoding, allow, cnf)
    paths = [os.fspath(each) for each in ([submissions] if isinstance(submissions, str | Path) else submissions)]
    count = min(cores(), len(paths) // _PER_WORKER + 1)
    workers = [_Worker(exam) for _ in range(count)]
    waiting, grades = list(enumerate(paths))[::-1], dict[int, Grade]()

    def work(worker: _Worker) -> None:
        with suppress(IndexError):
            while True:
                number, path = waiting.pop()
                grades[number] = worker.grade(path)

    with ThreadPoolExecutor(count) as pool:
        try:
            list(pool.map(work, workers))
        finally:
            waiting.clear()
            for worker in workers:
                worker.stop()
    return [grades[number] for number in range(len(paths))]


class _Worker:
    """A process that serves until a submission overruns or ends it, and is then replaced."""

    def __init__(self, exam: Exam) -> None:
        self._exam = exam
        self._process: subprocess.Popen[bytes] | None = None
        self._answers: SimpleQueue[Any] = SimpleQueue()

    def grade(self, path: str) -> Grade:
        if self._process is None:
            self._start()
        self._send(path)
        deadline = time.monotonic() + self._exam.time_limit
        marks, fault, actual = [], "", ""
        status: Status = "error"
        for name, example in self._exam.tests:
            if not fault:
                try:
                    answer = self._answers.get(timeout=max(0, deadline - time.monotonic()))
                except Empty:
                    status, fault = "timeout", f"it was stopped after {self._exam.time_limit:g} s"
                else:
                    if isinstance(answer, str):
                        status, fault = "error", answer
                    else:
                        status, actual = "passed" if answer[0] else "failed", answer[1]
            line = example.statement.line
            marks.append(Mark(line, name, example.sentence, status, expectation(example), fault or actual))
        if status == "timeout" or fault == _ENDED:
            self.stop()
        return Grade(path, marks, fault)

    def stop(self) -> None:
        process, self._process = self._process, None
        if process and process.stdin:
            process.kill()
            process.wait()
            with suppress(OSError):
                process.stdin.close()

    def _start(self) -> None:
        # -P keeps the working directory, which may hold submitted .py files, off the module path.
        code = "import sys; sys.path.append(sys.argv[1]); import grammarc.workbench.grading_worker as w; w.serve()"
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", code, str(Path(__file__).parents[2])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        )
        self._answers = SimpleQueue()
        Thread(target=_relay, args=(self._process.stdout, self._answers), daemon=True).start()
        self._send(self._exam)
        if self._answers.get() is not None:
            raise GrammarcError("the process that runs submissions could not be started")

    def _send(self, job: object) -> None:
        if self._process and (stream := self._process.stdin):
            with suppress(OSError):  # it has ended, which the relay reports
                pickle.dump(job, stream)
                stream.flush()


def _relay(stream: Any, answers: "SimpleQueue[Any]") -> None:
    with stream, suppress(EOFError, pickle.UnpicklingError):
        while True:
            answers.put(pickle.load(stream))
    answers.put(_ENDED)
