"""A progress bar on standard error, for terminals only."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from grammarc.core.text import printable


@contextmanager
def training() -> Iterator[Callable[[str, float, float | None], None]]:
    """A bar for each section in turn, which appears only once that section starts to train."""
    with ExitStack() as stack:
        bars: dict[str, Callable[[float], None]] = {}
        before: dict[str, float] = {}

        def report(section: str, done: float, total: float | None) -> None:
            if section not in bars or done < before[section]:  # two sections may share a name
                stack.close()
                before[section] = 0
                bars[section] = stack.enter_context(progress(f"training {section}", total))
            bars[section](done - before[section])
            before[section] = done

        yield report


@contextmanager
def progress(description: str, total: float | None = None, *, wanted: bool = True) -> Iterator[Callable[[float], None]]:
    """Gives the function to call with each amount of work done. The bar is gone when the block ends."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda amount: None
        return
    from rich import progress as bars
    from rich.console import Console

    clock = bars.TimeRemainingColumn() if total else bars.TimeElapsedColumn()
    columns = bars.TextColumn("{task.description}", markup=False), bars.BarColumn(), bars.TaskProgressColumn(), clock
    with bars.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(printable(description), total=total or None)
        yield lambda amount: bar.advance(task, amount)
