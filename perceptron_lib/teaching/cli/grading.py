"""For making a class and grading it."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..errors import CourseError
from .authoring import chosen, language_option, solutions_option

if TYPE_CHECKING:
    from ..classroom.folder import Classroom

_PATH = click.Path(path_type=Path)
_EXISTING = click.Path(exists=True, path_type=Path)
origin_option = click.option(
    "--solutions", type=_PATH, help="[default: the folder that the class was made from]"
)
jobs_option = click.option(
    "--jobs", type=click.IntRange(1), help="How many to grade at once.  [default: one a core]"
)
sandbox_option = click.option(
    "--sandbox",
    type=click.Choice(["native", "wasm"]),
    help="Where students' code runs.  [default: the quickest that works here]",
)
unconfined_option = click.option(
    "--unconfined", is_flag=True, help="Use no sandbox: run students' code with all your rights."
)


def _sandbox(sandbox: str | None, unconfined: bool) -> str | None:
    if sandbox and unconfined:
        raise click.UsageError("Give --sandbox or --unconfined, not both.")
    return "unconfined" if unconfined else sandbox


def grade_and_publish(room: "Classroom", lesson: str, listed: bool = False, **options: Any) -> str:
    """Returns what to tell the instructor; with `listed`, each student's points too."""
    from ..classroom.cut import applied_cut
    from ..grading.engine import grade
    from ..marks.publish import publish
    from ..marks.summary import account, summary, table

    with room.lock():
        applied_cut(room)
        run = grade(room, lesson, tell=click.echo, **options)
        marks = publish(room, lesson)
    between = f"\n\n{table(marks)}\n\n" if listed else "\n"
    asked = options.get("students", room.submitters(lesson))
    return account(run, len(asked)) + between + summary(room, lesson, marks)


@click.command()
@click.argument("folder", metavar="[DIR]", default="demo-class", type=_PATH)
@click.option("--solutions", type=_PATH, help="[default: solutions, or else a sample lesson]")
@sandbox_option
@unconfined_option
@language_option("The class's language.  [default: en]")
def demo(
    folder: Path,
    solutions: Path | None,
    sandbox: str | None,
    unconfined: bool,
    language: str | None,
) -> None:
    """Make a class of made-up students in DIR (demo-class), and grade it.

    \b
    Example: perceptron-course demo
    """
    from ..authoring.build import SAMPLE
    from ..authoring.demo import make_class

    sandbox = _sandbox(sandbox, unconfined)
    lessons = chosen(solutions or (Path("solutions") if Path("solutions").is_dir() else SAMPLE), ())
    lesson = lessons[:2][-1]
    room = make_class(folder, lesson, language)
    click.echo(grade_and_publish(room, lesson.name, listed=True, sandbox=sandbox))


@click.command()
@click.argument("folder", metavar="CLASS_DIR", type=_PATH)
@solutions_option
@language_option("That of release/, the marking page, the report and tests.  [default: en]")
def init(folder: Path, solutions: Path, language: str | None) -> None:
    """Make a class folder, with its lessons ready to release and grade.

    The folder is new or empty, or holds only a cut.toml, such as last year's.

    \b
    Example: perceptron-course init ~/autumn-class
    """
    from ..authoring.install import init

    room, added = init(folder, chosen(solutions, ()), language)
    click.echo(f"Added {', '.join(added) or 'nothing: every lesson is there already'}.")
    click.echo(f'Next: cd "{room.root}", then perceptron-course grade LESSON --from DOWNLOAD.zip')


@click.command()
@click.argument("lesson")
@click.option("--from", "source", type=_EXISTING, help="An LMS download, or a folder of notebooks.")
@click.option("--sheet", type=_EXISTING, help="Moodle's grading worksheet, for names and times.")
@click.option("--force", is_flag=True, help="Grade even the submissions that have not changed.")
@jobs_option
@sandbox_option
@unconfined_option
def grade(
    lesson: str,
    source: Path | None,
    sheet: Path | None,
    force: bool,
    jobs: int | None,
    sandbox: str | None,
    unconfined: bool,
) -> None:
    """Grade a lesson, then write the feedback and the class report.

    \b
    Example: perceptron-course grade 01-neuron --from download.zip
    """
    from ..classroom.cut import applied_cut
    from ..classroom.folder import Classroom

    sandbox = _sandbox(sandbox, unconfined)
    if sheet and not source:
        raise CourseError("--sheet goes with --from: name the download too.")
    room = Classroom.open()
    applied_cut(room)
    lesson = room.lesson(lesson)

    from ..lms.intake import take_in

    with room.lock():
        for line in take_in(room, lesson, source, sheet) if source else []:
            click.echo(line)
        click.echo(grade_and_publish(room, lesson, workers=jobs, sandbox=sandbox, force=force))


@click.command()
@click.argument("lesson", default="")
@origin_option
@jobs_option
@sandbox_option
@unconfined_option
def update(
    lesson: str, solutions: Path | None, jobs: int | None, sandbox: str | None, unconfined: bool
) -> None:
    """Apply cut.toml, take in a corrected LESSON, grade again, and list whose marks changed.

    Submissions are kept, and so are marks given by hand.

    \b
    Example: perceptron-course update 01-neuron
    """
    from ..classroom.folder import Classroom

    sandbox, room = _sandbox(sandbox, unconfined), Classroom.open()

    from ..authoring.install import origin, update
    from ..authoring.quiz import install_test
    from ..classroom.cut import chosen_lessons
    from ..classroom.names import resolve
    from ..classroom.release import current_master
    from ..classroom.supervised import supervised_tests

    lessons, tests = chosen(solutions or origin(room), ()), supervised_tests(room)
    asked = lesson and resolve(lesson, [*(each.name for each in lessons), *room.lessons()])
    with room.lock():
        done = update(room, lessons, "" if asked in tests else asked)
        if asked in tests:
            done[asked] = install_test(room, lessons, asked, tests[asked])
        for name in sorted({*done, asked} - {""}):
            for line in done.get(name, []):
                click.echo(line)
            current_master(room, name)
            if name == asked or room.submitters(name):
                click.echo(grade_and_publish(room, name, workers=jobs, sandbox=sandbox))
    if not asked:
        click.echo(f"The cut is applied. The class has: {', '.join(chosen_lessons(room))}.")
        click.echo(f"Made afresh: {', '.join(done) or 'none; to take in a correction, name it'}.")


@click.command()
@click.argument("name")
@click.argument("exercises", nargs=-1)
@click.option("--resit", metavar="TEST", help="Its marks replace those of TEST.")
@origin_option
def quiz(name: str, exercises: tuple[str, ...], resit: str | None, solutions: Path | None) -> None:
    """Add a supervised test, made of lessons' exercises with fresh numbers.

    An exercise goes by its name or its number. A resit that names none has its test's.

    \b
    Example: perceptron-course quiz midterm 2.1 perceptron_step 2.7
             perceptron-course quiz retake --resit midterm
    """
    from ..classroom.folder import Classroom

    if not (exercises or resit):
        raise click.UsageError(
            "Give the test's name and its exercises, as in: quiz midterm 2.1 2.2"
        )
    room = Classroom.open()

    from ..authoring.install import origin
    from ..authoring.quiz import add_test

    lessons, test = chosen(solutions or origin(room), ()), room.lesson(resit) if resit else ""
    with room.lock():
        click.echo("\n".join(add_test(room, lessons, name, list(exercises), test)))
    click.echo(f"Read source/{name}/{name}.ipynb, and mend its words if need be.")
    click.echo(f"To pack the paper: perceptron-course handout {name}")


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", metavar="[LESSON] [FILE]...", nargs=-1)
@click.option("--split", type=click.IntRange(1, 100), help="Write so many packets for assistants.")
@click.option("--to", type=_PATH, help="Where the packets go.  [default: packets]")
@click.option("--from", "back", is_flag=True, help="Take in the FILEs that assistants sent back.")
@click.option("--formgrader", is_flag=True, help="Open nbgrader's page. Takes Jupyter's options.")
@click.option("--port", type=click.IntRange(0, 65535), help="[default: any that is free]")
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
def mark(
    words: tuple[str, ...],
    split: int | None,
    to: Path | None,
    back: bool,
    formgrader: bool,
    port: int | None,
    no_browser: bool,
) -> None:
    """Mark answers by hand, alone or with assistants.

    \b
    Example: perceptron-course mark 01-neuron
             perceptron-course mark 01-neuron --split 3
             perceptron-course mark 01-neuron --from marks-1.json marks-2.json
    """
    from ..classroom.folder import Classroom
    from ..marks.marking import server

    if bool(split) + back + formgrader > 1 or (to and not split):
        raise click.UsageError("Give one of --split (with --to), --from and --formgrader.")
    if formgrader:
        options = [f"--port={port}"] * bool(port) + ["--no-browser"] * no_browser
        return server.formgrader(Classroom.open(), [*words, *options])
    if unknown := [word for word in words if word.startswith("-")]:
        raise click.UsageError(f"No such option: {unknown[0]}. Jupyter's go with --formgrader.")
    if split and not words:
        raise click.UsageError("Name the lesson, as in: mark 01-neuron --split 3")
    if bool(words[1:]) != back:
        raise click.UsageError("Name one lesson, and after --from the assistants' files.")
    if not (split or back):
        return server.serve(words[0] if words else "", port or 0, not no_browser)

    from ..marks.marking.packets import take_back, write_packets

    room = Classroom.open()
    lesson = room.lesson(words[0])
    if split:
        lines = write_packets(room, lesson, split, to or Path("packets"))
    else:
        lines = take_back(room, lesson, [Path(word) for word in words[1:]])
    click.echo("\n".join(lines))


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


COMMANDS = [demo, init, grade, update, quiz, mark, answers]
