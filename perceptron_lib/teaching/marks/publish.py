"""Bring everything that shows marks up to date with the gradebook."""

from ..classroom.folder import Classroom
from .deadlines import apply_penalties
from .feedback import write_feedback
from .mark import Mark, read_marks
from .report import write_report


def publish(room: Classroom, lesson: str) -> list[Mark]:
    with room.lock():
        apply_penalties(room, lesson)
        marks = read_marks(room, lesson)
        write_feedback(room, lesson, marks)
        write_report(room, lesson, marks)
    return marks
