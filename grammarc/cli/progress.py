"""A progress bar on standard error, for terminals only."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from grammarc.core.text import printable


@contextmanager
def progress(description: str, total: float | None = None, *, wanted: bool = True) -> Iterator[Callable[[int], None]]:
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
