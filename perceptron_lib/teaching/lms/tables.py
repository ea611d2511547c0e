"""Read a table as a spreadsheet program or an LMS saved it, and write it back in the same form."""

import codecs
import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from bs4 import UnicodeDammit

from ..errors import CourseError

MAX_BYTES = 20 * 10**6
MAX_ROWS = 50_000
_TITLE_ROWS = 30
_MIXED_SCRIPTS = re.compile(r"\w*(?:[A-Za-z][\u0400-\u04ff]|[\u0400-\u04ff][A-Za-z])\w*")

Rows = list[list[str]]


@dataclass
class Table:
    path: Path
    rows: Rows
    top: int = 0  # the header's row; titles may stand above it
    delimiter: str = ","
    encoding: str = "utf-8"
    mark: str = "\ufeff"
    newline: str = "\r\n"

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

    def put(self, row: int, column: int, text: str) -> None:
        self.rows[row] += [""] * (column + 1 - len(self.rows[row]))
        self.rows[row][column] = text

    def overflows(self, row: int) -> bool:
        """Whether a row has more cells than the header, as after a separator without quotes."""
        return any(cell.strip() for cell in self.rows[row][len(self.header) :])

    def to_bytes(self) -> bytes:
        text = io.StringIO()
        # With this line ending the writer quotes a cell that holds either of its characters.
        lines = []
        writer = csv.writer(text, delimiter=self.delimiter, lineterminator="\r\n")
        for row in self.rows:
            writer.writerow(row)
            lines.append(text.getvalue()[:-2] + self.newline)
            text.seek(0)
            text.truncate()
        return (self.mark + "".join(lines)).encode(self.encoding)


def squash(text: str) -> str:
    """The letters and digits of a name or title, without case or accents: for comparing."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def number(text: str) -> float | None:
    return float(text.replace(",", ".")) if re.fullmatch(r"-?\d+([.,]\d+)?", text) else None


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
            candidate = Table(**{**vars(table), "top": top})
            if (score := fit(candidate)) > best_fit:
                best, best_fit = candidate, score
    if best is None:
        raise CourseError(f"{path} is not {expected}")
    return best


def _text(path: Path) -> Iterator[Table]:
    data = path.read_bytes()
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1251"])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    advice = "Save it as CSV UTF-8 or as .xlsx."
    if "\0" in text or not encoding.startswith(("utf", "windows-1251")):
        raise CourseError(f"{path} is not text in UTF-8, UTF-16 or Windows-1251. {advice}")
    if encoding == "windows-1251" and (word := _MIXED_SCRIPTS.search(text)):
        raise CourseError(f"{path} is in an encoding that garbles {word[0]!r}. {advice}")
    mark = "\ufeff" * data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    newline = "\r\n" if "\r\n" in text else "\n"
    tables, fault = [], ""
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
        try:
            rows = list(islice(reader, MAX_ROWS + 1))
            tables.append(Table(path, rows, 0, delimiter, encoding, mark, newline))
        except csv.Error:
            if text.count(delimiter) == max(map(text.count, ",;\t|")):
                fault = f"{path}: a quotation mark on or before line {reader.line_num} is unpaired."
    if fault:
        raise CourseError(fault)
    yield from tables


def _workbook(path: Path) -> Iterator[Table]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > 5 * MAX_BYTES:
            raise CourseError(f"{path} unpacks to more than {5 * MAX_BYTES // 10**6} MB.")
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
            tables = []
            for sheet in (sheet for sheet in sheets if sheet.sheet_state == "visible"):
                sheet.reset_dimensions()
                rows = islice(sheet.iter_rows(), MAX_ROWS + 1)
                tables.append(Table(path, [[_shown(cell) for cell in row] for row in rows]))
    except (KeyError, OSError, ValueError, SyntaxError, zipfile.BadZipFile) as error:
        raise CourseError(f"{path} is not a table. Save it as CSV or as .xlsx.") from error
    yield from tables


def _shown(cell: Any) -> str:
    """A cell as Excel shows it: the number 7 in the format 000 is the id 007."""
    if isinstance(cell.value, int | float) and cell.value == int(cell.value):
        zeros = cell.number_format if set(cell.number_format) == {"0"} else ""
        return str(int(cell.value)).zfill(len(zeros))
    return "" if cell.value is None else str(cell.value)
