"""Marking by hand in a real browser: on the live page, and in packets opened as files."""

import json
import urllib.error
import urllib.request
from pathlib import Path

import browser
import lms_files as lms
import pytest
from classes import SCRIPTS, feedback, hand_in
from desk import mark_by_hand, notebook, run
from lms_files import LESSON, NOTEBOOK
from playwright.sync_api import expect, sync_playwright

pytestmark = pytest.mark.browser
expect.set_options(timeout=60_000)

SCRIPT = "<img src=x onerror='window.ran = 1'>"
PICTURE = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="  # noqa: E501
WORDS = {
    "ada": "They vote against.",
    "ben": "They vote against.",
    "cyd": f"**Bold** $w_1 < 0$ {SCRIPT} $\\text{{{SCRIPT}}}$ ![x](http://127.0.0.1:9/x.png)",
    "dan": "No idea.",
}


def submit(room, student, words, **options):
    work = json.loads(notebook(words=words, **options))
    if student == "cyd":
        cell = next(cell for cell in work["cells"] if cell["id"] == "explain_negative")
        cell["attachments"] = {"a.png": {"image/png": PICTURE}}
    hand_in(room.root, student, {NOTEBOOK: json.dumps(work).encode()}, LESSON)


@pytest.fixture
def waiting(room):
    for student, words in WORDS.items():
        submit(room, student, words, tie=student == "dan")
    run("grade", LESSON, "--jobs", 1)
    return room


def rows():
    run("export", LESSON)
    return lms.records(f"{LESSON}-marks.csv")


def press(tab, keys):
    for key in keys.split():
        tab.keyboard.press(key)


def test_a_class_is_marked_by_keyboard_alone(waiting):
    keys = {"They": "1 2 z 1", "Bold": "2 p - 0 , 5 Enter c W h y ? Enter", "No i": "3"}
    command = [SCRIPTS / "perceptron-course", "mark"]
    with browser.jupyter(command, cwd=waiting.root) as server, browser.page() as tab:
        with pytest.raises(urllib.error.HTTPError, match="403"):
            urllib.request.urlopen(f"http://127.0.0.1:{server.port}/sheet")
        tab.goto(server.url())
        expect(tab.locator("#count")).to_have_text("1 of 3")
        expect(tab.locator("#model")).to_contain_text("Their support counts against")
        tab.context.set_offline(True)
        for _ in keys:
            assert not any(name in tab.inner_text("#who") for name in WORDS)
            if (start := tab.inner_text("#answer")[:4]) == "Bold":
                assert [tab.locator(f"#answer {t}").count() for t in ("math", "img")] == [2, 1]
            press(tab, f"{keys[start]} Enter")
        expect(tab.locator("#saved")).to_have_text("Not saved")
        tab.context.set_offline(False)
        expect(tab.locator("#saved")).to_have_text("Saved")
        assert tab.evaluate("window.ran") is None

        press(tab, "ArrowLeft e Control+a 1 , 5 Enter")
        expect(tab.locator("#editor")).to_be_hidden()
        press(tab, "s d a n Enter Enter f")  # the second exercise, where the tie was wrong
        expect(tab.locator("#saved")).to_have_text("Saved")
        found = rows()
        assert [found[s]["total"] for s in WORDS] == ["9.5", "9.5", "8.5", "8"]
        assert "UTC, in place of 0" in found["dan"]["by_hand"]
        assert "by changing the rubric" in found["ada"]["by_hand"]
        assert "counts against the proposal. (+1.5)" in feedback(waiting.root, "ben", LESSON)
        page = feedback(waiting.root, "cyd", LESSON)
        assert all(words in page for words in ("5 In words", "Why?", "<math", PICTURE, "Written"))
        assert "<img src=x" not in page and "Their support" not in page
        page = feedback(waiting.root, "dan", LESSON)
        assert "changed this mark" in page and "Wrong" not in page
        assert "let a tie fail" not in Path("reports", f"{LESSON}.html").read_text()

        mark_by_hand("dan", 0.25)  # in formgrader, behind this page's back
        press(tab, "Enter Enter Enter f")
        expect(tab.locator("#alerts")).to_contain_text("formgrader has given it 0.25")
        expect(tab.locator("#total")).to_have_text("0.25 / 2")
        assert rows()["dan"]["total"] == "8.25"


def test_three_packets_go_out_and_come_back(waiting, tmp_path):
    run("mark", LESSON, "--split", 3)
    packets, files = sorted(Path("packets").resolve().iterdir()), {}
    assert len(packets) == 3
    assert not any(f'"{name}"' in p.read_text() for p in packets for name in WORDS)
    with sync_playwright() as playwright:
        for closed in (False, True):
            chromium = playwright.chromium.launch_persistent_context(
                tmp_path / "profile",
                executable_path=browser.chromium(),
                args=browser.CHROMIUM_FLAGS,
            )
            tab = chromium.new_page()
            for n, packet in enumerate(packets):
                tab.goto(packet.as_uri())
                if not closed:
                    press(tab, "1 2")
                    continue
                files[start := tab.inner_text("#answer")[:4]] = tmp_path / f"{n}.json"
                with tab.expect_download() as download:
                    press(tab, "Enter Enter T A Enter")
                download.value.save_as(files[start])
            chromium.close()

    def altered(name, **fields):
        sent = json.loads(files["No i"].read_bytes()) | fields
        sent["changes"][0] |= {"visit": name, "now": {"items": [], "adjust": 0, "note": ""}}
        Path(name).write_text(json.dumps(sent))
        return name

    submit(waiting, "cyd", "Second thoughts.")
    run("grade", LESSON)
    others = altered("rival", by="Other"), altered("foreign", **{"class": "x"}), packets[0]
    said = run("mark", LESSON, "--from", *files.values(), *others)
    for words in ("marks: 2.", "has changed", "differently", "another class", "not the file"):
        assert words in said
    assert [row["total"] for row in rows().values()] == ["10", "10", "", ""]

    submit(waiting, "cyd", WORDS["cyd"])
    run("grade", LESSON)
    assert "marks: 2." in run("mark", LESSON, "--from", *files.values())
    found = rows()
    assert [row["total"] for row in found.values()] == ["10", "10", "10", "8"]
    assert "2 from TA" in found["ada"]["by_hand"]
    assert "marks: 0." in run("mark", LESSON, "--from", *files.values())
    assert "TA has given it 2" in run("mark", LESSON, "--from", "rival")
    assert rows() == found
