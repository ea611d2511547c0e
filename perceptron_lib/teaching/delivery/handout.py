"""Pack all that a student needs into one zip, from a list of what may go in."""

import io
import re
import tomllib
import zipfile
from collections.abc import Sequence
from pathlib import Path

from ...language import EDITIONS, later, speaking, tr, with_country
from ...launcher import PROJECT
from .. import __version__
from ..errors import CourseError
from ..files import write_whole
from .packing import Files, checks_part, choose_each, students_part

_TOP = "perceptron-course"
_PACKAGES = ("anywidget", "ipywidgets", "jupyterlab", "matplotlib", "numpy", "pillow")
TEMPLATES = Path(__file__).with_name("handout_files")
_README = later("""# The perceptron course

You need Python 3.11 or later and, the first time, the internet. Open a terminal in this folder:

    python start.py

On macOS and Linux the command may be `python3`; on Windows, `py`. The first start installs the
course into `.venv` and takes a minute or two. Then JupyterLab opens on the course's index.

Your work is saved in `my-course`. To add later lessons, unpack the new zip over this folder and
start again: nothing in `my-course` is replaced.

With conda instead: `conda env create -f environment.yml`, activate the environment that it
names, and run `perceptron-course lab`.""")


def pack(typed: Sequence[str], target: Path | None, languages: Sequence[str] = ()) -> str:
    """Write the zip, and return what to tell the instructor."""
    choice, *others = choose_each(typed, languages, allow_test=True)
    if choice.supervised:
        [(name, files)] = choice.lessons.items()
        target = _write(name, files | checks_part(), target)
        return f"Wrote {target}.\nIn the room, students unpack it and open {name}.ipynb."
    files = _environment([each.language for each in (choice, *others)]) | students_part()
    files |= {f"course/{path}": content for path, content in choice.files().items()}
    for other in others:
        own = other.files().items() - choice.files().items()
        files |= {f"course/{EDITIONS}/{other.language}/{path}": content for path, content in own}
    target = _write(_TOP, files, target)
    names = ", ".join(choice.lessons)
    return f"Wrote {target}: {names}.\nStudents unpack it and run: python start.py"


def _environment(languages: list[str]) -> Files:
    """What installs the student's packages, in the versions that the project asks for."""
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]
    menus = (f"jupyterlab-language-pack-{with_country(each)}" for each in languages)
    wanted = {*_PACKAGES, *(name.lower().replace("_", "-") for name in menus)}
    needs = [need for need in project["dependencies"] if re.split("[<>=]", need)[0] in wanted]
    by_conda = (need for need in needs if "language-pack" not in need)  # pip then adds the packs
    values = {
        "version": __version__,
        "python": project["requires-python"],
        "pip": needs,
        "conda": "\n  - ".join(by_conda).replace("matplotlib", "matplotlib-base"),
    }
    files = {"start.py": (PROJECT / "start.py").read_bytes()}
    for language in languages:
        with speaking(language):
            more = [
                tr("For this language, run: `python start.py --language {code}`", code=language)
            ]
            text = "\n\n".join([tr(_README), *more * (len(languages) > 1)])
        files["README.md" if language == languages[0] else f"README.{language}.md"] = (
            f"{text}\n".encode()
        )
    return files | {
        path.stem: path.read_text("utf-8").format_map(values).encode()
        for path in TEMPLATES.glob("*.txt")
    }


def _write(top: str, files: Files, target: Path | None) -> Path:
    target = target or Path(f"{top}.zip")
    if target.suffix.lower() != ".zip" or (target.exists() and not _is_handout(target)):
        raise CourseError(f"Give --to a new name that ends in .zip: {target} is no handout.")
    write_whole(target, zipped({f"{top}/{name}": data for name, data in files.items()}))
    return target


def zipped(files: Files) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.comment = _TOP.encode()
        for name, data in sorted(files.items()):
            member = zipfile.ZipInfo(name)  # undated: the same course, the same bytes
            member.external_attr = 0o100644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _is_handout(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return archive.comment == _TOP.encode() or f"{_TOP}/start.py" in archive.namelist()
