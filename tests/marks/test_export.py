import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path
from urllib.parse import unquote

import lms_files as lms
import pytest
from bs4 import BeautifulSoup
from classes import cell
from desk import mark_by_hand, notebook, refused, run, students
from lms_files import ANNA, BEN, CHEN, CLASS, LESSON, NOTEBOOK, TWIN

from perceptron_lib.teaching.cli.term import COMMANDS


def test_only_final_marks_have_a_total(graded):
    run("export", LESSON)
    rows = lms.records(f"{LESSON}-marks.csv")
    columns = ("tally", "decision", "explain_negative", "total", "status")
    assert [
        [rows[id][c] for c in columns] for id in ("Анна Иванова (502)", "0073", "0074", "0075")
    ] == [
        ["2", "0", "0", "6", "final"],
        ["2", "2", "", "", "waiting"],
        ["", "", "", "", "attention"],
        ["", "", "", "", "missing"],
    ]
    assert rows["0074"]["note"]

    Path("submitted/Анна Иванова (502)", LESSON, NOTEBOOK).write_bytes(notebook())
    mark_by_hand("0073", 2)
    run("export")
    rows = lms.records("term-marks.csv")
    assert (rows["0073"][f"{LESSON}: explain_negative"], rows["0073"]["total"]) == ("2", "10")
    changed = rows["Анна Иванова (502)"]
    assert (changed["total"], changed[f"{LESSON}: status"]) == ("", "ungraded")


def test_names_that_look_like_formulas_stay_text(graded):
    rows = [["id", "name"], ["=1+1", "@SUM(A1)"], ["-2", '+f("a,b")']]
    run("roster", lms.write_csv("r.csv", rows))
    run("export", LESSON)
    names = {id: row["name"] for id, row in lms.records(f"{LESSON}-marks.csv").items()}
    assert names.items() >= {"'=1+1": "'@SUM(A1)", "'-2": '\'+f("a,b")'}.items()


RUSSIAN = [
    *("Идентификатор", "Полное имя", "Адрес электронной почты", "Статус", "Оценка"),
    *("Максимальная оценка", "Оценка может быть изменена", "Последнее изменение (ответ)"),
    *("Последнее изменение (оценка)", "Отзыв в виде комментария"),
]
UNKNOWN = [*"abc", "Status", *"efg", "h (i)", "h (j)", "k"]


@pytest.mark.parametrize(
    ("header", "encoding", "delimiter", "maximum", "marks"),
    [
        (lms.WORKSHEET, "utf-8-sig", ",", "100.00", ["80.00", "60.00"]),
        (RUSSIAN, "cp1251", ";", "5,00", ["4,00", "3,00"]),
        (UNKNOWN, "utf-16", "\t", "7", ["5.60", "4.20"]),
    ],
)
def test_moodles_worksheet_changes_only_in_final_marks(
    graded, header, encoding, delimiter, maximum, marks
):
    rows = [header, *lms.worksheet_rows(students=CLASS[:4])[1:]]
    for row in rows[1:]:
        row[0], row[5] = row[0].replace("Participant", "Участник"), maximum
    rows[4][4] = "1"
    said = run(
        "export", LESSON, "--fill", lms.write_csv("w.csv", rows, encoding, delimiter=delimiter)
    )
    rows[1][4], rows[2][4] = marks
    # Moodle's import expects commas and UTF-8, however the worksheet was saved since.
    assert Path("w-filled.csv").read_bytes() == lms.write_csv("expected.csv", rows).read_bytes()
    assert "0073: Waiting for marking by hand" in said
    assert "0074 (keeps 1)" in said


def test_a_worksheet_that_a_spreadsheet_has_padded_goes_back_as_moodle_reads_it(graded):
    header, *rows = lms.worksheet_rows()
    padded = [["Week 1"], [f" {title} " for title in header], rows[0][:8], [*rows[1], "", ""]]
    run("export", LESSON, "--fill", lms.write_csv("w.csv", padded))
    top, *filled = lms.read_csv("w-filled.csv")
    assert top == header
    assert [(len(row), row[4]) for row in filled] == [(10, "80.00"), (10, "60.00")]


def test_the_worksheet_joins_namesakes_to_the_roster_with_their_marks(graded):
    mark_by_hand("Анна Иванова (502)", 1)
    run("export", LESSON, "--fill", lms.worksheet())
    assert students().keys() == {student.id for student in CLASS}
    assert "Graded 0" in run("grade", LESSON)
    run("export", LESSON)
    rows = lms.records(f"{LESSON}-marks.csv")
    assert (rows["0071"]["total"], rows["0072"]["total"]) == ("8", "7")
    with zipfile.ZipFile(f"{LESSON}-feedback.zip") as archive:
        for student in (ANNA, TWIN, BEN, CHEN):
            page = archive.read(f"{lms.moodle_folder(student)}/{LESSON}-feedback.html")
            assert page == Path("feedback", student.id, LESSON, f"{LESSON}.html").read_bytes()


def test_canvas_gets_only_the_cells_that_have_a_mark(graded):
    run("export", LESSON, "--fill", lms.worksheet())
    mark_by_hand("0073", 2)
    rows = lms.gradebook_rows(title="Lab 0: Sample (77)")
    rows[4][6], rows[5][6] = "3.00", "EX"
    said = run("export", "--fill", lms.write_csv("g.csv", rows))
    rows[3][6], rows[4][6] = "16.00", "12.00"
    assert lms.read_csv("g-filled.csv") == [[*rows[r][:5], rows[r][6]] for r in (0, 2, 3, 4)]
    assert "0072 (3.00 to 12.00)" in said

    lms.write_csv("g.csv", lms.gradebook_rows(title="Homework (77)"))
    assert "'Essay (76)', 'Homework (77)'" in refused("export", LESSON, "--fill", "g.csv")
    run("export", LESSON, "--fill", "g.csv", "--column", "homework")
    assert lms.records("g-filled.csv")["O'Hara, Ben"]["Homework (77)"] == "20.00"


def test_a_lone_canvas_assignment_is_filled_unless_it_has_marks(graded):
    mark_by_hand("0073", 2)
    rows = lms.gradebook_rows(title="Homework (77)")
    lms.write_csv("essay.csv", [row[:6] for row in rows])
    assert "Which column" in refused("export", LESSON, "--fill", "essay.csv")
    run("export", LESSON, "--fill", lms.write_csv("g.csv", [row[:5] + row[6:] for row in rows]))
    assert lms.records("g-filled.csv")["O'Hara, Ben"]["Homework (77)"] == "20.00"


@pytest.mark.parametrize(
    ("points", "mark"), [("1,000.00", "800.00"), ("1.000,00", "800,00"), ("1\xa0000,00", "800,00")]
)
def test_points_may_have_thousands(graded, points, mark):
    run("export", LESSON, "--fill", lms.worksheet())
    rows = lms.gradebook_rows()
    rows[2][6] = points
    run("export", LESSON, "--fill", lms.write_csv("g.csv", rows))
    assert lms.read_csv("g-filled.csv")[2][5] == mark
    for rows[2][6] in ("1,000", "", "0.00"):
        assert "Points Possible" in refused("export", "--fill", lms.write_csv("g.csv", rows))


@pytest.mark.parametrize("header", [RUSSIAN, UNKNOWN])
@pytest.mark.parametrize("scale", ["Незачёт\nЗачёт", "2\n3\n4\n5"])
def test_a_scale_is_refused_whatever_other_columns_hold(graded, header, scale):
    rows = [[*header[:5], "Шкала", *header[6:]], *lms.worksheet_rows()[1:]]
    for row in rows:
        row.insert(3, "Отдел" if row is rows[0] else "21")
    for row in rows[1:]:
        row[5:7] = "5", scale
    assert "grade type" in refused("export", LESSON, "--fill", lms.write_csv("w.csv", rows))


def test_an_ordinary_assignment_has_commands_before_its_first_grade(room):
    answer = cell("x = 1", solution=True, grade=True, grade_id="x", points=1)
    for name in ("essay", "poem"):
        Path("source", name).mkdir()
        book = {"cells": [answer], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
        Path("source", name, f"{name}.ipynb").write_text(json.dumps(book))
    assert "poem has no due date" in run("due")
    assert "grade essay" in refused("export", "essay")
    assert "is due 2026-03-01" in run("due", "poem", "2026-03-01 UTC")
    for name in ("essay", "poem"):
        Path("submitted/ada", name).mkdir(parents=True)
    assert "1 not graded yet" in run("export", "essay")
    assert "Which lesson" in refused("export", "--fill", lms.gradebook())


def test_a_wrong_sheet_or_target_is_refused(graded):
    scale = lms.worksheet_rows()
    for row in scale:
        row[5] = "Scale" if row is scale[0] else "Fail\nPass"
    twice = [*lms.worksheet_rows(), lms.worksheet_rows()[1]]
    before = Path("gradebook.db").read_bytes()
    for args, cause in [
        (["--fill", lms.worksheet(shift=100)], "same assignment"),
        (["--fill", lms.write_csv("scale.csv", scale)], "grade type"),
        (["--fill", lms.write_csv("twice.csv", twice)], "row 7 repeats"),
        (["--fill", "roster.csv"], "is not Moodle's grading worksheet"),
        (["--fill", "absent.csv"], "no file"),
        (["--to", "gradebook.db"], "ends in .csv"),
        (["--to", f"submitted/0073/{LESSON}/data.csv"], "class's own files"),
    ]:
        assert cause in refused("export", LESSON, *args)
    assert Path("gradebook.db").read_bytes() == before
    assert not list(Path().glob("*-filled.csv"))


def test_nbgrader_releases_feedback_for_work_from_an_lms(graded, tmp_path):
    (exchange := tmp_path / "exchange").mkdir()
    command = ["nbgrader", "release_feedback", LESSON, f"--Exchange.root={exchange}"]
    subprocess.run([sys.executable, "-m", *command], check=True, capture_output=True)
    assert len(list(exchange.glob("*/feedback/*.html"))) == 4


def test_the_report_says_what_to_explain_and_whom_to_see(graded):
    with graded.gradebook() as book:
        book.update_or_create_student("0074", first_name="<script>f()</script>")
    run("export", LESSON)
    page = BeautifulSoup(Path("reports", f"{LESSON}.html").read_bytes(), "html.parser")
    text = " ".join(page.get_text(" ").split())
    assert "33% let a tie fail in 2 The decision" in text
    assert re.search(r"1 The tally 100%.* decision 67%", text)
    assert "5 In words – 1 to mark" in text
    assert re.search(r"Who needs attention <script>f\(\)</script> Li 0074", text)
    assert not page.select("script, link, [src]")
    links = {unquote(link["href"]) for link in page.select("a")}
    assert len(links) == 4
    assert all(Path("reports", link).is_file() for link in links)


@pytest.mark.parametrize("command", [command.name for command in COMMANDS])
def test_help_has_an_example(command):
    assert f"Example: perceptron-course {command}" in run(command, "--help")


def test_the_wrong_folder_and_an_empty_class_say_what_to_do(room, monkeypatch):
    assert "perceptron-course grade" in refused("export")
    monkeypatch.chdir(room.root.parent)
    for args in (["export"], ["due"], ["roster", "r.csv"], ["extend", "0", "x", "--days", 1]):
        assert f'cd "{room.root}"' in refused(*args)
