"""One student's notebook, signed and solved: what their marks were compared with."""

import json
from pathlib import Path

import nbformat

from ...checks.key import load_keys
from ..classroom.folder import Classroom
from ..classroom.master import SIGNATURE_CELL
from ..classroom.release import current_master
from ..errors import CourseError
from ..files import write_whole
from .build import notebook_bytes
from .examples import filled, returning, typed


def write_answers(room: Classroom, lesson: str, signature: str, target: Path) -> None:
    hidden, file = room.keys / f"{lesson}.json", f"{lesson}.ipynb"
    if not hidden.is_file():
        raise CourseError(
            f"{lesson} is the same for everybody. Its answers are in source/{lesson}."
        )
    current_master(room, lesson)  # brings release/ up to date
    source = nbformat.read(room.folder("source", ".", lesson) / file, 4)
    metas = ((cell.metadata.get("nbgrader", {}), cell) for cell in source.cells)
    answers = {meta.grade_id: typed(cell.source) for meta, cell in metas if meta.get("solution")}
    for name, values in json.loads(hidden.read_bytes()).get("solved", {}).items():
        answers[name] = returning(name, values[load_keys(hidden)[name].variant(signature)])
    answers[SIGNATURE_CELL] = f"student({json.dumps(signature, ensure_ascii=False)})"
    notebook = filled(nbformat.read(room.folder("release", ".", lesson) / file, 4), answers)
    notebook.metadata["model_answers"] = True
    if target.exists() and b'"model_answers"' not in target.read_bytes():
        raise CourseError(f"{target} exists already, and may hold work. Give --to another name.")
    if target.resolve().is_relative_to(room.folder("release", ".", lesson).parent.resolve()):
        raise CourseError(f"{target} would be handed out to the class. Give --to another place.")
    write_whole(target, notebook_bytes(notebook))
