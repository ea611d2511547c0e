"""What an instructor reads in the terminal when a class has been graded."""

import os
from pathlib import Path

from ..classroom.folder import Classroom
from ..classroom.records import Run
from .mark import Mark
from .report import report_path
from .wording import printable, remarks, tally


def _near(path: Path) -> str:
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)


def summary(room: Classroom, lesson: str, marks: list[Mark]) -> str:
    if all(mark.status == "missing" for mark in marks):
        folder = _near(room.folder("submitted", "STUDENT", lesson))
        return f"Nobody has handed in {lesson}. Add --from DOWNLOAD, or put notebooks in {folder}."
    lines = [f"{lesson}: {tally(marks)}."]
    waiting = any(mark.status == "waiting" for mark in marks)
    if points := [mark.raw - mark.penalty for mark in marks if mark.scored]:
        mean = f"{sum(points) / len(points):.1f} of {marks[0].maximum:g}"
        lines.append(f"Mean{' so far' * waiting}: {mean} points.")
    lines += map(printable, remarks(marks))
    lines.append(f"Class report: {_near(report_path(room, lesson))}")
    lines.append(f"Feedback:     {_near(room.folder('feedback', 'STUDENT', lesson))}")
    step = f"perceptron-course mark {lesson}, then " * waiting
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
    return "\n".join(map(printable, lines))


def table(marks: list[Mark]) -> str:
    rows = [f"{'student':20}{'points':>8}  status"]
    for mark in marks:
        points = "" if mark.so_far is None else f"{mark.so_far:g}/{mark.maximum:g}"
        rows.append(f"{mark.student:20}{points:>8}  {mark.status}")
    return "\n".join(rows)
