"""Keep a student's last attempt in `submitted/`, and the earlier ones in `attempts/`."""

import hashlib
import shutil
from collections.abc import Iterable
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Literal

from ..classroom.archives import File, safe_part
from ..classroom.folder import Classroom
from ..classroom.submission import RECEIPTS
from .blackboard import RECEIPT
from .downloads import Attempt
from .ledger import CANVAS, MOODLE, PLAIN, Ledger, Receipt

Change = Literal["new", "replaced", "unchanged", "outdated"]


def digest_of(files: Iterable[tuple[str, str]]) -> str:
    return hashlib.sha256(ascii(sorted(files)).encode()).hexdigest()


def _paths(attempt: Attempt) -> dict[str, File]:
    """Where each file goes: under a safe name of its own, and never one that nbgrader reads."""
    placed: dict[str, File] = {}
    is_file: dict[str, bool] = {}
    for parts, file in attempt.files:
        if parts is RECEIPT:
            placed[RECEIPT[0]] = file
            continue
        path = ""
        for depth, part in enumerate(map(safe_part, parts), 1):
            last = depth == len(parts)
            if part.startswith(".") or part.casefold() in RECEIPTS:
                part = f"_{part}"
            for name in (f"{n}-{part}" if n > 1 else part for n in count(1)):
                taken = is_file.get((path + name).casefold())
                if taken is None or not (taken or last):
                    break
            is_file[(path + name).casefold()] = last
            path += name + "/" * (not last)
        placed[path] = file
    return placed


def _work(files: dict[str, File]) -> str:
    return digest_of((path, file.digest) for path, file in files.items() if path != RECEIPT[0])


class History:
    """One student's attempts at one lesson."""

    def __init__(self, room: Classroom, lesson: str, student: str, ledger: Ledger) -> None:
        self.student, self.ledger = student, ledger
        self.current = room.folder("submitted", student, lesson)
        self.kept = room.folder("attempts", student, lesson)
        self.draft = room.root / "term" / "draft"

    def receive(self, history: list[Attempt], repeated: bool) -> Change:
        """Take in attempts, oldest first; `repeated` when this very download came before."""
        old = self.ledger.receipts.get(self.student)
        new, files = history[-1].receipt, _paths(history[-1])
        new.digest, new.seen = _work(files), old.seen if old else []
        for attempt in history[:-1]:
            self._keep(_paths(attempt), new.seen)
        there = self.current.exists()
        if old and there and self._is_older(new, old, repeated):
            self._keep(files, new.seen)
            return "unchanged" if new.digest == old.digest else "outdated"
        if old and there and old.system == new.system:
            if new.digest == old.digest:  # the files stay: the instructor may have mended them
                old.learn(new)
                old.folder, old.clock = new.folder, max(old.clock, new.clock)
                if new.system == CANVAS and not repeated:
                    old.late = new.late
                if new.saved > old.saved:
                    old.saved, old.latest = new.saved, ""
                return "unchanged"
            if new.system == MOODLE:
                new.after = old.clock or old.after
        changed = not there or self._on_disk() != new.digest
        if changed:
            self._put(files)
        if new.digest not in new.seen:
            new.seen.append(new.digest)
        if old and new.system == PLAIN != old.system:  # the LMS still has to get this mark
            new = replace(old, overruled=True, taken=new.taken) if changed else old
        self.ledger.receipts[self.student] = new
        return "new" if not there else "replaced" if changed else "unchanged"

    def _is_older(self, new: Receipt, old: Receipt, repeated: bool) -> bool:
        if new.digest == old.digest or self._on_disk() == new.digest:
            return False
        if repeated and new.digest in old.seen:
            return True
        if (time := new.clock or new.latest) and old.clock:
            return time < old.clock
        return old.system == new.system != PLAIN and new.saved < old.saved

    def _on_disk(self) -> str:
        files = {p.relative_to(self.current).as_posix(): p for p in self.current.rglob("*")}
        return digest_of(
            (name, hashlib.sha256(path.read_bytes()).hexdigest())
            for name, path in files.items()
            if path.is_file() and name not in (*RECEIPTS, *RECEIPT)
        )

    def _write_draft(self, files: dict[str, File]) -> None:
        shutil.rmtree(self.draft, ignore_errors=True)
        for name, file in files.items():
            (self.draft / name).parent.mkdir(parents=True, exist_ok=True)
            (self.draft / name).write_bytes(file.read())

    def _shelve(self, folder: Path) -> None:
        self.kept.mkdir(parents=True, exist_ok=True)
        places = (self.kept / str(n) for n in count(1))
        shutil.move(folder, next(place for place in places if not place.exists()))

    def _keep(self, files: dict[str, File], seen: list[str]) -> None:
        if (digest := _work(files)) not in seen:
            self._write_draft(files)
            self._shelve(self.draft)
            seen.append(digest)

    def _put(self, files: dict[str, File]) -> None:
        self._write_draft(files)
        if self.current.exists():
            self._shelve(self.current)
        self.current.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(self.draft, self.current)
