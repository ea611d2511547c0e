"""Make release_0_1_0.tar.xz: what version 0.1.0 left on its users' disks in the middle of a term.

Run it with the Python of that version, in a checkout of it (commit bd85efb):

    .venv/bin/python PATH/TO/make_release_0_1_0.py

class/      six lessons and an ordinary assignment, with marks of every status
exported/   the marks as that version wrote them, and the Moodle download behind them
my-course/  a student's folder, with every exercise solved
handout/    lesson 2 as it was handed out
own/        two lessons made by `new`
"""

import contextlib
import json
import shutil
import sys
import tarfile
import tempfile
from datetime import datetime
from pathlib import Path

sys.path.insert(0, str(Path("tests").resolve()))
from classes import LESSONS, ROOT, RULE, Classroom, Work, cell, hand_in, run, shell
from term import lms

TARGET = Path(__file__).resolve().with_name("release_0_1_0.tar.xz")
WORDS = "A later sample can undo an earlier correction."
TIE = """def perceptron_step(w, x, d):
    x = with_one(x)
    return w + (d - (w @ x > 0)) * x"""
ESSAY = [
    cell(
        "def square(x):\n    ### BEGIN SOLUTION\n    return x * x\n    ### END SOLUTION",
        grade_id="square",
        solution=True,
    ),
    cell("assert square(3) == 9", grade_id="nine", grade=True, locked=True, points=2),
    cell("Model words.", "markdown", grade_id="why", solution=True, grade=True, points=3),
]


def mark_by_hand(lesson, student, name, points, comment, beside=None):
    with Classroom.open().gradebook() as book:
        grade = book.find_grade(name, lesson, lesson, student.id)
        grade.manual_score, grade.needs_manual_grade = points, False
        book.find_comment(beside or name, lesson, lesson, student.id).manual_comment = comment
        book.db.commit()


def teach_a_lesson(root, out):
    tied = Work.solved(perceptron_step=TIE, explain_one_epoch=WORDS)
    work = {
        lms.ANNA: Work.solved(explain_one_epoch=WORDS),
        lms.TWIN: Work.solved(explain_one_epoch="Still to be marked."),
        lms.BEN: tied.below("setup", "def with_one(x):\n    return np.r_[1, x]"),
        lms.CHEN: b"%PDF-1.7",
    }
    files = {f"{lms.moodle_folder(s)}/{RULE}.ipynb": bytes(w) for s, w in work.items()}
    download = lms.write_zip(out / "moodle.zip", files)
    times = dict.fromkeys(work, datetime(2026, 10, 1, 12))
    times |= dict.fromkeys([lms.ANNA, lms.BEN], datetime(2026, 10, 3, 12))
    sheet = lms.write_csv(out / "worksheet.csv", lms.worksheet_rows(times))
    run(root, "due", RULE, "2026-10-01 23:59")
    run(root, "grade", RULE, "--from", download, "--sheet", sheet)
    run(root, "extend", RULE, lms.ANNA.id, "--days", 3)
    run(root, "extend", RULE, lms.DORA.id, "--days", 7)
    mark_by_hand(RULE, lms.ANNA, "explain_one_epoch", 1.5, "Приведите пример.")
    mark_by_hand(RULE, lms.BEN, "explain_one_epoch", 2, "Good.")
    mark_by_hand(RULE, lms.BEN, "test_perceptron_step", 1, "Only the tie.", "perceptron_step")


def teach_an_ordinary_assignment(root):
    kernel = {"name": "python3", "language": "python", "display_name": "Python"}
    notebook = {"cells": ESSAY, "metadata": {"kernelspec": kernel}}
    (root / "source/essay").mkdir()
    (root / "source/essay/essay.ipynb").write_text(
        json.dumps(notebook | {"nbformat": 4, "nbformat_minor": 4})
    )
    shell(root, "nbgrader", "generate_assignment", "essay")
    work = Work(root / "release/essay/essay.ipynb")
    work.answer(square="def square(x):\n    return x**2", why="Because.")
    hand_in(root, lms.ANNA.id, work, "essay")
    run(root, "grade", "essay")
    mark_by_hand("essay", lms.ANNA, "why", 2.5, "Say more.")


def make(top):
    root, out = top / "class", top / "exported"
    out.mkdir()
    run(ROOT, "init", root)
    with contextlib.chdir(root):
        with Path("nbgrader_config.py").open("a") as config:
            config.write('\nc.LatePolicy.timezone = "Europe/Moscow"  # my own lines\n')
            config.write("c.LatePolicy.percent_per_day = 10\n")
        run(root, "roster", lms.roster())
        teach_a_lesson(root, out)
        teach_an_ordinary_assignment(root)
    for name in (RULE, "essay"):
        run(root, "export", name, "--to", out / f"{name}.csv")
    (root / "keys/solutions.txt").write_text("solutions")  # in place of this machine's path

    shutil.copytree(ROOT / "course" / RULE, top / "handout")
    shutil.copytree(ROOT / "course", top / "my-course")
    for name in LESSONS:
        (top / "my-course" / name / f"{name}.ipynb").write_bytes(bytes(Work.solved(name)))
    (top / "own").mkdir()
    for name in ("07-voting", "08-juries"):
        run(top / "own", "new", name)

    with tarfile.open(TARGET, "w:xz") as archive:
        for path in sorted(path for path in top.rglob("*") if path.is_file()):
            assert not any(bytes(place) in path.read_bytes() for place in (top, ROOT)), path
            member = tarfile.TarInfo(path.relative_to(top).as_posix())
            member.size = path.stat().st_size
            with path.open("rb") as file:
                archive.addfile(member, file)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        make(Path(scratch).resolve())
