"""The instructor's own cut of the course: `cut.toml` in the class folder."""

import json
import tomllib
from dataclasses import asdict, dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any

from ...checks.key import PUBLIC_FILE
from ..errors import CourseError
from ..files import write_whole
from .folder import Classroom
from .names import nearest, resolve
from .supervised import supervised_tests

CUT_FILE = "cut.toml"
_APPLIED = "cut.applied.json"
_LISTS = ("lessons", "drop", "optional")


@dataclass
class Cut:
    """Lessons and exercises are as the instructor typed them."""

    lessons: list[str] = field(default_factory=list)
    drop: list[str] = field(default_factory=list)
    optional: list[str] = field(default_factory=list)
    points: dict[str, float] = field(default_factory=dict)

    def among(self, lessons: list[str]) -> list[str]:
        """Those of these lessons that it chooses."""
        try:
            return sorted({resolve(typed, lessons) for typed in self.lessons} or lessons)
        except CourseError as error:
            raise CourseError(f"{CUT_FILE}: {error}") from None


def read_cut(root: Path) -> Cut:
    path = root / CUT_FILE
    try:
        text = path.read_text(encoding="utf-8-sig") if path.is_file() else ""
        given = tomllib.loads(text, parse_float=Decimal)  # exercise 2.10 is not 2.1
    except ValueError as error:
        raise CourseError(f"{CUT_FILE} is not TOML in UTF-8: {error}.") from None
    points = given.pop("points", {})
    if not isinstance(points, dict) or points.keys() & _LISTS:
        raise CourseError(f"{CUT_FILE}: [points] comes last, with lines such as a_layer = 2.")
    for name in given.keys() - _LISTS:
        known = nearest(name, [*_LISTS, "points"])
        raise CourseError(f"{CUT_FILE} has no setting {name!r}. The nearest is {known}.")
    lists = {name: each if isinstance(each, list) else [each] for name, each in given.items()}
    typed = {name: sorted({str(each).strip() for each in lists[name]}) for name in lists}
    return Cut(**typed, points=_points(points))


def _points(table: dict[str, Any], before: str = "") -> dict[str, float]:
    found: dict[str, float] = {}
    for name, value in table.items():
        if isinstance(value, dict):  # to TOML, 2.1 without quotes is the entry 1 of a table 2
            found |= _points(value, f"{before}{name}.")
        elif type(value) in (int, Decimal) and 0 <= float(value) <= 1000:
            found[before + name] = float(value)
        else:
            raise CourseError(f"{CUT_FILE}: give {before}{name} a number from 0 to 1000, unquoted.")
    return found


def note_applied(room: Classroom, cut: Cut | None) -> None:
    """None while the lessons are being changed."""
    write_whole(room.keys / _APPLIED, json.dumps(cut and asdict(cut)))


def is_applied(room: Classroom, cut: Cut) -> bool:
    path = room.keys / _APPLIED
    return bool(asdict(cut) == (json.loads(path.read_bytes()) if path.is_file() else asdict(Cut())))


def applied_cut(room: Classroom) -> Cut:
    if not is_applied(room, cut := read_cut(room.root)):
        raise CourseError(f"{CUT_FILE} has changed. First apply it: perceptron-course update")
    return cut


def course_lessons(room: Classroom) -> list[str]:
    """The class's assignments, without supervised tests and ordinary nbgrader assignments."""
    names = sorted(set(room.lessons()) - supervised_tests(room).keys())
    return [name for name in names if (room.folder("source", ".", name) / PUBLIC_FILE).is_file()]


def chosen_lessons(room: Classroom) -> list[str]:
    """The lessons that this class's students get. Refuses a cut that is not applied."""
    return applied_cut(room).among(course_lessons(room))
