"""Bring everything that shows marks up to date with the gradebook."""

from collections.abc import Callable

from filelock import FileLock

from ..classroom.by_hand import HandMarks
from ..classroom.folder import Classroom
from ..classroom.gradebook import apply_penalties
from ..classroom.release import current_master
from .deadlines import Deadlines
from .feedback import write_feedback
from .mark import Mark, read_marks
from .report import write_report
from .wording import remarks


def publish(room: Classroom, lesson: str) -> list[Mark]:
    with room.lock():
        current_master(room, lesson)
        Deadlines(room, lesson).apply()
        return refresh(room, lesson)


def refresh(room: Classroom, lesson: str) -> list[Mark]:
    """What a mark by hand calls for. Another command may be at work on the class meanwhile."""
    with FileLock(room.root / ".pages.lock"):
        master = current_master(room, lesson)
        with room.gradebook() as gradebook:
            HandMarks(gradebook, lesson, master).settle()
        if (deadlines := Deadlines(room, lesson)).rules.penalises:  # a share of the points
            apply_penalties(room, lesson, deadlines.rules, deadlines.due_for)
        marks = read_marks(room, lesson, master)
        write_feedback(room, lesson, marks, master)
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
