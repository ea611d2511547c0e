"""Make the students' copy of the course from `solutions/`."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from ...checks.key import PUBLIC_FILE, dump_keys
from ..classroom.student_copy import released
from ..errors import CourseError
from .keys import public_key
from .lesson import Lesson, as_notebook, find_lessons, read_cells

SAMPLE = Path(__file__).with_name("sample")


def check_name(name: str) -> None:
    if not name.replace("-", "").replace("_", "").isalnum() or len(name) > 60:
        raise CourseError("Give a name of up to 60 letters, digits and dashes, as in 07-voting.")


def start_lesson(solutions: Path, name: str) -> Path:
    """Copy the sample under a new name."""
    check_name(name)
    if (folder := solutions / name).exists():
        raise CourseError(f"{folder} exists already. Choose another name.")
    folder.mkdir(parents=True)
    for file in SAMPLE.glob("*/*.*"):
        (folder / file.name.replace(file.parent.name, name)).write_bytes(file.read_bytes())
    return folder


def notebook_bytes(notebook: NotebookNode) -> bytes:
    return f"{nbformat.writes(notebook)}\n".encode()


def companions(lesson: Lesson, salt: str = "") -> dict[str, bytes]:
    """The files that lie beside a lesson's notebook: its public key, and its `files/`."""
    keys = [replace(public_key(lesson, name), salt=salt) for name in lesson.exercises]
    outline = [vars(entry) for entry in lesson.outline.values()]
    public = dump_keys(keys, lesson=lesson.name, outline=outline)
    return {PUBLIC_FILE: public.encode(), **lesson_files(lesson)}


def lesson_files(lesson: Lesson) -> dict[str, bytes]:
    files = sorted(path for path in lesson.folder.glob("files/**/*") if path.is_file())
    return {path.relative_to(lesson.folder).as_posix(): path.read_bytes() for path in files}


def check_names(lessons: list[Lesson]) -> None:
    """Refuse an exercise's name that another lesson has, unless `new` gave it to both."""
    sample = find_lessons(SAMPLE)[0]
    samples = sample.answers | sample.written
    owners: defaultdict[str, list[str]] = defaultdict(list)
    for lesson in find_lessons(lessons[0].folder.parent) if lessons else []:
        with suppress(CourseError):  # it is reported when that lesson is built
            for name in (lesson.answers | lesson.written).keys() - samples:
                owners[name].append(lesson.name)
    for name, sharing in sorted(owners.items()):
        if len(sharing) > 1 and any(lesson.name in sharing for lesson in lessons):
            raise CourseError(
                f"{' and '.join(sharing)} each have an exercise called {name}. Rename it in one, "
                "so that work handed in for the wrong lesson is noticed."
            )


def build(lessons: list[Lesson], course: Path, *, check: bool, whole: bool) -> list[Path]:
    """Bring `course` up to date, or with `check` only look. Returns the files that differed."""
    check_names(lessons)
    files: dict[Path, bytes | None] = {}
    if whole:  # what a removed lesson left behind goes too
        for key in course.glob(f"*/{PUBLIC_FILE}"):
            files |= {key: None, key.with_name(f"{key.parent.name}.ipynb"): None}
    if (index := lessons[0].folder.parent / "index.md").is_file():
        files[course / "index.ipynb"] = notebook_bytes(as_notebook(read_cells(index)))
    for lesson in lessons:
        made = {f"{lesson.name}.ipynb": notebook_bytes(released(lesson.notebook))}
        files |= {course / lesson.name / n: data for n, data in (made | companions(lesson)).items()}
    stale = [p for p, data in files.items() if not p.is_file() or p.read_bytes() != data]
    for path in [] if check else stale:
        if (data := files[path]) is not None:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        else:
            path.unlink(missing_ok=True)
    return stale
