"""Give marks and feedback back in the LMS's own forms."""

import io
import zipfile
from collections import defaultdict
from pathlib import Path

from ..classroom.folder import Classroom
from ..classroom.supervised import resits
from ..files import write_whole
from ..lms import moodle
from ..lms.intake import read_sheet, take_sheet
from ..lms.ledger import MOODLE
from ..lms.people import listing
from ..lms.tables import number, write_table
from . import wording
from .feedback import feedback_page
from .mark import Mark
from .publish import publish


def counting(marks: list[Mark], later: list[list[Mark]]) -> dict[str, Mark]:
    """Each student's mark that counts: that of the last resit that they sat, if they sat any."""
    sat = [mark for resit in later for mark in resit if mark.status != "missing"]
    return {mark.student: mark for mark in marks + sat}


def fill(
    room: Classroom, lesson: str, source: Path, path: Path, title: str | None, provisional: bool
) -> list[str]:
    """Write a lesson's final marks into a copy of the LMS's sheet. Returns lines to print."""
    sheet = read_sheet(source)
    column, maximum = sheet.target(lesson, title)
    students, lines = take_sheet(room, lesson, sheet)
    marks = publish(room, lesson)
    found = counting(marks, [publish(room, resit) for resit in resits(room, lesson)])
    table, marks = sheet.table, list(found.values())
    filled, changed, left = [], [], defaultdict(list)
    for key, row in sheet.rows.items():
        sender, old = sheet.senders[key], table.cell(row, column)
        who = students.get(key) or sender.name or key
        mark = found.get(students.get(key, "")) or Mark(lesson, who, "", "", "missing")
        if (total := mark.so_far if provisional else mark.total) is None:
            unseen = mark.status == "missing" and sender.clock
            why = "Moodle has work that the download lacks." if unseen else wording.why(mark)
            left[why].append(f"{who} (keeps {old})" if old else who)
        elif sheet.is_locked(row, column):
            left[f"Excused, unassigned or locked in {sheet.system}."].append(who)
        else:
            text = f"{min(total / (mark.maximum or 1), 1) * (number(maximum) or 0):.2f}"
            filled.append(row)
            if number(old) != float(text):
                comma = maximum.rfind(",") > maximum.rfind(".")
                table.rows[row][column] = text.replace(".", ",") if comma else text
                changed += [f"{who} ({old} to {text})"] if old else []
    write_table(path, sheet.upload(column, filled))

    count = f"{len(filled)} of {len(sheet.rows)} marks"
    lines.append(f"{lesson}: {count} in {table.header[column]!r}, out of {maximum}.")
    lines += [f"  Not filled in for {listing(who)}: {why}" for why, who in left.items()]
    if resat := [mark.student for mark in marks if mark.lesson != lesson]:
        lines.append(f"  The resit counts for {listing(resat, most=100)}.")
    if provisional and (waiting := [m.student for m in marks if m.status == "waiting"]):
        lines.append(f"  Provisional, without what waits to be marked by hand: {listing(waiting)}.")
    if changed:
        lines.append(f"  Changed from the sheet's mark: {listing(changed, most=100)}.")
    placed = {students[key]: sender for key, sender in sheet.senders.items() if key in students}
    if lost := [id for id in found.keys() - placed.keys() if found[id].status != "missing"]:
        lines.append(f"  Handed in, but no row is surely theirs: {listing(lost, most=100)}.")
    lines += wording.remarks([mark for mark in marks if mark.status != "attention"])
    lines.append(f"Upload {path} to {sheet.system}." if filled else "No mark is ready to upload.")
    if sheet.system == MOODLE:
        folders = {id: moodle.feedback_folder(sender) for id, sender in placed.items()}
        lines += _pack_feedback(room, marks, folders, path.with_name(f"{lesson}-feedback.zip"))
    return lines


def _pack_feedback(
    room: Classroom, marks: list[Mark], folders: dict[str, str], path: Path
) -> list[str]:
    """Zip the feedback pages under the folder names that Moodle gave the submissions.

    Moodle goes by the number in a folder's name, so a worksheet must have vouched for each.
    """
    data, packed = io.BytesIO(), 0
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for mark in marks:
            page = feedback_page(room, mark)
            if mark.student in folders and page.is_file() and not mark.doubt:
                archive.write(page, f"{folders[mark.student]}/{mark.lesson}-feedback.html")
                packed += 1
    if not packed:
        path.unlink(missing_ok=True)  # an earlier one would show marks that are now held back
        return []
    write_whole(path, data.getvalue())
    return [f"Feedback for {packed} students, to upload to Moodle after the marks: {path}"]
