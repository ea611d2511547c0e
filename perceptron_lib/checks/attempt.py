"""Call a student's function once, and report what became of the call."""

import errno
import inspect
import linecache
import math
import sys
import threading
import traceback
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import numpy as np

from .lookalikes import lookalike, lookalike_in
from .messages import Message, message
from .values import NotPlain, plain
from .watch import Watch

LINES = 3_000_000  # for a call, unless its exercise needs far fewer
SECONDS = 60.0  # of processor time: the generous clock behind the count
Kind = Literal["value", "blank", "error", "signature", "strange", "library", "endless", "stopped"]

# Widgets call answers from a thread of their own, and all threads share the standard streams.
_ONE_AT_A_TIME = threading.RLock()


@dataclass
class Reply:
    """What one call gave: a plain value, or the reason why there is none."""

    kind: Kind
    value: Any = None
    why: Message = field(default_factory=dict)
    changed: list[int] = field(default_factory=list)  # positions of the arguments it altered
    printed: str = ""
    lines: int = 0  # how many of its own lines it ran


def shell() -> Any:
    """The IPython of a notebook's kernel, be it ipykernel or Pyodide's; elsewhere None."""
    found = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return found if hasattr(found, "kernel") else None


class Printout:
    """The start of what one thread prints, so that a flood costs no memory."""

    def __init__(self, limit: int = 1000) -> None:
        self.text, self.limit, self.thread = "", limit, threading.get_ident()

    def write(self, elsewhere: Any, text: str) -> Any:
        if threading.get_ident() != self.thread:  # a cell that runs while a widget is at work
            return elsewhere(text)
        if len(self.text) < self.limit:
            self.text += text[: self.limit - len(self.text)]
        return len(text)

    def publish(self, elsewhere: Any, data: Any, *args: Any, **more: Any) -> None:
        """What `display` would show counts as printed."""
        self.write(lambda _: elsewhere(data, *args, **more), f"{data.get('text/plain', '')}\n")

    @contextmanager
    def listening(self, *streams: Any) -> Iterator[None]:
        """The streams themselves stay in place: the kernel tells them which cell is running."""
        outlets = [(stream, "write") for stream in streams]
        outlets += [(ipython.display_pub, "publish")] if (ipython := shell()) else []
        usual = [(outlet, name, getattr(outlet, name)) for outlet, name in outlets]
        for outlet, name, method in usual:
            setattr(outlet, name, partial(getattr(self, name), method))
        try:
            yield
        finally:
            for outlet, name, method in usual:
                setattr(outlet, name, method)


def explain(error: BaseException, home: object) -> Message:
    """An exception, with the last of the student's own lines that it passed through."""
    text = f"{type(error).__name__}: {str(error)[:300]}".removesuffix(": ")
    own = [(f, n) for f, n in traceback.walk_tb(error.__traceback__) if f.f_globals is home]
    found = message("error", text=text)
    if isinstance(error, SyntaxError) and error.text:
        text, code = f"{type(error).__name__}: {error.msg}", error.text
        found = message("error_at", text=text, line=error.lineno, code=code.strip()[:200])
    elif own and (code := linecache.getline(own[-1][0].f_code.co_filename, own[-1][1] or 0)):
        found = message("error_at", text=text, line=own[-1][1], code=code.strip()[:200])
    if isinstance(error, SyntaxError):
        letter = lookalike(error.text or "", first_line=error.lineno or 1)
    else:
        functions = dict.fromkeys(frame.f_code for frame, _ in reversed(own))
        letter = next(filter(None, (lookalike_in(code, text) for code in functions)), None)
    if letter:
        found = message("error_by_letter", text=text, why=letter)
    no_room = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
    # On another computer, the same code may well run.
    return found | {"lacking": no_room or isinstance(error, ImportError | FileNotFoundError)}


def attempt(
    function: Any,
    args: Sequence[Any],
    *,
    lines: float = math.inf,
    seconds: float = 3.0,
    library: bool = True,
    arrays: bool = False,
) -> Reply:
    """Run `function(*args)` for at most `lines` of its own code, or `seconds` of computing.

    Without `library`, an answer that has the library or scikit-learn do its work is refused.
    An answer that takes no arguments may also be a bare value.
    """
    home = getattr(inspect.unwrap(function), "__globals__", vars(sys.modules["__main__"]))
    before = [arg.copy() if isinstance(arg, np.ndarray) else None for arg in args]
    watch, printout, printed = Watch(home, lines, seconds, library), Printout(), ""
    try:
        with (
            _ONE_AT_A_TIME,
            printout.listening(sys.stdout, sys.stderr),
            warnings.catch_warnings(action="ignore"),
            watch,
        ):
            printout.text = ""  # a debugger complains whenever the tracer changes
            try:
                value = function(*args) if callable(function) or args else function
            finally:
                printed = printout.text
        reply = Reply("value", plain(value, arrays=arrays))
    except KeyboardInterrupt:  # somebody has pressed Stop, or Ctrl+C
        raise
    except BaseException as error:
        reply = _failure(error, home)
    if watch.stopped:
        reply = Reply("endless", why=watch.stopped)
    elif watch.borrowed:
        reply = reply if library else Reply("library", why=message("library", name=watch.borrowed))
    reply.printed, reply.lines = printed, watch.count
    reply.changed = [
        i for i, old in enumerate(before) if old is not None and not np.array_equal(old, args[i])
    ]
    return reply


def _failure(error: BaseException, home: object) -> Reply:
    if isinstance(error, NotPlain):
        return Reply("strange", why=error.args[0])
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)][1:]
    if isinstance(error, TypeError) and not frames:
        return Reply("signature", why=message("quoted", text=str(error)[:300]))
    if isinstance(error, NotImplementedError) and len(frames) == 1:
        return Reply("blank", why=message("half_written"))
    if isinstance(error, NotImplementedError) and frames:
        return Reply("error", why=message("calls_unwritten", name=frames[-1].f_code.co_name))
    # The value is what a known mistake is recognised by, so it holds no version's wording.
    missing = f" {error.name}" if isinstance(error, AttributeError) else ""
    return Reply("error", type(error).__name__ + missing, explain(error, home))
