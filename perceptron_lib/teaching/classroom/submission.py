"""Find a student's notebook among whatever they handed in."""

import hashlib
import io
import json
import re
import zipfile
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from ...checks.key import PUBLIC_FILE
from .. import __version__
from .master import Cell, Master

MAX_BYTES = 100 * 2**20
MAX_FILES = 2000
MAX_CELLS = 5000
MAX_SOURCE = 2 * 2**20
RECEIPTS = ("timestamp.txt", "submission_secret.txt")
_TOO_LARGE = f"The submission is over the limit of {MAX_BYTES >> 20} MB or {MAX_FILES:,} files."


class NeedsAttention(Exception):
    """A submission that cannot be given a mark that the instructor could trust."""


@dataclass
class Submission:
    """One notebook of a student's, and the files that lay beside it."""

    cells: list[Cell]
    files: dict[str, bytes]
    unread: str = ""  # about other files, which might hold the work if the notebook does not


def _is_clutter(name: str) -> bool:
    return any(part.startswith((".", "__MACOSX", "__pycache__")) for part in name.split("/"))


def _paths(folder: Path) -> dict[str, Path]:
    # A link could point at the reference answers, or at a classmate's work.
    real = [] if folder.is_symlink() else [p for p in folder.rglob("*") if not p.is_symlink()]
    named = {path.relative_to(folder).as_posix(): path for path in sorted(real) if path.is_file()}
    return {n: path for n, path in named.items() if n not in RECEIPTS and not _is_clutter(n)}


def fingerprint(folder: Path) -> str:
    """Changes whenever the student's work does."""
    digest, room = hashlib.sha256(), MAX_BYTES
    for name, path in _paths(folder).items():
        try:
            size = path.stat().st_size
            room -= size
            content = path.read_bytes() if room >= 0 else b""
        except OSError:
            size, content = -1, b""
        digest.update(repr((name, size)).encode(errors="replace") + content)
    return digest.hexdigest()


def read_files(folder: Path) -> dict[str, bytes]:
    """All that was handed in, with zips opened, and zips within them."""
    paths = _paths(folder)
    room = MAX_BYTES - sum(path.stat().st_size for path in paths.values())
    if room < 0 or len(paths) > MAX_FILES:
        raise NeedsAttention(_TOO_LARGE)
    files = {name: path.read_bytes() for name, path in paths.items()}
    archives = [name for name in files if name.lower().endswith(".zip")]
    for name in archives:
        try:
            with zipfile.ZipFile(io.BytesIO(files[name])) as archive:
                for entry in archive.infolist():
                    inner = f"{name}/" + entry.filename.replace("\\", "/").replace("./", "")
                    if entry.is_dir() or _is_clutter(inner):
                        continue
                    room -= entry.file_size
                    if room < 0 or len(files) > MAX_FILES:
                        raise NeedsAttention(_TOO_LARGE)
                    with archive.open(entry) as stream:
                        files[inner] = stream.read(entry.file_size)
                    archives += [inner] * inner.lower().endswith(".zip")
        except NeedsAttention:
            raise
        except Exception:  # damaged or encrypted: it stays one file that is not a notebook
            continue
    return files


def _cells(data: bytes) -> list[Cell] | None:
    try:
        notebook = json.loads(data)
        if "worksheets" in notebook:
            import nbformat

            notebook = nbformat.convert(nbformat.reader.reads(json.dumps(notebook)), 4)
        cells = []
        for cell in notebook["cells"]:
            metadata = cell.get("metadata")
            meta = metadata.get("nbgrader") if isinstance(metadata, dict) else None
            name = meta.get("grade_id", "") if isinstance(meta, dict) else ""
            source = "".join(cell.get("source") or "").encode(errors="replace").decode()
            source = re.sub("\r\n?", "\n", source)
            kind, id = str(cell.get("cell_type")), str(cell.get("id"))
            cells.append(Cell(kind, source, id, str(name), pictures=_pictures(cell)))
    except Exception:  # whatever is wrong with it, the instructor is told that it is unreadable
        return None
    return cells


def _pictures(cell: dict[str, Any]) -> list[str]:
    attachments = cell.get("attachments") if cell.get("cell_type") == "markdown" else None
    found = ((k, "".join(d)) for bundle in (attachments or {}).values() for k, d in bundle.items())
    return [
        f"data:{kind};base64,{re.sub('[^A-Za-z0-9+/=]', '', data)}"
        for kind, data in found
        if kind in ("image/png", "image/jpeg")
    ]


def _belongs(cells: list[Cell], master: list[Cell]) -> bool:
    """Whether these are the cells of this notebook, rather than of another lesson's.

    It goes by the majority, since students copy cells from one lesson into the next.
    """
    answers = [cell for cell in master if cell.is_answer] or master
    text = "\n".join(cell.source for cell in cells)
    checked = set(re.findall(r"""^check\(["'](\w+)""", text, re.M))
    if checked and (ours := {name for cell in master for name in cell.checks[0]}):
        return len(checked & ours) >= len(checked - ours)
    named, ours = ({cell.name for cell in each} - {""} for each in (cells, master))
    if named & {cell.name for cell in answers}:
        return len(named & ours) >= len(named - ours)
    defined = set(re.findall(r"^def (\w+)", "\n".join(cell.source for cell in answers), re.M))
    tests = {cell.source for cell in master if cell.is_graded and not cell.is_answer} - {""}
    return bool(defined & set(re.findall(r"^def (\w+)", text, re.M))) or any(
        cell.source in tests for cell in cells
    )


def find_submissions(
    files: dict[str, bytes], master: Master, given: Collection[str]
) -> dict[str, Submission]:
    """The student's copy of each master notebook. One may be absent only if plainly not done.

    `given` names the files that were handed out with it.
    """
    read = {
        n: _cells(data) for n, data in files.items() if b'"' in data[:200] and b"{" in data[:50]
    }
    notebooks = {name: cells for name, cells in read.items() if cells is not None}
    found, placed = {}, {name for name in files if name.endswith(tuple(given))}
    for title, cells in master.notebooks.items():
        others = master.notebooks.keys() - {title}
        copies = {
            name: copy
            for name, copy in notebooks.items()
            if PurePosixPath(name).stem not in others and _belongs(copy, cells)
        }
        placed |= copies.keys()
        work = {tuple(c.source for c in copy if master.is_new(c)): n for n, copy in copies.items()}
        edited = [name for written, name in work.items() if written]
        cut = [n for n in files if title in n and n.endswith(".ipynb") and n not in notebooks]
        if len(rivals := edited + [name for name in cut if files[name]]) > 1:
            raise NeedsAttention(
                f"Any of these files could be the submission: {', '.join(rivals[:5])}. "
                "Leave one in the student's submitted folder, and grade again."
            )
        if copies:
            found[title] = (edited or list(copies))[0]
    faults = " ".join(list(_faults(files, notebooks, placed, strict=not found))[:3])
    if not found or (faults and len(found) < len(master.notebooks)):
        raise NeedsAttention(faults or "No file was handed in.")
    return {title: _submission(n, notebooks[n], files, faults) for title, n in found.items()}


def _faults(
    files: dict[str, bytes], notebooks: dict[str, list[Cell]], placed: set[str], strict: bool
) -> Iterator[str]:
    for name, data in files.items():
        if name in placed or any(other.startswith(f"{name}/") for other in files):
            continue
        if name in notebooks:
            if strict or not any(cell.name or cell.type != "code" for cell in notebooks[name]):
                yield f"{name} is not a notebook of this lesson."
        elif not data.strip():
            yield f"{name} is empty."
        elif ".ipynb" in name.lower() and b"{" in data[:50]:
            yield f"{name} is cut short or damaged."
        elif strict or not re.search(f"(^|/)(files/|{PUBLIC_FILE}$)", name):
            yield f"{name} is not a notebook."


def _submission(name: str, cells: list[Cell], files: dict[str, bytes], unread: str) -> Submission:
    if len(cells) > MAX_CELLS or sum(len(c.source) for c in cells if c.type == "code") > MAX_SOURCE:
        raise NeedsAttention(
            f"{name} is over the limit of {MAX_CELLS:,} cells or {MAX_SOURCE >> 20} MB of code."
        )
    folder = name.removesuffix(PurePosixPath(name).name)
    beside = {n.removeprefix(folder): data for n, data in files.items() if n.startswith(folder)}
    return Submission(cells, {n: data for n, data in beside.items() if ".ipynb" not in n}, unread)


def state(folder: Path, master: Master) -> str:
    """Changes when a student's scores may: with their work, the lesson, or the grader."""
    return f"{fingerprint(folder)}/{master.stamp}/{__version__}"


def still_holds(graded_state: str, folder: Path, master: Master) -> bool:
    """Whether scores are for this work and this lesson. They outlive the version that gave them."""
    return graded_state.startswith(f"{fingerprint(folder)}/{master.stamp}/")
