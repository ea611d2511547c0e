import os
import random
import shutil
import zipfile
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import lms_files as lms
import openpyxl
import pytest
from desk import configure, run, students, tree
from lms_files import ANNA, BEN, CHEN, CLASS, LESSON, NOTEBOOK, TWIN

from perceptron_lib.teaching.classroom import archives as downloads
from perceptron_lib.teaching.classroom.folder import Classroom
from perceptron_lib.teaching.errors import CourseError
from perceptron_lib.teaching.lms import intake
from perceptron_lib.teaching.marks.deadlines import Deadlines

MONDAY, TUESDAY = datetime(2026, 3, 1, 13, 5), datetime(2026, 3, 2, 9, 0)


def take(source, sheet=None):
    """The first half of `grade --from`."""
    if isinstance(source, dict):
        source = lms.write_zip("download.zip", source)
    room = Classroom.open()
    lines = intake.take_in(room, LESSON, Path(source), sheet)
    Deadlines(room, LESSON).apply()
    return "\n".join(lines)


def submitted(top="submitted"):
    files = {name.removeprefix(f"{top}/"): data for name, data in tree(top).items()}
    return {n.replace(f"/{LESSON}/", "/"): d.decode() for n, d in files.items() if "/." not in n}


@pytest.mark.parametrize(
    "name",
    [
        f"Chen Li_504_assignsubmission_file/{NOTEBOOK}",
        f"Chen Li_504_assignsubmission_file_/{NOTEBOOK}",
        f"Chen Li_504_assignsubmission_file_{NOTEBOOK}",
        f"Week 1\\Li Chen_504_assignsubmission_file\\{NOTEBOOK}",
        f"lichen_504_9001_{NOTEBOOK}",
        f"submissions/lichen_LATE_504_9001_{LESSON}-2.ipynb",
        f"Lab 1_cli_attempt_2027-03-01-13-05-00_{NOTEBOOK}",
        f"0074/{NOTEBOOK}",
        f"week 1/Chen Li/{LESSON}/{NOTEBOOK}",
    ],
)
def test_each_layout_finds_the_student_on_the_roster(room, name):
    run("roster", lms.roster())
    take({name: "work", "__MACOSX/._x": "", ".DS_Store": ""})
    assert submitted() == {f"0074/{NOTEBOOK}": "work"}
    assert not Path("unmatched").exists()


def test_files_named_after_students(room):
    run("roster", lms.roster())
    names = ["0071.ipynb", "a_ivanova2 (1).ipynb", f"{LESSON}_Ben_OHara.ipynb", "MULLER.ipynb"]
    strays = ["Анна Иванова.ipynb", "stranger.ipynb", NOTEBOOK, "0071 Chen Li.ipynb", "notes.txt"]
    Path("inbox").mkdir()
    for name in names + strays:
        Path("inbox", name).write_text(name, encoding="utf-8")
    said = take("inbox")
    owners = {data: name.split("/")[0] for name, data in submitted().items()}
    assert owners == dict(zip(names, ["0071", "0072", "0073", "0075"], strict=True))
    assert all(name in said for name in strays)
    assert sorted(submitted("unmatched").values()) == sorted(strays)


def test_without_a_roster_a_file_names_its_student(room):
    names = ["anna_2027_1_x.ipynb", "bob_2027_1_x.ipynb", f"007-{NOTEBOOK}", "eve [2].ipynb"]
    take({f"week/{name}": name for name in names})
    assert students().keys() == {"anna_2027_1_x", "bob_2027_1_x", "007", "eve [2]"}


def test_without_a_roster_an_emailed_file_doubles_nobody(room):
    take(lms.moodle_zip({ANNA: "a", TWIN: "t", BEN: "b", CHEN: "c"}), lms.worksheet())
    before = set(students())
    doubtful = ["Li.ipynb", f"{ANNA.name}.ipynb"]
    said = take(dict.fromkeys([*doubtful, f"{TWIN.email}.ipynb", "Eve Ng.ipynb"], "mail"))
    assert students().keys() - before == {"Eve Ng"}
    assert "New to the class, under their files' names: Eve Ng." in said
    assert {path.name for path in Path("unmatched", LESSON).iterdir()} == set(doubtful)
    mailed = {name.split("/")[0] for name, data in submitted().items() if data == "mail"}
    assert mailed == {f"{TWIN.name} (502)", "Eve Ng"}


def test_a_patronymic_on_the_roster_need_not_be_in_the_lms(room):
    names = ["Ёлкин Пётр Ильич", "Иванова Анна Сергеевна", "Иванова Анна"]
    run("roster", lms.write_csv("roster.csv", [["id", "ФИО"], *enumerate(names, 1)]))
    senders = ["Пётр Ёлкин_7", "Анна Иванова_8"]
    take({f"{who}_assignsubmission_file/{NOTEBOOK}": "work" for who in senders})
    assert submitted().keys() == {f"1/{NOTEBOOK}", f"Анна Иванова (8)/{NOTEBOOK}"}


def test_one_upload_number_for_all_is_not_canvas(room):
    run("roster", lms.roster())
    said = take({f"{s.id}_{day}_10_2027.ipynb": "work" for day, s in enumerate(CLASS, 11)})
    assert said == "Files named after students: 5 new."
    assert {name.split("/")[0] for name in submitted()} == {s.id for s in CLASS}


@pytest.mark.parametrize("pattern", ["lab_1_2027_{name}.ipynb", "lab_1_{number}_{name}.ipynb"])
def test_numbers_in_names_do_not_make_a_canvas_download(room, pattern):
    take({pattern.format(name=s.login, number=s.number): "work" for s in CLASS})
    assert len(students()) == len(CLASS)


def test_namesakes_stay_apart_until_the_worksheet_tells_who_is_who(room):
    run("roster", lms.roster())
    download = lms.moodle_zip({ANNA: "anna", TWIN: "twin"})
    assert "Namesakes are graded apart" in take(download)
    assert submitted() == {
        f"Анна Иванова (501)/{NOTEBOOK}": "anna",
        f"Анна Иванова (502)/{NOTEBOOK}": "twin",
    }
    for sheet in (lms.worksheet(), None):
        take(download, sheet)
        assert submitted() == {f"0071/{NOTEBOOK}": "anna", f"0072/{NOTEBOOK}": "twin"}
        assert students().keys() == {student.id for student in CLASS}


@pytest.mark.parametrize("moves", range(4))
def test_an_intake_that_is_cut_short_is_finished_by_the_next(room, monkeypatch, moves):
    take(lms.moodle_zip({BEN: "first"}))
    download, move, left = lms.moodle_zip({ANNA: "a", TWIN: "t", BEN: "b"}), shutil.move, [moves]

    def move_or_stop(source, target):
        left[0] -= 1
        if left[0] == -1:
            raise KeyboardInterrupt
        move(source, target)

    monkeypatch.setattr(shutil, "move", move_or_stop)
    with pytest.raises(KeyboardInterrupt):
        take(download)
    take(download)
    assert sorted(submitted().values()) == ["a", "b", "t"]
    assert list(submitted("attempts").values()) == ["first"]
    assert len(students()) == 3


def test_a_namesake_who_comes_later_replaces_nobody(room):
    take(lms.moodle_zip({ANNA: "anna"}))
    take(lms.moodle_zip({TWIN: "twin"}))
    assert sorted(submitted().values()) == ["anna", "twin"]


def test_a_name_that_fitted_the_wrong_student_is_put_right(room):
    run("roster", lms.roster([ANNA, BEN]))
    download = lms.moodle_zip({TWIN: "twin", BEN: "ben"})
    take(download)
    take(download, lms.worksheet())
    assert submitted() == {f"Анна Иванова (502)/{NOTEBOOK}": "twin", f"0073/{NOTEBOOK}": "ben"}


@pytest.mark.parametrize(
    "name", ["Chen Li_5_assignsubmission_file/x", "lichen_5_6_x", "Li_Chen.zip"]
)
def test_a_roster_may_come_after_the_work(room, name):
    take({name: "work"})
    run("roster", lms.roster([CHEN]))
    assert "1 unchanged" in take({name: "work"})
    assert [name.split("/")[0] for name in submitted()] == ["0074"] == list(students())


def test_a_download_of_another_assignment_does_not_double_the_class(room):
    take(lms.moodle_zip({BEN: "old", CHEN: "old"}))
    take(lms.moodle_zip({BEN: "new", CHEN: "new"}, shift=100))
    assert submitted() == {f"Ben OHara/{NOTEBOOK}": "new", f"Chen Li/{NOTEBOOK}": "new"}


def test_another_lesson_is_told_by_its_cells_whatever_the_files_are_called(room):
    own = Path("release", LESSON, NOTEBOOK).read_text(encoding="utf-8")
    other = own.replace("counting votes", "the resit")
    Path("source/01-other").mkdir()
    for path in ("source/01-other/01-other.ipynb", "ann.ipynb"):
        Path(path).write_text(other, encoding="utf-8")
    names = ["ann.ipynb", "bob.ipynb", "cyd.ipynb"]
    take(dict.fromkeys(names, own))
    for source in (dict.fromkeys(names, other), "ann.ipynb"):
        with pytest.raises(CourseError, match="holds 01-other"):
            take(source)
    assert set(submitted().values()) == {own}
    assert "3 replaced" in take(dict.fromkeys(names, other) | {"dan.ipynb": own})


DOWNLOADS = {
    "Moodle": lambda n: {f"{lms.moodle_folder(CHEN)}/{NOTEBOOK}": str(n)},
    "Canvas": lambda n: {lms.canvas_name(CHEN, 9000 + n): str(n)},
    "Blackboard": lambda n: lms.blackboard_files(CHEN, datetime(2026, 3, n), str(n)),
    "plain": lambda n: {f"chen/{NOTEBOOK}": str(n)},
}


@pytest.mark.parametrize("system", DOWNLOADS)
def test_the_last_attempt_counts_and_no_download_counts_twice(room, system):
    download = DOWNLOADS[system]
    take(download(1))
    assert "1 replaced" in take(download(2))
    assert list(submitted().values()) == ["2"]
    assert list(submitted("attempts").values()) == ["1"]
    before = tree("submitted", "attempts"), Path("gradebook.db").read_bytes()
    assert "1 unchanged" in take(download(2))
    assert "1 out of date" in take(download(1))
    assert (tree("submitted", "attempts"), Path("gradebook.db").read_bytes()) == before


def test_blackboards_attempts_are_ordered_whatever_the_downloads_hold(room):
    rng, seen = random.Random(5), set()
    for _ in range(6):
        numbers = rng.sample(range(1, 9), rng.randint(1, 3))
        take({name: data for n in numbers for name, data in DOWNLOADS["Blackboard"](n).items()})
        seen |= set(map(str, numbers))
        assert list(submitted().values()) == [max(seen)]
        assert sorted(submitted("attempts").values()) == sorted(seen - {max(seen)})


@pytest.mark.parametrize("system", ["Moodle", "Canvas"])
def test_a_download_that_was_saved_earlier_replaces_nothing(room, system):
    os.utime(earlier := lms.write_zip("earlier.zip", DOWNLOADS[system](1)), (10**9, 10**9))
    take(DOWNLOADS[system](2))
    assert "1 out of date" in take(earlier)
    assert list(submitted().values()) == ["2"]


def test_what_an_instructor_put_right_survives_the_next_download(room):
    take(lms.moodle_zip({BEN: "broken", CHEN: "broken"}))
    Path("submitted/Ben OHara", LESSON, NOTEBOOK).write_text("mended")
    take({f"Chen Li/{NOTEBOOK}": "sent by email"})
    take(lms.moodle_zip({BEN: "broken", CHEN: "broken", ANNA: "new"}))
    assert sorted(submitted().values()) == ["mended", "new", "sent by email"]


def test_times_come_from_the_lms_and_never_from_the_student(room):
    configure(timezone="America/New_York")
    forged = {f"{lms.moodle_folder(CHEN)}/timestamp.txt": "2020-01-01"}
    take(forged)
    assert submitted() == {"Chen Li/_timestamp.txt": "2020-01-01"}
    take(forged, lms.worksheet({CHEN: MONDAY}))
    assert submitted()["Chen Li/timestamp.txt"] == "2026-03-01 18:05:00.000000 UTC"
    take(lms.moodle_zip({CHEN: "again"}), lms.worksheet({CHEN: MONDAY}))  # last week's worksheet
    assert "Chen Li/timestamp.txt" not in submitted()
    take(lms.moodle_zip({CHEN: "again"}), lms.worksheet({CHEN: TUESDAY}))
    assert submitted()["Chen Li/timestamp.txt"].startswith("2026-03-02 14:00")


def test_a_file_name_cannot_pass_for_another_student(room):
    forged = f"Chen Li_504_assignsubmission_file_{NOTEBOOK}"
    take(
        {
            f"Eve X_1_assignsubmission_file_{forged}": "",
            f"Mal Y_2_assignsubmission_file/{forged}": "",
        }
    )
    assert students().keys() == {"Eve X", "Mal Y"}


def test_nothing_is_written_outside_and_nothing_is_lost(room, tmp_path):
    folder = lms.moodle_folder(CHEN)
    names = [
        *("../out.ipynb", f"{tmp_path}/out.ipynb", f"{folder}/../../../out.ipynb", "C:\\out.ipynb"),
        *(f"{folder}/a", f"{folder}/a/b", f"{folder}/A", f"{folder}/.x", f"{folder}/{'я' * 300}"),
        '<script>f(")_7_assignsubmission_file/x.ipynb',
        ".._8_assignsubmission_file/x.ipynb",
    ]
    take({name: str(n) for n, name in enumerate(names)})
    assert list(tmp_path.iterdir()) == [room.root]
    kept = [*submitted().values(), *submitted("unmatched").values()]
    assert sorted(map(int, kept)) == list(range(len(names)))
    assert students().keys() == {"Chen Li", "script f( )", "_"}


def test_links_in_a_folder_are_not_followed(room, tmp_path):
    (tmp_path / "inbox").mkdir()
    (tmp_path / "inbox/eve.ipynb").symlink_to(room.root / "source" / LESSON / NOTEBOOK)
    assert "eve.ipynb (a link" in take(tmp_path / "inbox")
    assert b"SOLUTION" not in b"".join(tree("submitted", "unmatched").values())


@pytest.mark.parametrize("encoding", ["utf-8", "cp866"])
def test_names_in_a_zip_that_declares_no_encoding(room, encoding):
    name = "Анна Ли".encode(encoding)
    path = lms.write_zip("d.zip", {f"{'x' * len(name)}.ipynb": "work"})
    path.write_bytes(path.read_bytes().replace(b"x" * len(name), name))
    take(path)
    assert list(students()) == ["Анна Ли"]


def test_a_download_past_the_limits_or_damaged_changes_nothing(room):
    with zipfile.ZipFile("bomb.zip", "w") as archive:
        archive.writestr("anna.ipynb", "small")
        archive.filelist[0].file_size = downloads.DOWNLOAD.size + 1
    whole = lms.write_zip("whole.zip", {"anna.ipynb": "a", "bob.ipynb": "b" * 999}).read_bytes()
    Path("cut.zip").write_bytes(whole[:-30])
    at = whole.index(b"bob.ipynb") + 12
    Path("bent.zip").write_bytes(whole[:at] + b"\xff\xff" + whole[at + 2 :])
    causes = {"bomb.zip": "limit", "cut.zip": "not a whole zip", "bent.zip": "cannot unpack"}
    for source, cause in {**causes, ".": "class's own files"}.items():
        with pytest.raises(CourseError, match=cause):
            take(source)
    assert submitted() == students() == {}


def test_a_zip_with_any_byte_damaged_is_read_or_refused(tmp_path):
    path = lms.write_zip(tmp_path / "d.zip", {"Анна/a.ipynb": "work" * 9})
    whole, refusals = path.read_bytes(), 0
    for at in range(len(whole)):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
        with suppress(downloads.TooLarge):  # as one student's file, it stays as it came
            assert "d.zip" in downloads.unpacked([downloads.on_disk(path, "d.zip")])
        try:
            with downloads.open_download(path) as files:
                (file,) = files
                assert file.read() == b"work" * 9 or file.size > downloads.MAX_FILE_BYTES
        except CourseError:
            refusals += 1
    assert 0 < refusals < len(whole)


def test_a_damaged_workbook_is_read_or_refused(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "w.xlsx"
    for row in lms.worksheet_rows():
        book.active.append(row)
    book.save(path)
    whole, refusals = path.read_bytes(), 0
    for at in range(0, len(whole), 97):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
        try:
            assert len(intake.read_sheet(path).rows) == len(CLASS)
        except CourseError:
            refusals += 1
    assert refusals


def test_one_huge_file_does_not_hold_up_the_class(room):
    with zipfile.ZipFile("d.zip", "w") as archive:
        archive.writestr("anna.ipynb", "huge")
        archive.writestr("bob.ipynb", "work")
        archive.filelist[0].file_size = downloads.MAX_FILE_BYTES + 1
    assert "Too large to unpack: 'anna.ipynb'" in take("d.zip")
    assert submitted()["bob/bob.ipynb"] == "work"
    assert "past the size limit" in submitted()["anna/anna.ipynb"]
