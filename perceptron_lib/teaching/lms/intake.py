"""Take in a download, and what a sheet says of those who sent it."""

import time
from collections import defaultdict
from pathlib import Path

from ..classroom.archives import MAX_FILE_BYTES, File, open_download, safe_part
from ..classroom.catalogue import Catalogue
from ..classroom.folder import Classroom
from ..classroom.late_policy import Rules
from ..classroom.submission import check_download
from ..errors import CourseError
from ..files import write_whole
from . import blackboard, canvas, folders, moodle
from .attempts import History, digest_of
from .downloads import Attempts
from .ledger import BLACKBOARD, CANVAS, MOODLE, PLAIN, Ledger
from .matching import Senders, join
from .people import Register, listing
from .sheets import Sheet
from .tables import Table, read_table, squash

_CHANGES = {
    "new": "new",
    "replaced": "replaced",
    "unchanged": "unchanged",
    "outdated": "out of date",
}
_A_SHEET = (
    "Moodle's grading worksheet or Canvas's gradebook. In Moodle, choose 'Download grading "
    "worksheet' on the assignment's page; in Canvas, 'Export' in Grades."
)


def take_in(room: Classroom, lesson: str, source: Path, path: Path | None = None) -> list[str]:
    """Take in a download, with the sheet at `path`. Returns lines to print."""
    place, submitted = source.resolve(), room.folder("submitted", "_", lesson).parents[1].resolve()
    if submitted.is_relative_to(place) or place.is_relative_to(submitted):
        raise CourseError(
            f"{source} holds the class's own files. Name the download, or leave out --from to "
            "grade what is already in submitted/."
        )
    sheet = read_sheet(path) if path else None
    with room.lock(), open_download(source) as files:
        check_download(source, files, Catalogue(room, lesson))
        download = digest_of((f.name, f.digest) for f in files)  # reads all, writes nothing
        system, attempts = _recognise(room, lesson, files)
        if sheet and sheet.system != system:
            raise CourseError(f"{path} is {sheet.system}'s, but the download is not.")
        ledger, before = Ledger(room, lesson), set(Register(room).people)
        senders = {key: history[-1].receipt for key, history in attempts.items()}
        students, lines = _find_students(room, lesson, ledger, system, senders, sheet)
        if system == PLAIN and before and (added := set(students.values()) - before):
            lines.append(f"New to the class, under their files' names: {listing(added)}.")
        repeated, now, changes = download in ledger.downloads, time.time(), defaultdict(list)
        for key, sender in senders.items():
            sender.saved, sender.taken = min(source.stat().st_mtime, now), now
            change = History(room, lesson, students[key], ledger).receive(attempts[key], repeated)
            changes[change].append(students[key])
        if not repeated:
            ledger.downloads.append(download)
        if sheet:
            _read_rows(room, ledger, sheet, students, together=not repeated)
        ledger.save()
        lines += _guests(room, system, [students[key] for key in attempts], ledger)
        used = {id(f) for history in attempts.values() for each in history for _, f in each.files}
        lines += _set_aside(room, lesson, [file for file in files if id(file) not in used])
        lines += [f"Too large to unpack: {f.name!r}" for f in files if f.size > MAX_FILE_BYTES]
    counts = ", ".join(f"{len(ids)} {_CHANGES[change]}" for change, ids in sorted(changes.items()))
    kind = "Files named after students" if system == PLAIN else f"{system} download"
    if ids := changes["replaced"]:
        lines.append(f"New attempts (earlier ones are in attempts/): {listing(ids)}.")
    if ids := changes["outdated"]:
        lines.append(
            f"A later attempt was taken in before, and stays: {listing(ids)}. To grade a file "
            "all the same, name it after the student and give it to grade --from."
        )
    return [f"{kind}: {counts or 'nothing taken in'}.", *lines]


def _recognise(room: Classroom, lesson: str, files: list[File]) -> tuple[str, Attempts]:
    """The system whose names fit the most files, and the attempts."""
    given = {path.name for path in room.folder("source", ".", lesson).iterdir()}
    found = {
        MOODLE: moodle.attempts(files),
        BLACKBOARD: blackboard.attempts(files),
        CANVAS: canvas.attempts(files, given),
    }
    system = max(found, key=lambda s: sum(len(a.files) for h in found[s].values() for a in h))
    if found[system]:
        return system, found[system]
    return PLAIN, folders.attempts(files, lesson, Register(room))


def _find_students(
    room: Classroom, lesson: str, ledger: Ledger, system: str, senders: Senders, sheet: Sheet | None
) -> tuple[dict[str, str], list[str]]:
    earlier = {r.key: r for r in ledger.receipts.values() if r.system == system}
    if system == MOODLE and not senders.keys() & earlier.keys():
        # The same people under new numbers: the download is of another Moodle assignment.
        names = [{squash(r.name) for r in group.values()} for group in (senders, earlier)]
        if len(names[0] & names[1]) > max(1, len(senders) / 2):
            for receipt in earlier.values():
                receipt.system = PLAIN
            earlier = {}
    if isinstance(sheet, moodle.Worksheet):
        sheet.check(lesson, senders.values())
        sheet.check(lesson, (earlier | senders).values())  # its rows move earlier work too
    elif system == MOODLE:
        moodle.check_numbers(senders, earlier)
    rows = sheet.senders if sheet else {}
    for key, sender in senders.items():
        sender.learn(rows.get(key) or earlier.get(key) or sender)
        sender.latest = rows[key].clock if key in rows else ""
    return join(room, lesson, ledger, system, rows | senders, set(senders))


def read_sheet(path: Path) -> Sheet:
    def fit(table: Table) -> int:
        known = canvas.is_gradebook(table) or moodle.participant_column(table) is not None
        return len(table.header) * known

    table = read_table(path, fit, _A_SHEET)
    return canvas.Gradebook(table) if canvas.is_gradebook(table) else moodle.Worksheet(table)


def take_sheet(room: Classroom, lesson: str, sheet: Sheet) -> tuple[dict[str, str], list[str]]:
    """Learn from a sheet alone. Returns the student of each row that has one, and lines."""
    ledger = Ledger(room, lesson)
    receipts = {r.key: r for r in ledger.receipts.values() if r.system == sheet.system}
    if isinstance(sheet, moodle.Worksheet):
        sheet.check(lesson, receipts.values())
    for key in receipts.keys() & sheet.senders.keys():
        receipts[key].learn(sheet.senders[key])
        sheet.senders[key].folder = receipts[key].folder
    students, lines = join(room, lesson, ledger, sheet.system, sheet.senders | receipts, set())
    _read_rows(room, ledger, sheet, students, together=False)
    ledger.save()
    return students, lines


def _read_rows(
    room: Classroom, ledger: Ledger, sheet: Sheet, students: dict[str, str], together: bool
) -> None:
    zone = Rules(room.config).zone
    for key in sheet.rows.keys() & students.keys() if sheet.system == MOODLE else ():
        student, row = students[key], sheet.senders[key]
        ledger.granted.pop(student, None)
        if row.until is not None:
            ledger.granted[student] = row.until
        if (receipt := ledger.receipts.get(student)) and receipt.system == MOODLE:
            moodle.read_row(receipt, row, zone, together)


def _guests(room: Classroom, system: str, students: list[str], ledger: Ledger) -> list[str]:
    register = Register(room)
    guests = [id for id in students if id in register.guests]
    receipts = ledger.receipts
    twins = [
        id
        for id in guests
        if system == MOODLE and id.endswith(f"({receipts[id].key})") and not receipts[id].email
    ]
    lines = []
    if twins:
        lines.append(
            f"Namesakes are graded apart, under Moodle's participant numbers: {listing(twins)}. "
            "The worksheet tells who is who, in export --fill or grade --sheet."
        )
    if register.roster and (strangers := set(guests) - set(twins)):
        lines.append(f"Not found on the roster, and graded as: {listing(strangers, most=100)}.")
    return lines


def _set_aside(room: Classroom, lesson: str, files: list[File]) -> list[str]:
    folder = Path("unmatched", lesson)
    lines = []
    for file in files:
        copy = folder / safe_part("_".join(file.parts)).lstrip(".")
        data = file.read()
        if (room.root / copy).exists() and (room.root / copy).read_bytes() != data:
            copy = copy.with_name(f"{file.digest[:8]}-{copy.name}")
        if not (room.root / copy).exists():
            write_whole(room.root / copy, data)
        lines.append(f"  {file.name}" + " (a link, or a path that leads outside)" * file.stray)
    if lines:
        lines.insert(
            0,
            f"These files match no one student. Copies are in {folder}. To grade one, name it "
            "after the student's id and give it to grade --from:",
        )
    return lines
