"""Inside the runner: IPython, for assignments that are graded by running every cell."""

import base64
import math
import numbers
import os
import sys
import traceback
import warnings
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

from IPython.core import pylabtools
from IPython.core.displaypub import CapturingDisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from ...checks.attempt import Printout

MAX_TEXT = 10_000
MAX_PICTURES = 8


class _Quiet(InteractiveShell):
    def enable_gui(self, gui: Any = None) -> None:
        """`%matplotlib inline` needs no event loop."""

    def system(self, cmd: str) -> None:
        """`!pip list` above an answer should not cost it its points."""
        try:
            self.system_raw(cmd)  # type: ignore[no-untyped-call]
        except OSError:
            print("No program can be started while grading.")

    def showtraceback(self, *args: Any, **named: Any) -> None:
        """Errors are read from each cell's result."""

    showsyntaxerror = showtraceback


class _Errors(Printout):
    """Standard error. nbgrader fails a test that writes here; an answer's noise is excused."""

    def __init__(self, excused: set[str]) -> None:
        super().__init__(MAX_TEXT)
        self.excused, self.complained = excused, False

    def write(self, text: str) -> int:
        files = {frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe())}
        self.complained |= bool(text) and not files & self.excused
        return super().write(text)


class Shell:
    def __init__(self) -> None:
        os.environ["NBGRADER_EXECUTION"] = "autograde"
        os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
        self.shown = CapturingDisplayPublisher()
        self.ipython: Any = _Quiet.instance(config=Config({"HistoryManager": {"enabled": False}}))
        self.ipython.display_pub = self.shown
        self.ipython.displayhook.write_output_prompt = lambda: None  # type: ignore[method-assign]
        self.answers: set[str] = set()
        # Formgrader is given PNG alone, so the notebook may not choose another format.
        select: Any = pylabtools.select_figure_formats
        vars(pylabtools)["select_figure_formats"] = lambda shell, _, **k: select(shell, "png", **k)
        import matplotlib.pyplot  # noqa: F401  (once, before any fork)

    def run(self, source: str, test: bool) -> dict[str, Any]:
        printed, errors = Printout(MAX_TEXT), _Errors(self.answers)
        known = set(self.ipython.compile._filename_map)
        self.shown.outputs.clear()
        with redirect_stdout(printed), redirect_stderr(errors):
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
