"""Pack all that a student needs into one zip, from a list of what may go in."""

import io
import json
import re
import zipfile
from collections.abc import Sequence
from pathlib import Path

from ...checks.key import PUBLIC_FILE
from ...data import files_to_pack
from ..classroom.cut import chosen_lessons
from ..classroom.folder import CONFIG_FILE, Classroom
from ..classroom.names import resolve
from ..classroom.release import current_master
from ..classroom.student_copy import check_unsolved
from ..classroom.supervised import supervised_tests
from ..errors import CourseError
from ..files import write_whole
from .lab import PACKAGE, PROJECT, course_folder

_TOP = "perceptron-course"
_ENVIRONMENT = ("start.py", "pyproject.toml", "environment.yml")
_LIBRARY = (".py", ".typed", ".js", ".css", ".html", ".j2", ".json", ".txt", ".md")
_README = """# The perceptron course

You need Python 3.11 or later and, the first time, the internet. Open a terminal in this folder:

    python start.py

On macOS and Linux the command may be `python3`; on Windows, `py`. The first start installs the
course into `.venv` and takes a few minutes. Then JupyterLab opens on the course's index.

Your work is saved in `my-course`. To add later lessons, unpack the new zip over this folder and
start again: nothing in `my-course` is replaced.

With conda instead: `conda env create -f environment.yml`, activate the environment that it
names, and run `perceptron-course lab`.
"""


def pack(typed: Sequence[str], target: Path | None) -> str:
    """Write the zip, and return what to tell the instructor."""
    if not Path(CONFIG_FILE).is_file():
        course = Path("course") if any(Path().glob(f"course/*/{PUBLIC_FILE}")) else course_folder()
        lessons = [key.parent.name for key in course.glob(f"*/{PUBLIC_FILE}")]
        names = sorted({resolve(name, lessons) for name in typed} or lessons)
        return _pack_course({name: course / name for name in names}, lessons, target)
    room = Classroom.open()
    lessons = chosen_lessons(room)
    names = sorted({*map(room.lesson, typed)} or lessons)
    if (tests := supervised_tests(room).keys() & names) and len(names) > 1:
        raise CourseError(f"{min(tests)} is a supervised test. Give it a handout of its own.")
    for name in names:
        current_master(room, name)  # brings release/ up to date
    folders = {name: room.folder("release", ".", name) for name in names}
    if tests:
        return _pack_paper(folders[names[0]], target)
    return _pack_course(folders, lessons, target)


def _pack_course(folders: dict[str, Path], lessons: list[str], target: Path | None) -> str:
    files = {name: (PROJECT / name).read_bytes() for name in _ENVIRONMENT}
    files["README.md"] = _README.encode()
    files |= _library(PACKAGE)
    files |= {f"perceptron_lib/{path}": content for path, content in files_to_pack().items()}
    files["course/index.ipynb"] = _index(list(folders), lessons)
    for name, folder in folders.items():
        files |= {f"course/{name}/{path}": data for path, data in _lesson(folder).items()}
    target = _write(_TOP, files, target)
    return f"Wrote {target}: {', '.join(folders)}.\nStudents unpack it and run: python start.py"


def _pack_paper(folder: Path, target: Path | None) -> str:
    files = _lesson(folder) | _library(PACKAGE / "checks")
    files["perceptron_lib/__init__.py"] = (
        b'"""Only the checks: this hides an installed library."""\n'
    )
    target = _write(folder.name, files, target)
    return f"Wrote {target}.\nIn the room, students unpack it and open {folder.name}.ipynb."


def _library(folder: Path) -> dict[str, bytes]:
    return {
        path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes()
        for path in _visible(folder)
        if path.suffix in _LIBRARY and not path.is_relative_to(PACKAGE / "project")
    }


def _write(top: str, files: dict[str, bytes], target: Path | None) -> Path:
    target = target or Path(f"{top}.zip")
    if target.suffix.lower() != ".zip" or (target.exists() and not _is_handout(target)):
        raise CourseError(f"Give --to a new name that ends in .zip: {target} is no handout.")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.comment = _TOP.encode()
        for name, data in sorted(files.items()):
            member = zipfile.ZipInfo(f"{top}/{name}")  # undated: the same course, the same bytes
            member.external_attr = 0o100644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    write_whole(target, packed.getvalue())
    return target


def _is_handout(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return archive.comment == _TOP.encode() or f"{_TOP}/start.py" in archive.namelist()


def _visible(folder: Path) -> list[Path]:
    """The files below a folder, but no hidden ones, and no links, which could lead anywhere."""
    return [
        path
        for path in folder.rglob("*")
        if path.is_file()
        and path.resolve() == folder.resolve() / path.relative_to(folder)
        and not any(p.startswith(".") or p == "__pycache__" for p in path.relative_to(folder).parts)
    ]


def _lesson(folder: Path) -> dict[str, bytes]:
    files = {path.relative_to(folder).as_posix(): path for path in _visible(folder)}
    if PUBLIC_FILE in files:  # else an instructor's own assignment, of which nbgrader releases all
        allowed = (f"{folder.name}.ipynb", PUBLIC_FILE)
        files = {n: path for n, path in files.items() if n in allowed or n.startswith("files/")}
    if not files:
        raise CourseError(f"{folder} is empty. Run: nbgrader generate_assignment {folder.name}")
    for path in files.values():
        if path.suffix == ".ipynb":
            check_unsolved(path)
    return {name: path.read_bytes() for name, path in files.items()}


def _index(packed: list[str], chosen: list[str]) -> bytes:
    """The course's index: a row for each lesson of the class, and links to those in the zip."""
    notebook = json.loads((course_folder() / "index.ipynb").read_bytes())
    link = r"\[([^]]*)\]\(([^/)]+)/\2\.ipynb\)"
    for cell in notebook["cells"]:
        text = "".join(cell["source"])
        text = re.sub(rf"(?m)^\| *{link}.*\n?", lambda m: m[0] * (m[2] in packed + chosen), text)
        cell["source"] = re.sub(link, lambda m: m[0 if m[2] in packed else 1], text)
    return json.dumps(notebook, ensure_ascii=False, indent=1).encode()
