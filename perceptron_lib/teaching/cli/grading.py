"""For making a class and grading it."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..errors import CourseError
from .authoring import chosen, solutions_option

if TYPE_CHECKING:
    from ..classroom.folder import Classroom

_PATH = click.Path(path_type=Path)
_EXISTING = click.Path(exists=True, path_type=Path)
jobs_option = click.option(
    "--jobs", type=click.IntRange(1), help="How many to grade at once.  [default: one a core]"
)
unconfined_option = click.option(
    "--unconfined", is_flag=True, help="Run students' code with all your own rights."
)


def grade_and_publish(room: "Classroom", lesson: str, listed: bool = False, **options: Any) -> str:
    """Returns what to tell the instructor; with `listed`, each student's points too."""
    from ..grading.engine import grade
    from ..marks.publish import publish
    from ..marks.summary import account, summary, table

    with room.lock():
        run = grade(room, lesson, **options)
        marks = publish(room, lesson)
    between = f"\n\n{table(marks)}\n\n" if listed else "\n"
    asked = options.get("students", room.submitters(lesson))
    return account(run, len(asked)) + between + summary(room, lesson, marks)


@click.command()
@click.argument("folder", metavar="[DIR]", default="demo-class", type=_PATH)
@click.option("--solutions", type=_PATH, help="[default: solutions, or else a sample lesson]")
@unconfined_option
def demo(folder: Path, solutions: Path | None, unconfined: bool) -> None:
    """Make a class of made-up students in DIR (demo-class), and grade it.

    \b
    Example: perceptron-course demo
    """
    from ..authoring.build import SAMPLE
    from ..authoring.demo import make_class
    from ..sandbox.confinement import obstacle

    lessons = chosen(solutions or (Path("solutions") if Path("solutions").is_dir() else SAMPLE), ())
    lesson = lessons[:2][-1]
    room, fresh = make_class(folder, lesson)
    unconfined = unconfined or (fresh and bool(obstacle()))
    click.echo(grade_and_publish(room, lesson.name, listed=True, unconfined=unconfined))


@click.command()
@click.argument("folder", metavar="CLASS_DIR", type=_PATH)
@solutions_option
def init(folder: Path, solutions: Path) -> None:
    """Make a class folder, with every lesson ready to release and grade.

    \b
    Example: perceptron-course init ~/autumn-class
    """
    from ..authoring.install import init

    room, added = init(folder, chosen(solutions, ()))
    click.echo(f"Added {', '.join(added) or 'nothing: every lesson is there already'}.")
    click.echo(f'Next: cd "{room.root}", then perceptron-course grade LESSON --from DOWNLOAD.zip')


@click.command()
@click.argument("lesson")
@click.option("--from", "source", type=_EXISTING, help="An LMS download, or a folder of notebooks.")
@click.option("--sheet", type=_EXISTING, help="Moodle's grading worksheet, for names and times.")
@click.option("--force", is_flag=True, help="Grade even the submissions that have not changed.")
@jobs_option
@unconfined_option
def grade(
    lesson: str,
    source: Path | None,
    sheet: Path | None,
    force: bool,
    jobs: int | None,
    unconfined: bool,
) -> None:
    """Grade a lesson, then write the feedback and the class report.

    \b
    Example: perceptron-course grade 01-neuron --from download.zip
    """
    from ..classroom.folder import Classroom

    if sheet and not source:
        raise CourseError("--sheet goes with --from: name the download too.")
    room = Classroom.open()
    lesson = room.lesson(lesson)

    from ..lms.intake import take_in

    with room.lock():
        for line in take_in(room, lesson, source, sheet) if source else []:
            click.echo(line)
        click.echo(
            grade_and_publish(room, lesson, workers=jobs, unconfined=unconfined, force=force)
        )


@click.command()
@click.argument("lesson")
@click.option("--solutions", type=_PATH, help="[default: the folder that the class was made from]")
@jobs_option
@unconfined_option
def update(lesson: str, solutions: Path | None, jobs: int | None, unconfined: bool) -> None:
    """Take in a corrected lesson, grade again, and list whose marks changed.

    Submissions are kept, and so are marks given by hand.

    \b
    Example: perceptron-course update 01-neuron
    """
    from ..classroom.folder import Classroom

    room = Classroom.open()

    from ..authoring.install import install, origin
    from ..classroom.names import resolve

    lessons = {each.name: each for each in chosen(solutions or origin(room), ())}
    name = resolve(lesson, [*lessons, *room.lessons()])
    with room.lock():
        if name in lessons and (backup := install(room, lessons[name])):
            click.echo(f"The notebook in source/ had been edited too. That version is now {backup}")
        click.echo(grade_and_publish(room, name, workers=jobs, unconfined=unconfined))


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("jupyter_options", nargs=-1)
def mark(jupyter_options: tuple[str, ...]) -> None:
    """Open nbgrader's formgrader, to mark answers by hand.

    \b
    Example: perceptron-course mark
    """
    from ..classroom.folder import Classroom
    from ..delivery.lab import serve

    start = "--LabApp.default_url=/formgrader/gradebook"
    serve("jupyterlab", Classroom.open().root, [start, *jupyter_options])


@click.command()
@click.argument("lesson")
@click.argument("student")
@click.option("--to", type=_PATH, help="[default: answers/STUDENT/LESSON.ipynb]")
def answers(lesson: str, student: str, to: Path | None) -> None:
    """Write a student's notebook, signed and solved for their own numbers.

    STUDENT is an id, an email address, a name or a signature.

    \b
    Example: perceptron-course answers 01-neuron "Anna Ivanova"
    """
    from ..authoring.answers import write_answers
    from ..classroom.folder import Classroom
    from ..lms.people import safe_id
    from ..marks.mark import signature_of

    room = Classroom.open()
    lesson = room.lesson(lesson)
    signature = signature_of(room, lesson, student)
    to = to or Path("answers", safe_id(student), f"{lesson}.ipynb")
    write_answers(room, lesson, signature, to)
    click.echo(f"Wrote {to}, signed {signature}. It holds all the answers: do not pass it on.")


COMMANDS = [demo, init, grade, update, mark, answers]
