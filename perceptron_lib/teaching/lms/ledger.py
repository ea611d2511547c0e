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
    # By the LMS's clock, as ISO without a zone:
    clock: str = ""  # when it was handed in
    after: str = ""  # when the attempt before was
    latest: str = ""  # the latest time that a worksheet has shown since the download
    until: str | None = None  # in a worksheet's row, an extension; "" if it cannot be read
    # By this computer's, in seconds since 1970:
    saved: float = 0  # the date of the download's file
    taken: float = 0  # when it was first taken in
    stamped: str = ""  # what was last written to timestamp.txt from `clock`
    status: str = ""  # Moodle's: submitted, reopened, draft, removed, foreign or unclear
    late: bool = False  # by the LMS's word
    folder: str = ""  # where Moodle expects the feedback
    digest: str = ""
    seen: list[str] = field(default_factory=list)  # digests of the attempts that are kept
    excused: bool = False  # an extension was given after it came, and so covers it
    overruled: bool = False  # a file from outside the LMS has taken this attempt's place

    def learn(self, other: "Receipt") -> None:
        """Add what a sheet's row, or another download, says of the sender."""
        self.name, self.email = other.name or self.name, other.email or self.email
        self.aliases = other.aliases or self.aliases


class Ledger:
    def __init__(self, room: Classroom, lesson: str) -> None:
        self._file = room.root / "term" / "lessons" / f"{lesson}.json"
        state = read_state(self._file)
        self.receipts: dict[str, Receipt] = {}
        for id, fields in state.get("receipts", {}).items():
            fields.pop("order", None)  # written by version 0.1.0
            self.receipts[id] = Receipt(**fields)
        self.downloads: list[str] = state.get("downloads", [])  # digests, oldest first
        # A number of days after the due date, or a moment in UTC.
        self.extensions: dict[str, float | str] = state.get("extensions", {})
        self.granted: dict[str, str] = state.get("granted", {})  # in Moodle: a row's `until`

    def save(self) -> None:
        state = {name: value for name, value in vars(self).items() if name != "_file"}
        write_whole(self._file, json.dumps(state, default=vars, sort_keys=True))


def read_state(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}
    except (ValueError, TypeError) as error:
        raise CourseError(f"{path} is damaged ({error}). Restore it from a backup.") from error
