"""Give a student a working copy of the course, and open it in JupyterLab.

It lies outside teaching/ because a handout, which has none, needs it.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from .checks.key import PUBLIC_FILE
from .language import EDITIONS, ENGLISH, language_of, later, speak, spoken, tr, with_country

PACKAGE = Path(__file__).resolve().parent
# The built course and start.py lie inside an installed package, and beside it in a clone.
PROJECT = PACKAGE / "project" if (PACKAGE / "project").is_dir() else PACKAGE.parent
_USAGE = later("""Usage: perceptron-course lab [DIR] [--language CODE] [JUPYTER_OPTIONS]

Copies the course to DIR (my-course) and opens it. Notebooks that are there are never replaced.
This is the students' handout. The instructor's commands need a clone of the course.""")


def main() -> None:
    """The `perceptron-course` command of a handout."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--language")
    options, args = parser.parse_known_args()
    speak(options.language or language_of(course_folder()) or ENGLISH)
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    if {"-h", "--help"} & set(args):
        return print(tr(_USAGE))
    if args[:1] != ["lab"]:
        sys.exit(tr(_USAGE))
    try:
        open_course(args[1:], options.language)
    except OSError as error:
        sys.exit(tr("Error: {error}", error=str(error)))


def open_course(args: Sequence[str], language: str | None = None) -> None:
    """`args` are the folder to work in, if any, and then Jupyter's options."""
    named = bool(args) and not args[0].startswith("-")
    folder = Path(args[0] if named else "my-course").resolve()
    if language and not named and language_of(folder) not in (None, language):
        folder = folder.with_name(f"{folder.name}-{language}")
    begun = language_of(folder)
    if language and begun not in (None, language):
        raise OSError(tr("{folder} holds another language. Name a new folder.", folder=str(folder)))
    speak(language or begun or language_of(course_folder()) or ENGLISH)
    copied = copy_course(course_folder(), folder, language or begun, insist=bool(language))
    print(
        tr(
            "Your work is in {folder} ({n} notebooks added). To stop, press Ctrl+C here.",
            folder=str(folder),
            n=copied,
        )
    )
    _translate_menus(folder / ".jupyter")
    serve("jupyterlab", folder, ["--LabApp.default_url=/lab/tree/index.ipynb", *args[named:]])


def _translate_menus(config: Path) -> None:
    """As a default for this folder only. A language chosen in JupyterLab's settings comes first."""
    if spoken() != ENGLISH:
        (config / "labconfig").mkdir(parents=True, exist_ok=True)
        (config / "labconfig" / "default_setting_overrides.json").write_text(json.dumps(menus()))
        paths = [str(config), os.environ.get("JUPYTER_CONFIG_PATH", "")]
        os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, paths))


def menus() -> dict[str, dict[str, str]]:
    """The setting that gives JupyterLab the reader's language."""
    return {"@jupyterlab/translation-extension:plugin": {"locale": with_country(spoken())}}


def course_folder() -> Path:
    return PROJECT / "course"


def edition(course: Path, language: str | None, insist: bool = True) -> list[Path]:
    """The folders that make up the course in a language. A file in the last counts."""
    if language and (translated := course / EDITIONS / language).is_dir():
        return [course, translated]
    if insist and language not in (None, language_of(course) or ENGLISH):
        raise OSError(
            tr("This copy of the course has no lessons in {language}.", language=language)
        )
    return [course]


def copy_course(
    course: Path, folder: Path, language: str | None = None, insist: bool = True
) -> int:
    """Copy what `folder` lacks. Only the checks, which hold no work, are ever replaced."""
    if folder.resolve().is_relative_to(course):
        raise OSError(
            tr(
                "{folder} is the course's own copy. Name another folder to work in.",
                folder=str(folder),
            )
        )
    copied, layers = 0, edition(course, language, insist)
    sources = {path.relative_to(top): path for top in layers for path in sorted(top.rglob("*"))}
    for relative, source in sources.items():
        target = folder / relative
        if relative.parts[0] == EDITIONS:
            continue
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
    prompt = "--ServerApp.kernel_websocket_connection_class=perceptron_lib.connection.Prompt"
    command = [sys.executable, "-P", "-m", app, "--ip=127.0.0.1", "--allow-root", prompt, *args]
    os.chdir(root)
    sys.stdout.flush()
    if sys.platform == "win32":
        sys.exit(subprocess.call(command))
    os.execv(sys.executable, command)


def activate() -> None:
    """Put this environment's programs on PATH, as activating it would: nbgrader runs alembic."""
    scripts = sysconfig.get_path("scripts")
    if os.environ.get("PATH", "").split(os.pathsep)[0] != scripts:
        os.environ["PATH"] = scripts + os.pathsep + os.environ.get("PATH", "")
