"""Import the list of students: all of it, or none."""

import re
from pathlib import Path

from ..classroom.folder import Classroom
from ..errors import CourseError
from . import canvas
from .columns import EMAIL, FIRST, FULL, IDS, LAST, OPTIONAL_IDS, read_person
from .matching import rejoin
from .moodle import participant_column
from .people import Index, Person, Register, listing, safe_id
from .tables import Table, read_table, squash

_EXPECTED = (
    "a roster: no row names its columns. It needs a header such as id, first_name, last_name, "
    "email; or name the column of ids with --id."
)
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.I)
_TOTAL = re.compile(r"(total|sum|count|итого|всего)\b", re.I)


def read_roster(path: Path, id_title: str | None = None) -> tuple[list[Person], str]:
    """The students, and the title of the column that gave their ids."""

    def fit(table: Table) -> int:
        ids = list(table.columns(*([id_title] if id_title else IDS + EMAIL)))
        return len({*ids, *table.columns(*FIRST, *LAST, *FULL, *EMAIL)}) if ids else 0

    expected = f"a roster with a column {id_title!r}." if id_title else _EXPECTED
    table = read_table(path, fit, expected)
    sources = list(table.columns(*([id_title] if id_title else IDS + EMAIL)))
    if canvas.is_gradebook(table):
        rows = canvas.students(table)
    else:
        rows = {row: read_person(table, row) for row in table.body()}
    if not rows:
        raise CourseError(f"{path} lists no students below its header.")
    filled = [column for column in sources if any(table.cell(row, column) for row in rows)]
    if not (sources := [column for column in filled if column != participant_column(table)]):
        raise CourseError(f"{path} gives no ids or email addresses. Name the column with --id.")
    title = table.header[sources[0]].strip()
    if len(list(table.columns(title))) > 1:
        raise CourseError(f"{path} has two columns called {title!r}. Rename one.")
    # Moodle exports "ID number" even where nobody has one; a blank in any other is a slip.
    if id_title or squash(title) not in map(squash, OPTIONAL_IDS):
        sources = sources[:1]

    people, faults = [], []
    first_seen: dict[tuple[str, str], int] = {}
    for row, person in rows.items():
        person.id = next(filter(None, (table.cell(row, column) for column in sources)), "")
        if _TOTAL.match(table.cell(row, 0)) and not person.email and not person.first:
            continue
        fault = _fault(person, title)
        if table.overflows(row):
            fault = "has more cells than the header; put quotes around a name with a comma"
        for kind, key in ("id", person.id), ("email address", person.email):
            earlier = first_seen.setdefault((kind, key.casefold()), row)
            if key and earlier != row:
                fault = fault or f"repeats the {kind} {key} of row {earlier + 1}"
        if fault:
            faults.append(f"\n  row {row + 1} ({person.name or person.id}) {fault}")
        people.append(person)
    if faults:
        raise CourseError(f"Nothing was imported. Correct {path}:{''.join(faults[:50])}")
    return people, title


def _fault(person: Person, title: str) -> str:
    if not person.id:
        return f"has nothing under {title!r}"
    if _ROUNDED.fullmatch(person.id):
        return f"has the id {person.id}, which a spreadsheet rounded; save the column as text"
    if person.id != safe_id(person.id):
        return (
            f"has the id {person.id!r}, which cannot name a folder: keep it short, with no dot "
            'at either end and none of < > " ` \\ / : * ? | # %'
        )
    if person.email and "@" not in person.email:
        return f"has {person.email!r} for an email address; are its cells shifted?"
    return ""


def import_roster(room: Classroom, path: Path, id_title: str | None = None) -> list[str]:
    """Add and update students. Nobody is removed, and nobody's id changes under their marks."""
    rows, title = read_roster(path, id_title)
    with room.lock():
        register = Register(room)
        everyone, members = Index(register.people.values()), register.members()
        lines, added, changed = [], 0, 0
        taken: dict[str, str] = {}
        for row in rows:
            same = everyone.find("id", row.id) or members.find("canvas", row.canvas)
            same = same or members.find("alias", row.email) or _same_login(members, row)
            id = min(same, default=row.id)
            if len(same) > 1 or id in taken:
                others = listing(same) if len(same) > 1 else f"{id}, and so does {taken[id]}"
                raise CourseError(f"Nothing was imported. In {path}, {row.id} fits {others}.")
            taken[id] = row.id
            old = register.people.get(id, Person(id))
            new = Person(
                id,
                *((row.first, row.last) if row.name else (old.first, old.last)),
                row.email or old.email,
                row.canvas or old.canvas,
                sorted({row.id, *row.aliases, *old.aliases} - {id}),
            )
            added += not same
            changed += bool(same) and new != old
            if id in register.roster and old.name and not old.spellings() & new.spellings():
                lines.append(f"{id} was {old.name}, and is now {new.name}.")
            if id != row.id:
                lines.append(f"{row.id} ({row.name}) is already in the class, and stays {id}.")
            register.people[id], register.roster[id] = new, new.aliases
            register.guests.discard(id)
        if absent := register.roster.keys() - taken.keys():
            lines.append(f"Not in this file, and kept: {listing(absent)}.")
        register.save()
        for lesson in room.lessons():
            lines += rejoin(room, lesson)
    counts = f"{added} added, {changed} updated"
    return [f"{len(rows)} students in {path.name}, by their {title!r}: {counts}.", *lines]


def _same_login(members: Index, row: Person) -> set[str]:
    """Those who share a login or number with the row, and its name: numbers alone may collide."""
    found = (id for alias in (row.id, *row.aliases) for id in members.by_identifier(alias))
    return {id for id in found if members.people[id].spellings() & row.spellings()}
