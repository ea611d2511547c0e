"""Give marks and feedback back in the LMS's own forms."""

import io
import zipfile
from collections import defaultdict
from pathlib import Path

from ..classroom.folder import Classroom
from ..errors import CourseError
from ..files import write_whole
from ..lms.ledger import MOODLE, Ledger
from ..lms.matching import check_belongs, join, learn
from ..lms.people import listing, safe_id
from ..lms.sheets import Sheet, Target, canvas_target, moodle_target, read_sheet
from ..lms.tables import number, squash
from . import wording
from .feedback import feedback_page
from .mark import Mark
from .publish import publish

_NO = {"no", "нет", "ні", "nein", "non", "nao", "nee", "nie", "ne", "nej"}


def fill(
    room: Classroom, lessons: list[str], source: Path, path: Path, column: str | None
) -> list[str]:
    """Write a copy of the LMS's sheet that differs only in the final marks of these lessons."""
    sheet, alone = read_sheet(source), len(lessons) == 1
    if not alone and (sheet.system == MOODLE or column):
        raise CourseError(f"Which lesson goes into {source}? Name one of: {', '.join(lessons)}.")
    targets = {
        lesson: moodle_target(sheet)
        if sheet.system == MOODLE
        else canvas_target(sheet, lesson, column, alone)
        for lesson in lessons
    }
    columns = [target.column for target in targets.values() if target]
    if not columns or len(set(columns)) < len(columns):
        raise CourseError(f"The columns of {source} are not named after lessons. Name one lesson.")
    lines = []
    for lesson, target in targets.items():
        if target:
            lines += _fill_lesson(room, lesson, sheet, target, path.parent)
        else:
            lines.append(f"{lesson}: no column is named after it. Export it alone, with --column.")
    write_whole(path, sheet.table.to_bytes())
    return [*lines, f"Upload {path} to {sheet.system}."]


def _absorb(
    room: Classroom, lesson: str, sheet: Sheet
) -> tuple[dict[str, str], set[str], list[str]]:
    """Learn who is who, and when they handed in. Also gives those who have handed in again."""
    ledger = Ledger(room, lesson)
    receipts = {r.key: r for r in ledger.receipts.values() if r.system == sheet.system}
    check_belongs(sheet, lesson, receipts)
    again = set()
    for key in receipts.keys() & sheet.senders.keys():
        receipt, row = receipts[key], sheet.senders[key]
        learn(receipt, row)
        if receipt.clock and row.clock > receipt.clock:
            again.add(key)
        elif not receipt.clock and row.clock > receipt.after:
            receipt.clock = row.clock
    students, lines = join(room, lesson, ledger, sheet.system, sheet.senders | receipts, set())
    ledger.save()
    return students, again, lines


def _fill_lesson(
    room: Classroom, lesson: str, sheet: Sheet, target: Target, folder: Path
) -> list[str]:
    table, maximum = sheet.table, number(target.maximum)
    title = table.header[target.column]
    if target.maximum and not maximum:
        raise CourseError(f"{table.path}: {title!r} is worth {target.maximum!r}, not some points.")
    students, again, moved = _absorb(room, lesson, sheet)
    marks = publish(room, lesson)
    found = {mark.student: mark for mark in marks}
    left: dict[str, list[str]] = defaultdict(list)
    filled, changed = 0, []
    for key, row in sheet.rows.items():
        mark, old = found.get(students.get(key, "")), table.cell(row, target.column)
        who = students.get(key) or sheet.senders[key].name or key
        if mark and key in again:
            mark.doubt = "superseded"
        if mark is None or mark.total is None:
            why = wording.why(mark) if mark else "Not handed in."
            if sheet.senders[key].clock and (not mark or mark.status == "missing"):
                why = "Moodle has work that was not taken in"
            left[why].append(f"{who} (keeps {old})" if old else who)
        elif old.upper() in ("EX", "N/A") or squash(table.cell(row, target.changeable)) in _NO:
            left[f"excused, unassigned or locked in {sheet.system}"].append(who)
        else:
            worth = mark.maximum
            value = min(mark.total / worth, 1) * maximum if maximum and worth else mark.total
            text = f"{value:.2f}"
            filled += 1
            if number(old) != float(text):
                table.put(
                    row, target.column, text.replace(".", ",") if "," in target.maximum else text
                )
                changed += [f"{who} ({old} to {text})"] if old else []
    scale = f"out of {target.maximum}" if maximum else "unscaled, as the sheet names no maximum"
    lines = [*moved, f"{lesson}: {filled} of {len(sheet.rows)} marks in {title!r}, {scale}."]
    lines += [f"  Not filled in for {listing(who)}: {why}" for why, who in left.items()]
    if changed:
        lines.append(f"  Changed from the sheet's mark: {listing(changed, most=100)}.")
    placed = {students[key]: key for key in sheet.rows if key in students}
    if lost := [id for id, s in found.items() if s.status != "missing" and id not in placed]:
        lines.append(f"  Handed in, but no row is surely theirs: {listing(lost, most=100)}.")
    lines += wording.remarks([mark for mark in marks if mark.status == "final"])
    if sheet.system == MOODLE:
        receipts, folders = Ledger(room, lesson).receipts, {}
        for id, key in placed.items():
            name = safe_id(sheet.senders[key].name).replace("_", " ")
            own = receipts[id].folder if id in receipts else ""
            folders[id] = own or f"{name}_{key}_assignsubmission_file"
        lines += pack_feedback(room, marks, folders, folder)
    return lines


def pack_feedback(
    room: Classroom, marks: list[Mark], folders: dict[str, str], place: Path
) -> list[str]:
    """Zip the feedback pages under the folder names that Moodle gave the submissions."""
    data, packed = io.BytesIO(), 0
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for mark in marks:
            page = feedback_page(room, mark)
            if mark.student in folders and page.is_file() and not mark.doubt:
                archive.write(page, f"{folders[mark.student]}/{mark.lesson}-feedback.html")
                packed += 1
    if not packed:
        return []
    path = place / f"{marks[0].lesson}-feedback.zip"
    write_whole(path, data.getvalue())
    return [f"Feedback for {packed} students, to upload to Moodle as one zip: {path}"]
