"""Write marks as CSV: for one lesson, or for the term."""

import csv
import io
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from ..classroom.folder import Classroom
from ..errors import CourseError
from ..files import write_whole
from ..lms.ledger import Ledger
from .deadlines import remarks
from .publish import publish
from .standing import Standing, standings
from .upload import pack_feedback

Cell = str | float | None


def check_target(room: Classroom, path: Path) -> None:
    """An export replaces an earlier export, and never anybody's work or the gradebook."""
    steps = ("source", "release", "submitted", "autograded", "feedback")
    guarded = [room.folder(step, "_", "_").parents[1] for step in steps]
    guarded += [room.root / name for name in ("attempts", "unmatched", "term")]
    if path.suffix.lower() != ".csv" or path.is_dir():
        raise CourseError(
            f"Marks are written as CSV. Give --to a name that ends in .csv, not {path}."
        )
    if any(path.resolve().is_relative_to(folder.resolve()) for folder in guarded):
        raise CourseError(f"{path} lies among the class's own files. Give --to another place.")


def begun(room: Classroom) -> list[str]:
    """The lessons for which somebody has handed something in."""
    if not (lessons := [lesson for lesson in room.lessons() if room.submitters(lesson)]):
        raise CourseError(
            "There are no marks yet. First: perceptron-course grade LESSON --from FILE"
        )
    return lessons


def _text(cell: Cell) -> str | float:
    if isinstance(cell, str):  # a spreadsheet would run a cell that begins like a formula
        return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
    return "" if cell is None else int(cell) if cell == int(cell) else round(cell, 4)


def _write(path: Path, rows: list[dict[str, Cell]], header: Iterable[str]) -> None:
    text = io.StringIO()
    writer = csv.writer(text)
    columns = list(dict.fromkeys(header))
    writer.writerow(map(_text, columns))
    writer.writerows([_text(row.get(column)) for column in columns] for row in rows)
    write_whole(path, text.getvalue().encode("utf-8-sig"))  # without the mark, Excel garbles names


def _who(standing: Standing) -> dict[str, Cell]:
    return {
        "student": standing.mark.student,
        "name": standing.mark.name,
        "email": standing.mark.email,
    }


def _points(standing: Standing) -> dict[str, Cell]:
    mark, final = standing.mark, standing.status == "final"
    graded = mark.status in ("final", "waiting")
    handed_in = standing.timing.handed_in
    rest: dict[str, Cell] = {
        "before_penalty": mark.raw if final else None,
        "penalty": mark.penalty if final else None,
        "total": standing.total,
        "maximum": mark.maximum,
        "status": standing.status,
        "handed_in": f"{handed_in:%Y-%m-%d %H:%M:%S} UTC" if handed_in else None,
        "note": standing.note,
    }
    taken = {*rest, *_who(standing)}
    names = (f"{part.name} (exercise)" if part.name in taken else part.name for part in mark.parts)
    points = (part.points if graded else None for part in mark.parts)
    return dict(zip(names, points, strict=True)) | rest


def tally(found: Iterable[Standing]) -> str:
    words = {"waiting": "waiting for marking by hand", "attention": "needing attention"}
    counts = Counter(standing.status for standing in found)
    return ", ".join(f"{n} {words.get(status, status)}" for status, n in counts.most_common())


def export_lesson(room: Classroom, lesson: str, path: Path) -> list[str]:
    found = standings(room, lesson, publish(room, lesson))
    if not found:
        raise CourseError(
            f"There are no marks yet. First: perceptron-course grade {lesson} --from FILE"
        )
    rows = [_who(standing) | _points(standing) for standing in found.values()]
    _write(path, rows, rows[0])
    folders = {id: r.folder for id, r in Ledger(room, lesson).receipts.items() if r.folder}
    return [
        f"Wrote {path}: {tally(found.values())}. Only final marks have a total.",
        *remarks(room, lesson),
        *pack_feedback(room, lesson, found, folders, path.parent),
    ]


def export_term(room: Classroom, path: Path) -> list[str]:
    lessons = {lesson: standings(room, lesson, publish(room, lesson)) for lesson in begun(room)}
    students = {id: _who(found[id]) for found in lessons.values() for id in found}
    header, lines = ["student", "name", "email"], [f"Wrote {path}. Only final marks have a total."]
    for lesson, found in lessons.items():
        points = {id: _points(standing) for id, standing in found.items()}
        for id, row in students.items():
            cells = points.get(id, {"status": "missing"})
            row |= {f"{lesson}: {column}": cell for column, cell in cells.items()}
        header += [f"{lesson}: {column}" for column in next(iter(points.values()))]
        lines += [f"{lesson}: {tally(found.values())}.", *remarks(room, lesson)]
    maximum = sum(max((s.mark.maximum for s in f.values()), default=0) for f in lessons.values())
    for id, row in students.items():
        totals = [found[id].total if id in found else None for found in lessons.values()]
        finals = [total for total in totals if total is not None]
        complete = len(finals) == len(totals)
        row["final_so_far"] = sum(finals) if finals else None
        row["total"], row["maximum"] = sum(finals) if complete else None, maximum
        row["status"] = "final" if complete else "incomplete"
    header += ["final_so_far", "total", "maximum", "status"]
    _write(path, [students[id] for id in sorted(students)], header)
    return lines
