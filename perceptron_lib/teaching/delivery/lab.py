"""Give a student a working copy of the course, and open it in JupyterLab."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from ...checks.key import PUBLIC_FILE
from ..classroom.folder import activate
from ..errors import CourseError

PACKAGE = Path(__file__).resolve().parents[2]
# The built course and start.py lie inside an installed package, and beside it in a clone.
PROJECT = PACKAGE / "project" if (PACKAGE / "project").is_dir() else PACKAGE.parent


def course_folder() -> Path:
    return PROJECT / "course"


def copy_course(course: Path, folder: Path) -> int:
    """Copy what `folder` lacks. Only the checks, which hold no work, are ever replaced."""
    if folder.resolve().is_relative_to(course):
        raise CourseError(f"{folder} is the course's own copy. Name another folder to work in.")
    copied = 0
    for source in sorted(course.rglob("*")):
        relative = source.relative_to(course)
        target = folder / relative
        if source.is_dir() or any(part.startswith((".", "__")) for part in relative.parts):
            continue
        new = not os.path.lexists(target)
        if new or (source.name == PUBLIC_FILE and _fits(source, target.parent)):
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
            copied += new and source.suffix == ".ipynb"
    return copied


def _fits(checks: Path, folder: Path) -> bool:
    """Checks that give out own numbers are of no use to a notebook from before they did."""
    call, name = b"my_numbers(", f"{folder.name}.ipynb"
    given, own = (
        p.read_bytes() if p.is_file() else b"" for p in (checks.with_name(name), folder / name)
    )
    return call in own or call not in given


def serve(app: str, root: Path, args: Sequence[str]) -> None:
    """Run a Jupyter application in `root`, on loopback and with its token, until it is stopped."""
    activate()
    command = [sys.executable, "-P", "-m", app, "--ip=127.0.0.1", "--allow-root", *args]
    os.chdir(root)
    if sys.platform == "win32":
        sys.exit(subprocess.call(command))
    sys.stdout.flush()
    os.execv(sys.executable, command)
