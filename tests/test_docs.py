"""The manual's examples run. Those of the author's guide and of the hub have tests of their own."""

import re
import shlex
import subprocess
import sys
from datetime import datetime

import lms_files as lms
import openpyxl
import pytest
from classes import ROOT, RULE, Work, lesson, run

PAGES = [*ROOT.glob("README*.md"), *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)


def test_the_python_examples_run(tmp_path):
    given = lesson(RULE).answers["perceptron_step"]
    examples = [
        blocks(page, "python") for page in ("README.md", "docs/library.md", "docs/widgets.md")
    ]
    assert all(examples)
    code = "\n".join(
        ["import matplotlib, numpy as np; matplotlib.use('agg')", given, *map("".join, examples)]
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


def test_the_instructors_guide_leads_to_a_filled_sheet(root, monkeypatch):
    monkeypatch.chdir(root)
    anna = lms.Student("7", "Anna", "Ivanova", "ai", 501)
    book = openpyxl.Workbook()
    book.active.append(["id", "first_name", "last_name", "email"])
    book.active.append([anna.id, anna.first, anna.last, anna.email])
    book.save("students.xlsx")
    name = f"{lms.moodle_folder(anna)}/01-neuron.ipynb"
    lms.write_zip("download.zip", {name: bytes(Work.solved("01-neuron"))})
    lms.write_csv("sheet.csv", lms.worksheet_rows({anna: datetime(2026, 3, 1, 12)}, [anna]))
    with (root / "nbgrader_config.py").open("a") as config:
        config.writelines(blocks("docs/instructors.md", "python"))
    # `root` is what init makes, and mark would wait for a person: Anna's words are untouched.
    for line in "".join(blocks("docs/instructors.md", "sh")).splitlines():
        program, *args = shlex.split(line, comments=True)
        if program == "perceptron-course" and args[0] not in ("init", "mark"):
            run(root, *args)
    assert float(lms.records("sheet-filled.csv")["Participant 501"]["Grade"]) == 90


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
