"""Canvas: a flat download of each student's current attempt, and the course's gradebook."""

import re
from collections.abc import Collection

from ..classroom.archives import File
from ..errors import CourseError
from .columns import read_person
from .downloads import Attempt, Attempts, Named, may_be_notebook, named_by
from .ledger import CANVAS, Receipt
from .people import Person, listing, safe_name
from .sheets import Sheet
from .tables import Rows, Table, number, squash

_NAME = (
    r"((?P<name>\S*?)_)??(?P<late>LATE_|(?<=_)late_)?(?P<key>anon_[A-Za-z0-9]+|[1-9]\d*)_"
    r"((?P<upload>[1-9]\d*)_(?P<file>.+)|(?P<page>(text|link)\.html))"
)
_COPY = re.compile(r"-\d+(?=\.\w+$)")  # Canvas renames a second upload of NAME.ipynb NAME-1.ipynb
_IDENTITY = (
    *("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID"),
    *("Integration ID", "Root Account", "Section"),
)


def attempts(download: list[File], given: set[str]) -> Attempts:
    """`given` names the lesson's own files."""
    files = named_by(_NAME, download)
    found: Attempts = {}
    for named in files if _is_download(files, download) else ():
        key, sender, late = named.match.group("key", "name", "late")
        receipt = Receipt(CANVAS, key, safe_name(sender or ""), late=bool(late))
        (attempt,) = found.setdefault(key, [Attempt(receipt)])
        name = named.match["file"] or named.match["page"]
        first = _COPY.sub("", name)
        attempt.files.append(named.placed(first if first in given and name not in given else name))
    return found


def _is_download(named: list[Named], files: list[File]) -> bool:
    """The pattern is loose: anna_2027_1_lab.ipynb and lab_1_2027_anna.ipynb fit it too."""
    users = {(n.match["key"], n.match["name"]) for n in named}
    uploads = {(n.match.group("key", "upload"), n.match["file"]) for n in named}
    owners = {(n.match["upload"], n.match["key"]) for n in named if n.match["upload"]}
    notebooks = {_COPY.sub("", n.match["file"] or "") for n in named if may_be_notebook(n.file)}
    return (
        all(len(pairs) == len(dict(pairs)) for pairs in (users, uploads, owners))
        and (len(users) > 1 or len(notebooks) < 3)
        and 2 * len(named) >= sum(map(may_be_notebook, files))
    )


def is_gradebook(table: Table) -> bool:
    titles = {squash(title) for title in table.header}
    return {"id", "section"} <= titles and bool(titles & {"student", "lastname"})


def students(table: Table) -> dict[int, Person]:
    """The rows of real students: Canvas adds rows about its assignments, and a test student."""
    people = {row: read_person(table, row, table.column("ID")) for row in table.body()}
    return {
        row: person
        for row, person in people.items()
        if squash(person.name) not in ("pointspossible", "teststudent")
        and (person.name or person.canvas)
    }


class Gradebook(Sheet):
    system = CANVAS

    def __init__(self, table: Table) -> None:
        people = students(table).items()
        super().__init__(
            table,
            ((row, Receipt(CANVAS, p.canvas, p.name, p.email, p.aliases)) for row, p in people),
        )
        self.points = [r for r in table.body() if "pointspossible" in map(squash, table.rows[r])]

    def target(self, lesson: str, title: str | None) -> tuple[int, str]:
        """The assignment with that title, or named after the lesson, or alone and unmarked."""
        table = self.table
        titles = {
            i: match[1]
            for i in range(len(table.header))
            if (match := re.fullmatch(r"(.*\S)\s*\(\d+\)", table.cell(table.top, i)))
            and not re.search(r"(Current|Final|Override) (Score|Grade|Points)", match[1])
        }
        if title:
            found = [
                i for i in titles if squash(title) in map(squash, (titles[i], table.header[i]))
            ]
        else:
            found = [i for i in titles if _words(titles[i]) == _words(lesson)]
            found = found or [i for i in titles if _names(titles[i], lesson)]
            if not found and len(titles) == 1:
                ((only, name),) = titles.items()
                marked = any(number(table.cell(r, only)) is not None for r in self.rows.values())
                found = [] if marked or re.match(r"\d\d-\w", name) else [only]
        if len(found) != 1:
            choices = listing((repr(table.header[i]) for i in found or titles), most=40)
            raise CourseError(
                f"Which column of {table.path} takes {lesson}? Give --column one of: "
                f"{choices or 'none; create the assignment in Canvas, and export again'}."
            )
        maximum = table.cell(self.points[0], found[0]) if self.points else ""
        if not number(maximum) or re.search(r"[.,]\d{3}$", maximum):  # 1,000 may be one
            raise CourseError(
                f"{table.path} gives {titles[found[0]]!r} no clear Points Possible: {maximum!r}. "
                "Give the assignment its points in Canvas, and export the gradebook again."
            )
        return found[0], maximum

    def is_locked(self, row: int, column: int) -> bool:
        return self.table.cell(row, column).upper() in ("EX", "N/A")

    def upload(self, column: int, filled: Collection[int]) -> Rows:
        """Canvas posts every cell that differs from its current mark, even a blank one."""
        table = self.table
        columns = [*table.columns(*_IDENTITY), column]
        return [[table.rows[row][i] for i in columns] for row in (table.top, *self.points, *filled)]


def _words(title: str) -> list[str]:
    return [word.lstrip("0") for word in re.findall(r"\d+|[^\W\d_]+", title.casefold())]


def _names(title: str, lesson: str) -> bool:
    """Whether a title such as "Lab 2: the perceptron rule" has all the lesson's words."""
    return set(_words(lesson)) <= set(_words(title)) or _words(title) == _words(lesson)[1:] != []
