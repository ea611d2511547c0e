"""A line of progress that appears only once a run has proved long."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

DELAY = 2.0  # seconds


@contextmanager
def progress_line(wanted: bool) -> Iterator[Callable[[str], None]]:
    """Gives a function that rewrites the line. The line is wiped at the end."""
    due, width = 0.0, 0

    def show(text: str) -> None:
        nonlocal due, width
        due = due or monotonic() + DELAY  # from the first call: what came before may be compiling
        if wanted and monotonic() >= due:
            due, width = monotonic() + DELAY / 10, max(width, len(text))
            print(text.ljust(width), end="\r", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if width:
            print(" " * width, end="\r", file=sys.stderr, flush=True)
