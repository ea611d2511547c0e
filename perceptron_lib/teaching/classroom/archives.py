"""List the files of a zip or a folder, within limits and under names that are safe to write."""

import hashlib
import os
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from bs4 import UnicodeDammit

from ..errors import CourseError

MAX_FILES = 50_000
MAX_BYTES = 2 * 10**9
MAX_FILE_BYTES = 110 * 10**6  # a little more than the grader reads
_DEPTH = 8
_LITTER = {"__macosx", ".ds_store", "thumbs.db", "desktop.ini", ".ipynb_checkpoints", "__pycache__"}
_UNFIT = re.compile(r'[\x00-\x1f\x7f-\x9f\ud800-\udfff<>:"|?*]')


@dataclass
class File:
    parts: tuple[str, ...]
    size: int
    load: Callable[[], bytes]
    stray: bool = False  # its path leads out of the download, or it is a link

    @property
    def name(self) -> str:
        return "/".join(self.parts)

    def read(self) -> bytes:
        """The content, or a note in its place: one huge file must not hold up the class."""
        if self.size > MAX_FILE_BYTES:
            return f"Not unpacked: {self.size:,} bytes is past the size limit.\n".encode()
        return self.load()

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.read()).hexdigest()


def safe_part(name: str) -> str:
    """A file's name as every system can hold it, with its ending kept."""
    name = _UNFIT.sub("_", name).rstrip(". ") or "_"
    stem, suffix = os.path.splitext(name)  # noqa: PTH122
    return stem.encode()[:180].decode(errors="ignore") + suffix[:12]


def _file(path: str, size: int, load: Callable[[], bytes], link: bool = False) -> File:
    parts = re.split(r"[/\\]", _UNFIT.sub("_", unicodedata.normalize("NFC", path)))
    stray = link or ".." in parts or bool(re.match(r"[/\\]|[A-Za-z]:", path))
    parts = [part for part in parts if part not in ("", ".", "..")] or ["_"]
    if len(parts) > _DEPTH:
        parts[_DEPTH - 1 : -1] = []
    return File(tuple(parts), size, load, stray)


@contextmanager
def open_download(source: Path) -> Iterator[list[File]]:
    if source.is_dir():
        yield _within_limits(source, _folder(source))
    elif not source.is_file():
        raise CourseError(f"There is no file or folder {source}.")
    elif source.suffix.lower() == ".ipynb":
        yield _within_limits(source, iter([_on_disk(source.resolve(), source.name)]))
    else:
        try:
            archive = zipfile.ZipFile(source)
        except (zipfile.BadZipFile, UnicodeDecodeError, NotImplementedError) as error:
            raise CourseError(
                f"{source} is not a whole zip file. Download it again, or unpack it and name "
                "the folder."
            ) from error
        with archive:
            yield _within_limits(source, _members(archive))


def _within_limits(source: Path, found: Iterator[File]) -> list[File]:
    files, size = [], 0
    for count, file in enumerate(found, 1):
        size += file.size
        if count > MAX_FILES or size > MAX_BYTES:
            raise CourseError(
                f"{source} holds more than {MAX_FILES:,} files or {MAX_BYTES // 10**9} GB, the "
                "limit for one download. Nothing was taken in. Take it in parts."
            )
        if not any(part.casefold() in _LITTER or part.startswith("._") for part in file.parts):
            files.append(file)
    if not files:
        raise CourseError(f"{source} holds no files.")
    return sorted(files, key=lambda file: file.parts)


def _on_disk(path: Path, name: str) -> File:
    if path.is_symlink() or not path.is_file():
        return _file(name, 0, lambda: b"Not copied: a link or a special file.\n", link=True)
    return _file(name, path.stat().st_size, path.read_bytes)


def _folder(source: Path) -> Iterator[File]:
    for folder, folders, names in os.walk(source):
        links = [name for name in folders if Path(folder, name).is_symlink()]
        for path in (Path(folder, name) for name in names + links):
            yield _on_disk(path, path.relative_to(source).as_posix())


def _members(archive: zipfile.ZipFile) -> Iterator[File]:
    def read(member: zipfile.ZipInfo) -> bytes:
        try:
            # Only these two methods stop unpacking at the size that the archive declares.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise NotImplementedError("it is packed by an unusual method")
            with archive.open(member) as stream:
                return stream.read(member.file_size + 1)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise CourseError(
                f"{archive.filename}: cannot unpack {member.filename!r}: {error}. Nothing was "
                "taken in. Download it again, or unpack it and name the folder."
            ) from error

    for member in archive.infolist():
        name = member.filename
        if not member.flag_bits & 0x800 and not name.isascii():  # the zip names no encoding
            decoded = UnicodeDammit(name.encode("cp437"), user_encodings=["utf-8", "cp866"])
            name = decoded.unicode_markup or name
        if not name.endswith(("/", "\\")):
            yield _file(name, member.file_size, partial(read, member))
