"""What the class folder remembers of a lesson besides marks: where work came from, extensions."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..classroom.folder import Classroom
from ..errors import CourseError
from ..files import write_whole

MOODLE, CANVAS, BLACKBOARD, PLAIN = "Moodle", "Canvas", "Blackboard", "plain"


@dataclass
class Receipt:
    """What a download said of one attempt."""

    system: str
    key: str  # Moodle's participant, Canvas's user, Blackboard's login, or a file's name
    name: str = ""
    email: str = ""
    aliases: list[str] = field(default_factory=list)
    order: int = 0  # a later attempt has a greater one; 0 where the download does not tell
    clock: str = ""  # when it was handed in by the LMS's clock, as ISO without a zone
    after: str = ""  # the clock of the attempt before: a sheet that shows it is out of date
    stamped: str = ""  # what was last written to timestamp.txt from `clock`
    late: bool = False  # Canvas's flag
    folder: str = ""  # where Moodle expects the feedback
    digest: str = ""
    seen: list[str] = field(default_factory=list)  # digests of the attempts that are kept
    overruled: bool = False  # a file from outside the LMS has taken this attempt's place


class Ledger:
    def __init__(self, room: Classroom, lesson: str) -> None:
        self._file = room.root / "term" / "lessons" / f"{lesson}.json"
        state = read_state(self._file)
        self.receipts = {id: Receipt(**r) for id, r in state.get("receipts", {}).items()}
        self.downloads: list[str] = state.get("downloads", [])  # digests, oldest first
        # A number of days after the due date, or a moment in UTC.
        self.extensions: dict[str, float | str] = state.get("extensions", {})

    def save(self) -> None:
        receipts = {id: vars(receipt) for id, receipt in self.receipts.items()}
        state = {"receipts": receipts, "downloads": self.downloads, "extensions": self.extensions}
        write_state(self._file, state)


def read_state(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}
    except (ValueError, TypeError) as error:
        raise CourseError(f"{path} is damaged ({error}). Restore it from a backup.") from error


def write_state(path: Path, state: dict[str, Any]) -> None:
    text = json.dumps(state, sort_keys=True)
    if not path.is_file() or path.read_text() != text:
        write_whole(path, text)
