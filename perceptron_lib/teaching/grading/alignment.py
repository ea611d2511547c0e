"""Match a student's cells to the master's, whatever happened to their metadata or order."""

import re

from ..classroom.master import Cell, Master
from .statements import split

_SENTENCE = re.compile(r"(?:\b[^\W\d_]{1,30}[,;:]? ){8}")


def align(cells: list[Cell], master: list[Cell]) -> list[int | None]:
    """For each of the student's cells, the position of its original in the master, if any."""
    by_name = {cell.name: i for i, cell in enumerate(master) if cell.name}
    by_id = {cell.id: i for i, cell in enumerate(master) if cell.id}
    by_source: dict[str, list[int]] = {}
    for i, cell in enumerate(master):
        by_source.setdefault(cell.source.strip(), []).append(i)
    places: list[int | None] = []
    last = -1
    for cell in cells:
        place = by_name.get(cell.name, by_id.get(cell.id))
        if place is None and cell.source.strip() and (equal := by_source.get(cell.source.strip())):
            place = next((i for i in equal if i > last), equal[-1])
        last = last if place is None else place
        places.append(place)
    return places


def answer_cells(master: Master, notebook: str, cells: list[Cell]) -> dict[str, list[Cell]]:
    """What the student wrote for each answer cell: in it, in its place, or just below it."""
    originals = master.notebooks[notebook]
    places = align(cells, originals)
    found: dict[str, list[Cell]] = {cell.name: [] for cell in originals if cell.is_answer}
    stray = []
    last = -1
    for cell, place in zip(cells, places, strict=True):
        last = last if place is None else place
        if not master.is_new(cell):
            continue
        if place is not None and originals[place].is_answer:
            near = [originals[place]]
        else:
            near = [c for c in originals[max(last, 0) : last + 2] if c.is_answer]
            near = [c for c in near if _is_code(cell) == (c.type == "code") or _has_words(cell, c)]
        if near:
            found[near[0].name].append(cell)
        elif not _is_code(cell) or _SENTENCE.search(cell.source):
            stray.append(cell)
    # Stray text may be an answer in the wrong place: let the marker decide. Beside an untouched
    # answer cell, a few words are only a note.
    for i, original in enumerate(originals):
        if original.is_answer and original.type != "code" and not found[original.name]:
            found[original.name] = [
                c for c in stray if i not in places or len(c.source.split()) > 7
            ]
    return found


def _is_code(cell: Cell) -> bool:
    """Going by what it holds: comments alone are text, and a definition is code."""
    if cell.type == "code":
        return bool(re.search(r"^\s*[^#\s]", cell.source, re.M))
    return bool(re.search(r"^def \w+\(.*:\s*$", cell.source, re.M))


def _has_words(cell: Cell, answer: Cell) -> bool:
    """Whether a code cell in the place of a written answer may be it: bare, quoted or printed."""
    quoted = re.search(r"""["'#]""", cell.source)
    return answer.type != "code" and bool(quoted or any(not s.node for s in split(cell.source)))


def absent(master: Master, notebook: str, cells: list[Cell]) -> set[str]:
    """The questions of which a copy of the lesson has no trace: it may be older than they are."""
    originals = master.notebooks[notebook]
    present = [originals[place] for place in align(cells, originals) if place is not None]
    if all(cell.is_answer for cell in present):  # the student kept the answers and nothing else
        return set()
    found, kept = set(), set(map(id, present))
    for question in (q for q in master.questions if q.notebook == notebook and q.answers):
        traces = question.answers + question.graded
        if not any(cell.is_test for cell in traces):  # then its wording is the only other one
            traces.append(originals[max(originals.index(traces[0]) - 1, 0)])
        if not kept & set(map(id, traces)):
            found.add(question.name)
    return found
