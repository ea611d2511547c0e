"""A sheet is the table in which an LMS takes marks, with a row for each student."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable

from ..errors import CourseError
from .ledger import Receipt
from .tables import Rows, Table


class Sheet(ABC):
    system: str

    def __init__(self, table: Table, senders: Iterable[tuple[int, Receipt]]) -> None:
        self.table = table
        self.rows: dict[str, int] = {}  # both by the LMS's number for the student
        self.senders: dict[str, Receipt] = {}
        for row, sender in senders:
            where = f"{table.path}, row {row + 1}"
            if table.overflows(row):
                raise CourseError(f"{where} has more cells than the header. Download it again.")
            if not sender.key:
                raise CourseError(f"{where} lacks the student's number. Download it again.")
            if (first := self.rows.setdefault(sender.key, row)) != row:
                raise CourseError(f"{where} repeats the student of row {first + 1}.")
            self.senders[sender.key] = sender
        if not self.rows:
            raise CourseError(f"{table.path} lists no students below its header.")
        width = len(table.header)  # a spreadsheet may drop or add empty cells at a row's end
        table.rows = [(cells + [""] * width)[:width] for cells in table.rows]
        table.header[:] = map(str.strip, table.header)

    @abstractmethod
    def target(self, lesson: str, title: str | None) -> tuple[int, str]:
        """The column that takes a lesson's marks, and their maximum as the sheet writes it."""

    @abstractmethod
    def is_locked(self, row: int, column: int) -> bool:
        """Whether the LMS wants no mark in this cell."""

    @abstractmethod
    def upload(self, column: int, filled: Collection[int]) -> Rows:
        """What to give back, so that the LMS changes nothing but these rows of this column."""
