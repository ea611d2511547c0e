"""One self-contained page for each student."""

import hashlib
import secrets
from pathlib import Path

from markupsafe import Markup

from ...checks.display import as_html
from ...checks.judge import Verdict
from ..classroom.folder import Classroom
from ..classroom.release import current_master
from ..classroom.submission import RECEIPTS
from ..files import write_whole
from .mark import Mark
from .pages import render


def write_feedback(room: Classroom, lesson: str, marks: list[Mark]) -> None:
    # The exchange returns a page under the name of the notebook that was handed in.
    names = {lesson, *current_master(room, lesson).notebooks}
    for mark in marks:
        folder = room.folder("feedback", mark.student, lesson)
        pages = [folder / f"{name}.html" for name in names]
        if mark.status in ("missing", "ungraded"):
            for page in pages:
                page.unlink(missing_ok=True)  # it would show the points of an earlier attempt
            continue
        stamp = hashlib.sha256(repr(mark).encode(errors="replace")).hexdigest()
        for page in pages:
            if not page.is_file() or stamp.encode() not in page.read_bytes():
                html = render("feedback.html", lesson=lesson, mark=mark, explain=_explain)
                write_whole(page, f"{html}\n<!-- {stamp} -->\n")
        _copy_receipts(room.folder("submitted", mark.student, lesson), folder)


def _explain(verdict: Verdict) -> Markup:
    return Markup(as_html(verdict))


def _copy_receipts(submitted: Path, feedback: Path) -> None:
    """`nbgrader release_feedback` needs both files, but only the exchange supplies them."""
    for name, made_up in zip(RECEIPTS, ("", secrets.token_hex()), strict=True):
        source, target = submitted / name, feedback / name
        if source.is_file() and not source.is_symlink():
            write_whole(target, source.read_bytes())
        elif not target.is_file():
            write_whole(target, made_up)
