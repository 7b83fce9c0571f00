"""The server's end of a worker process, which it kills when a job takes too long."""

import asyncio
import contextlib
import pickle
import subprocess
import sys
from typing import Any, Literal, NamedTuple

from grammarc.core.diagnostics import Diagnostic, Place

HEADER = 8  # the bytes that give a message's length


class Job(NamedTuple):
    task: Literal["test", "try", "train"]
    root: str
    buffers: dict[str, str]
    encoding: str
    allow: set[str]
    sentence: str


class Result(NamedTuple):
    """Of one test."""

    place: Place
    summary: str
    picture: str
    fault: str


class Failure(NamedTuple):
    message: str
    diagnostic: Diagnostic | None = None
    untrained: bool = False


class Worker:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._turn = asyncio.Lock()
        self._running: tuple[Job, asyncio.Timeout] | None = None

    async def run(self, job: Job, seconds: float | None) -> Any:
        """The answer, or a Failure."""
        async with self._turn:
            # -P, as the working directory is the user's, and no file there may run as code.
            command = [sys.executable, "-P", "-m", "grammarc_lsp.jobs"]
            self._process = self._process or subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            try:
                async with asyncio.timeout(seconds) as deadline:
                    self._running = job, deadline
                    return await asyncio.to_thread(_exchange, self._process, job)
            except TimeoutError:
                self.kill()
                return Failure(f"stopped after {seconds} seconds; is a regex very slow, or a sentence very long?")
            except (OSError, EOFError, ValueError, pickle.UnpicklingError):
                self.kill()
                return Failure("the worker stopped unexpectedly; the server's log may say why")
            except asyncio.CancelledError:
                self.kill()
                raise
            finally:
                self._running = None

    def hurry(self, seconds: float) -> None:
        """Leaves running tests, whose text has changed, only so long to end by themselves and save a restart."""
        if self._running and self._running[0].task == "test" and not (deadline := self._running[1]).expired():
            soon = asyncio.get_running_loop().time() + seconds
            deadline.reschedule(min(soon, deadline.when() or soon))

    def kill(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            process.wait()
            for pipe in filter(None, (process.stdin, process.stdout)):
                with contextlib.suppress(OSError):
                    pipe.close()


def _exchange(process: "subprocess.Popen[bytes]", job: Job) -> Any:
    assert process.stdin and process.stdout
    message = pickle.dumps(job)
    process.stdin.write(len(message).to_bytes(HEADER) + message)
    process.stdin.flush()
    return pickle.loads(process.stdout.read(int.from_bytes(process.stdout.read(HEADER))))
