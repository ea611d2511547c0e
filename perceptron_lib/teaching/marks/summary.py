"""What an instructor reads in the terminal when a class has been graded."""

import os
from collections import Counter
from pathlib import Path

from ..classroom.folder import Classroom
from ..classroom.records import Run
from .mark import Mark
from .report import report_path
from .standing import standings

_STATES = {
    "final": "final",
    "waiting": "waiting for marking by hand",
    "attention": "in need of attention",
    "ungraded": "not graded yet",
    "missing": "missing",
}


def _printable(text: str) -> str:
    """File names come from students, and a terminal obeys control characters."""
    return "".join(c if c.isprintable() else "?" for c in text)


def _near(path: Path) -> str:
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)


def summary(room: Classroom, lesson: str, marks: list[Mark]) -> str:
    found = standings(room, lesson, marks).values()
    counts = Counter(standing.status for standing in found)
    if not counts.keys() - {"missing"}:
        folder = _near(room.folder("submitted", "STUDENT", lesson))
        return f"Nobody has handed in {lesson}. Add --from DOWNLOAD, or put notebooks in {folder}."
    states = ", ".join(f"{counts[s]} {words}" for s, words in _STATES.items() if counts[s])
    lines = [f"{lesson}: {states}."]
    if totals := [s.mark.total for s in found if s.status in ("final", "waiting")]:
        mean = f"{sum(totals) / len(totals):.1f} of {marks[0].maximum:g}"
        lines.append(f"Mean{' so far' * bool(counts['waiting'])}: {mean} points.")
    lines += [
        _printable(f"Needs attention: {standing.mark.student}: {standing.why}.")
        for standing in found
        if standing.status == "attention"
    ]
    lines.append(f"Class report: {_near(report_path(room, lesson))}")
    lines.append(f"Feedback:     {_near(room.folder('feedback', 'STUDENT', lesson))}")
    step = "mark by hand in formgrader (perceptron-course mark), then " * bool(counts["waiting"])
    return "\n".join([*lines, f"Next: {step}perceptron-course export {lesson}"])


def account(run: Run, handed_in: int) -> str:
    """What a run of the grader did."""
    unchanged = handed_in - len(run.graded)
    lines = [
        f"Graded {len(run.graded)}" + (f"; {unchanged} had not changed." if unchanged else ".")
    ]
    if run.corrected:
        changed = {student: points for student, points in sorted(run.corrected.items()) if points}
        lines.append(f"The lesson or the grader has changed. Marks changed: {len(changed)}")
        for student, points in changed.items():
            parts = (f"{name} {old:g} -> {new:g}" for name, (old, new) in points.items())
            lines.append(f"  {student}: {', '.join(parts)}")
    if run.unmarked:
        lines.append(
            f"Answers marked by hand have changed; mark again: {', '.join(sorted(run.unmarked))}"
        )
    return "\n".join(map(_printable, lines))


def table(marks: list[Mark]) -> str:
    rows = [f"{'student':20}{'points':>8}  status"]
    for mark in marks:
        known = mark.status in ("final", "waiting")
        points = f"{mark.total:g}/{mark.maximum:g}" if known else ""
        rows.append(f"{mark.student:20}{points:>8}  {mark.status}")
    return "\n".join(rows)
