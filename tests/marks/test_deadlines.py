from datetime import datetime
from pathlib import Path

import lms_files as lms
import pytest
from desk import configure, notebook, refused, run
from lms_files import BEN, CHEN, LESSON

from perceptron_lib.teaching.classroom.clock import printed_time


def row(student):
    run("export", LESSON)
    return lms.records(f"{LESSON}-marks.csv")[student]


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("2027-03-01", "2027-03-01 23:59 EST"),
        ("2027-07-01 9:00", "2027-07-01 09:00 EDT"),
        ("2027-03-01 12:00 Europe/Moscow", "2027-03-01 04:00 EST"),
        ("2027-03-01T12:00+01:00", "2027-03-01 06:00 EST"),
    ],
)
def test_due_dates_have_a_zone(room, typed, shown):
    configure(timezone="America/New_York")
    run("due", LESSON, typed)
    assert run("due") == f"{LESSON} is due {shown}.\n"


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["due", LESSON, "2027-03-01 12:00"], "In which time zone?"),
        (["due", LESSON, "01/03/2027"], "Write the time as"),
        (["due", LESSON, "9999-12-31 America/New_York"], "Write the time as"),
        (["due", LESSON, "0027-03-01 UTC"], "Write the time as"),
        (["due", LESSON, "2027-02-30 UTC"], "range"),
        (["due", LESSON, "2027-03-01 Moskva"], "no time zone called"),
        (["due", "nonsense", "2027-03-01 UTC"], f"Choose from: {LESSON}"),
        (["extend", LESSON, "0071", "--days", 1], "no due date yet"),
        (["extend", LESSON, "Nobody", "--days", 1], "no student 'Nobody'"),
        (["extend", LESSON, "Анна Иванова", "--days", 1], "0071, 0072"),
        (["received", LESSON, "0071", "2027-03-01 UTC"], "has not handed in"),
    ],
)
def test_nothing_is_guessed(room, args, cause):
    run("roster", lms.roster())
    assert cause in refused(*args)


@pytest.mark.parametrize("setting", [{"percent_per_day": 150}, {"percent": 5}, {"timezone": "X"}])
def test_a_mistake_in_the_policy_is_named(room, setting):
    configure(**setting)
    assert "Error" in refused("due")


def test_so_is_one_in_nbgraders_own_settings(room):
    with Path("nbgrader_config.py").open("a") as file:
        file.write("c.CourseDirectory.course_id = 2027\n")
    assert "nbgrader_config.py has a mistake: The 'course_id'" in refused("due")


def test_penalties_follow_dates_without_grading_again(graded):
    configure(timezone="UTC", percent_per_day=10, grace_minutes=5)
    anna = "Анна Иванова (501)"
    run("received", LESSON, anna, "2027-03-02 12:00")
    for args, total in [
        (["due", LESSON, "2027-03-02 11:55"], "8"),
        (["due", LESSON, "2027-03-02 11:54"], "7.2"),
        (["due", LESSON, "2027-02-28 11:00"], "5.6"),
        (["extend", LESSON, anna, "--days", 1], "6.4"),
        (["extend", LESSON, anna, "2027-03-02 12:00"], "8"),
        (["due", LESSON, "2027-01-01"], "8"),
        (["extend", LESSON, anna, "--days", 0], "0"),
        (["due", LESSON, "--none"], "8"),
    ]:
        run(*args)
        assert row(anna)["total"] == total, args


def test_nbgraders_own_policy_and_gradebook_agree(graded):
    with Path("nbgrader_config.py").open("a") as file:
        file.write("c.LateSubmissionPlugin.penalty_method = 'zero'\n")
    run("received", LESSON, "Анна Иванова (502)", "2027-03-02 12:00 UTC")
    run("due", LESSON, "2027-03-01 UTC")
    with graded.gradebook() as book:
        assert book.find_submission(LESSON, "Анна Иванова (502)").late_submission_penalty == 6


def test_work_with_no_time_is_held_back_only_under_a_policy(room):
    lms.write_zip("d.zip", {"ada.ipynb": notebook()})
    run("due", LESSON, "2026-03-01 UTC")
    assert "1 final" in run("grade", LESSON, "--from", "d.zip")
    configure(percent_per_day=10)
    assert (row("ada")["status"], row("ada")["total"]) == ("attention", "")
    assert f"received {LESSON}" in row("ada")["note"]
    page = Path("feedback/ada", LESSON, f"{LESSON}.html").read_text(encoding="utf-8")
    assert "no mark yet" in page and "of 10 points" not in page
    run("due", LESSON, "2100-01-01 UTC")  # it was taken in before that
    assert row("ada")["total"] == "8"
    run("due", LESSON, "2026-03-01 UTC")
    run("received", LESSON, "ada", "2026-03-02 10:00 UTC")
    assert row("ada")["total"] == "7.2"


def test_a_time_without_a_due_date_is_said_to_be_not_late(graded):
    assert "no due date" in run("received", LESSON, BEN.id, "2027-03-05 10:00 UTC")
    run("due", LESSON, "2027-03-01 UTC")
    assert "no due date" not in run("received", LESSON, BEN.id, "2027-03-05 10:00 UTC")


def test_canvas_holds_one_attempt_whatever_its_files_numbers(room):
    blank, copy = Path("release", LESSON, f"{LESSON}.ipynb").read_bytes(), f"{LESSON}-1.ipynb"
    files = {
        lms.canvas_name(BEN, 11): notebook(),
        lms.canvas_name(BEN, 12, file=copy): blank,
        lms.canvas_name(CHEN, 13): blank,
        lms.canvas_name(CHEN, 14, file=copy): notebook(tie=True),
    }
    run("grade", LESSON, "--from", lms.write_zip("d.zip", files))
    assert (row("503")["total"], row("504")["total"]) == ("8", "6")
    again = {lms.canvas_name(CHEN, 5): notebook()}  # a file that was uploaded long before
    assert "1 replaced" in run("grade", LESSON, "--from", lms.write_zip("d.zip", again))
    assert row("504")["total"] == "8"


def test_canvas_flags_lateness_without_a_time(room):
    files = {lms.canvas_name(s, s.number, late=s is BEN): notebook() for s in (BEN, CHEN)}
    assert "Late: 503" in run("grade", LESSON, "--from", lms.write_zip("d.zip", files))
    assert (row("503")["total"], row("504")["note"]) == ("8", "")
    assert "Late" in row("503")["note"]
    configure(percent_per_day=10)
    assert f"due {LESSON}" in row("503")["note"]
    run("due", LESSON, "2027-03-01 UTC")
    assert (row("503")["total"], row("503")["status"], row("504")["total"]) == (
        "",
        "attention",
        "8",
    )
    assert "1 final, 1 in need of attention" in run("grade", LESSON)
    run("extend", LESSON, "503", "--days", 2)
    assert row("503")["total"] == "8"


@pytest.mark.parametrize(("until", "total"), [("2026-03-02 UTC", ""), ("2100-01-01 UTC", "8")])
def test_an_earlier_extension_covers_only_work_known_to_be_within_it(room, until, total):
    configure(percent_per_day=10)
    run("roster", lms.gradebook())
    run("due", LESSON, "2026-03-01 UTC")
    run("extend", LESSON, "503", until)
    files = {lms.canvas_name(BEN, 1, late=True): notebook()}
    run("grade", LESSON, "--from", lms.write_zip("d.zip", files))
    assert row("503")["total"] == total
    run("extend", LESSON, "503", until)
    assert row("503")["total"] == "8"


@pytest.mark.parametrize(
    "text",
    [
        "Monday, 1 March 2027, 1:05 PM",
        "Monday, March 1, 2027, 1:05\u202fp.m.",
        "понедельник, 1 марта 2027, 13:05",
        "Montag, 1. März 2027, 13:05",
        "lunes, 1 de marzo de 2027, 13:05",
        "2027-03-01 13:05:00",
        "01.03.2027 13:05",
    ],
)
def test_moodle_prints_times_in_its_language(text):
    assert printed_time(text) == datetime(2027, 3, 1, 13, 5)


@pytest.mark.parametrize("text", ["-", "01/03/2027 13:05", "1 March 2027", "31 June 2027, 1:00"])
def test_a_doubtful_time_is_none(text):
    assert printed_time(text) is None
