import random
from pathlib import Path

import lms_files as lms
import openpyxl
import pytest
from desk import refused, run, students

from perceptron_lib.teaching.errors import CourseError
from perceptron_lib.teaching.lms.roster import read_roster

HEADER = ["id", "first_name", "last_name", "email"]
ROWS = [["007", "Анна", "Иванова", "anna@example.org"], ["08", "Ян", "Ли, мл.", "yan@example.org"]]
EXPECTED = {row[0]: tuple(row[1:]) for row in ROWS}


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
def test_separators_and_encodings(room, delimiter, encoding):
    rows = [["Группа 3, весна"], [], HEADER, ROWS[0], ["", "", "", ""], ROWS[1]]
    run("roster", lms.write_csv("r.csv", rows, encoding, delimiter=delimiter))
    assert students() == EXPECTED


@pytest.mark.parametrize(
    "names",
    [
        "Ян Ли",
        "АННА ИВАНОВА",
        "Ева Царёва",
        "Шура Ким",
        "Їжак Мар'яна",
        "Юлия Че,СПбГУ",
    ],
)
def test_a_short_cyrillic_roster_is_read_right_or_refused(room, names):
    text = f"id,name,group\n1,{names}\n"
    for encoding in ("cp866", "koi8-r", "mac-cyrillic"):
        Path("r.csv").write_bytes(text.encode(encoding, errors="ignore"))
        assert "garbled" in refused("roster", "r.csv"), encoding
    Path("r.csv").write_bytes(text.encode("cp1251"))
    run("roster", "r.csv")
    assert " ".join(students()["1"][:2]) == names.split(",")[0]


def test_no_mix_of_names_is_garbled(tmp_path):
    names = [
        "Ян",
        "Ли",
        "Юлия",
        "Че",
        "Шура",
        "Эмма",
        "Ёж",
        "Фёдор",
        "Цой",
        "Ия",
        "Щукина",
        "Улья",
        "Тая",
        "Дарья",
        "Ляля",
        "Вячеслав",
    ]
    rng, path = random.Random(1), tmp_path / "r.csv"
    for _ in range(200):
        spelt = rng.choice([str, str.upper])
        people = [spelt(" ".join(rng.sample(names, 2))) for _ in range(rng.randint(1, 4))]
        rows = [["id", "name"], *enumerate(people)]
        assert [p.name for p in read_roster(lms.write_csv(path, rows, "cp1251"))[0]] == people
        for encoding in ("cp866", "koi8-r", "mac-cyrillic"):
            with pytest.raises(CourseError, match="garbled"):
                read_roster(lms.write_csv(path, rows, encoding))


def test_a_workbook_keeps_the_zeros_that_excel_shows(room):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the class"])
    sheet = book.create_sheet()
    for row in (HEADER, [7, *ROWS[0][1:]], ROWS[1]):
        sheet.append(row)
    sheet["A2"].number_format = "000"
    book.save("r.xlsx")
    run("roster", "r.xlsx")
    assert students() == EXPECTED


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('sep=;\nID;Name\n="007";Ada King\n', {"007": ("Ada", "King", None)}),
        ("Student No.,Name,Surname\n 007 ,Ada,King\nTotal: 1,,\n", {"007": ("Ada", "King", None)}),
        ("№;ФИО;Номер зачетки\n1;Ли Ян Петрович;01\n", {"01": ("Ян Петрович", "Ли", None)}),
        (
            "First name,Last name,ID number,Email address\nA,B,01,a@x.org\nC,D,,c@x.org\n",
            {"01": ("A", "B", "a@x.org"), "c@x.org": ("C", "D", "c@x.org")},
        ),
        ("Last Name,Username,Student ID\nKing,aking,\n", {"aking": (None, "King", None)}),
        ("id,name\n1,<img src=x onerror=f()>\n", {"1": ("‹img src=x", "onerror=f()›", None)}),
    ],
)
def test_other_layouts(room, text, expected):
    Path("r.csv").write_text(text, encoding="utf-8")
    run("roster", "r.csv")
    assert students() == expected


def test_the_sheets_of_moodle_and_canvas_are_rosters(room):
    run("roster", lms.worksheet({}, [lms.BEN]))
    run("roster", lms.gradebook([lms.CHEN]), "--id", "SIS User ID")
    assert students() == {
        lms.BEN.email: ("Ben", "O'Hara", lms.BEN.email),
        "0074": ("Chen", "Li", None),
    }


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (["007", "A", "B", ""], "repeats the id 007 of row 2"),
        (["9", "A", "B", "ANNA@example.org"], "repeats the email address"),
        (["", "A", "B", "a@example.org"], "has nothing under 'id'"),
        (["1.23E+11", "A", "B", ""], "a spreadsheet rounded"),
        (["../9", "A", "B", ""], "cannot name a folder"),
        (['9";f()//', "A", "B", ""], "cannot name a folder"),
        (["9", "A", "B", "Jr", "a@example.org"], "more cells than the header"),
    ],
)
def test_a_faulty_row_is_named_and_nothing_is_imported(room, row, cause):
    said = refused("roster", lms.write_csv("r.csv", [HEADER, *ROWS, row]))
    assert "row 4" in said
    assert cause in said
    assert students() == {}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no row names its columns"),
        (b"007,Ada,King\n", "no row names its columns"),
        (b"id,name\n", "no students"),
        (b'id,name\n1,"Ada\n2,Bob\n', "quotation mark"),
        ("id,name\n1,Müller\n".encode("cp1252"), "Save it as CSV UTF-8"),
        (b"\xd0\xcf\x11\xe0\0\0\0", "Save it as CSV UTF-8"),
        (b"id\n" + b"1\n" * 50_001, "more than 50,000 rows"),
    ],
    ids=range(7),
)
def test_what_is_no_roster(room, data, cause):
    Path("r.csv").write_bytes(data)
    assert cause in refused("roster", "r.csv")


def test_an_update_removes_nobody_and_changes_no_id(room):
    run("roster", lms.write_csv("r.csv", [HEADER, *ROWS]))
    assert "0 added, 0 updated" in run("roster", "r.csv")
    # Excel has dropped the zeros, and she has a new name.
    said = run("roster", lms.write_csv("r.csv", [HEADER, ["7", "Анна", "Ли", ROWS[0][3]]]))
    assert "stays 007" in said
    assert "007 was Анна Иванова, and is now Анна Ли" in said
    assert "Not in this file, and kept: 08" in said
    assert students() == EXPECTED | {"007": ("Анна", "Ли", ROWS[0][3])}
