"""Read a table as a spreadsheet program or an LMS saved it, and write one as CSV."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from bs4 import UnicodeDammit

from ..classroom.archives import UNREADABLE
from ..errors import CourseError
from ..files import write_whole

MAX_BYTES = 20 * 10**6
MAX_ROWS = 50_000
_TITLE_ROWS = 30
_WORD = re.compile(r"[^\0-@\[-`{-\x7f\xa0«»№]{2,}")  # between spaces, digits and punctuation
_CYRILLIC = re.compile(r"[А-ЯЁІЇЄҐЎ][Ѐ-ґ’]+|[а-яёіїєґў’]+")

Rows = list[list[str]]


@dataclass
class Table:
    path: Path
    rows: Rows
    top: int = 0  # the header's row; titles may stand above it

    @property
    def header(self) -> list[str]:
        return self.rows[self.top]

    def column(self, *titles: str) -> int | None:
        """The column with the first of these titles that the table has."""
        return next(self.columns(*titles), None)

    def columns(self, *titles: str) -> Iterator[int]:
        have = [squash(title) for title in self.header]
        return (i for title in map(squash, titles) for i in range(len(have)) if have[i] == title)

    def body(self) -> Iterator[int]:
        """The rows below the header that hold something."""
        for row in range(self.top + 1, len(self.rows)):
            cells = self.rows[row]
            if any(cell.strip() for cell in cells) and cells != self.header:
                yield row

    def cell(self, row: int, column: int | None) -> str:
        """A cell's text, without stray spaces or the ="007" that keeps a spreadsheet off it."""
        cells = self.rows[row]
        text = cells[column] if column is not None and column < len(cells) else ""
        text = " ".join(re.sub("[\u200b\ufeff]", "", unicodedata.normalize("NFC", text)).split())
        return re.sub(r'^="(.*)"$', r"\1", text)

    def overflows(self, row: int) -> bool:
        """Whether a row has more cells than the header, as after a separator without quotes."""
        return any(cell.strip() for cell in self.rows[row][len(self.header) :])


def write_table(path: Path, rows: Iterable[Iterable[object]]) -> None:
    """With commas and in UTF-8, which every LMS takes. Without the mark, Excel garbles names."""
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    write_whole(path, text.getvalue().encode("utf-8-sig"))


def squash(text: str) -> str:
    """The letters and digits of a name or title, without case or accents: for comparing."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def number(text: str) -> float | None:
    """The last point or comma is the decimal one, as in 1,000.00 and 1 000,00."""
    match = re.fullmatch(r"(-?\d+(?:[ .,'’]\d{3})*?)(?:[.,](\d+))?", text)
    return match and float(re.sub(r"[^-\d]", "", match[1]) + f".{match[2] or 0}")


def read_table(path: Path, fit: Callable[[Table], int], expected: str) -> Table:
    """Read CSV or .xlsx. The separator, sheet and header row are those with the best `fit`."""
    if not path.is_file():
        raise CourseError(f"There is no file {path}.")
    if path.stat().st_size > MAX_BYTES:
        raise CourseError(f"{path} is larger than {MAX_BYTES // 10**6} MB, the limit for a table.")
    best, best_fit = None, 0
    for table in _workbook(path) if zipfile.is_zipfile(path) else _text(path):
        if len(table.rows) > MAX_ROWS:
            raise CourseError(f"{path} has more than {MAX_ROWS:,} rows, the limit for a table.")
        for top in range(min(_TITLE_ROWS, len(table.rows))):
            candidate = Table(path, table.rows, top)
            if (score := fit(candidate)) > best_fit:
                best, best_fit = candidate, score
    if best is None:
        raise CourseError(f"{path} is not {expected}")
    return best


def _text(path: Path) -> Iterator[Table]:
    decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1251"])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    sure = encoding.startswith("utf") or (encoding == "windows-1251" and _reads_as_names(text))
    if "\0" in text or (text and decoded.contains_replacement_characters) or not sure:
        raise CourseError(
            f"{path} is not text in UTF-8, UTF-16 or Windows-1251, so its names would be "
            "garbled. Save it as CSV UTF-8 or as .xlsx."
        )
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
        try:
            yield Table(path, list(islice(reader, MAX_ROWS + 1)))
        except csv.Error:
            if text.count(delimiter) == max(map(text.count, ",;\t|")):
                raise CourseError(
                    f"{path}: a quotation mark on or before line {reader.line_num} is unpaired."
                ) from None


def _reads_as_names(text: str) -> bool:
    """Any bytes decode as Windows-1251, but another encoding's capitals turn into other signs."""
    words = [word for word in _WORD.findall(text) if not word.isascii()]
    whole = [word for word in words if _CYRILLIC.fullmatch(word)]
    capitals = any("А" <= word[0] <= "Я" for word in whole)
    return not words or (capitals and len(whole) > 0.7 * len(words))


def _workbook(path: Path) -> Iterator[Table]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > 5 * MAX_BYTES:
            raise CourseError(f"{path} unpacks to more than {5 * MAX_BYTES // 10**6} MB.")
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
            for sheet in (sheet for sheet in sheets if sheet.sheet_state == "visible"):
                sheet.reset_dimensions()
                rows = islice(sheet.iter_rows(), MAX_ROWS + 1)
                yield Table(path, [[_shown(cell) for cell in row] for row in rows])
    except (*UNREADABLE, LookupError, SyntaxError, TypeError) as error:
        raise CourseError(f"{path} is damaged, or not a table. Save it as CSV or .xlsx.") from error


def _shown(cell: Any) -> str:
    """A cell as Excel shows it: the number 7 in the format 000 is the id 007."""
    if isinstance(cell.value, int | float) and cell.value == int(cell.value):
        zeros = cell.number_format if set(cell.number_format) == {"0"} else ""
        return str(int(cell.value)).zfill(len(zeros))
    return "" if cell.value is None else str(cell.value)
