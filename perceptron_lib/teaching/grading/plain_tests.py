"""Run ordinary nbgrader tests, which share a namespace with the student's code."""

import base64
from collections.abc import Callable
from dataclasses import dataclass, field

from ...checks.judge import Verdict
from ..classroom.master import Cell, Master
from ..classroom.submission import NeedsAttention
from ..sandbox.process import Sandbox, Stopped
from .alignment import align

MAX_STOPPED_CELLS = 12


@dataclass
class CellRun:
    printed: str = ""
    pictures: list[str] = field(default_factory=list)
    error: str = ""
    complained: bool = False  # the test itself wrote to standard error
    credit: float | None = None


def running_order(master: Master, notebook: str, cells: list[Cell]) -> list[Cell]:
    """The student's code cells, with the master's locked and test cells put back among them."""
    originals = master.notebooks[notebook]
    places = align(cells, originals)
    edited = {place for cell, place in zip(cells, places, strict=True) if master.is_new(cell)}
    # The master's cells run once each, in its order, before whatever follows them there.
    waiting = [
        i
        for i, cell in enumerate(originals)
        if cell.type == "code" and not cell.is_answer and (cell.full or i not in places)
    ]
    # A test waits for the last version of each answer above it, but not for a mere copy.
    versions = {
        (p, c.source): n for n, (c, p) in reversed(list(enumerate(zip(cells, places, strict=True))))
    }
    final = {
        p: n for (p, _), n in sorted(versions.items(), key=lambda item: item[1]) if p is not None
    }
    order: list[Cell] = []
    for n, (cell, place) in enumerate(zip(cells, places, strict=True)):
        if place is None:
            order += [cell] * (cell.type == "code")
            continue
        original = originals[place]
        to_come = [p for p, at in final.items() if at >= n and originals[p].is_answer]
        while waiting and waiting[0] <= min([place, *to_come]):
            order.append(originals[waiting.pop(0)])
        stale = place in edited and not master.is_new(cell) and original.is_answer
        if not original.full and not stale and "code" in (original.type, cell.type):
            order.append(cell)
    return order + [originals[i] for i in waiting]


def run_cells(
    order: list[Cell], sources: list[str], start: Callable[[], Sandbox], seconds: float
) -> list[CellRun]:
    """Run the cells. After one hangs or crashes, begin again without it."""
    stopped: dict[int, CellRun] = {}
    while True:
        sandbox, runs = start(), list[CellRun]()
        try:
            for i, (cell, source) in enumerate(zip(order, sources, strict=True)):
                request = ("cell", source, cell.is_test)
                runs.append(stopped.get(i) or _run(sandbox.ask(*request, seconds=seconds)))
            return runs
        except Stopped as stop:
            stopped[len(runs)] = CellRun(error=f"Stopped: {stop}")
            if len(stopped) > MAX_STOPPED_CELLS:
                raise
        finally:
            sandbox.close()


def score_test(test: Cell, run: CellRun, master: list[Cell]) -> tuple[float, Verdict]:
    """The points that a test cell has earned, and what the student may be told."""
    points = float(test.meta["points"])
    kind = run.error.partition(":")[0]
    if kind == "NotImplementedError":
        return 0.0, Verdict("blank")
    if kind == "Stopped":
        return 0.0, Verdict("wrong", "Your code did not end, or ended the Python process.")
    if run.error or run.complained:
        why = run.error
        # A message may quote a hidden test, so it is shown only while none has run.
        if any(
            c.full.strip() not in ("", c.source.strip()) for c in master[: master.index(test) + 1]
        ):
            why = kind[:40] if kind.isidentifier() else ""
        return 0.0, Verdict("wrong", f"A test failed: {why}" if why else "A test failed.")
    if run.credit is None or run.credit == points:
        return points, Verdict("right")
    if 0 <= run.credit < points:
        return run.credit, Verdict("wrong", "Some of its tests failed.")
    raise NeedsAttention(f"The test {test.name} gave {run.credit:g} points out of {points:g}.")


def _run(reply: object) -> CellRun:
    try:
        run = CellRun(**reply)  # type: ignore[arg-type]
        pictures = [base64.b64encode(base64.b64decode(p)).decode() for p in run.pictures]
        credit = None if run.credit is None else float(run.credit)
        return CellRun(str(run.printed), pictures, str(run.error), bool(run.complained), credit)
    except (TypeError, ValueError, OverflowError):
        raise Stopped("Your code interfered with the grader.") from None
