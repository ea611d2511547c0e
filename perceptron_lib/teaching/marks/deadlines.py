"""Due dates and extensions. Changing them never needs the work to be graded again."""

from datetime import UTC, datetime, timedelta

from ..classroom import gradebook
from ..classroom.clock import STAMP, shown, typed_time, utc
from ..classroom.folder import Classroom
from ..classroom.late_policy import Rules
from ..errors import CourseError
from ..files import write_whole
from ..lms.ledger import CANVAS, MOODLE, PLAIN, Ledger, Receipt
from ..lms.people import Register


class Deadlines:
    """One lesson's times, in UTC. Methods that an instructor calls return lines to print."""

    def __init__(self, room: Classroom, lesson: str) -> None:
        self.room, self.lesson = room, lesson
        self.rules, self.ledger = Rules(room.config), Ledger(room, lesson)
        self.due = gradebook.due_date(room, lesson)

    def due_for(self, student: str) -> datetime | None:
        if self.due is None:
            return None
        more, dates = self.ledger.extensions.get(student, 0), [self.due]
        dates += [
            datetime.fromisoformat(more) if isinstance(more, str) else self.due + timedelta(more)
        ]
        dates += filter(None, [self._utc(self.ledger.granted.get(student, ""))])
        return max(dates)

    def _utc(self, clock: str) -> datetime | None:
        """A time by the LMS's clock means nothing until the class has a zone."""
        zone = self.rules.zone
        return utc(datetime.fromisoformat(clock).replace(tzinfo=zone)) if clock and zone else None

    def doubt(self, student: str, handed_in: datetime | None, penalty: float) -> str:
        """Why the graded work's points may not be its mark: an id in `wording.DOUBTS`, or ""."""
        receipt = self.ledger.receipts.get(student) or Receipt(PLAIN, student)
        if receipt.latest > max(receipt.clock, receipt.after):
            return "superseded" if self.rules.zone else "superseded-or-no-zone"
        vouched = handed_in and handed_in.strftime(STAMP) != receipt.stamped
        if receipt.overruled or vouched:  # the instructor's word goes before the LMS's
            receipt = Receipt(PLAIN, student, taken=receipt.taken)
        if receipt.status in ("draft", "removed", "unclear"):
            return receipt.status
        if not self.rules.penalises:
            return ""
        if (due := self.due_for(student)) is None:
            return "no-due-date" if receipt.late else ""
        if handed_in:
            granted = self.ledger.granted.get(student)
            if penalty and granted is not None and not self._utc(granted):
                return "" if student in self.ledger.extensions else "unread-extension"
            return "unclear" if penalty and receipt.status == "foreign" else ""
        deadline = due.replace(tzinfo=UTC).timestamp()
        if receipt.system == CANVAS:  # work may come after an extension has run out too
            covered = due != self.due and (receipt.excused or receipt.taken <= deadline)
            return "flagged" if receipt.late and not covered else ""
        if receipt.clock:
            return "no-zone"
        if 0 < receipt.taken <= deadline:
            return ""
        asked = receipt.status and not receipt.latest
        return "no-worksheet" if receipt.system == MOODLE and not asked else "no-time"

    def apply(self) -> None:
        """Write timestamp.txt from the LMS's clock, and then the penalties."""
        for student, receipt in self.ledger.receipts.items():
            path = self.room.folder("submitted", student, self.lesson) / "timestamp.txt"
            moment = self._utc(receipt.clock)
            if moment and not receipt.overruled and path.parent.is_dir():
                text = moment.strftime(STAMP)
                present = path.read_text(errors="replace") if path.exists() else ""
                if present != text and present in ("", receipt.stamped):  # one set by hand stays
                    write_whole(path, text)
                    receipt.stamped = text
        if self.ledger.receipts:
            self.ledger.save()
        gradebook.apply_penalties(self.room, self.lesson, self.rules, self.due_for)

    def schedule(self) -> list[str]:
        if self.due is None:
            return [f"{self.lesson} has no due date."]
        lines = [f"{self.lesson} is due {shown(self.due, self.rules.zone)}."]
        for student in sorted({*self.ledger.extensions, *self.ledger.granted}):
            if (due := self.due_for(student)) and due > self.due:
                lines.append(f"  for {student}: {shown(due, self.rules.zone)}")
        return lines

    def set_due(self, when: str | None) -> list[str]:
        self.due = None if when is None else typed_time(when, self.rules.zone)
        gradebook.set_due_date(self.room, self.lesson, self.due)
        return self.schedule()

    def extend(self, student: str, until: str | float) -> list[str]:
        """Give a student until a typed time, or a number of days more; 0 takes it back."""
        student = Register(self.room).student(student)
        if self.due is None:
            raise CourseError(
                f"{self.lesson} has no due date yet. Set one: perceptron-course due --help"
            )
        if isinstance(until, str):
            if (moment := typed_time(until, self.rules.zone)) <= self.due:
                raise CourseError(f"That is no extension: {self.schedule()[0]}")
            until = moment.isoformat()
        elif not 0 <= until <= 1000:
            raise CourseError(f"An extension is from 0 to 1,000 days, not {until:g}.")
        self.ledger.extensions[student] = until
        if receipt := self.ledger.receipts.get(student):
            receipt.excused = True
        self.ledger.save()
        return self.schedule()

    def set_received(self, student: str, when: str) -> list[str]:
        student, lesson, zone = Register(self.room).student(student), self.lesson, self.rules.zone
        moment, folder = typed_time(when, zone), self.room.folder("submitted", student, lesson)
        if not folder.is_dir():
            raise CourseError(f"{student} has not handed in {lesson}. Use grade --from first.")
        write_whole(folder / "timestamp.txt", moment.strftime(STAMP))
        if receipt := self.ledger.receipts.get(student):
            receipt.stamped = ""
            self.ledger.save()
        undated = "" if self.due else " The lesson has no due date, so that is not late."
        return [f"{student} handed in {lesson} at {shown(moment, zone)}.{undated}"]
