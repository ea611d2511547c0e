"""Which of a class's assignments are supervised tests, and which of those are resits."""

import json
from dataclasses import asdict, dataclass

from ..files import write_whole
from .folder import Classroom

_FILE = "supervised.tests.json"


@dataclass
class SupervisedTest:
    exercises: list[str]  # each as LESSON/NAME
    resit_of: str = ""


def supervised_tests(room: Classroom) -> dict[str, SupervisedTest]:
    """In the order in which they were made."""
    path, present = room.keys / _FILE, room.lessons()
    stored = json.loads(path.read_bytes()) if path.is_file() else {}
    return {name: SupervisedTest(**fields) for name, fields in stored.items() if name in present}


def note_test(room: Classroom, name: str, test: SupervisedTest) -> None:
    tests = supervised_tests(room) | {name: test}
    write_whole(room.keys / _FILE, json.dumps({n: asdict(each) for n, each in tests.items()}))


def resits(room: Classroom, name: str) -> list[str]:
    """Those resits of a test that somebody has sat, oldest first."""
    tests = supervised_tests(room)
    return [n for n, test in tests.items() if test.resit_of == name and room.submitters(n)]
