"""The notebook that formgrader shows: the master's cells, holding the student's answers."""

import json
import re
from collections import defaultdict
from typing import Any

from ..classroom.master import Cell
from .plain_tests import CellRun


def verbatim(text: str) -> str:
    """Markdown that shows `text` as it was typed: formgrader would run any HTML in it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"


class GradedNotebook:
    def __init__(self, master: list[Cell], metadata: dict[str, Any]) -> None:
        self.master, self.metadata = master, metadata
        self.answers: dict[str, str] = {}
        self.pictures: dict[str, list[str]] = {}
        self.runs: defaultdict[str, list[CellRun]] = defaultdict(list)
        self.others: list[Cell] = []  # the student's further cells
        self.notice = ""

    def dumps(self) -> str:
        cells = [_cell("markdown", verbatim(self.notice))] * bool(self.notice)
        for cell in self.master:
            source = self.answers.get(cell.name, "")
            source = verbatim(source) if source and cell.type != "code" else source
            source += "".join(f"\n\n![pasted]({url})" for url in self.pictures.get(cell.name, []))
            made = _cell(cell.type, source or cell.full or cell.source)
            made["metadata"] = {"nbgrader": cell.meta} if cell.meta else {}
            for run in self.runs[cell.name] if cell.name and cell.type == "code" else []:
                made["outputs"] += _outputs(run)
            cells.append(made)
        if self.others:
            cells.append(_cell("markdown", "## The student's other cells"))
        for cell in self.others:
            code = cell.type == "code"
            cells.append(
                _cell("code", cell.source) if code else _cell("markdown", verbatim(cell.source))
            )
            for run in self.runs[str(id(cell))] if code else []:
                cells[-1]["outputs"] += _outputs(run)
        return json.dumps(
            {"cells": cells, "metadata": self.metadata, "nbformat": 4, "nbformat_minor": 4}
        )


def _cell(kind: str, source: str) -> dict[str, Any]:
    code: dict[str, Any] = {"outputs": [], "execution_count": None} if kind == "code" else {}
    return {"cell_type": kind, "source": source, "metadata": {}, **code}


def _outputs(run: CellRun) -> list[dict[str, Any]]:
    """Text and PNG only: nothing that a browser would run."""
    name, _, value = run.error.partition(": ")
    text = {"output_type": "stream", "name": "stdout", "text": run.printed}
    error = {"output_type": "error", "ename": name, "evalue": value, "traceback": [run.error]}
    pictures: list[dict[str, Any]] = [
        {"output_type": "display_data", "metadata": {}, "data": {"image/png": picture}}
        for picture in run.pictures
    ]
    return [*[text] * bool(run.printed), *pictures, *[error] * bool(run.error)]
