"""The commands of a term. Heavy imports wait until a command runs."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from ..classroom.folder import Classroom
    from ..marks.deadlines import Deadlines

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
@click.option("--provisional", is_flag=True, help="Also fill in marks whose words still wait.")
def export(
    lesson: str | None, to: Path | None, sheet: Path | None, column: str | None, provisional: bool
) -> None:
    """Write the marks of LESSON, or of the term, as CSV; or fill in the LMS's own sheet.

    Only final marks get a total. The file is LESSON-marks.csv, term-marks.csv or, with --fill,
    SHEET-filled.csv. Moodle's worksheet also gets LESSON-feedback.zip beside it.

    \b
    Example: perceptron-course export 01-neuron --fill worksheet.csv
    """
    if column and not sheet:
        raise click.UsageError("--column names a column of the sheet that --fill gives.")
    room = _room()
    from ..marks.export import export

    _say(export(room, lesson and room.lesson(lesson), to, sheet, column, provisional))


def _retime(lesson: str, change: Callable[["Deadlines"], list[str]]) -> None:
    room = _room()
    from ..marks.publish import retime

    _say(retime(room, room.lesson(lesson), change))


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
    if lesson and (time or none):
        _retime(lesson, lambda deadlines: deadlines.set_due(" ".join(time) or None))
        return
    room = _room()
    from ..marks.deadlines import Deadlines

    for name in [room.lesson(lesson)] if lesson else room.lessons():
        _say(Deadlines(room, name).schedule())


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
    until = " ".join(time) if days is None else days
    _retime(lesson, lambda deadlines: deadlines.extend(student, until))


@click.command()
@click.argument("lesson")
@click.argument("student")
@click.argument("time", nargs=-1, required=True)
def received(lesson: str, student: str, time: tuple[str, ...]) -> None:
    """Record when a student handed in, where the download does not tell.

    \b
    Example: perceptron-course received 01-neuron "Anna Ivanova" 2027-03-02 09:15
    """
    _retime(lesson, lambda deadlines: deadlines.set_received(student, " ".join(time)))


COMMANDS = [roster, export, due, extend, received]
