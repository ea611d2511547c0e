"""What Moodle's worksheet says of each submission decides whether its mark may leave."""

import os
import shutil
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import lms_files as lms
import pytest
from desk import configure, notebook, refused, run
from lms_files import BEN, CHEN, DORA, LESSON, NOTEBOOK

from perceptron_lib.teaching.classroom.folder import Classroom

EARLY, LATE = "Sunday, 1 March 2026, 11:59 PM", "Thursday, 5 March 2026, 10:00 AM"
SUBMITTED = "Submitted for grading"
FULL, FOUR_DAYS_LATE, HELD = "80.00", "48.00", ""


def download(saved=datetime(2026, 3, 6, tzinfo=UTC), **work):
    path = lms.moodle_zip({BEN: notebook(**work), CHEN: notebook(), DORA: notebook()})
    os.utime(path, (saved.timestamp(),) * 2)
    return path


def worksheet(status=SUBMITTED, time=EARLY, others=SUBMITTED, due=None):
    """Ben's row is as given, and the others handed in on time."""
    header, *rows = lms.worksheet_rows({}, [BEN, CHEN, DORA])
    for row in rows:
        row[3], row[7] = (status, time) if row is rows[0] else (others, EARLY)
    if due:
        for row, cell in zip([header, *rows], ["Due date", due, EARLY, EARLY], strict=True):
            row.insert(4, cell)
    return lms.write_csv("worksheet.csv", [header, *rows])


def fill(*args, **options):
    """Ben's mark in the filled worksheet, and what was said."""
    said = run("export", LESSON, "--fill", worksheet(*args, **options))
    return lms.records("worksheet-filled.csv")["Participant 503"]["Grade"], said


@pytest.fixture(scope="module")
def week_class(new_class, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(shutil.copytree(new_class, tmp_path_factory.mktemp("week") / "class"))
        configure(timezone="Europe/Moscow", percent_per_day=10)
        run("due", LESSON, "2026-03-01")
        run("grade", LESSON, "--from", download())
        return Classroom.open().root


@pytest.fixture(autouse=True)
def week(week_class, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(week_class, tmp_path / "class"))


@pytest.mark.parametrize(
    ("status", "time", "mark", "cause"),
    [
        (SUBMITTED, EARLY, FULL, "3 of 3 marks"),
        (f"{SUBMITTED} - 3 days 10 hours late - Graded", LATE, FOUR_DAYS_LATE, "Late: Ben"),
        (f"{SUBMITTED} - Extension granted until: {LATE}", LATE, FULL, ""),
        (
            f"{SUBMITTED} - 1 hour late - Extension granted until: 5 March 2026, 9:00 AM",
            LATE,
            "72.00",
            "",
        ),
        ("Отправлено для оценивания - Продлено до: четверг, 5 марта 2026, 12:00", LATE, FULL, ""),
        (f"{SUBMITTED} - Extension granted until: 05/03/26, 12:00", LATE, HELD, "extend"),
        ("Draft (not submitted)", EARLY, HELD, "a draft"),
        ("Черновик (не отправлен на проверку)", EARLY, HELD, "a draft"),
        ("No submission - Assignment is overdue by: 5 days", "-", HELD, "no submission"),
        ("Reopened - 3 days 10 hours late", LATE, HELD, "Give the time"),
        (SUBMITTED, "Friday, 6 March 2026, 3:01 AM", HELD, "newer than the download"),
        (SUBMITTED, "01/03/2026 10:00", HELD, "Give the time"),
    ],
)
def test_a_rows_status_and_time(status, time, mark, cause):
    found, said = fill(status, time)
    assert found == mark
    assert cause in said
    run("export", LESSON)  # what the worksheet told is remembered
    status = lms.records(f"{LESSON}-marks.csv")["Ben OHara"]["status"]
    assert status == ("final" if mark else "attention")


@pytest.mark.parametrize(
    ("status", "time", "mark"),
    [
        ("Zur Bewertung abgegeben", EARLY, FULL),
        ("Zur Bewertung abgegeben - Verlängert bis: 5. März 2026, 12:00", LATE, FULL),
        ("Zur Bewertung abgegeben - 3 Tage zu spät", LATE, HELD),
        ("Entwurf (nicht abgegeben)", EARLY, HELD),
        ("Erneut geöffnet", LATE, HELD),
        ("Keine Abgabe", "-", HELD),
    ],
)
def test_another_language_gives_the_right_mark_or_none(status, time, mark):
    found, said = fill(status, time, others="Zur Bewertung abgegeben")
    assert found == mark
    assert f"{2 + bool(mark)} of 3 marks" in said


def test_an_override_is_an_extension():
    assert fill(time=LATE, due=LATE)[0] == FULL
    assert "for Ben OHara: 2026-03-05 10:00" in run("due")


@pytest.mark.parametrize("status", ["Reopened", "Возобновлено"])
def test_reopening_costs_nothing(status):
    assert fill()[0] == FULL
    assert fill(status, LATE)[0] == FULL
    run("grade", LESSON, "--from", download(), "--sheet", "worksheet.csv")
    assert fill(status, LATE)[0] == FULL


def test_words_wait_for_their_mark_unless_the_work_is_in_doubt():
    assert "1 waiting" in run("grade", LESSON, "--from", download(words="They vote against."))
    fill("Draft (not submitted)")
    assert "2 final, 1 in need of attention" in run("export", LESSON)


def test_the_instructor_may_accept_a_draft():
    assert fill()[0] == FULL
    assert fill("Draft (not submitted)")[0] == HELD
    run("received", LESSON, "Ben O'Hara", "2026-03-01 23:59")
    assert fill("Draft (not submitted)")[0] == FULL


@pytest.mark.parametrize(("work", "mark"), [({"tie": True}, "18.00"), ({}, "24.00")])
@pytest.mark.parametrize("seen_before", [False, True])
def test_newer_work_waits_for_a_newer_download(work, mark, seen_before):
    newer = "Sunday, 8 March 2026, 10:00 AM"
    if seen_before:
        assert fill()[0] == FULL
    run("grade", LESSON, "--from", download(), "--sheet", worksheet(time=newer))
    assert fill(time=newer)[0] == fill()[0] == HELD
    run("grade", LESSON, "--from", download(datetime(2026, 3, 9, tzinfo=UTC), **work))
    assert fill(time=newer)[0] == mark


def test_a_policy_needs_a_zone_and_a_due_date():
    configure(timezone="")
    mark, said = fill(time=LATE)
    assert mark == HELD and "set c.LatePolicy.timezone" in said
    run("due", LESSON, "--none")
    mark, said = fill(f"{SUBMITTED} - 3 days 10 hours late", LATE)
    assert mark == HELD and f"perceptron-course due {LESSON}" in said
    configure(percent_per_day=0)
    assert fill(time=LATE)[0] == FULL


def group_download(group):
    work = {f"{group}_503_assignsubmission_file/{NOTEBOOK}": notebook(tie=True)}
    return lms.write_zip("groups.zip", work)


@pytest.mark.parametrize("group", ["ИВТ-21", "Team 503", "Lions", "Team Ben"])
def test_a_groups_number_is_no_participants(group, new_class, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(new_class, tmp_path / "new"))
    run("roster", lms.roster())
    path, others = group_download(group), lms.moodle_zip({CHEN: notebook()})
    assert "Group submissions" in refused("grade", LESSON, "--from", path, "--sheet", worksheet())
    run("grade", LESSON, "--from", path)
    assert "Group submissions" in refused("export", LESSON, "--fill", worksheet())
    assert "Group submissions" in refused("grade", LESSON, "--from", others, "--sheet", worksheet())
    run("export", LESSON)
    assert lms.records(f"{LESSON}-marks.csv")[BEN.id]["status"] == "missing"
    assert not Path("worksheet-filled.csv").exists()
    assert not Path(f"{LESSON}-feedback.zip").exists()


def test_a_groups_work_never_replaces_a_participants():
    assert "Group submissions" in refused("grade", LESSON, "--from", group_download("ИВТ-21"))
    assert fill()[0] == FULL


def test_the_worksheet_vouches_for_a_new_name():
    renamed = replace(BEN, last="Stone")
    times = {renamed: datetime(2026, 3, 1)}
    path, sheet = lms.moodle_zip({renamed: notebook()}), lms.worksheet(times, [renamed])
    assert "add --sheet" in refused("grade", LESSON, "--from", path)
    assert "1 unchanged" in run("grade", LESSON, "--from", path, "--sheet", sheet)
    assert "1 of 1 marks" in run("export", LESSON, "--fill", sheet)


def test_no_feedback_zip_outlives_its_marks():
    fill()
    assert Path(f"{LESSON}-feedback.zip").exists()
    fill("Draft (not submitted)", others="Draft (not submitted)")
    assert not Path(f"{LESSON}-feedback.zip").exists()


def test_anonymous_marking_goes_by_the_numbers():
    path = lms.write_zip("d.zip", {f"Participant_9_assignsubmission_file/{NOTEBOOK}": notebook()})
    shutil.rmtree("term")
    header, row = lms.worksheet_rows({BEN: datetime(2026, 3, 1)}, [BEN], shift=9 - BEN.number)
    run("grade", LESSON, "--from", path)
    run("export", LESSON, "--fill", lms.write_csv("w.csv", [r[:1] + r[3:] for r in (header, row)]))
    assert lms.records("w-filled.csv")["Participant 9"]["Grade"] == FULL
