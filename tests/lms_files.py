"""Downloads and sheets as the three systems make them, for made-up students."""

import csv
import io
import zipfile
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

LESSON = "00-sample"
NOTEBOOK = f"{LESSON}.ipynb"


@dataclass(frozen=True)
class Student:
    id: str
    first: str
    last: str
    login: str
    number: int  # Moodle's participant, and Canvas's user

    @property
    def name(self):
        return f"{self.first} {self.last}"

    @property
    def email(self):
        return f"{self.login}@example.org"


ANNA = Student("0071", "Анна", "Иванова", "a_ivanova", 501)
TWIN = Student("0072", "Анна", "Иванова", "a_ivanova2", 502)
BEN = Student("0073", "Ben", "O'Hara", "bohara", 503)
CHEN = Student("0074", "Chen", "Li", "cli", 504)
DORA = Student("0075", "Dora", "Müller", "dmuller", 505)
CLASS = [ANNA, TWIN, BEN, CHEN, DORA]
ON_TIME = dict.fromkeys(CLASS[:4], datetime(2026, 3, 1, 12))


def write_csv(path, rows, encoding="utf-8-sig", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    Path(path).write_bytes(text.getvalue().encode(encoding))
    return Path(path)


def read_csv(path, encoding="utf-8-sig", **dialect):
    with Path(path).open(encoding=encoding, newline="") as file:
        return list(csv.reader(file, **dialect))


def records(path):
    header, *rows = read_csv(path)
    return {row[0]: dict(zip(header, row, strict=True)) for row in rows}


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return Path(path)


def roster(students=CLASS):
    rows = [[s.id, s.first, s.last, s.email] for s in students]
    return write_csv("roster.csv", [["id", "first_name", "last_name", "email"], *rows])


def moodle_folder(student, shift=0):
    name = student.name.replace("'", "")
    return f"{name}_{student.number + shift}_assignsubmission_file"


def moodle_zip(work, path="moodle.zip", shift=0):
    return write_zip(path, {f"{moodle_folder(s, shift)}/{NOTEBOOK}": d for s, d in work.items()})


WORKSHEET = [
    *("Identifier", "Full name", "Email address", "Status", "Grade", "Maximum Grade"),
    *("Grade can be changed", "Last modified (submission)", "Last modified (grade)"),
    "Feedback comments",
]


def worksheet_rows(times=ON_TIME, students=CLASS, shift=0):
    rows = [list(WORKSHEET)]
    for s in students:
        time = f"{times[s]:%A, %d %B %Y, %I:%M %p}" if s in times else "-"
        status = "Submitted for grading" if s in times else "No submission"
        who = [f"Participant {s.number + shift}", s.name, s.email]
        rows.append([*who, status, "", "100.00", "Yes", time, "-", 'Seen, "so far"\nso good'])
    return rows


def worksheet(times=ON_TIME, students=CLASS, shift=0):
    return write_csv("worksheet.csv", worksheet_rows(times, students, shift))


def canvas_name(student, upload, late=False, file=NOTEBOOK):
    name = "".join(filter(str.isalnum, student.last + student.first)).lower()
    return f"{name}{'_LATE' * late}_{student.number}_{upload}_{file}"


def gradebook_rows(students=CLASS, title="00-sample (77)"):
    who = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    rest = ["A", "4.50", "", "90.00"]
    return [
        [*who, "Essay (76)", title, "Final Score"],
        ["", "", "", "", "", "", "Manual Posting", ""],
        ["    Points Possible", "", "", "", "", "5.00", "20.00", "(read only)"],
        *([f"{s.last}, {s.first}", str(s.number), s.id, s.login, *rest] for s in students),
        ["Student, Test", "999", "", "f3a9", "A", "", "", "0.00"],
    ]


def gradebook(students=CLASS):
    return write_csv("gradebook.csv", gradebook_rows(students), lineterminator="\n")


def blackboard_files(student, time, data):
    stem = f"Lab_0 votes_{student.login}_attempt_{time:%Y-%m-%d-%H-%M-%S}"
    receipt = f"Name: {student.name} ({student.login})\nAssignment: Lab_0 votes\n"
    return {f"{stem}.txt": receipt, f"{stem}_{NOTEBOOK}": data}
