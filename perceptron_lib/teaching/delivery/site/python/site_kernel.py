"""Runs in the browser: what the kernel does before the first cell, while the student reads."""

import gc
import os
import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path

import pyodide_kernel

from perceptron_lib.language import later, tr

WRITES, LETTERS = 2000, 200_000  # that one cell may print
ENOUGH = later("This cell prints too much to show the rest. If it never ends, press Stop.")


class Printing:
    """An endless loop that prints would freeze the page, and its Stop button with it."""

    writes, letters = WRITES, LETTERS

    def afresh(self, cell: object) -> None:
        self.writes, self.letters = WRITES, LETTERS

    def write(self, show: Callable[[str], None], text: str) -> int:
        if self.writes > 0 and self.letters > 0:
            show(text[: self.letters])
            self.writes, self.letters = self.writes - 1, self.letters - len(text)
            if self.writes <= 0 or self.letters <= 0:
                show(f"\n{tr(ENOUGH)}\n")
        return len(text)


def prepare() -> None:
    shell, printing = pyodide_kernel.ipython_shell, Printing()
    shell.Completer.use_jedi = False  # it is left out
    shell.events.register("pre_run_cell", printing.afresh)
    for stream in (pyodide_kernel.stdout_stream, pyodide_kernel.stderr_stream):
        stream.write = partial(printing.write, stream.write)
    # The lesson's folder comes last: each look into it waits for the page, which may be busy.
    sys.path.sort(key=lambda folder: folder == "")
    os.environ["MPLCONFIGDIR"] = str(Path(__file__).with_name("matplotlib-fonts"))
    library = ("perceptron_lib.checks", "perceptron_lib.widgets.exhibit")
    for name in ("piplite", "anywidget", "matplotlib.pyplot", *library):
        import_module(name)
    import_module("matplotlib.mathtext").MathTextParser("agg").parse("$x$")  # its grammar and fonts
    gc.freeze()
    gc.enable()


def receive(files: list[list[str]]) -> None:
    """Without a service worker the kernel cannot see the lesson's folder, and is sent a copy."""
    for name, text in files:
        Path(name).write_text(text, encoding="utf-8")
