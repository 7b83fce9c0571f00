"""The worker process: all that compiles or runs a model. It reads jobs from the server that started it."""

import faulthandler
import os
import pickle
import sys
from decimal import Decimal
from typing import Any

from grammarc.analysis.program import Program
from grammarc.analysis.test import Example
from grammarc.compiler.model import build, build_cached
from grammarc.core import limits
from grammarc.core.diagnostics import CompileError
from grammarc.core.errors import GrammarcError, NotTrained
from grammarc.ide.workspace import Workspace
from grammarc.runtime.model import Model
from grammarc.workbench.examples import outcome, sentence_of, shown_count
from grammarc.workbench.trial import trial
from grammarc_lsp.worker import HEADER, Failure, Job, Result


def main() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing printed is taken for an answer
    workspace = None
    while header := sys.stdin.buffer.read(HEADER):
        job: Job = pickle.loads(sys.stdin.buffer.read(int.from_bytes(header)))
        if job.task != "train":  # in case the server is no longer there to end a job that hangs
            faulthandler.dump_traceback_later(2 * limits.LIVE_SECONDS, exit=True)
        workspace = workspace or Workspace(job.encoding, job.allow)
        workspace.buffers.clear()
        workspace.buffers.update(job.buffers)
        workspace.scan([])
        answer = pickle.dumps(_answer(job, workspace.program(job.root)))
        faulthandler.cancel_dump_traceback_later()
        answers.write(len(answer).to_bytes(HEADER) + answer)
        answers.flush()


def _answer(job: Job, program: Program) -> Any:
    try:
        if job.task == "train":
            build(program)
            return None
        model = build_cached(program)
        if job.task == "try":
            return trial(program, model, job.sentence)
        tests = [(section.name, examples) for section, examples in program.sections if section.kind == "test"]
        return [_result(model, name, example) for name, examples in tests for example in examples]
    except CompileError as error:
        first = next(found for found in error.diagnostics if found.severity == "error")
        return Failure(f"line {first.line}: {first.message}", first)
    except NotTrained as error:
        return Failure(str(error), untrained=True)
    except GrammarcError as error:
        return Failure(str(error))


def _result(model: Model, name: str, example: Example) -> Result:
    found = outcome(model, name, example)
    facts, picture = [{"done": "passes now", "todo": "to do"}.get(found.status, found.status)], found.actual
    if example.subject == "grammar":
        sentence = sentence_of(example)
        parser = model.parser(name)
        try:
            facts.append(shown_count(parser.count(sentence)))
            tree = parser.parse(sentence)
            facts += [f"probability {Decimal(tree.logprob).exp():.4g}"] * parser.weighted
            picture = tree.draw(100)
        except GrammarcError as error:
            picture = str(error)
    fault = f"expected: {found.expected}\nactual: {found.actual}"
    fault = "this passes now, so remove its `todo`" if found.status == "done" else fault
    return Result(found.place, " · ".join(facts), picture, "" if found.ok else fault)


if __name__ == "__main__":
    main()
