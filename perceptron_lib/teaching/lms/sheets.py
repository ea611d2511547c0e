"""The sheets in which an LMS takes marks: Moodle's grading worksheet, Canvas's gradebook."""

import re
from dataclasses import dataclass
from pathlib import Path

from ..classroom.clock import printed_time
from ..errors import CourseError
from .columns import is_canvas, points_row, read_person, student_rows
from .ledger import CANVAS, MOODLE, Receipt
from .people import listing, safe_name
from .tables import Table, number, read_table, squash

_PARTICIPANT = re.compile(r"[^\W\d_][^\d@]*?(\d+)")
_ASSIGNMENT = re.compile(r"(.*\S)\s*\(\d+\)")
_EXPECTED = (
    "Moodle's grading worksheet or Canvas's gradebook. In Moodle, choose 'Download grading "
    "worksheet' on the assignment's page; in Canvas, 'Export' in Grades."
)
_SUBMITTED = ("Last modified (submission)", "Последнее изменение (ответ)")


@dataclass
class Sheet:
    table: Table
    system: str
    rows: dict[str, int]  # by the LMS's number for the student
    senders: dict[str, Receipt]


@dataclass
class Target:
    """The column that takes a lesson's marks."""

    column: int
    maximum: str  # as the sheet writes it; empty where it names none
    changeable: int | None = None  # Moodle's "Grade can be changed"


def participant_column(table: Table) -> int | None:
    """Moodle's column of "Participant 123", whatever the site's language."""
    if (column := table.column("Identifier")) is not None:
        return column
    first = next(table.body(), None)
    if first is None or len(table.header) < 6 or not _PARTICIPANT.fullmatch(table.cell(first, 0)):
        return None
    # The two "Last modified (…)" tell it from a roster whose ids look like s123.
    return 0 if sum("(" in title for title in table.header) >= 2 else None


def _fit(table: Table) -> int:
    return len(table.header) * (is_canvas(table) or participant_column(table) is not None)


def read_sheet(path: Path) -> Sheet:
    table = read_table(path, _fit, _EXPECTED)
    sheet = Sheet(table, CANVAS if is_canvas(table) else MOODLE, {}, {})
    participants = participant_column(table)
    times = _time_column(table) if sheet.system == MOODLE else None
    for row in student_rows(table):
        person = read_person(table, row)
        sender = Receipt(sheet.system, person.canvas, person.name, person.email, person.aliases)
        if sheet.system == MOODLE:
            identifier = table.cell(row, participants)
            match = _PARTICIPANT.fullmatch(identifier)
            sender.key = match[1] if match else ""
            sender.aliases = [alias for alias in sender.aliases if alias != identifier]
            addresses = (c for c in table.rows[row][:6] if re.fullmatch(r"\S+@\S+\.\S+", c))
            sender.email = sender.email or safe_name(next(addresses, ""))
            if not sender.name and sender.email:  # an anonymous worksheet has neither
                sender.name = safe_name(table.cell(row, 1))
            moment = printed_time(table.cell(row, times))
            sender.clock = moment.isoformat() if moment else ""
        where = f"{path}, row {row + 1}"
        if table.overflows(row):
            raise CourseError(f"{where} has more cells than the header. Download the sheet again.")
        if sender.key in sheet.rows:
            raise CourseError(f"{where} repeats the student of row {sheet.rows[sender.key] + 1}.")
        if sender.key:
            sheet.rows[sender.key], sheet.senders[sender.key] = row, sender
    if not sheet.rows:
        raise CourseError(f"{path} lists no students below its header.")
    return sheet


def _time_column(table: Table) -> int | None:
    """In any language, the time of the work is the first of the two "Last modified (…)"."""
    if (column := table.column(*_SUBMITTED)) is not None:
        return column
    bracketed = [i for i, title in enumerate(table.header) if title.strip().endswith(")")]
    return bracketed[0] if len(bracketed) == 2 else None


def moodle_target(sheet: Sheet) -> Target:
    table, rows = sheet.table, list(sheet.rows.values())

    def values(column: int) -> set[str]:
        return {table.cell(row, column) for row in rows}

    def is_maximum(column: int) -> bool:
        numbers = set(map(number, values(column)))
        return len(numbers) == 1 and (numbers.pop() or 0) > 0

    grade, maximum = table.column("Grade"), table.column("Maximum grade")
    changeable = table.column("Grade can be changed")
    if grade is None or maximum is None:  # in any language, the mark comes just before its maximum
        candidates = range(2, _time_column(table) or len(table.header))
        maximum = max(filter(is_maximum, candidates), default=0)
        grade = maximum - 1
        changeable = (_time_column(table) or maximum + 2) - 1
    if maximum and len(set(map(number, values(maximum)))) > 1:
        differing = listing(map(repr, values(maximum)))
        raise CourseError(f"{table.path}: the rows differ in their maximum grade: {differing}.")
    if grade < 0 or not is_maximum(maximum):
        raise CourseError(
            f"{table.path} gives no maximum grade. Set the assignment's grade type to "
            "Point in Moodle, and download the worksheet again."
        )
    return Target(grade, table.cell(rows[0], maximum), changeable)


def canvas_target(sheet: Sheet, lesson: str, title: str | None, alone: bool) -> Target | None:
    """The assignment that is named after a lesson, or has `title`.

    With `alone`, no other lesson is being filled in, so a sheet's only assignment will do,
    unless it has marks to lose.
    """
    table = sheet.table
    matches = (_ASSIGNMENT.fullmatch(table.cell(table.top, i)) for i in range(len(table.header)))
    row = points_row(table)
    titles = {
        i: match[1]
        for i, match in enumerate(matches)
        if match and not re.search(r"(Current|Final|Override) (Score|Grade|Points)", match[1])
    }
    if title:
        found = [i for i in titles if squash(title) in map(squash, (titles[i], table.header[i]))]
    else:
        found = [i for i in titles if _words(titles[i]) == _words(lesson)]
        found = found or [i for i in titles if _names(titles[i], lesson)]
        if not found and alone and len(titles) == 1:
            ((only, name),) = titles.items()
            marked = any(number(table.cell(r, only)) is not None for r in sheet.rows.values())
            found = [] if marked or re.match(r"\d\d-\w", name) else [only]
    if len(found) == 1:
        return Target(found[0], "" if row is None else table.cell(row, found[0]))
    if not found and not alone:
        return None
    choices = listing((repr(table.header[i]) for i in found or titles), most=40)
    raise CourseError(
        f"Which column of {table.path} takes {lesson}? Name the lesson, and give --column one of: "
        f"{choices or 'none; create the assignment in Canvas and export the gradebook again'}."
    )


def _words(title: str) -> list[str]:
    return [word.lstrip("0") for word in re.findall(r"\d+|[^\W\d_]+", title.casefold())]


def _names(title: str, lesson: str) -> bool:
    """Whether a title such as "Lab 2: the perceptron rule" has all the lesson's words."""
    return set(_words(lesson)) <= set(_words(title)) or _words(title) == _words(lesson)[1:] != []
