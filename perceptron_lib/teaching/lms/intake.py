"""Take a download into `submitted/`: the last attempt counts, and earlier ones are kept."""

import hashlib
import shutil
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import count
from pathlib import Path

from ..classroom.archives import MAX_FILE_BYTES, File, open_download, safe_part
from ..classroom.catalogue import Catalogue
from ..classroom.folder import Classroom
from ..classroom.submission import RECEIPTS, check_download
from ..errors import CourseError
from ..files import write_whole
from .layouts import RECEIPT, Attempt, Attempts, by_owner, recognise
from .ledger import MOODLE, PLAIN, Ledger, Receipt
from .matching import attempts_folder, by_label, check_belongs, join, learn
from .people import Index, Register, listing
from .sheets import Sheet, read_sheet
from .tables import squash


def take_in(room: Classroom, lesson: str, source: Path, sheet: Path | None = None) -> list[str]:
    """Put each student's last attempt into the class folder. Returns lines to print."""
    place, submitted = source.resolve(), room.folder("submitted", "_", lesson).parents[1].resolve()
    if submitted.is_relative_to(place) or place.is_relative_to(submitted):
        raise CourseError(
            f"{source} holds the class's own files. Name the download, or leave out --from to "
            "grade what is already in submitted/."
        )
    worksheet = read_sheet(sheet) if sheet else None
    with room.lock(), open_download(source) as files:
        check_download(source, files, Catalogue(room, lesson))
        download = _digest((file.name, file.digest) for file in files)  # reads all, writes nothing
        system, attempts, left = _sort(room, lesson, files)
        ledger = Ledger(room, lesson)
        before = set(Register(room).people) if system == PLAIN else set()
        students, lines = _find_students(room, lesson, ledger, system, attempts, worksheet)
        if before and (added := set(students.values()) - before):
            lines.append(f"New to the class, under their files' names: {listing(added)}.")
        news: dict[str, list[str]] = defaultdict(list)
        for key, history in attempts.items():
            shelf = Shelf(room, lesson, students[key], ledger)
            news[shelf.receive(history, download in ledger.downloads)].append(students[key])
        if download not in ledger.downloads:
            ledger.downloads.append(download)
        ledger.save()
        lines += _guests(room, system, [students[key] for key in attempts], ledger)
        lines += _set_aside(room, lesson, left)
        lines += [f"Too large to unpack: {f.name!r}" for f in files if f.size > MAX_FILE_BYTES]
    counts = ", ".join(f"{len(ids)} {what}" for what, ids in sorted(news.items()))
    kind = "Files named after students" if system == PLAIN else f"{system} download"
    if news["replaced"]:
        lines.append(f"New attempts (earlier ones are in attempts/): {listing(news['replaced'])}.")
    if news["out of date"]:
        lines.append(
            f"A later attempt was taken in before, and stays: {listing(news['out of date'])}."
        )
    return [f"{kind}: {counts or 'nothing taken in'}.", *lines]


def _sort(room: Classroom, lesson: str, files: list[File]) -> tuple[str, Attempts, list[File]]:
    given = {path.name for path in room.folder("source", ".", lesson).iterdir()}
    system, attempts, left = recognise(files, given)
    if system == PLAIN:
        register = Register(room)
        everyone = Index(register.people.values())
        members = Index(register.people[id] for id in register.people.keys() - register.guests)

        def known(label: str) -> str:
            exact = everyone.find("id", label) or everyone.find("alias", label)
            exact = exact or everyone.by_name(label)
            return min(exact) if len(exact) == 1 else by_label(members, label)

        def is_new(label: str) -> bool:
            """Without a roster, a surname in use may be that student's, or a newcomer's."""
            in_use = everyone.by_name(label) or everyone.find("surname", squash(label))
            return not register.roster and not in_use

        attempts, left = by_owner(files, lesson, known, is_new)
    return system, attempts, left


def _find_students(
    room: Classroom,
    lesson: str,
    ledger: Ledger,
    system: str,
    attempts: Attempts,
    sheet: Sheet | None,
) -> tuple[dict[str, str], list[str]]:
    senders = {key: history[-1].receipt for key, history in attempts.items()}
    earlier = {r.key: r for r in ledger.receipts.values() if r.system == system}
    if system == MOODLE and not senders.keys() & earlier.keys():
        # The same people under new numbers: the download is of another Moodle assignment.
        names = [{squash(r.name) for r in group.values()} for group in (senders, earlier)]
        if len(names[0] & names[1]) > max(1, len(senders) / 2):
            for receipt in earlier.values():
                receipt.system = PLAIN
    if sheet and sheet.system != system:
        raise CourseError(f"{sheet.table.path} is {sheet.system}'s, but the download is not.")
    if sheet:
        check_belongs(sheet, lesson, senders)
    rows = sheet.senders if sheet else {}
    for key, sender in senders.items():
        if known := rows.get(key) or earlier.get(key):
            learn(sender, known)
        if key in rows:
            sender.clock = rows[key].clock
    return join(room, lesson, ledger, system, rows | senders, set(senders))


def _digest(files: Iterable[tuple[str, str]]) -> str:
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
    return _digest((path, file.digest) for path, file in files.items() if path != RECEIPT[0])


class Shelf:
    """One student's attempts at one lesson."""

    def __init__(self, room: Classroom, lesson: str, student: str, ledger: Ledger) -> None:
        self.student, self.ledger = student, ledger
        self.current = room.folder("submitted", student, lesson)
        self.kept = attempts_folder(room, student, lesson)
        self.draft = room.root / "term" / "draft"

    def receive(self, history: list[Attempt], repeated: bool) -> str:
        """Take in attempts, oldest first; `repeated` when this very download came before."""
        old = self.ledger.receipts.get(self.student)
        new, files = history[-1].receipt, _paths(history[-1])
        new.digest, new.seen = _work(files), old.seen if old else []
        for attempt in history[:-1]:
            self._keep(_paths(attempt), new.seen)
        there = self.current.exists()
        if old and there:
            same_system = old.system == new.system
            if same_system:
                learn(old, new)
            if self._is_older(new, old, repeated):
                self._keep(files, new.seen)
                return "unchanged" if new.digest == old.digest else "out of date"
            if same_system and new.digest == old.digest:  # the instructor may have mended it since
                if not repeated:
                    old.order, old.late = new.order, new.late
                if new.clock > max(old.clock, old.after):
                    old.clock = new.clock
                return "unchanged"
            if same_system and new.system == MOODLE:
                new.after = old.clock or old.after
                new.clock = new.clock if new.clock > new.after else ""
        changed = not there or self._on_disk() != new.digest
        if changed:
            self._put(files)
        if new.digest not in new.seen:
            new.seen.append(new.digest)
        if old and new.system == PLAIN != old.system:  # the LMS still has to get this mark
            new = replace(old, overruled=old.overruled or changed, seen=new.seen)
        self.ledger.receipts[self.student] = new
        return "new" if not there else "replaced" if changed else "unchanged"

    def _is_older(self, new: Receipt, old: Receipt, repeated: bool) -> bool:
        if old.system == new.system and new.order and old.order:
            return new.order < old.order
        if new.digest == old.digest or self._on_disk() == new.digest:
            return False
        return (repeated and new.digest in old.seen) or "" < new.clock < old.clock

    def _on_disk(self) -> str:
        files = {p.relative_to(self.current).as_posix(): p for p in self.current.rglob("*")}
        return _digest(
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


def _guests(room: Classroom, system: str, students: list[str], ledger: Ledger) -> list[str]:
    register = Register(room)
    guests = [id for id in students if id in register.guests]
    receipts = ledger.receipts
    twins = [
        id
        for id in guests
        if system == MOODLE and id.endswith(f"({receipts[id].key})") and not receipts[id].email
    ]
    lines = []
    if twins:
        lines.append(
            f"Namesakes are graded apart, under Moodle's participant numbers: {listing(twins)}. "
            "The worksheet tells who is who, in export --fill or grade --sheet."
        )
    if register.roster and (strangers := set(guests) - set(twins)):
        lines.append(f"Not found on the roster, and graded as: {listing(strangers, most=100)}.")
    return lines


def _set_aside(room: Classroom, lesson: str, files: list[File]) -> list[str]:
    folder = Path("unmatched", lesson)
    lines = []
    for file in files:
        copy = folder / safe_part("_".join(file.parts)).lstrip(".")
        data = file.read()
        if (room.root / copy).exists() and (room.root / copy).read_bytes() != data:
            copy = copy.with_name(f"{file.digest[:8]}-{copy.name}")
        if not (room.root / copy).exists():
            write_whole(room.root / copy, data)
        lines.append(f"  {file.name}" + " (a link, or a path that leads outside)" * file.stray)
    if lines:
        lines.insert(
            0,
            f"These files match no one student. Copies are in {folder}. To grade one, name it "
            "after the student's id and give it to grade --from:",
        )
    return lines
