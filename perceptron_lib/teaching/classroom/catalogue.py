"""Which of the class's notebooks a file is a copy of."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from .folder import Classroom
from .master import Cell


class Outline:
    """What a copy of a notebook is likely to keep."""

    def __init__(self, cells: list[Cell]) -> None:
        text = "\n".join(cell.source for cell in cells)
        answers = [cell for cell in cells if cell.is_answer] or cells
        self.lines = {line.strip() for line in text.split("\n")} - {""}
        self.checked = set(re.findall(r"""^check\(["'](\w+)""", text, re.M))
        self.named = {cell.name for cell in cells} - {""}
        self.answers = {cell.name for cell in answers}
        self.defined = {n for c in answers for n in re.findall(r"^def (\w+)", c.source, re.M)}
        self.tests = {c.source for c in cells if c.is_graded and not c.is_answer} - {""}
        self.sources = {cell.source for cell in cells}

    def has_exercises_of(self, given: "Outline") -> bool:
        """It goes by the majority, since students copy cells from one lesson into the next."""
        if self.checked and given.checked:
            return len(self.checked & given.checked) >= len(self.checked - given.checked)
        if self.named & given.answers:
            return len(self.named & given.named) >= len(self.named - given.named)
        return bool(self.defined & given.defined or self.sources & given.tests)


@dataclass(frozen=True)
class Original:
    lesson: str
    title: str


class Catalogue:
    """The notebooks that a class hands out, for telling whether a file is `lesson`'s."""

    def __init__(self, room: Classroom, lesson: str) -> None:
        self.lesson = lesson
        self.outlines = {
            Original(name, path.stem): _outline(
                [room.folder("release", ".", name) / path.name, path]
            )
            for name in room.lessons()
            for path in sorted(room.folder("source", ".", name).glob("*.ipynb"))
        }

    def original(self, file: str, cells: list[Cell]) -> Original | None:
        """The notebook whose exercises these are. Among several, such as a test and its resit,
        the text decides, and after it the file's name."""
        copy, name = Outline(cells), PurePosixPath(file).name

        def likeness(original: Original) -> tuple[int, ...]:
            lines = self.outlines[original].lines
            named = len(original.title) if original.title in name else 0
            ours = original.lesson == self.lesson
            return len(lines & copy.lines), -len(lines - copy.lines), named, ours

        fitting = (each for each, given in self.outlines.items() if copy.has_exercises_of(given))
        return max(fitting, key=likeness, default=None)


def _outline(versions: Iterable[Path]) -> Outline:
    """Of the first that can be read: a half-written lesson must not hold up another."""
    for path in versions:
        try:
            cells = json.loads(path.read_bytes())["cells"]
            metas = [cell["metadata"].get("nbgrader", {}) for cell in cells]
            return Outline(
                [
                    Cell("", "".join(cell["source"]), name=meta.get("grade_id", ""), meta=meta)
                    for cell, meta in zip(cells, metas, strict=True)
                ]
            )
        except (OSError, ValueError, KeyError):
            continue
    return Outline([])
