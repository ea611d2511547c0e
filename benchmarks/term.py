"""Intake, export and the report beside grading, as a Markdown table: python benchmarks/term.py

Each step is timed inside one process, so none includes the command's start.
"""

import contextlib
import csv
import shutil
import sys
import time
import zipfile
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from perceptron_lib.teaching.authoring.demo import hand_in
from perceptron_lib.teaching.authoring.install import init
from perceptron_lib.teaching.authoring.lesson import Lesson
from perceptron_lib.teaching.classroom.folder import CONFIG_FILE, Classroom
from perceptron_lib.teaching.classroom.release import current_master
from perceptron_lib.teaching.grading.engine import grade
from perceptron_lib.teaching.lms.intake import take_in
from perceptron_lib.teaching.lms.roster import import_roster
from perceptron_lib.teaching.marks.deadlines import Deadlines
from perceptron_lib.teaching.marks.export import export
from perceptron_lib.teaching.marks.mark import read_marks
from perceptron_lib.teaching.marks.publish import publish
from perceptron_lib.teaching.marks.report import write_report

LESSON = Lesson(Path(__file__).parents[1] / "solutions" / "02-perceptron-rule")
NAME = LESSON.name
POLICY = 'c.LatePolicy.timezone = "Europe/Moscow"\nc.LatePolicy.percent_per_day = 10\n'
HEADER = [
    *("Identifier", "Full name", "Email address", "Status", "Grade", "Maximum Grade"),
    *("Last modified (submission)", "Last modified (grade)"),
]


def moodle_files(room: Classroom, size: int) -> None:
    """A download of different notebooks and its worksheet. A fifth of the class is late."""
    students = [f"Student {n}" for n in range(size)]
    hand_in(room, LESSON, students)
    with zipfile.ZipFile("download.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for n, student in enumerate(students):
            notebook = room.folder("submitted", student, NAME) / f"{NAME}.ipynb"
            archive.write(notebook, f"{student}_{n}_assignsubmission_file/{notebook.name}")
    shutil.rmtree("submitted")
    with Path("sheet.csv").open("w", newline="") as file:
        sheet = csv.writer(file)
        sheet.writerow(HEADER)
        for n, student in enumerate(students):
            when = f"{1 if n % 5 else 2} March 2026, 10:00 AM"
            who = [f"Participant {n}", student, f"s{n}@example.org"]
            sheet.writerow([*who, "Submitted for grading", "", 100, when, "-"])


def measure(size: int) -> dict[str, float]:
    with TemporaryDirectory() as folder, contextlib.chdir(folder):
        init(Path(folder), [LESSON])
        with Path(CONFIG_FILE).open("a") as file:
            file.write(POLICY)
        room, sheet = Classroom.open(), Path("sheet.csv")
        moodle_files(room, size)
        Deadlines(room, NAME).set_due("2026-03-01")
        steps: dict[str, Callable[[], object]] = {
            "Roster": lambda: import_roster(room, sheet),
            "Intake": lambda: take_in(room, NAME, Path("download.zip"), sheet),
            "Grading, with feedback": lambda: (grade(room, NAME), publish(room, NAME)),
            "Report, with reading the marks": lambda: write_report(
                room, NAME, read_marks(room, NAME), current_master(room, NAME)
            ),
            "Export": lambda: export(room, NAME, None, None, None),
            "Export into the worksheet": lambda: export(room, NAME, None, sheet, None),
        }
        seconds = {}
        for step, work in steps.items():
            start = time.perf_counter()
            work()
            seconds[step] = time.perf_counter() - start
        marks = read_marks(room, NAME)
        assert len(marks) == size and {mark.status for mark in marks} <= {"final", "waiting"}
        assert any(mark.penalty for mark in marks)
    return seconds


def main(sizes: list[int]) -> None:
    runs = [measure(size) for size in sizes]
    print("| Step |" + "".join(f" {size:,} students | Share of grading |" for size in sizes))
    print("|---|" + "--:|--:|" * len(sizes))
    for step in runs[0]:
        cells = (f" {s[step]:.2f} s | {s[step] / s['Grading, with feedback']:.1%} |" for s in runs)
        print(f"| {step} |{''.join(cells)}")


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [100, 1000])
