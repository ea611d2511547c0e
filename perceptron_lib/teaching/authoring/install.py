"""Put lessons into a class folder: `init` for a new class, `update` after a correction."""

import json
import secrets
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from ...checks.key import dump_keys, load_keys
from ...checks.values import digest
from .. import classroom
from ..classroom.folder import CONFIG_FILE, Classroom
from ..classroom.release import current_master
from ..errors import CourseError
from ..files import write_whole
from ..grading.flow import Flow
from ..grading.statements import split
from .build import check_names, companions, notebook_bytes
from .keys import hidden_key, variants
from .lesson import Lesson


def init(root: Path, lessons: list[Lesson]) -> tuple[Classroom, list[str]]:
    """Make the class, or add to it the lessons that it lacks. Returns their names too."""
    if not (root / CONFIG_FILE).is_file():
        if root.is_dir() and any(root.iterdir()):
            raise CourseError(f"{root} is not empty. Name a new folder for the class.")
        root.mkdir(parents=True, exist_ok=True)
        root.chmod(0o700)  # on a shared server, students have accounts too
        template = files(classroom) / f"{CONFIG_FILE}.txt"
        write_whole(root / CONFIG_FILE, template.read_bytes())
    room = Classroom.open(root)
    with room.lock():
        new = [lesson for lesson in lessons if lesson.name not in room.lessons()]
        check_names(new)
        with ThreadPoolExecutor() as pool:  # a new gradebook waits seconds for alembic
            gradebook = pool.submit(lambda: room.gradebook().close())
            for lesson in new:
                install(room, lesson)
        gradebook.result()
        for lesson in new:
            current_master(room, lesson.name)
        (room.root / room.coursedir.submitted_directory).mkdir(exist_ok=True)
    return room, [lesson.name for lesson in new]


def origin(room: Classroom) -> Path:
    """The solutions folder from which this class was last given a lesson."""
    path = room.keys / "solutions.txt"
    return Path(path.read_text(encoding="utf-8") if path.is_file() else "solutions")


def install(room: Classroom, lesson: Lesson) -> Path | None:
    """Write the lesson's source and hidden cases. Returns where any edits were kept."""
    room.keys.mkdir(mode=0o700, exist_ok=True)
    if not (secret_file := room.keys / "secret").is_file():
        write_whole(secret_file, secrets.token_hex())
    secret = secret_file.read_text(encoding="utf-8")
    notebook = f"{lesson.name}.ipynb"
    salt = digest(["salt", secret])
    made = companions(lesson, salt) | {notebook: notebook_bytes(lesson.notebook)}
    own = [name for name, exercise in lesson.exercises.items() if exercise.numbers]
    hidden = dump_keys(
        [replace(hidden_key(lesson, name, secret), salt=salt) for name in lesson.exercises],
        solved={name: [each.answer for each in variants(lesson, name)] for name in own},
        former=_former(room, lesson, own),
        references=_references(lesson),
        alone=[name for name, exercise in lesson.exercises.items() if exercise.alone],
    )
    source, backup = room.folder("source", ".", lesson.name), None
    installed = room.keys / f"{lesson.name}.installed.ipynb"
    was, now = (path.is_file() and path.read_bytes() for path in (installed, source / notebook))
    written = made[notebook]
    if now and now != was:  # edited in the class folder
        if written == was:
            del made[notebook]
        else:
            backup = room.root / "replaced" / f"{lesson.name}-{secrets.token_hex(3)}.ipynb"
            write_whole(backup, now)
    write_whole(room.keys / f"{lesson.name}.json", hidden)
    write_whole(room.keys / "solutions.txt", str(lesson.folder.parent.resolve()))
    for name, data in made.items():
        write_whole(source / name, data)
    write_whole(installed, written)
    return backup


def _former(room: Classroom, lesson: Lesson, own: list[str]) -> dict[str, Any]:
    """The keys for the numbers of earlier handouts, newest first: students may still have those."""
    if not (path := room.keys / f"{lesson.name}.json").is_file():
        return {}
    former: dict[str, Any] = json.loads(path.read_bytes()).get("former", {})
    for name, key in load_keys(path).items():
        now = [each.fields["numbers"] for each in variants(lesson, name)] if name in own else None
        if now and now != [each["numbers"] for each in key.variants]:
            former[name] = [asdict(key), *former.get(name, [])]
    return former


def _references(lesson: Lesson) -> dict[str, str]:
    """For each exercise, just the code that its reference answer needs."""
    code = [each for source in (lesson.given, *lesson.answers.values()) for each in split(source)]
    flow = Flow(code)
    return {
        name: "\n".join(each.text for each in code if each.changes & flow.behind({name}))
        for name in lesson.exercises
    }
