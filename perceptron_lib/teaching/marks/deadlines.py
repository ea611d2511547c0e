"""Due dates, extensions and late penalties. None of them needs the work to be graded again."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta

from ..classroom.clock import SET_ZONE, STAMP, shown, typed_time
from ..classroom.folder import Classroom
from ..classroom.late_policy import Rules
from ..errors import CourseError
from ..files import write_whole
from ..lms.ledger import CANVAS, MOODLE, Ledger, stamp
from ..lms.people import Register, listing


def _handed_in(room: Classroom, lesson: str, student: str) -> datetime | None:
    from nbgrader.utils import parse_utc

    try:
        text = (room.folder("submitted", student, lesson) / "timestamp.txt").read_text().strip()
        return parse_utc(text) if text else None
    except (OSError, ValueError, OverflowError):
        return None


def _own_due(due: datetime, extension: float | str) -> datetime:
    if isinstance(extension, str):
        return max(due, datetime.fromisoformat(extension))
    return due + timedelta(days=extension)


def apply_penalties(room: Classroom, lesson: str) -> None:
    """Bring the gradebook's times, extensions and penalties up to date, in one transaction."""
    from nbgrader.api import Grade, SubmittedAssignment, SubmittedNotebook
    from sqlalchemy import func

    with room.lock(), room.gradebook() as book:
        stamp(room, lesson)
        rules, extensions = Rules(room.config), Ledger(room, lesson).extensions
        assignment = book.find_assignment(lesson)
        due = assignment.duedate
        rows = book.db.query(SubmittedAssignment, SubmittedNotebook).filter(
            SubmittedAssignment.assignment_id == assignment.id,
            SubmittedNotebook.assignment_id == SubmittedAssignment.id,
        )
        totals = book.db.query(Grade.notebook_id, func.sum(Grade.score)).group_by(Grade.notebook_id)
        scores = dict(totals.all()) if due and rules.penalises else {}
        for submission, notebook in rows.all():
            student = submission.student_id
            if room.folder("submitted", student, lesson).is_dir():
                submission.timestamp = _handed_in(room, lesson, student)
            if due is None:
                submission.extension = None  # nbgrader cannot add one to no date
            elif student in extensions:
                submission.extension = _own_due(due, extensions[student]) - due or None
            score = scores.get(notebook.id) or 0.0
            late = submission.total_seconds_late
            notebook.late_submission_penalty = rules.penalty(student, score, late)
        book.db.commit()


@dataclass
class Timing:
    """Whether one submission was late, as far as that is known."""

    handed_in: datetime | None
    late: timedelta | None = None
    flagged: bool = False  # late by the LMS's word, with no time to measure it by
    unknown: str = ""  # what would give the time that a due date calls for
    undecided: bool = False  # the class's policy calls for a penalty that cannot be worked out

    @property
    def note(self) -> str:
        if self.late:
            minutes = math.ceil(self.late.total_seconds() / 60)
            spans = {"d": minutes // 1440, "h": minutes // 60 % 24, "min": minutes % 60}
            return "late by " + " ".join(f"{n} {unit}" for unit, n in spans.items() if n)
        if self.flagged:
            return "Canvas flags it as late, but gives no time"
        return "no trustworthy time, so no late penalty" if self.unknown else ""


def timings(room: Classroom, lesson: str) -> dict[str, Timing]:
    """For each student whose work is in the gradebook, after `apply_penalties`."""
    rules, ledger = Rules(room.config), Ledger(room, lesson)
    by_hand = f"give it with: perceptron-course received {lesson} STUDENT TIME"
    found = {}
    with room.gradebook() as book:
        assignment = book.find_assignment(lesson)
        for submission in assignment.submissions:
            student, seconds = submission.student_id, submission.total_seconds_late
            timing = found[student] = Timing(
                submission.timestamp, timedelta(seconds=seconds) or None
            )
            receipt = ledger.receipts.get(student)
            receipt = None if receipt and receipt.overruled else receipt
            if timing.handed_in:
                continue
            if receipt and receipt.system == CANVAS:
                timing.flagged = receipt.late
                timing.undecided = receipt.late and rules.penalises and not submission.extension
            elif assignment.duedate:
                timing.unknown = by_hand
                if receipt and receipt.clock:
                    timing.unknown = SET_ZONE
                elif receipt and receipt.system == MOODLE:
                    timing.unknown = (
                        "give Moodle's current worksheet, as downloaded, to export --fill or "
                        "grade --sheet"
                    )
    return found


def remarks(room: Classroom, lesson: str) -> list[str]:
    """Lines on work that is late, or of which that cannot be told."""
    found, lines = timings(room, lesson), []
    if late := [student for student, timing in found.items() if timing.late]:
        free = "" if Rules(room.config).penalises else " nbgrader_config.py sets no late penalty."
        lines.append(f"Late: {listing(late)}.{free}")
    if flagged := [student for student, timing in found.items() if timing.flagged]:
        held = any(timing.undecided for timing in found.values())
        lines.append(
            f"Canvas flags as late, but gives no time: {listing(flagged)}. "
            + ("Without an extension, such a mark is held back. " if held else "No penalty here. ")
            + f"To give the time: perceptron-course received {lesson} STUDENT TIME"
        )
    for advice in sorted({timing.unknown for timing in found.values()} - {""}):
        untimed = [student for student, timing in found.items() if timing.unknown == advice]
        lines.append(
            f"No trustworthy time, so no late penalty: {listing(untimed, most=5)}. "
            f"If it matters, {advice}."
        )
    return lines


def set_due(room: Classroom, lesson: str, when: str | None) -> None:
    due = None if when is None else typed_time(when, Rules(room.config).zone)
    with room.gradebook() as book:
        book.find_assignment(lesson).duedate = due
        book.db.commit()


def _due(room: Classroom, lesson: str) -> datetime | None:
    with room.gradebook() as book:
        due: datetime | None = book.find_assignment(lesson).duedate
    return due


def schedule(room: Classroom, lesson: str) -> list[str]:
    """A lesson's due date and its extensions, to print."""
    zone, due = Rules(room.config).zone, _due(room, lesson)
    if due is None:
        return [f"{lesson} has no due date."]
    extensions = sorted(Ledger(room, lesson).extensions.items())
    own = [f"  for {id}: {shown(_own_due(due, more), zone)}" for id, more in extensions if more]
    return [f"{lesson} is due {shown(due, zone)}.", *own]


def extend(room: Classroom, lesson: str, student: str, until: str | float) -> None:
    """Give a student until a typed time, or a number of days more; 0 takes it back."""
    student, zone = Register(room).student(student), Rules(room.config).zone
    if (due := _due(room, lesson)) is None:
        raise CourseError(f"{lesson} has no due date yet. Set one: perceptron-course due --help")
    if isinstance(until, str):
        if (moment := typed_time(until, zone)) <= due:
            raise CourseError(f"That is no extension: {lesson} is due {shown(due, zone)}.")
        until = moment.isoformat()
    elif not 0 <= until <= 1000:
        raise CourseError(f"An extension is from 0 to 1,000 days, not {until:g}.")
    ledger = Ledger(room, lesson)
    ledger.extensions[student] = until
    ledger.save()


def set_received(room: Classroom, lesson: str, student: str, when: str) -> str:
    student, zone = Register(room).student(student), Rules(room.config).zone
    moment, folder = typed_time(when, zone), room.folder("submitted", student, lesson)
    if not folder.is_dir():
        raise CourseError(f"{student} has not handed in {lesson}. Take it in with grade --from.")
    write_whole(folder / "timestamp.txt", moment.strftime(STAMP).encode())
    undated = "" if _due(room, lesson) else " The lesson has no due date, so that is not late."
    return f"{student} handed in {lesson} at {shown(moment, zone)}.{undated}"
