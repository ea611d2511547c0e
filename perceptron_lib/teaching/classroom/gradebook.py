"""Students, due dates and late penalties in nbgrader's gradebook. For scores, see `records`."""

from collections.abc import Callable, Collection, Mapping
from datetime import datetime

from nbgrader.api import Assignment, Grade, Student, SubmittedAssignment, SubmittedNotebook
from nbgrader.utils import parse_utc
from sqlalchemy import func

from .folder import Classroom
from .late_policy import Rules

_ABOUT = ("first_name", "last_name", "email", "lms_user_id")


def read_students(room: Classroom) -> dict[str, tuple[str, str, str, str]]:
    """Each student's first name, last name, email address and number in the LMS."""
    with room.gradebook() as book:
        columns = (func.coalesce(getattr(Student, column), "") for column in _ABOUT)
        return {row[0]: row[1:] for row in book.db.query(Student.id, *columns)}


def write_students(
    room: Classroom, students: Mapping[str, tuple[str, ...]], removed: Collection[str]
) -> None:
    with room.gradebook() as book:
        stored = {student.id: student for student in book.db.query(Student)}
        for id, about in students.items():
            student = stored.get(id) or Student(id=id)
            for column, value in zip(_ABOUT, about, strict=True):
                setattr(student, column, value or None)
            book.db.add(student)
        for id in stored.keys() & removed:
            book.db.delete(stored[id])
        book.db.commit()


def students_with_marks(room: Classroom) -> set[str]:
    with room.gradebook() as book:
        return {id for (id,) in book.db.query(SubmittedAssignment.student_id)}


def move_marks(room: Classroom, lesson: str, old: str, new: str) -> None:
    """Give one student's marks to another, who has none."""
    with room.gradebook() as book:
        rows = book.db.query(SubmittedAssignment).join(Assignment).filter_by(name=lesson)
        owners = {row.student_id: row for row in rows}
        if old in owners and new not in owners:
            owners[old].student_id = new
            book.db.commit()


def due_date(room: Classroom, lesson: str) -> datetime | None:
    with room.gradebook() as book:
        due: datetime | None = book.db.query(Assignment.duedate).filter_by(name=lesson).scalar()
    return due


def set_due_date(room: Classroom, lesson: str, due: datetime | None) -> None:
    with room.gradebook() as book:
        book.update_or_create_assignment(lesson, duedate=due)


def apply_penalties(
    room: Classroom, lesson: str, rules: Rules, own_due: Callable[[str], datetime | None]
) -> None:
    """Bring times, extensions and penalties up to date, in one transaction."""
    with room.gradebook() as book:
        assignment = book.find_assignment(lesson)
        rows = book.db.query(SubmittedAssignment, SubmittedNotebook).filter(
            SubmittedAssignment.assignment_id == assignment.id,
            SubmittedNotebook.assignment_id == SubmittedAssignment.id,
        )
        totals = book.db.query(Grade.notebook_id, func.sum(Grade.score)).group_by(Grade.notebook_id)
        scores = dict(totals.all()) if assignment.duedate and rules.penalises else {}
        for submission, notebook in rows.all():
            student = submission.student_id
            if room.folder("submitted", student, lesson).is_dir():
                submission.timestamp = _handed_in(room, lesson, student)
            due = own_due(student)
            submission.extension = (due and due - assignment.duedate) or None
            score, late = scores.get(notebook.id) or 0.0, submission.total_seconds_late
            notebook.late_submission_penalty = rules.penalty(student, score, late)
        book.db.commit()


def _handed_in(room: Classroom, lesson: str, student: str) -> datetime | None:
    try:
        text = (room.folder("submitted", student, lesson) / "timestamp.txt").read_text().strip()
        return parse_utc(text) if text else None
    except (OSError, ValueError, OverflowError):
        return None
