"""Progress on standard error. The commands show it; the library is silent unless asked."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

shown: ContextVar[bool] = ContextVar("shown", default=False)

_SECONDS_BETWEEN_LINES = 5


@contextmanager
def progress(description: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yield a function to call with each amount of work done."""
    if not shown.get():
        yield lambda amount: None
    elif sys.stderr.isatty():
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(escape(description), total=total)
            yield lambda amount: bar.advance(task, amount)
    else:
        done, due = 0, time.monotonic() + _SECONDS_BETWEEN_LINES

        def advance(amount: int) -> None:
            nonlocal done, due
            done += amount
            if time.monotonic() >= due:
                print(f"{description}: {done:,} of {total:,}", file=sys.stderr)
                due = time.monotonic() + _SECONDS_BETWEEN_LINES

        yield advance
