"""Running each program's tests in the worker once typing pauses, and keeping the results until the next change."""

import asyncio
from collections.abc import Callable, Iterator
from typing import Any, Literal

from grammarc.analysis.program import Program
from grammarc.core import limits
from grammarc.core.diagnostics import Diagnostic, Place
from grammarc.ide.workspace import Workspace
from grammarc_lsp.worker import Failure, Job, Result, Worker

_PAUSE, _GRACE = 0.25, 2.0  # seconds


class Live:
    def __init__(self, workspace: Workspace, announce: Callable[[], None]) -> None:
        self._workspace, self._announce = workspace, announce
        self._worker, self._trainer = Worker(), Worker()
        self._answers: dict[str, tuple[Program, list[Result] | Failure]] = {}  # by root
        self._task: asyncio.Task[None] | None = None
        self._testing: Program | None = None
        self._changed_at = 0.0

    def changed(self) -> None:
        self._changed_at = asyncio.get_running_loop().time()
        if self._testing and not self._workspace.is_current(self._testing):
            self._worker.hurry(_GRACE)
        if not self._task or self._task.done():
            self._task = asyncio.create_task(self._catch_up())

    def results(self, program: Program) -> list[Result]:
        answer = self._answer(program)
        return answer if isinstance(answer, list) else []

    def untrained(self, program: Program) -> list[Place]:
        """The `%train` lines of a program that lacks a trained model."""
        answer = self._answer(program)
        sections = program.scope.sections if isinstance(answer, Failure) and answer.untrained else []
        return [section.data[0].place for section in sections if section.data]

    def diagnostics(self, program: Program) -> Iterator[Diagnostic]:
        answer = self._answer(program)
        if isinstance(answer, Failure) and answer.diagnostic:
            yield answer.diagnostic
        elif isinstance(answer, Failure):
            for place in [section.place for section in program.scope.sections if section.kind == "test"][:1]:
                level: Literal["info", "warning"] = "info" if answer.untrained else "warning"
                yield Diagnostic("tests-not-run", level, f"the tests did not run: {answer.message}", place)
        for result in self.results(program):
            if result.fault:
                first, _, rest = result.fault.partition("\n")
                yield Diagnostic("failed-test", "error", first, result.place, hint=rest.replace("\n", "; "))

    async def attempt(self, root: str, sentence: str) -> Any:
        # Shielded, since to abandon a job is to kill the worker, and the next one would start cold.
        return await asyncio.shield(self._worker.run(self._job("try", root, sentence), limits.LIVE_SECONDS))

    async def train(self, root: str) -> Failure | None:
        """In a process of its own, so that other files stay live and its memory is given back."""
        failure: Failure | None = await self._trainer.run(self._job("train", root), None)
        self._trainer.kill()
        self._answers.clear()
        self.changed()
        return failure

    def stop(self) -> None:
        self._worker.kill()
        self._trainer.kill()

    def _answer(self, program: Program) -> list[Result] | Failure | None:
        tested, answer = self._answers.get(program.path, (None, None))
        return answer if tested is program else None

    def _job(self, task: Literal["test", "try", "train"], root: str, sentence: str = "") -> Job:
        workspace = self._workspace
        return Job(task, root, dict(workspace.buffers), workspace.encoding, workspace.allow, sentence)

    async def _catch_up(self) -> None:
        while True:
            while (wait := self._changed_at + _PAUSE - asyncio.get_running_loop().time()) > 0:
                await asyncio.sleep(wait)
            programs = self._workspace.programs()
            self._answers = {each.path: self._answers[each.path] for each in programs if self._answer(each) is not None}
            program = next((each for each in programs if each.path not in self._answers and _runs(each)), None)
            if program is None:
                return
            self._testing = program
            answer = await self._worker.run(self._job("test", program.path), limits.LIVE_SECONDS)
            self._testing, self._answers[program.path] = None, (program, answer)
            self._announce()


def _runs(program: Program) -> bool:
    wanted = any(section.kind == "test" or section.data for section in program.scope.sections)
    return wanted and not any(found.severity == "error" for found in program.diagnostics)
