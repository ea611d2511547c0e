"""A student's mark as it may leave the class folder: with its lateness, and final or not."""

from dataclasses import dataclass
from pathlib import Path

from ..classroom.folder import Classroom
from .deadlines import Timing, timings
from .mark import Mark

_WHY = {
    "waiting": "waits for marking by hand",
    "ungraded": "not graded since it was handed in or changed",
    "missing": "nothing handed in",
}


@dataclass
class Standing:
    mark: Mark
    timing: Timing
    held: str = ""  # why a mark that the gradebook takes for final is not

    @property
    def status(self) -> str:
        return "attention" if self.held and self.mark.status == "final" else self.mark.status

    @property
    def total(self) -> float | None:
        """The mark, only if it is final."""
        return self.mark.total if self.status == "final" else None

    @property
    def why(self) -> str:
        """What keeps the mark from being final."""
        return self.mark.cause.rstrip(".") or _WHY.get(self.status, self.held)

    @property
    def note(self) -> str:
        return "; ".join(dict.fromkeys(filter(None, (self.why, self.timing.note))))


def standings(room: Classroom, lesson: str, marks: list[Mark]) -> dict[str, Standing]:
    known = timings(room, lesson)
    found = {}
    for mark in marks:
        timing = known.get(mark.student, Timing(None))
        found[mark.student] = Standing(mark, timing, timing.note if timing.undecided else "")
    return found


def feedback_page(room: Classroom, lesson: str, student: str) -> Path:
    return room.folder("feedback", student, lesson) / f"{lesson}.html"
