"""A whole term with each system, through the commands."""

import shutil
import zipfile
from datetime import datetime
from pathlib import Path

import lms_files as lms
import pytest
from desk import configure, mark_by_hand, notebook, run, tree
from lms_files import ANNA, BEN, CHEN, CLASS, DORA, LESSON, NOTEBOOK, TWIN

from perceptron_lib.teaching.authoring.build import SAMPLE

EARLY, LATE, LATER = (datetime(2026, 3, day, 22, 30) for day in (1, 2, 3))


class Moodle:
    def __init__(self):
        self.history = []
        self.ids = {student: student.id for student in CLASS}

    def roster(self):
        return lms.roster()

    def download(self):
        latest = {student: data for student, _, data in self.history}
        self.sheet = lms.worksheet({student: time for student, time, _ in self.history})
        return [lms.moodle_zip(latest), "--sheet", self.sheet]

    def tell_times(self):
        """The worksheet has told them."""

    def upload(self):
        run("export", LESSON, "--fill", self.sheet, "--to", "upload.csv")
        pages = zipfile.ZipFile(f"{LESSON}-feedback.zip").namelist()
        assert {p.split("/")[0] for p in pages} == set(map(lms.moodle_folder, CLASS[:4]))
        rows = lms.read_csv("upload.csv")[1:]
        return [float(row[4]) / 100 if row[4] else None for row in rows]


class Canvas(Moodle):
    def __init__(self):
        self.history = []
        self.ids = {student: str(student.number) for student in CLASS}

    def roster(self):
        return lms.gradebook()

    def download(self):
        latest = {}
        for upload, (student, time, data) in enumerate(self.history, 9000):
            file = f"{LESSON}-1.ipynb" if student in latest else NOTEBOOK
            latest[student] = lms.canvas_name(student, upload, time > EARLY, file), data
        return [lms.write_zip("submissions.zip", dict(latest.values()))]

    def tell_times(self):
        for student, time, _ in self.history:
            if time > EARLY:
                run("received", LESSON, student.login, time)

    def upload(self):
        run("export", LESSON, "--fill", lms.gradebook(), "--to", "upload.csv")
        marks = {row[1]: float(row[5]) / 20 for row in lms.read_csv("upload.csv")[2:]}
        return [marks.get(id) for id in self.ids.values()]


class Blackboard(Moodle):
    def download(self):
        files = {}
        for attempt in self.history:
            files |= lms.blackboard_files(*attempt)
        return [lms.write_zip("gradebook.zip", files)]

    def upload(self):
        run("export", LESSON, "--to", "upload.csv")
        rows = lms.records("upload.csv").values()
        return [float(r["total"]) / float(r["maximum"]) if r["total"] else None for r in rows]


@pytest.mark.parametrize("system", [Moodle, Canvas, Blackboard])
def test_a_term(room, system, tmp_path):
    site = system()
    ids = site.ids

    def totals():
        run("export", LESSON)
        rows = lms.records(f"{LESSON}-marks.csv")
        assert rows.keys() == set(ids.values())
        return [rows[ids[student]]["total"] or rows[ids[student]]["status"] for student in CLASS]

    configure(timezone="Europe/Moscow", percent_per_day=25)
    assert "5 added" in run("roster", site.roster())
    run("due", LESSON, "2026-03-01 23:59")
    run("extend", LESSON, "Chen Li", "--days", 1)  # before anything is handed in

    site.history = [
        (ANNA, EARLY, notebook(words="They count against it.")),
        (TWIN, EARLY, notebook(tie=True)),
        (BEN, LATE, notebook()),
        (CHEN, LATE, notebook()),
    ]
    run("grade", LESSON, "--from", *site.download())
    site.tell_times()
    assert totals() == ["waiting", "6", "6", "8", "missing"]

    mark_by_hand(ids[ANNA], 1.5)
    assert "from 2 to 0" in run("extend", LESSON, "O'Hara", "2026-03-02 23:00")
    assert totals() == ["9.5", "6", "8", "8", "missing"]

    site.history.append((TWIN, LATER, notebook()))  # right this time, but two days late
    assert "Graded 1;" in run("grade", LESSON, "--from", *site.download())
    site.tell_times()
    assert totals() == ["9.5", "4", "8", "8", "missing"]
    assert Path("attempts", ids[TWIN], LESSON, "1", NOTEBOOK).read_bytes() == notebook(tie=True)

    work = tree("submitted", "attempts")
    lesson = shutil.copytree(SAMPLE, tmp_path / "solutions") / LESSON / f"{LESSON}.md"
    lesson.write_text(lesson.read_text().replace("[4 + 2, 2 + 1, 4 + 1]", "[6, 3, 5, 7]"))
    assert "Marks changed: 4" in run("update", LESSON, "--solutions", lesson.parents[1])
    assert totals() == ["8.5", "3.5", "7", "7", "missing"]
    assert tree("submitted", "attempts") == work

    assert site.upload() == pytest.approx([0.85, 0.35, 0.7, 0.7, None])
    assert ids[DORA] in Path("reports", f"{LESSON}.html").read_text(encoding="utf-8")
