"""Shows a lesson as slides. Voila runs its cells, and reveal.js turns the pages."""

import math
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

import nbformat
from jupyter_core.paths import jupyter_runtime_dir
from nbformat import NotebookNode

from ..errors import CourseError
from .lab import copy_course, serve

TEMPLATES = Path(__file__).with_name("slides")
LINES = 19  # of text on a slide
LETTERS = 100  # in a line
PICTURE = 9  # lines that a picture takes
HEADING = re.compile(r"#{1,3} +(.*)")
# Runs to a blank line, unless that is inside fenced code or a displayed formula, or the text
# goes on indented, as in a list.
PARAGRAPH = re.compile(r"(?:```.*?```|\$\$.*?\$\$|(?!\n\n+(?![ \n])).)+", re.DOTALL)


def lecture(notebook: Path, jupyter_args: Sequence[str] = ()) -> None:
    """Serve the slides of a built lesson, and open them in the browser."""
    try:
        lesson = nbformat.read(notebook, as_version=4)
    except (OSError, ValueError) as error:
        raise CourseError(f"Cannot read the lesson {notebook}: {error}") from error
    lesson.cells = slides(lesson.cells)
    search_path = [str(TEMPLATES), os.environ.get("JUPYTER_PATH", "")]
    os.environ["JUPYTER_PATH"] = os.pathsep.join(filter(None, search_path))
    # The set-up cell may read files that lie beside the notebook.
    root = Path(jupyter_runtime_dir(), "perceptron-lectures", notebook.stem)
    copy_course(notebook.parent, root)
    nbformat.write(lesson, root / notebook.name)
    options = [
        f"--LabApp.default_url=/voila/render/{quote(notebook.name)}",
        "--VoilaConfiguration.template=lecture",
        "--VoilaConfiguration.show_tracebacks=True",
        # With the default, asynchronous one, Voila hangs on a picture in the text.
        "--ServerApp.contents_manager_class="
        "jupyter_server.services.contents.filemanager.FileContentsManager",
    ]
    serve("jupyterlab", root, [*options, *jupyter_args])


def slides(cells: Sequence[NotebookNode]) -> list[NotebookNode]:
    """The cells to show, with text cut into paragraphs, and the start of each slide marked."""
    shown = [cell for cell in cells if "exercise" not in cell.metadata.get("tags", [])]
    set_up = next((cell for cell in shown if cell.cell_type == "code"), None)
    pieces = list(_pieces(shown))
    topic, used, under_heading, asked = "", 0.0, False, False
    for piece in pieces:
        if piece is set_up:
            piece.metadata.set_up = True
            continue
        heading = HEADING.match(piece.source) if piece.cell_type == "markdown" else None
        height = _height(piece)
        overflows = height > 0 and used + height > LINES
        # The class should make its prediction before it sees the result.
        gives_away = asked and piece.cell_type == "code" and height > 0
        if used and not under_heading and (heading or overflows or gives_away):
            piece.metadata.starts_slide, used, asked = True, 0, False
        piece.metadata.topic = "" if heading else topic
        topic = heading[1] if heading else topic
        used += height
        under_heading = bool(heading)
        asked |= "**Predict" in piece.source
    return pieces


def _pieces(cells: Sequence[NotebookNode]) -> Iterator[NotebookNode]:
    for cell in cells:
        if cell.cell_type == "markdown":
            paragraphs = (text.strip() for text in PARAGRAPH.findall(cell.source))
            yield from map(nbformat.v4.new_markdown_cell, filter(None, paragraphs))
        elif cell.cell_type == "code":
            yield cell


def _height(cell: NotebookNode) -> float:
    """A guess, in lines. The page shrinks a slide on which the guess was too low."""
    text: str = cell.source
    if cell.cell_type == "code":
        if "widgets." in text:
            return LINES
        return PICTURE if re.search(r"\b(plots|plt)\.", text) else 2 * text.count("print(")
    if HEADING.match(text):
        return 2
    if text.startswith("$$"):
        return 3
    if text.startswith("!["):
        return PICTURE
    rows = re.split(r"\n(?=\s*(?:[-*|]|\d+\.) )", text)
    return 0.5 + sum(math.ceil(len(row) / LETTERS) for row in rows)
