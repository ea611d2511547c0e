"""What an instructor and the students do in these tests."""

import json
from pathlib import Path

import classes
from lms_files import LESSON, NOTEBOOK

from perceptron_lib.teaching.classroom.folder import Classroom


def run(*args):
    return classes.run(Path.cwd(), *args)


def refused(*args):
    return classes.run(Path.cwd(), *args, status=1)


def configure(**settings):
    with Path("nbgrader_config.py").open("a", encoding="utf-8") as file:
        file.writelines(f"c.LatePolicy.{name} = {value!r}\n" for name, value in settings.items())


def notebook(tie=False, words=None):
    """The sample lesson with its code solved, for 8 points of 10; `tie` loses 2."""
    answers = {
        "tally": "def tally(weights, votes):\n    return weights @ votes",
        "decision": f"def decision(w, v, quorum):\n    return w @ v {'>' if tie else '>='} quorum",
        "three_tallies": "def three_tallies():\n    return [6, 3, 5]",
        "veto_weights": "def veto_weights():\n    return [8, 2, 2]",
        "explain_negative": words,
    }
    solved = json.loads(Path("release", LESSON, NOTEBOOK).read_bytes())
    for cell in solved["cells"]:
        cell["source"] = answers.get(cell["id"]) or cell["source"]
    return json.dumps(solved).encode()


def mark_by_hand(student, points):
    """What formgrader does when a mark is typed in."""
    with Classroom.open().gradebook() as book:
        grade = book.find_grade("explain_negative", LESSON, LESSON, student)
        grade.manual_score, grade.needs_manual_grade = points, False
        book.db.commit()


def students():
    with Classroom.open().gradebook() as book:
        return {s.id: (s.first_name, s.last_name, s.email) for s in book.students}


def tree(*folders):
    paths = (path for folder in folders for path in Path(folder).rglob("*") if path.is_file())
    return {path.as_posix(): path.read_bytes() for path in paths}
