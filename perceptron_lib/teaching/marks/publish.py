"""Bring everything that shows marks up to date with the gradebook."""

from collections.abc import Callable

from ..classroom.folder import Classroom
from ..classroom.release import current_master
from .deadlines import Deadlines
from .feedback import write_feedback
from .mark import Mark, read_marks
from .report import write_report
from .wording import remarks


def publish(room: Classroom, lesson: str) -> list[Mark]:
    with room.lock():
        master = current_master(room, lesson)
        Deadlines(room, lesson).apply()
        marks = read_marks(room, lesson, master)
        write_feedback(room, marks, master)
        write_report(room, lesson, marks, master)
    return marks


def retime(room: Classroom, lesson: str, change: Callable[[Deadlines], list[str]]) -> list[str]:
    """Make a change to a lesson's times, and tell whose penalties followed."""
    with room.lock():
        before = {mark.student: mark.penalty for mark in read_marks(room, lesson)}
        lines = change(Deadlines(room, lesson))
        marks = publish(room, lesson)
    for mark in marks:
        if (old := before.get(mark.student, 0)) != mark.penalty:
            lines.append(f"{mark.student}: the penalty goes from {old:g} to {mark.penalty:g}.")
    return lines + remarks(marks)
