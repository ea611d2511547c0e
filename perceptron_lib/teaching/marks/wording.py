"""The words for a mark's status, wherever it is shown."""

import math
from collections import Counter, defaultdict

from ..classroom.by_hand import Given
from ..classroom.clock import SET_ZONE
from ..lms.people import listing
from .mark import Mark, Status

STATUSES: dict[Status, str] = {
    "final": "final",
    "waiting": "waiting for marking by hand",
    "attention": "in need of attention",
    "ungraded": "not graded yet",
    "missing": "not handed in",
}
_RECEIVED = "perceptron-course received {lesson} STUDENT TIME"
_ACCEPT = f"To accept the work as it is: {_RECEIVED}"
_AGAIN = "Download the submissions again, and grade them"
_NEWER = "Moodle has work that is newer than the download."
_UNTIMED = "It is not known yet whether the work was on time."
# Each doubt's cause, which the student reads too, and the instructor's next step.
DOUBTS = {
    "superseded": (_NEWER, f"{_AGAIN}."),
    "superseded-or-no-zone": (_NEWER, f"{_AGAIN}. If its clock is not yours, {SET_ZONE}."),
    "draft": ("In Moodle it is a draft, not submitted.", _ACCEPT),
    "removed": ("Moodle's worksheet shows no submission.", f"Is that worksheet current? {_ACCEPT}"),
    "unclear": (
        "Its status in Moodle is unclear.",
        f"Give an unedited worksheet in English. {_ACCEPT}",
    ),
    "unread-extension": (
        "Its extension in Moodle could not be read.",
        "Give it here: perceptron-course extend {lesson} STUDENT TIME",
    ),
    "no-due-date": ("The LMS calls it late.", "Set the date: perceptron-course due {lesson} TIME"),
    "flagged": ("Canvas calls it late.", f"Give an extension, or the time: {_RECEIVED}"),
    "no-zone": (_UNTIMED, f"To read the LMS's clock, {SET_ZONE}."),
    "no-worksheet": (_UNTIMED, "Give Moodle's current worksheet to export --fill."),
    "no-time": (_UNTIMED, f"Give the time: {_RECEIVED}"),
}


def printable(text: str) -> str:
    """File names come from students, and a terminal obeys control characters."""
    return "".join(c if c.isprintable() else "?" for c in text)


def tally(marks: list[Mark]) -> str:
    counts = Counter(mark.status for mark in marks)
    return ", ".join(f"{counts[id]} {words}" for id, words in STATUSES.items() if counts[id])


def why(mark: Mark) -> str:
    """What keeps a mark from being final, and what to do about it."""
    if mark.status == "final":
        return ""
    doubt = " ".join(DOUBTS.get(mark.doubt, ())).format(lesson=mark.lesson)
    plain = "" if mark.status == "attention" else f"{STATUSES[mark.status].capitalize()}."
    return " ".join(filter(None, (plain, printable(mark.cause), doubt)))


def note(mark: Mark) -> str:
    late = "Late, by the LMS's word." if mark.flagged and not mark.doubt else ""
    if mark.late:
        minutes = math.ceil(mark.late.total_seconds() / 60)
        spans = {"d": minutes // 1440, "h": minutes // 60 % 24, "min": minutes % 60}
        late = f"Late by {' '.join(f'{n} {unit}' for unit, n in spans.items() if n)}."
    return f"{late} {why(mark)}".strip()


def told(entry: Given) -> str:
    """Who gave a mark by hand, when, and what it replaced."""
    nothing = "a comment alone" if entry.comment else "no mark"
    points = nothing if entry.points is None else f"{entry.points:g}"
    # Formgrader keeps no time, so all that is known is when the mark was first seen.
    when = f", {'seen ' * (entry.by == 'formgrader')}{entry.at[:16].replace('T', ' ')} UTC"
    replaced = "" if entry.replaced is None else f", in place of {entry.replaced:g}"
    return f"{points} from {printable(entry.by)}{when * bool(entry.at)}{replaced}"


def by_hand(mark: Mark) -> str:
    marked = (part for part in mark.parts if part.history and part.history[-1].points is not None)
    return "; ".join(f"{part.name}: {told(part.history[-1])}" for part in marked)


def held(marks: list[Mark]) -> dict[str, list[str]]:
    """The students who need attention, by the reason."""
    students = defaultdict(list)
    for mark in marks:
        if mark.status == "attention":
            students[why(mark)].append(mark.student)
    return students


def remarks(marks: list[Mark]) -> list[str]:
    """Who was late, and who needs attention."""
    lines = [f"Needs attention: {listing(who)}: {reason}" for reason, who in held(marks).items()]
    if late := [mark for mark in marks if mark.late or mark.flagged]:
        free = "" if any(mark.penalty or mark.doubt for mark in late) else " No points are lost."
        lines.insert(0, f"Late: {listing(mark.student for mark in late)}.{free}")
    return lines
