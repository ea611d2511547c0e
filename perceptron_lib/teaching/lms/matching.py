"""Decide which student each sender of a download or a sheet is, and keep namesakes apart.

Moodle's download gives only a name. Where that is not enough, the work is graded under a guest's
id, and moves to the right student as soon as a roster or a worksheet tells who that is.
"""

import shutil
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from itertools import chain, count

from ..classroom import gradebook
from ..classroom.folder import Classroom
from .ledger import BLACKBOARD, CANVAS, MOODLE, PLAIN, Ledger, Receipt
from .people import Index, Person, Register, safe_id, split_name
from .tables import squash

Senders = dict[str, Receipt]


def _by_identifier(index: Index, sender: Receipt) -> set[str]:
    if sender.system == CANVAS and (found := index.find("canvas", sender.key)):
        return found
    found = index.find("alias", sender.email) or index.find("id", sender.email)
    for alias in sender.aliases:
        found = found or index.by_identifier(alias)
    found = found or index.find("id", sender.email.partition("@")[0])
    if sender.system == CANVAS and not found:
        # A student number may equal somebody else's Canvas number, so the name must agree.
        for id in index.find("id", sender.key):
            words = [squash(word) for word in index.people[id].name.split()]
            if not words or not sender.name or any(w in squash(sender.name) for w in words):
                found = {id}
    return {id for id in found if not _differs(index.people[id], sender, by_email=False)}


def _differs(person: Person, sender: Receipt, by_email: bool) -> bool:
    if sender.system == CANVAS and person.canvas not in ("", sender.key):
        return True
    emails = {person.email.casefold(), sender.email.casefold()} - {""}
    return by_email and len(emails) == 2


def identify(register: Register, senders: Senders, before: dict[str, str]) -> dict[str, str]:
    """The student for each sender who can be told. No two senders get the same student."""
    found: dict[str, str] = {}
    names = Counter(squash(sender.name) for sender in senders.values())
    members = register.members()
    guests = Index(p for p in register.people.values() if p.id in register.guests)

    def settle(rule: Callable[[Receipt], set[str]]) -> None:
        fits = {key: rule(sender) for key, sender in senders.items() if key not in found}
        claims = {key: min(ids) for key, ids in fits.items() if len(ids) == 1}
        wanted = Counter([*claims.values(), *found.values()])
        found.update({key: id for key, id in claims.items() if wanted[id] == 1})

    def unless_another(index: Index, ids: set[str], sender: Receipt, strict: bool) -> set[str]:
        return {id for id in ids if not _differs(index.people[id], sender, strict)}

    def member_by_name(sender: Receipt) -> set[str]:
        if sender.system == PLAIN:
            return {members.by_label(sender.name)} - {""}
        # Where the roster holds this system's logins, one that it lacks is a stranger's.
        if names[squash(sender.name)] > 1 or (shares_ids and sender.system == BLACKBOARD):
            return set()
        ids = members.by_name(sender.name) or {before.get(sender.key, "")} & members.people.keys()
        return unless_another(members, ids, sender, shares_ids)

    def guest_as_before(sender: Receipt) -> set[str]:
        # The second is for a run that was killed before it had written the ledger.
        ids = {before.get(sender.key) or _tagged(sender.name, sender.key)} & guests.people.keys()
        return unless_another(guests, ids, sender, strict=True)

    def guest_by_name(sender: Receipt) -> set[str]:
        if sender.system == PLAIN:
            return guests.find("id", sender.key) or guests.by_name(sender.name)
        if names[squash(sender.name)] > 1 or sender.system == BLACKBOARD:
            return set()
        return unless_another(guests, guests.by_name(sender.name), sender, strict=True)

    settle(lambda s: members.find("id", s.key) if s.system == PLAIN else _by_identifier(members, s))
    shares_ids = bool(found)
    settle(member_by_name)
    settle(lambda sender: _by_identifier(guests, sender))
    settle(guest_as_before)
    settle(guest_by_name)
    return found


def _tagged(name: str, tag: str) -> str:
    return f"{safe_id(name)[:50]} ({tag})"


def admit(register: Register, senders: Senders, keys: list[str]) -> dict[str, str]:
    """Add the senders with these keys to the class as guests, each under an id of their own."""
    names = Counter(squash(sender.name) for sender in senders.values())
    names.update(spelling for p in register.people.values() for spelling in p.spellings())
    used = {id.casefold() for id in register.people}
    admitted = {}
    for key in keys:
        sender = senders[key]
        id = safe_id(sender.name if sender.system in (MOODLE, PLAIN) else key)
        if id.casefold() in used or (sender.system == MOODLE and names[squash(sender.name)] > 1):
            tag = key if sender.system == MOODLE else sender.system
            tags = chain([tag], (f"{tag}-{n}" for n in count(2)))
            id = next(new for tag in tags if (new := _tagged(id, tag)).casefold() not in used)
        used.add(id.casefold())
        register.people[id] = Person(id, *split_name(sender.name))
        register.guests.add(id)
        admitted[key] = id
    return admitted


def join(
    room: Classroom, lesson: str, ledger: Ledger, system: str, senders: Senders, work: set[str]
) -> tuple[dict[str, str], list[str]]:
    """The student for each sender, and lines to print. Work already taken in moves if need be.

    Senders in `work` have handed something in, so they always get a student.
    """
    register = Register(room)
    for id, receipt in ledger.receipts.items():
        if receipt.system == PLAIN:  # a file's name was only a way to find the student
            receipt.key = id.casefold()
    before = {r.key: id for id, r in ledger.receipts.items() if r.system == system}
    senders = {key: ledger.receipts[id] for key, id in before.items()} | senders
    students = identify(register, senders, before)
    students |= admit(register, senders, sorted((work | before.keys()) - students.keys()))
    for key, id in students.items():
        if id in register.guests:  # remembered, so that next week's namesakes can be told apart
            guest, sender = register.people[id], senders[key]
            guest.email = guest.email or sender.email
            guest.canvas = key if system == CANVAS else guest.canvas
            if " " in sender.name and " " not in guest.name:
                guest.first, guest.last = split_name(sender.name)
    register.save()

    lines = []
    moves = {key: id for key, id in before.items() if students[key] != id}
    while free := [key for key in moves if _can_move(room, lesson, moves[key], students[key])]:
        for key in free:
            old = moves.pop(key)
            _move(room, lesson, ledger, old, students[key])
            if old in register.guests and old in ledger.extensions:
                ledger.extensions.setdefault(students[key], ledger.extensions.pop(old))
        lines += [
            f"{lesson}: the work of {before[k]} now stands under {students[k]}." for k in free
        ]
    for key, id in moves.items():
        lines.append(f"{lesson}: {id} seems to be {students[key]}, who has other work. Both stay.")
        students[key] = id
    if lines:
        ledger.save()
        gone = (set(before.values()) - set(students.values())) & register.guests
        _dismiss(room, register, gone)
    return students, lines


def _can_move(room: Classroom, lesson: str, old: str, new: str) -> bool:
    # Work that is there while the old place is empty was moved by a run that was cut short.
    return not all(room.folder("submitted", id, lesson).exists() for id in (old, new))


def _move(room: Classroom, lesson: str, ledger: Ledger, old: str, new: str) -> None:
    gradebook.move_marks(room, lesson, old, new)
    for step in ("submitted", "autograded", "feedback", "attempts"):
        source, target = room.folder(step, old, lesson), room.folder(step, new, lesson)
        if source.exists() and not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(source, target)
            with suppress(OSError):
                source.parent.rmdir()
    ledger.receipts[new] = ledger.receipts.pop(old)
    if old in ledger.granted:
        ledger.granted[new] = ledger.granted.pop(old)


def _dismiss(room: Classroom, register: Register, guests: set[str]) -> None:
    """Forget those of these guests who have nothing left in any lesson."""
    guests = guests - gradebook.students_with_marks(room)
    for ledger in (Ledger(room, lesson) for lesson in room.lessons()):
        guests -= {*ledger.receipts, *ledger.extensions}
    for id in guests:
        del register.people[id]
        register.guests.remove(id)
    register.save()


def rejoin(room: Classroom, lesson: str) -> list[str]:
    """Match a lesson's senders to students again, now that the roster has changed."""
    ledger = Ledger(room, lesson)
    systems = sorted({receipt.system for receipt in ledger.receipts.values()})
    return [line for system in systems for line in join(room, lesson, ledger, system, {}, set())[1]]
