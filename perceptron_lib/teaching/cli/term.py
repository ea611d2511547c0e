"""The commands of a term. Heavy imports wait until a command runs."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from ..classroom.folder import Classroom

FILE = click.Path(path_type=Path)


def _room() -> "Classroom":
    from ..classroom.folder import Classroom

    return Classroom.open()


def _say(lines: Iterable[str]) -> None:
    click.echo("\n".join(lines))


@click.command()
@click.argument("file", type=FILE)
@click.option("--id", "id_title", metavar="COLUMN", help="The column that holds the students' ids.")
def roster(file: Path, id_title: str | None) -> None:
    """Import or update the students from CSV or .xlsx.

    Takes a table of your own, Moodle's participants or worksheet, or Canvas's gradebook.
    A faulty row stops the whole import. Nobody is ever removed.

    \b
    Example: perceptron-course roster students.xlsx
    """
    room = _room()
    from ..lms.roster import import_roster

    _say(import_roster(room, file, id_title))


@click.command()
@click.argument("lesson", required=False)
@click.option("--to", type=FILE, help="The CSV file to write.")
@click.option("--fill", "sheet", type=FILE, help="Moodle's worksheet or Canvas's gradebook.")
@click.option("--column", help="The Canvas assignment, if it is not named after the lesson.")
def export(lesson: str | None, to: Path | None, sheet: Path | None, column: str | None) -> None:
    """Write the marks of LESSON, or of the term, as CSV; or fill in the LMS's own sheet.

    Only final marks get a total. The file is LESSON-marks.csv, term-marks.csv or, with --fill,
    SHEET-filled.csv. For Moodle, the feedback goes into LESSON-feedback.zip beside it.

    \b
    Example: perceptron-course export 01-neuron --fill worksheet.csv
    """
    if column and not sheet:
        raise click.UsageError("--column names a column of the sheet that --fill gives.")
    room = _room()
    lesson = room.lesson(lesson) if lesson else None
    from ..marks.export import begun, check_target, export_lesson, export_term
    from ..marks.upload import fill

    to = to or Path(f"{sheet.stem}-filled.csv" if sheet else f"{lesson or 'term'}-marks.csv")
    check_target(room, to)
    with room.lock():
        if sheet:
            _say(fill(room, [lesson] if lesson else begun(room), sheet, to, column))
        else:
            _say(export_lesson(room, lesson, to) if lesson else export_term(room, to))


def _retime(room: "Classroom", lesson: str, change: Callable[[], list[str]]) -> None:
    """Make a change to a lesson's times, and tell whose penalties followed."""
    from ..marks.deadlines import remarks
    from ..marks.mark import read_marks
    from ..marks.publish import publish

    with room.lock():
        before = {mark.student: mark.penalty or 0 for mark in read_marks(room, lesson)}
        lines = change()
        for mark in publish(room, lesson):
            if (old := before.get(mark.student, 0)) != (new := mark.penalty or 0):
                lines.append(f"{mark.student}: the penalty goes from {old:g} to {new:g}.")
        _say(lines + remarks(room, lesson))


@click.command()
@click.argument("lesson", required=False)
@click.argument("time", nargs=-1)
@click.option("--none", is_flag=True, help="Remove the due date.")
def due(lesson: str | None, time: tuple[str, ...], none: bool) -> None:
    """Set a lesson's due date, or show the dates and extensions.

    A date alone means the end of that day. Without a zone, TIME is in the class's time zone,
    which nbgrader_config.py sets along with the late policy. Penalties follow at once.

    \b
    Example: perceptron-course due 01-neuron 2027-03-01 23:59 Europe/Moscow
    """
    if none and (time or not lesson):
        raise click.UsageError("Give --none a lesson, and no time.")
    room = _room()
    lessons = [room.lesson(lesson)] if lesson else room.lessons()
    from ..marks.deadlines import schedule, set_due

    def change() -> list[str]:
        set_due(room, lessons[0], " ".join(time) or None)
        return schedule(room, lessons[0])

    if time or none:
        _retime(room, lessons[0], change)
    else:
        _say(line for name in lessons for line in schedule(room, name))


@click.command()
@click.argument("lesson")
@click.argument("student")
@click.argument("time", nargs=-1)
@click.option("--days", type=float, help="Days after the due date; 0 takes an extension back.")
def extend(lesson: str, student: str, time: tuple[str, ...], days: float | None) -> None:
    """Give one student until TIME, or some days more, before or after they hand in.

    STUDENT is an id, an email address or a name.

    \b
    Example: perceptron-course extend 01-neuron "Anna Ivanova" --days 3
    """
    if bool(time) == (days is not None):
        raise click.UsageError("Give either a time, such as 2027-03-05 12:00, or --days.")
    room = _room()
    name = room.lesson(lesson)
    from ..marks import deadlines

    def change() -> list[str]:
        deadlines.extend(room, name, student, " ".join(time) if days is None else days)
        return deadlines.schedule(room, name)

    _retime(room, name, change)


@click.command()
@click.argument("lesson")
@click.argument("student")
@click.argument("time", nargs=-1, required=True)
def received(lesson: str, student: str, time: tuple[str, ...]) -> None:
    """Record when a student handed in, where the download does not tell.

    \b
    Example: perceptron-course received 01-neuron "Anna Ivanova" 2027-03-02 09:15
    """
    room = _room()
    name = room.lesson(lesson)
    from ..marks.deadlines import set_received

    _retime(room, name, lambda: [set_received(room, name, student, " ".join(time))])


@click.command()
@click.argument("lessons", nargs=-1)
@click.option("--to", type=FILE, default="perceptron-course.zip", show_default=True)
def handout(lessons: tuple[str, ...], to: Path) -> None:
    """Pack the lessons (all, or those named), the library and the environment for students.

    In a class folder it packs the lessons in release/; elsewhere, those in course/.

    \b
    Example: perceptron-course handout 01-neuron 02-perceptron-rule --to week1.zip
    """
    from ..delivery.handout import pack

    names = ", ".join(pack(lessons, to))
    click.echo(f"Wrote {to}: {names}.\nStudents unpack it and run: python start.py")


COMMANDS = [roster, export, due, extend, received, handout]
