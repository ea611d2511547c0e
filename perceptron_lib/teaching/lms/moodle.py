"""Moodle: a download that gives only names, and a worksheet with statuses and times."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from datetime import UTC, datetime, tzinfo

from ..classroom.archives import File
from ..classroom.clock import printed_time
from ..errors import CourseError
from .columns import read_person
from .downloads import Attempt, Attempts, named_by
from .ledger import MOODLE, Receipt
from .people import listing, safe_id, safe_name
from .sheets import Sheet
from .tables import Rows, Table, number, squash

_NAME = r"(?P<folder>(?P<name>.*?)_(?P<key>\d+)_assignsubmission_[a-z]+_?)(?P<file>.*)"
_PARTICIPANT = re.compile(r"([^\W\d_][^\d@]*?)(\d+)")
_STATUS_TITLES = ("Status", "Статус", "Statut", "Stato", "Estado", "Estatus", "Stav", "Durum")
_STATUSES = {
    "submitted": "Submitted for grading|Отправлено для оценивания|Ответы для оценки",
    "reopened": "Reopened|Возобновлено",
    "removed": "No submission|Нет ответа на задание",
    "draft": ".*[(（].*",  # "Draft (not submitted)" has its brackets in other languages too
}
_NO = {"no", "нет", "ні", "nein", "non", "nao", "nee", "nie", "ne", "nej"}


def attempts(download: list[File]) -> Attempts:
    found: Attempts = {}
    for named in named_by(_NAME, download):
        key, name, folder = named.match.group("key", "name", "folder")
        receipt = Receipt(MOODLE, key, safe_name(name.replace("_", " ")), folder=folder)
        (attempt,) = found.setdefault(key, [Attempt(receipt)])
        attempt.files.append(named.placed(named.match["file"]))
    return found


def check_numbers(senders: dict[str, Receipt], earlier: dict[str, Receipt]) -> None:
    """Without a worksheet, only the name shows that a number is still the same participant's."""
    for key in sorted(senders.keys() & earlier.keys()):
        now, before = _named(senders[key]), _named(earlier[key])
        if not _same_name(now, before):
            raise CourseError(
                f"Nothing was taken in: Moodle's number {key} was {before}'s, and is {now}'s in "
                "this download. Group submissions cannot be used. If it is the same student, add "
                "--sheet with the grading worksheet."
            )


def feedback_folder(sender: Receipt) -> str:
    name = safe_id(sender.name).replace("_", " ")
    return sender.folder or f"{name}_{sender.key}_assignsubmission_file"


def participant_column(table: Table) -> int | None:
    """The column of "Participant 123", whatever the site's language."""
    if (column := table.column("Identifier")) is not None:
        return column
    first = next(table.body(), None)
    if first is None or len(table.header) < 6 or not _PARTICIPANT.fullmatch(table.cell(first, 0)):
        return None
    # The two "Last modified (…)" tell it from a roster whose ids look like s123.
    return 0 if sum("(" in title for title in table.header) >= 2 else None


class Worksheet(Sheet):
    system = MOODLE

    def __init__(self, table: Table) -> None:
        self.table, self.participants = table, participant_column(table)
        # In any language, the time of the work is the first of the two "Last modified (…)".
        bracketed = [i for i, title in enumerate(table.header) if title.strip().endswith(")")]
        self.times = table.column("Last modified (submission)", "Последнее изменение (ответ)")
        if self.times is None and len(bracketed) != 2:
            raise CourseError(f"{table.path} has no column of times. Download it again.")
        self.times = bracketed[0] if self.times is None else self.times
        self.changeable = table.column("Grade can be changed") or self.times - 1
        self.statuses = table.column(*_STATUS_TITLES)
        super().__init__(table, ((row, self._sender(row)) for row in table.body()))

        # In another language, the commonest status is probably "Submitted", and others are not.
        foreign = {
            k: self._status(self.rows[k])[0] for k, s in self.senders.items() if not s.status
        }
        usual = dict(Counter(filter(None, foreign.values())).most_common(1))
        for key, words in foreign.items():
            self.senders[key].status = "foreign" if words in usual else "unclear"

    def _status(self, row: int) -> list[str]:
        """Such as "Submitted for grading", "2 days late", "Extension granted until: DATE"."""
        return re.split(r" [-–](?: |$)", self.table.cell(row, self.statuses))

    def _sender(self, row: int) -> Receipt:
        table, person = self.table, read_person(self.table, row)
        identifier, time = table.cell(row, self.participants), table.cell(row, self.times)
        match = _PARTICIPANT.fullmatch(identifier)
        sender = Receipt(MOODLE, match[2] if match else "", person.name, person.email)
        sender.aliases = [alias for alias in person.aliases if alias != identifier]
        addresses = (cell for cell in table.rows[row][:6] if re.fullmatch(r"\S+@\S+\.\S+", cell))
        sender.email = sender.email or safe_name(next(addresses, ""))
        if not sender.name and sender.email:  # an anonymous worksheet has neither
            sender.name = safe_name(table.cell(row, 1))

        words, *remarks = self._status(row)
        known = (id for id, pattern in _STATUSES.items() if re.fullmatch(pattern, words, re.I))
        sender.status = next(known, "removed" if time in ("", "-") else "")
        if sender.status in ("submitted", ""):  # any other time is not when work was handed in
            sender.clock = _iso(time)
        dates = [remark for remark in remarks if re.search(r"\d{4}|\d:\d\d", remark)]
        sender.late = any(re.search(r"\d", remark) for remark in remarks if remark not in dates)
        # An extension goes before the column that shows user and group overrides.
        dates.append(table.cell(row, table.column("Due date", "Последний срок сдачи")))
        sender.until = _iso(dates[0].split(": ")[-1]) if dates[0].strip("-") else None
        return sender

    def check(self, lesson: str, receipts: Iterable[Receipt]) -> None:
        """Numbers are new in each assignment, and a group's number is no participant's."""
        table, known = self.table, {receipt.key: _named(receipt) for receipt in receipts}
        strangers = set() if known.keys() & self.rows.keys() else set(known.values())
        for key in known.keys() & self.rows.keys():
            anonymous = table.cell(self.rows[key], self.participants).removesuffix(key)
            names = anonymous, self.senders[key].name, table.cell(self.rows[key], 1)
            if not any(_same_name(known[key], name) for name in names):
                strangers.add(known[key])
        if strangers:
            raise CourseError(
                f"{table.path} has no participant with the name and number of "
                f"{listing(strangers, most=3)}, who handed in {lesson}. Download the worksheet "
                "from the same assignment as the submissions. Group submissions cannot be used."
            )

    def target(self, lesson: str, title: str | None) -> tuple[int, str]:
        table = self.table

        def cells(column: int) -> set[str]:
            return {table.cell(row, column) for row in self.rows.values()}

        grade = table.column("Grade", "Оценка")
        maximum = table.column("Maximum grade", "Максимальная оценка")
        if grade is None or maximum is None:
            # Moodle's order: grade, maximum or scale, perhaps a workflow state, can be changed.
            maximum = self.changeable - 1
            last = table.rows[min(self.rows.values())][maximum]
            maximum -= number(last.strip()) is None and "\n" not in last  # a scale has many lines
            grade = maximum - 1
        maxima = set(map(number, cells(maximum)))
        odd = {cell for cell in cells(grade) if cell and number(cell) is None}
        if odd or len(maxima) != 1 or not maxima.pop():
            found = listing(map(repr, odd or cells(maximum)), most=3)
            raise CourseError(
                f"{table.path} does not give marks in points, out of one maximum: it has {found}. "
                "Set the assignment's grade type to Point in Moodle, and download it again."
            )
        return grade, min(cells(maximum))

    def is_locked(self, row: int, column: int) -> bool:
        return squash(self.table.cell(row, self.changeable)) in _NO

    def upload(self, column: int, filled: Collection[int]) -> Rows:
        """Moodle skips a blank mark, and a row that has been graded since the download."""
        return [self.table.rows[row] for row in (self.table.top, *self.rows.values())]


def read_row(receipt: Receipt, row: Receipt, zone: tzinfo | None, together: bool) -> None:
    """Note what a worksheet says of an attempt; `together` if it came with a new download.

    Its time is this attempt's only if it falls after the attempt before and before the download.
    """

    def on_site(moment: datetime) -> str:
        return moment.astimezone(zone).replace(tzinfo=None).isoformat()

    receipt.status, receipt.late = row.status, row.late
    if receipt.saved:
        fits = row.clock <= on_site(datetime.fromtimestamp(receipt.saved, UTC))
        # A time that is yet to come shows only that the two clocks differ.
        fits |= together and row.clock > on_site(datetime.now(UTC))
        fits &= not (receipt.clock and receipt.latest)  # else an earlier worksheet has told it
    else:  # taken in by version 0.1.0
        fits = not receipt.clock
    if fits and row.clock > max(receipt.clock, receipt.after):
        receipt.clock = row.clock
    receipt.latest = max(receipt.latest, row.clock)


def _iso(printed: str) -> str:
    moment = printed_time(printed)
    return moment.isoformat() if moment else ""


def _named(receipt: Receipt) -> str:
    """The name on the download's folder, whatever a sheet has said since."""
    return receipt.folder.partition(f"_{receipt.key}_")[0]


def _same_name(one: str, other: str) -> bool:
    """One word in common is not enough: a group may be called after a student."""
    first, second = (set(map(squash, re.split(r"[\s_]+", name))) - {""} for name in (one, other))
    return squash(one) == squash(other) or len(first & second) > 1
