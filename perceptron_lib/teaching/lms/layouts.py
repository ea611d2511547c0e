"""Tell from the names in a download which system made it, and whose attempt each file is."""

import os
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime

from ..classroom.archives import File
from .ledger import BLACKBOARD, CANVAS, MOODLE, PLAIN, Receipt
from .people import safe_name, split_name

# Each takes the first fit from the left: what follows is a name that the student chose.
_PATTERNS = {
    MOODLE: re.compile(
        r"(?P<folder>(?P<name>.*?)_(?P<key>\d+)_assignsubmission_[a-z]+_?)(?P<file>.*)"
    ),
    BLACKBOARD: re.compile(
        r"(?P<head>.+?_.+?)_[^\W\d_]+_(?P<time>\d{4}(-\d\d){5})(_(?P<file>.+)|\.txt)"
    ),
    CANVAS: re.compile(
        r"((?P<name>\S*?)_)??(?P<late>LATE_|(?<=_)late_)?(?P<key>anon_[A-Za-z0-9]+|[1-9]\d*)_"
        r"((?P<upload>[1-9]\d*)_(?P<file>.+)|(?P<page>(text|link)\.html))"
    ),
}
RECEIPT = (".receipt.txt",)  # Blackboard's; a dot-file is not graded
_WORK = (".ipynb", ".ipynb.json", ".ipynb.txt", ".zip")


@dataclass
class Attempt:
    receipt: Receipt
    files: list[tuple[tuple[str, ...], File]] = field(default_factory=list)  # each with its path


@dataclass
class Named:
    """A file whose path fits a system's pattern."""

    match: re.Match[str]
    below: tuple[str, ...]
    file: File

    def path(self, name: str | None) -> tuple[str, ...]:
        return (name, *self.below) if name else self.below or ("submission",)


Attempts = dict[str, list[Attempt]]  # by the system's key for the student, oldest first


def recognise(files: list[File], given: set[str]) -> tuple[str, Attempts, list[File]]:
    """The system, the attempts, and the files left over. `given` names the lesson's own files."""
    found = {system: _named(pattern, files) for system, pattern in _PATTERNS.items()}
    if not _could_be_canvas(found[CANVAS], files):
        found[CANVAS] = []
    system = max(found, key=lambda system: len(found[system]))
    if not found[system]:
        return PLAIN, {}, files
    readers: dict[str, Callable[[list[Named]], Attempts]] = {
        MOODLE: _moodle,
        BLACKBOARD: _blackboard,
        CANVAS: lambda named: _canvas(named, given),
    }
    used = {id(named.file) for named in found[system]}
    return system, readers[system](found[system]), [f for f in files if id(f) not in used]


def _could_be_canvas(named: list[Named], files: list[File]) -> bool:
    """Its pattern is loose: anna_2027_1_lab.ipynb and lab_1_2027_anna.ipynb fit it too."""
    users = {(n.match["key"], n.match["name"]) for n in named}
    uploads = {(n.match.group("key", "upload"), n.match["file"]) for n in named}
    owners = {(n.match["upload"], n.match["key"]) for n in named if n.match["upload"]}
    notebooks = {re.sub(r"-\d+\.", ".", n.match["file"] or "") for n in named if _is_work(n.file)}
    return (
        len(users) == len(dict(users))
        and len(uploads) == len(dict(uploads))
        and len(owners) == len(dict(owners))
        and (len(users) > 1 or len(notebooks) < 3)
        and 2 * len(named) >= sum(map(_is_work, files))
    )


def _is_work(file: File) -> bool:
    return file.name.lower().endswith(_WORK)


def _named(pattern: re.Pattern[str], files: list[File]) -> list[Named]:
    found = []
    for file in files:
        for depth, part in enumerate(() if file.stray else file.parts):
            if len(part) < 1000 and (match := pattern.fullmatch(part)):
                found.append(Named(match, file.parts[depth + 1 :], file))
                break
    return found


def _moodle(files: list[Named]) -> Attempts:
    attempts: Attempts = {}
    for named in files:
        key, name, folder = named.match.group("key", "name", "folder")
        receipt = Receipt(MOODLE, key, safe_name(name.replace("_", " ")), folder=folder)
        (attempt,) = attempts.setdefault(key, [Attempt(receipt)])
        attempt.files.append((named.path(named.match["file"]), named.file))
    return attempts


def _canvas(files: list[Named], given: set[str]) -> Attempts:
    uploads = defaultdict(list)
    for named in sorted(files, key=lambda named: -int(named.match["upload"] or 0)):
        uploads[named.match["key"]].append(named)
    attempts: Attempts = {}
    for key, newest_first in uploads.items():
        rounds: list[Attempt] = []
        seen: dict[str, list[str]] = defaultdict(list)
        for named in newest_first:
            match = named.match
            name = match["file"] or match["page"]
            # Canvas renames a second upload of NAME.ipynb to NAME-1.ipynb.
            first_name = name if name in given else re.sub(r"-\d+(?=\.\w+$)", "", name)
            if match["upload"] not in seen[first_name]:
                seen[first_name].append(match["upload"])
            age = seen[first_name].index(match["upload"])
            if age == len(rounds):
                order, late = int(match["upload"] or 0), bool(match["late"])
                sender = safe_name(match["name"] or "")
                rounds.append(Attempt(Receipt(CANVAS, key, sender, order=order, late=late)))
            path = named.path(first_name if first_name in given else name)
            rounds[age].files.append((path, named.file))
        attempts[key] = rounds[::-1]
    return attempts


def _blackboard(files: list[Named]) -> Attempts:
    # Both the assignment's title and a login may hold underscores. A receipt settles it.
    heads = {named.match["head"] for named in files}
    title = os.path.commonprefix(sorted(heads)).rpartition("_")[0] + "_"  # noqa: RUF071
    senders = {}
    for named in (named for named in files if not named.match["file"]):
        line = named.file.read()[:1000].decode(errors="replace").partition("\n")[0]
        match = re.fullmatch(r"[^:]*: (.*) \((.+)\)\s*", line)
        if match and named.match["head"].endswith(f"_{match[2]}"):
            senders[named.match["head"]] = match[2], " ".join(split_name(match[1])).strip()
            title = named.match["head"].removesuffix(match[2])
    found: dict[str, dict[str, Attempt]] = defaultdict(dict)
    for named in sorted(files, key=lambda named: named.match["time"]):
        head, when, name = named.match.group("head", "time", "file")
        login = head.removeprefix(title) if head.startswith(title) else head.rpartition("_")[2]
        login, sender = senders.get(head, (login, ""))
        receipt = Receipt(BLACKBOARD, login, safe_name(sender), aliases=[login])
        receipt.order = int(when.replace("-", ""))
        try:
            receipt.clock = datetime.strptime(when, "%Y-%m-%d-%H-%M-%S").isoformat()
        except ValueError:
            receipt.clock = ""
        attempt = found[login].setdefault(when, Attempt(receipt))
        attempt.files.append((named.path(name) if name else RECEIPT, named.file))
    return {login: list(attempts.values()) for login, attempts in found.items()}


def label(part: str, lesson: str) -> str:
    """What is left of a file's or folder's name without the lesson's name and a copy's number."""
    stem = re.sub(r"(?i)(\.ipynb)?\.(ipynb|json|zip|pdf|html?|py|txt|docx?)$", "", part)
    stem = re.sub(r"\s*\(\d\)$", "", stem)
    words = r"[\W_]*".join(map(re.escape, re.split(r"[\W_]+", lesson)))
    return re.sub(rf"(?i)(?<![^\W_]){words}(?![^\W_])", "", stem).strip(" _-.")


def by_owner(
    files: list[File], lesson: str, known: Callable[[str], str], is_new: Callable[[str], bool]
) -> tuple[Attempts, list[File]]:
    """Sort files and folders that are named after students.

    `known` gives the id that a label stands for, if any. Any other label on a notebook is a new
    student if `is_new` says so.
    """
    usable = [file for file in files if not file.stray]
    top = 0  # folders that wrap the whole class say nothing of a student
    while (
        len({file.parts[top] for file in usable}) == 1
        and all(len(file.parts) > top + 1 for file in usable)
        and not known(label(usable[0].parts[top], lesson))
        and any(label(file.parts[top + 1], lesson) for file in usable if _is_work(file))
    ):
        top += 1
    working = {label(f.parts[top], lesson).casefold() for f in usable if _is_work(f)} - {""}
    attempts: Attempts = {}
    left = [file for file in files if file.stray]
    for file in usable:
        name = label(file.parts[top], lesson)
        key = (known(name) or name * (name.casefold() in working and is_new(name))).casefold()
        if not key:
            left.append(file)
            continue
        (attempt,) = attempts.setdefault(key, [Attempt(Receipt(PLAIN, key, safe_name(name)))])
        path = file.parts[top + 1 :] or file.parts[top:]
        attempt.files.append((path[1:] if path[0] == lesson and path[1:] else path, file))
    return attempts, left
