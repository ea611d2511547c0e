"""Inside the runner: IPython, which runs a notebook by cells or statement by statement."""

import __future__

import ast
import base64
import linecache
import math
import numbers
import os
import random
import sys
import time
import traceback
import warnings
from contextlib import nullcontext
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np
from IPython.core import pylabtools
from IPython.core.displaypub import CapturingDisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from ... import checks
from ...checks.attempt import Printout, explain
from ...checks.messages import Message
from ...checks.watch import Watch

MAX_TEXT = 10_000
MAX_PICTURES = 8


def _nothing(*args: Any, **named: Any) -> None:
    """In place of what only serves a person who is watching."""


class _Quiet(InteractiveShell):
    error: BaseException | None = None

    def enable_gui(self, gui: Any = None) -> None:
        """`%matplotlib inline` needs no event loop."""

    def system(self, cmd: str) -> None:
        """`!pip list` above an answer should not cost it its points."""
        try:
            self.system_raw(cmd)  # type: ignore[no-untyped-call]
        except OSError:
            print("No program can be started while grading.")

    def showtraceback(self, *args: Any, **named: Any) -> None:
        """Note the error: `%run` shows one without raising it."""
        self.error = sys.exception()

    showsyntaxerror = showtraceback


class _Errors(Printout):
    """Standard error. nbgrader fails a test that writes here; an answer's noise is excused."""

    def __init__(self, excused: set[str]) -> None:
        super().__init__(MAX_TEXT)
        self.excused, self.complained = excused, False

    def write(self, elsewhere: Any, text: str) -> Any:
        files = {frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe())}
        self.complained |= bool(text) and not files & self.excused
        return super().write(elsewhere, text)


class Shell:
    def __init__(self) -> None:
        os.environ["NBGRADER_EXECUTION"] = "autograde"
        self.shown = CapturingDisplayPublisher()
        self.ipython: Any = _Quiet.instance(config=Config({"HistoryManager": {"enabled": False}}))
        self.ipython.display_pub = self.shown
        vars(self.ipython.displayhook)["write_output_prompt"] = _nothing
        self.namespace: dict[str, Any] = self.ipython.user_ns
        self.answers: set[str] = set()  # the files of the cells that are not tests
        # Formgrader is given PNG alone, so the notebook may not choose another format.
        select: Any = pylabtools.select_figure_formats
        vars(pylabtools)["select_figure_formats"] = lambda shell, _, **k: select(shell, "png", **k)
        for name in ("data", "limits", "neuron", "plots", "rule", "sar"):  # once, before any fork
            import_module(f"perceptron_lib.{name}")

    def begin(self, functions: list[str] | None) -> None:
        """`functions` are a lesson's answers that take arguments; None for ordinary tests."""
        # An answer that draws random numbers must still get the same score every time.
        random.seed(0)
        np.random.seed(0)
        vars(np.random.bit_generator)["randbits"] = random.Random(0).getrandbits
        if functions is None:
            return
        self.functions = functions
        widgets = sys.modules["perceptron_lib.widgets"] = ModuleType("perceptron_lib.widgets")
        vars(widgets).update(__getattr__=lambda name: _nothing, __file__="")
        vars(checks).update(dict.fromkeys(checks.__all__, _nothing))
        time.sleep = self.ipython.system = _nothing
        self.ipython.display_formatter.format = lambda *_, **named: ({}, {})
        self.ipython.register_magic_function(_nothing, "line_cell", "timeit")

    def run(self, text: str, line: int, shown: bool, limits: dict[str, float] | None) -> Message:
        """Run one statement, and return its error if it has one. `shown`: it ends its cell."""
        answers = {name: self.namespace.get(name) for name in self.functions}
        watch = Watch(self.namespace, limits["lines"], limits["seconds"]) if limits else None
        self.ipython.error = None
        try:
            with watch or nullcontext():
                self._execute(text, line, shown)
        except BaseException as error:
            self.ipython.error = error
        for name, answer in answers.items():  # `f = f(x)` in a scratch cell defines no answer
            if callable(answer) and not callable(self.namespace.get(name)):
                self.namespace[name] = answer
        if watch and watch.stopped:
            return watch.stopped
        return explain(self.ipython.error, self.namespace) if self.ipython.error else {}

    def _execute(self, text: str, line: int, shown: bool) -> None:
        source, filename = "\n" * line + text, f"cell {len(linecache.cache)}"
        linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
        try:
            tree = ast.parse(source, filename)
            code = compile(tree, filename, "exec", __future__.annotations.compiler_flag)
        except SyntaxError as error:  # a magic, a prompt or an `await`, unless IPython agrees
            result = self.ipython.run_cell(text)
            self.ipython.error = error if result.error_before_exec else self.ipython.error
            return
        if shown and tree.body and isinstance(last := tree.body[-1], ast.Expr):
            value = eval(compile(ast.Expression(last.value), filename, "eval"), self.namespace)
            if value is not None:
                self.ipython.displayhook.update_user_ns(value)  # for `_`
        else:
            exec(code, self.namespace)

    def cell(self, source: str, test: bool) -> dict[str, Any]:
        """Run a whole cell of an ordinary assignment."""
        printed, errors = Printout(MAX_TEXT), _Errors(self.answers)
        known = set(self.ipython.compile._filename_map)
        self.shown.outputs.clear()
        with printed.listening(sys.stdout), errors.listening(sys.stderr):
            warnings.showwarning = lambda *_: None
            result = self.ipython.run_cell(source, store_history=True)
        if not test:
            self.answers |= self.ipython.compile._filename_map.keys() - known
        error = result.error_before_exec or result.error_in_exec
        pictures = [shown["data"].get("image/png") for shown in self.shown.outputs]
        return {
            "printed": printed.text + errors.text,
            "pictures": [
                picture if isinstance(picture, str) else base64.b64encode(picture).decode()
                for picture in filter(None, pictures[:MAX_PICTURES])
            ],
            "error": f"{type(error).__name__}: {str(error)[:1000]}" if error is not None else "",
            "lacking": error is not None and explain(error, None)["lacking"],
            "complained": errors.complained,
            "credit": _credit(result.result),
        }


def _credit(value: Any) -> float | None:
    """A test cell that ends in a number gives that many points."""
    if getattr(value, "shape", None) == ():
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        return None
    return 0.0 if math.isnan(value) else float(value)
