"""The class's students, and the names and numbers by which other systems know them."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..classroom import gradebook
from ..classroom.folder import Classroom
from ..errors import CourseError
from ..files import write_whole
from .ledger import read_state
from .tables import squash

# An id becomes a folder's name, and formgrader prints it into links and scripts as it is.
_UNFIT = re.compile(r'[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff<>"`\\/:*?|#%]')
_ID_BYTES = 120
_PATRONYMIC = re.compile(r"(?i) \w+(ич|вна|ична)$")


def safe_id(text: str) -> str:
    text = _UNFIT.sub("_", unicodedata.normalize("NFC", text))
    return text.encode()[:_ID_BYTES].decode(errors="ignore").strip(". ") or "_"


def safe_name(text: str) -> str:
    """Formgrader prints names as HTML, so they must not be able to open a tag."""
    printable = "".join(filter(str.isprintable, " ".join(text.split())))
    return printable.replace("<", "‹").replace(">", "›")[:128]


def split_name(name: str) -> tuple[str, str]:
    """First and last name from "First Last" or "Last, First"."""
    last, comma, first = name.partition(", ")
    if not comma:
        first, _, last = name.rpartition(" ")
    return first.strip(), last.strip()


@dataclass
class Person:
    """A student of the class, or (without an id) what a download or a sheet says of one."""

    id: str = ""
    first: str = ""
    last: str = ""
    email: str = ""
    canvas: str = ""  # Canvas's number for the user
    aliases: list[str] = field(default_factory=list)  # logins and student numbers

    @property
    def name(self) -> str:
        return f"{self.first} {self.last}".strip()

    def spellings(self) -> set[str]:
        """Systems differ on where the surname goes, and on whether a patronymic is given."""
        names = self.name, f"{_PATRONYMIC.sub('', self.first)} {self.last}"
        forms = [name.replace(",", " ").split() for name in names]
        return {squash("".join(w[i:] + w[:i])) for w in forms for i in range(len(w))} - {""}


class Index:
    """Looks people up. Each method gives all who fit, so that callers can see an ambiguity."""

    def __init__(self, people: Iterable[Person]) -> None:
        self.people = {person.id: person for person in people}
        self._keys: dict[tuple[str, str], set[str]] = defaultdict(set)
        for p in self.people.values():
            keys = [("id", p.id), ("canvas", p.canvas), ("surname", squash(p.last))]
            keys += [("alias", alias) for alias in (p.email, *p.aliases)]
            keys += [("mailbox", p.email.partition("@")[0])]
            keys += [("name", spelling) for spelling in p.spellings()]
            for kind, key in keys:
                if key:
                    self._keys[kind, key.casefold()].add(p.id)

    def find(self, kind: str, key: str) -> set[str]:
        return self._keys.get((kind, key.casefold()), set())

    def by_identifier(self, text: str) -> set[str]:
        return self.find("id", text) or self.find("alias", text) or self.find("mailbox", text)

    def by_name(self, text: str) -> set[str]:
        return self.find("name", squash(text))

    def by_label(self, label: str) -> str:
        """The one student whom a file's name points to, by id, login or name; or nobody."""
        found = self.by_identifier(label) or self.by_name(label)
        if not found:
            words = re.findall(r"[^\W_]+", label)
            runs = (words[i : i + n] for n in (2, 3, 4) for i in range(len(words) - n + 1))
            clues = [self.by_name(" ".join(run)) for run in runs]
            pieces = {*words, *re.split(r"[\s_]+", label)}
            clues += [self.by_identifier(piece) for piece in pieces if len(piece) > 2]
            clues = list(filter(None, clues)) or [self.find("surname", squash(label))]
            found = set.intersection(*clues)
        return min(found) if len(found) == 1 else ""


class Register:
    """The gradebook's students, with what nbgrader's schema has no place for."""

    def __init__(self, room: Classroom) -> None:
        self.room, self._file = room, room.root / "term" / "students.json"
        state = read_state(self._file)
        self.roster: dict[str, list[str]] = state.get("roster", {})  # id: aliases
        self.guests: set[str] = set(state.get("guests", []))  # known from a download alone
        self.people = {id: Person(id, *row) for id, row in gradebook.read_students(room).items()}
        for id in self.roster.keys() & self.people.keys():
            self.people[id].aliases = self.roster[id]
        self._loaded = set(self.people)

    def members(self) -> Index:
        return Index(person for person in self.people.values() if person.id not in self.guests)

    def save(self) -> None:
        write_whole(self._file, json.dumps({"roster": self.roster, "guests": sorted(self.guests)}))
        rows = {
            id: (*map(safe_name, (person.first, person.last, person.email)), person.canvas)
            for id, person in self.people.items()
        }
        gradebook.write_students(self.room, rows, removed=self._loaded - self.people.keys())

    def student(self, typed: str) -> str:
        """The id of the one student whom an instructor means by an id, address or name."""
        if typed in self.people:
            return typed
        index = Index(self.people.values())
        found = index.by_identifier(typed) or index.by_name(typed)
        found = found or index.find("surname", squash(typed))
        if len(found) == 1:
            return min(found)
        if found:
            raise CourseError(f"{typed!r} fits several students. Give the id: {listing(found)}.")
        raise CourseError(
            f"The class has no student {typed!r}. Give an id, an email address or a full name. "
            "Someone who has handed nothing in yet must be on the roster: perceptron-course roster."
        )


def listing(names: Iterable[str], most: int = 12) -> str:
    names = sorted(names)
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
