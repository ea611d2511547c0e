"""Write marks as CSV: for one lesson, or for the term."""

from pathlib import Path

from ..classroom.cut import applied_cut, chosen_lessons, course_lessons
from ..classroom.folder import Classroom
from ..classroom.supervised import resits
from ..errors import CourseError
from ..lms.tables import write_table
from .mark import Mark
from .publish import publish
from .upload import counting, fill
from .wording import by_hand, note, remarks, tally

Cell = str | float | None


def export(
    room: Classroom,
    lesson: str | None,
    path: Path | None,
    sheet: Path | None,
    column: str | None,
    provisional: bool = False,
) -> list[str]:
    """Write one lesson's marks or the term's, or fill in a sheet. Returns lines to print."""
    path = path or Path(f"{sheet.stem}-filled.csv" if sheet else f"{lesson or 'term'}-marks.csv")
    _check_target(room, path)
    with room.lock():
        applied_cut(room)
        if not sheet:
            return _export_lesson(room, lesson, path) if lesson else _export_term(room, path)
        if len(lessons := [lesson] if lesson else _begun(room)) > 1:
            raise CourseError(f"Which lesson goes into {sheet}? Name one of: {', '.join(lessons)}.")
        return fill(room, lessons[0], sheet, path, column, provisional)


def _check_target(room: Classroom, path: Path) -> None:
    """An export replaces an earlier export, and never anybody's work or the gradebook."""
    steps = ("source", "release", "submitted", "autograded", "feedback")
    guarded = [room.folder(step, "_", "_").parents[1] for step in steps]
    guarded += [room.root / name for name in ("attempts", "unmatched", "term")]
    if path.suffix.lower() != ".csv" or path.is_dir():
        raise CourseError(f"Give --to a name that ends in .csv, not {path}.")
    if any(path.resolve().is_relative_to(folder.resolve()) for folder in guarded):
        raise CourseError(f"{path} lies among the class's own files. Give --to another place.")


def _no_marks(lesson: str) -> CourseError:
    return CourseError(
        f"There are no marks yet. First: perceptron-course grade {lesson} --from FILE"
    )


def _begun(room: Classroom) -> list[str]:
    """The lessons for which somebody has handed something in."""
    if not (lessons := [lesson for lesson in room.lessons() if room.submitters(lesson)]):
        raise _no_marks("LESSON")
    return lessons


def _text(cell: Cell) -> str | float:
    if isinstance(cell, str):  # a spreadsheet would run a cell that begins like a formula
        return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
    return "" if cell is None else int(cell) if cell == int(cell) else round(cell, 4)


def _write(path: Path, rows: list[dict[str, Cell]]) -> None:
    lines = [list(rows[0]), *(row.values() for row in rows)]
    write_table(path, (map(_text, line) for line in lines))


def _who(mark: Mark) -> dict[str, Cell]:
    return {"student": mark.student, "name": mark.name, "email": mark.email}


def _points(mark: Mark) -> dict[str, Cell]:
    final = mark.status == "final"
    rest: dict[str, Cell] = {
        "before_penalty": mark.raw if final else None,
        "penalty": mark.penalty if final else None,
        "total": mark.total,
        "maximum": mark.maximum,
        "provisional": None if final else mark.so_far,
        "status": mark.status,
        "handed_in": f"{mark.handed_in:%Y-%m-%d %H:%M:%S} UTC" if mark.handed_in else None,
        "note": note(mark),
        "by_hand": by_hand(mark),
    }
    taken = {*rest, *_who(mark)}
    return {p.name + " (exercise)" * (p.name in taken): p.points for p in mark.parts} | rest


def _export_lesson(room: Classroom, lesson: str, path: Path) -> list[str]:
    if not (marks := publish(room, lesson)):
        raise _no_marks(lesson)
    _write(path, [_who(mark) | _points(mark) for mark in marks])
    return [f"Wrote {path}: {tally(marks)}. Only final marks have a total.", *remarks(marks)]


def _scaled(mark: Mark, maximum: float) -> float | None:
    return mark.total and mark.total * (maximum / mark.maximum if mark.maximum else 1)


def _export_term(room: Classroom, path: Path) -> list[str]:
    begun, left_out = _begun(room), {*course_lessons(room)} - {*chosen_lessons(room)}
    lessons = {lesson: publish(room, lesson) for lesson in begun if lesson not in left_out}
    students = {mark.student: _who(mark) for marks in lessons.values() for mark in marks}
    if not students:
        raise _no_marks("LESSON")
    lines = [f"Wrote {path}. Only final marks have a total."]
    lines += [f"{lesson} is left out, as in the cut." for lesson in begun if lesson in left_out]
    for lesson, marks in lessons.items():
        points = {mark.student: _points(mark) for mark in marks}
        absent = dict.fromkeys(_points(marks[0])) | {"status": "missing"}
        for id, row in students.items():
            row |= {f"{lesson}: {column}": cell for column, cell in points.get(id, absent).items()}
        lines += [f"{lesson}: {tally(marks)}.", *remarks(marks)]
    totals, maximum = [], 0.0
    again = {lesson: resits(room, lesson) for lesson in lessons}
    for lesson, marks in lessons.items():
        if any(lesson in names for names in again.values()):
            continue
        counted, most = counting(marks, [lessons[name] for name in again[lesson]]), marks[0].maximum
        totals.append({id: _scaled(mark, most) for id, mark in counted.items()})
        maximum += most
        for id, row in students.items() if again[lesson] else ():
            row[f"{lesson}: counted"] = totals[-1].get(id)
    for id, row in students.items():
        finals = [total for lesson in totals if (total := lesson.get(id)) is not None]
        complete = len(finals) == len(totals)
        row["final_so_far"] = sum(finals) if finals else None
        row["total"], row["maximum"] = sum(finals) if complete else None, maximum
        row["status"] = "final" if complete else "incomplete"
    _write(path, [students[id] for id in sorted(students)])
    return lines
