"""nbgrader's own commands, and the calls behind formgrader's buttons, in one of our classes."""

import contextlib
import json
import zipfile

import nbformat
import pytest
from classes import RULE, Work, assign, cell, exported, hand_in, marks, question, run, shell
from nbgrader.apps import NbGraderAPI

from perceptron_lib.teaching.authoring.build import SAMPLE
from perceptron_lib.teaching.classroom.folder import Classroom
from perceptron_lib.teaching.classroom.student_copy import released

pytestmark = pytest.mark.filterwarnings("ignore:.*authentictor")  # nbgrader's own slip

WORDS = "explain_one_epoch"
SECRET, SHOWN = "U0VDUkVU", "U0hPV04h"


@pytest.fixture(params=["new", "made by 0.1.0"])
def either(request):
    new = request.param == "new"
    return request.getfixturevalue("root") if new else request.getfixturevalue("top") / "class"


def press(root, button, *args):
    room = Classroom.open(root)
    room.config.Exchange.root = str(root.parent / "exchange")
    with contextlib.chdir(root):
        return getattr(NbGraderAPI(room.coursedir, config=room.config), button)(*args)


def mark_by_hand(root, student, points):
    with Classroom.open(root).gradebook() as book:
        grade = book.find_grade(WORDS, RULE, RULE, student)
        grade.manual_score, grade.needs_manual_grade = points, False
        book.db.commit()


def pages(root):
    paths = root.parent.glob("exchange/perceptron/feedback/*")
    return [path.read_text(encoding="utf-8") for path in paths]


def test_feedback_is_released_as_the_gradebook_stands_or_not_at_all(either):
    root = either
    run(root, "answers", RULE, "ada", "--to", f"submitted/ada/{RULE}/{RULE}.ipynb")
    (root / "submitted/ada" / RULE / "timestamp.txt").write_text("2026-10-01 09:00:00.0 UTC")
    said = press(root, "release_feedback", RULE, "ada")
    assert not said["success"] and f"perceptron-course export {RULE}" in said["log"]

    (root.parent / "exchange").mkdir()
    said = press(root, "release_feedback", RULE, "ada")
    assert not said["success"] and "no feedback to release" in said["log"]

    assert press(root, "autograde", RULE, "ada")["success"]
    mark_by_hand(root, "ada", 1.5)
    assert press(root, "release_feedback", RULE, "ada")["success"]
    assert ["19.5 of 20" in page for page in pages(root)] == [True]

    hand_in(root, "ada", Work.blank())
    assert not press(root, "release_feedback", RULE, "ada")["success"]


def test_the_autograde_button_says_when_it_sets_a_mark_aside(root):
    hand_in(root, "ada", Work.solved(explain_one_epoch="Because."))
    assert "mark again" not in press(root, "autograde", RULE, "ada")["log"]
    mark_by_hand(root, "ada", 2)
    hand_in(root, "ada", Work.solved(explain_one_epoch="For another reason."))
    assert "mark again: ada" in press(root, "autograde", RULE, "ada")["log"]


def test_a_failed_generate_keeps_the_release(either):
    folder = either / "release" / RULE
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    master = Work(source := either / "source" / RULE / f"{RULE}.ipynb")
    master["perceptron_step"]["source"] = "### BEGIN SOLUTION"
    source.write_bytes(bytes(master))
    said = press(either, "generate_assignment", RULE)
    assert not said["success"] and "no end solution statement" in said["log"]
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before


def test_autograde_without_executing_is_refused(root):
    hand_in(root, "ada", Work.solved())
    said = shell(root, "nbgrader", "autograde", RULE, "--no-execute", status=1)
    assert "Leave out --no-execute" in said and "Traceback" not in said
    assert marks(root)["ada"].status == "ungraded"
    assert not (root / "autograded").exists()


def illustrated():
    """Cells that show one picture to the student, and another to the marker."""
    shown = "![](attachment:a%20b.png)\n"
    scheme = "BEGIN MARK SCHEME\n<img src='attachment:a'>\nEND MARK SCHEME"
    solution = "BEGIN SOLUTION\n![](attachment:a)\nEND SOLUTION"
    cells = [
        cell(shown + scheme, "markdown", grade_id="task", task=True, locked=True, points=1),
        cell(shown + solution, "markdown", grade_id="part", solution=True, grade=True, points=1),
        cell("![](attachment:a)", "markdown", grade_id="all", solution=True, grade=True, points=1),
    ]
    pictures = {"a": {"image/png": SECRET}, "a b.png": {"image/png": SHOWN}}
    return [each | {"attachments": dict(pictures)} for each in cells]


@pytest.mark.parametrize("maker", ["the button", "the handout", "nbgrader alone"])
def test_a_picture_in_an_answer_reaches_no_student(maker, root, caplog):
    assign(root, "essay", illustrated())
    path = root / "release/essay/essay.ipynb"
    if maker == "the button":
        assert press(root, "generate_assignment", "essay")["success"]
        assert SECRET not in path.read_text()
        assert "not recognized" not in caplog.text
    elif maker == "nbgrader alone":
        (root / "nbgrader_config.py").write_text("")
        assert press(root, "generate_assignment", "essay")["success"]
        assert SECRET in path.read_text()
    run(root, "handout", "essay")
    with zipfile.ZipFile(root / "perceptron-course.zip") as archive:
        packed = archive.read("perceptron-course/course/essay/essay.ipynb").decode()
    for text in (packed, path.read_text()):
        assert (text.count(SECRET), text.count(SHOWN)) == (0, 2)


def test_nor_does_it_reach_the_built_course():
    text = json.dumps(released(nbformat.from_dict({"cells": illustrated(), "metadata": {}})))
    assert (text.count(SECRET), text.count(SHOWN)) == (0, 2)


@pytest.mark.parametrize("name", ["Charge+Plate", "Lab (1) {a} 5%"])
def test_an_assignment_may_have_any_name(name, root):
    assign(root, name, question("What is 2 + 2?", 4))
    run(root, "handout", name)
    hand_in(root, "ada", Work(root / "release" / name / f"{name}.ipynb").answer(q1="x = 4"), name)
    run(root, "grade", name, "--jobs", 1)
    assert exported(root, name)["ada"]["total"] == "1"
    if "+" not in name:  # which nbgrader's own commands refuse
        (root.parent / "exchange").mkdir()
        assert press(root, "release_feedback", name)["success"]
        assert len(pages(root)) == 1


@pytest.mark.parametrize("command", ["generate_assignment", "autograde"])
@pytest.mark.slow
def test_nbgraders_commands_say_why_they_refuse_a_plus(command, either):
    assign(either, "Charge+Plate", question("What is 2 + 2?", 4))
    said = shell(either, "nbgrader", command, "Charge+Plate", status=1)
    assert "take no + in an assignment's name" in said and "Traceback" not in said


@pytest.mark.slow
def test_a_class_may_have_any_path(tmp_path):
    root = tmp_path / "which? #1 %41 100% {a} (b)" / "class"
    run(tmp_path, "init", root, "--solutions", SAMPLE)
    hand_in(root, "ada", Work(root / "release/00-sample/00-sample.ipynb"), "00-sample")
    shell(root, "nbgrader", "autograde", "00-sample")
    root = root.parent.rename(tmp_path / "moved [2]?") / "class"
    assert exported(root, "00-sample")["ada"]["total"] == "0"
    assert list(tmp_path.iterdir()) == [root.parent] and (root / "gradebook.db").is_file()
