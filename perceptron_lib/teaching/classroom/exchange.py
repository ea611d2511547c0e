"""nbgrader's exchange on a shared server, where students write into it themselves."""

import os
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, BinaryIO

from nbgrader.exchange.default import ExchangeCollect, ExchangeReleaseFeedback
from nbgrader.utils import notebook_hash, parse_utc

from ..errors import CourseError
from ..files import write_whole
from .clock import STAMP, utc
from .folder import Classroom
from .names import matching

_COPYING = timedelta(minutes=1)  # `submit` notes the time first, and then copies


def _from_student(path: str) -> bool:
    return sys.platform != "win32" and os.lstat(path).st_uid not in (0, os.getuid())


def _own_files(top: str) -> Iterator[tuple[Path, os.stat_result, BinaryIO]]:
    """The plain files that the folder's owner wrote. No link is followed, even in a race."""
    owner = os.lstat(top).st_uid
    with suppress(OSError):
        for folder, _, names, handle in os.fwalk(top):
            for name in names:
                flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
                with (
                    suppress(OSError),
                    os.fdopen(os.open(name, flags, dir_fd=handle), "rb") as file,
                ):
                    about = os.fstat(file.fileno())
                    if stat.S_ISREG(about.st_mode) and about.st_uid == owner:
                        yield Path(folder, name).relative_to(top), about, file


class Collect(ExchangeCollect):  # type: ignore[misc]
    """nbgrader's own believes the name and time that a submission claims, and follows its links
    with the instructor's rights: a link to the source would come back as the student's answers."""

    def _path_to_record(self, path: str) -> Any:
        if not _from_student(path):
            return super()._path_to_record(path)
        import pwd

        name, about = Path(path).name, os.lstat(path)
        student, _, claimed = name.rsplit("+", 3)[:3]
        with suppress(KeyError):
            if self.check_owner and (owner := pwd.getpwuid(about.st_uid).pw_name) != student:
                self.log.warning("%r was written by %s, and counts as theirs.", name, owner)
                student = owner
        # Nobody can set the time at which a file last changed.
        changed = max([about.st_ctime, *(file.st_ctime for _, file, _ in _own_files(path))])
        time = utc(datetime.fromtimestamp(changed, UTC))
        with suppress(ValueError, OverflowError):
            if abs(parse_utc(claimed) - time) < _COPYING:
                return {"username": student, "filename": name, "timestamp": parse_utc(claimed)}
        self.log.warning("%r was last changed at %s UTC, which counts as its time.", name, time)
        return {"username": student, "filename": name, "timestamp": time}

    def do_copy(self, src: str, dest: str, log: Any = None) -> None:
        if not _from_student(src):
            super().do_copy(src, dest, log)
            return
        record = next(r for r in self.src_records if r["filename"] == Path(src).name)
        room = 1000 * self.coursedir.max_dir_size - 1000
        with tempfile.TemporaryDirectory() as scratch:
            for name, about, file in _own_files(src):
                if about.st_size > room:
                    self.log.warning("%r of %s is too large to collect.", name, record["username"])
                elif name.parts[0] != "timestamp.txt":
                    (scratch / name).parent.mkdir(parents=True, exist_ok=True)
                    room -= (scratch / name).write_bytes(file.read(about.st_size))
            Path(scratch, "timestamp.txt").write_text(record["timestamp"].strftime(STAMP))
            super().do_copy(scratch, dest, log)


class ReleaseFeedback(ExchangeReleaseFeedback):  # type: ignore[misc]
    """nbgrader's own copies the pages as they were last written, and succeeds with none."""

    def start(self) -> None:
        if not Path(self.root).is_dir():
            self.fail(
                f"Nothing was released: there is no exchange in {self.root}.\n"
                "To return the feedback through an LMS, run:\n"
                f"perceptron-course export {self.coursedir.assignment_id}"
            )
        try:
            super().start()
        except CourseError as error:
            self.fail(str(error))

    def refresh(self, room: Classroom, lesson: str) -> None:
        """Write the pages from the gradebook, and remove those of work that is not graded."""
        raise NotImplementedError

    def copy_files(self) -> None:
        room, wanted = Classroom(self.coursedir, self.config), self.coursedir.assignment_id
        with room.lock():
            if not sum(self._release(room, lesson) for lesson in matching(wanted, room.lessons())):
                self.fail(
                    f"There is no feedback to release. First: perceptron-course grade {wanted}"
                )

    def _release(self, room: Classroom, lesson: str) -> int:
        """Returns how many students got their feedback."""
        self.refresh(room, lesson)
        released = 0
        for student in room.chosen(lesson):
            folder = room.folder("feedback", student, lesson)
            if not (pages := list(folder.glob("*.html"))):
                self.log.warning("Nothing for %r, whose work is not graded yet.", student)
            for page in pages:
                secret = (folder / "submission_secret.txt").read_text(errors="replace")
                name = notebook_hash(secret=secret or "-", notebook_id=page.stem)
                write_whole(Path(self.dest_path, f"{name}.html"), page.read_bytes())
            released += bool(pages)
        self.log.info("%s: feedback released to %d.", lesson, released)
        return released
