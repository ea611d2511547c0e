"""What the marking page asks of the class, without a browser."""

from datetime import datetime

import lms_files as lms
import pytest
from bs4 import BeautifulSoup
from classes import assign, cell, feedback, hand_in, marks
from desk import notebook, refused, run
from hypothesis import given, settings
from hypothesis import strategies as st
from lms_files import BEN, CHEN, LESSON, NOTEBOOK

from perceptron_lib.teaching.errors import CourseError
from perceptron_lib.teaching.marks.marking import sheet
from perceptron_lib.teaching.marks.typeset import typeset

WORDS = "explain_negative"


def give(room, student, question, lesson=LESSON, **choice):
    shown = sheet.read_sheet(room, lesson)
    answer = next(
        a
        for a in shown["answers"]
        if a["question"] == question and student in shown["students"][a["submission"]]["name"]
    )
    visit = {"visit": repr(choice), "at": "2026-03-01T10:00"}
    change = answer | visit | {"was": answer["choice"], "now": answer["choice"] | choice}
    changes = sheet.changes_in({"by": "T", "changes": [change]})
    return sheet.save(room, lesson, changes)[0]


def test_a_mark_that_was_set_aside_comes_back_by_the_present_rubric(graded):
    def resubmit(words):
        hand_in(graded.root, BEN.id, {NOTEBOOK: notebook(words=words)}, LESSON)
        run("grade", LESSON)
        return marks(graded.root, LESSON)[BEN.id].parts[-1]

    was = sheet.read_sheet(graded, LESSON)["questions"][WORDS]["rubric"]
    give(graded, BEN.id, WORDS, items=[was[0]["id"]])
    assert resubmit("Second thoughts.").history == []
    sent = {"by": "T", "question": WORDS, "was": was, "now": [was[0] | {"points": 0.5}]}
    sheet.change_rubric(graded, LESSON, sent)
    with pytest.raises(CourseError, match="changed elsewhere"):
        sheet.change_rubric(graded, LESSON, sent | {"now": []})
    part = resubmit("They vote against.")
    assert [(e.points, e.replaced) for e in part.history] == [(1, None), (0.5, 1)]
    assert part.points == 0.5


def test_a_save_whose_reply_was_lost_can_be_sent_again(graded):
    answers = sheet.read_sheet(graded, LESSON)["answers"]
    answer = next(a for a in answers if a["question"] == WORDS and a["html"])
    steps = [answer["choice"] | {"adjust": points} for points in (None, 1, 2)]
    sent = [answer | {"was": steps[n], "now": steps[n + 1], "visit": "v", "at": n} for n in (0, 1)]
    for _ in range(2):
        outcomes = sheet.save(graded, LESSON, sheet.changes_in({"by": "T", "changes": sent}))
        assert [(o["problem"], len(o["history"])) for o in outcomes] == [("", 1)] * 2
    assert marks(graded.root, LESSON)[BEN.id].total == 10


def test_a_damaged_file_is_settled_by_hand_and_says_why(graded):
    assert "more than" in give(graded, CHEN.id, "tally", adjust=20)["problem"]
    for part in marks(graded.root, LESSON)[CHEN.id].parts:
        give(graded, CHEN.id, part.name, adjust=1)
    run("export", LESSON)
    page = feedback(graded.root, CHEN.id, LESSON)
    assert "5 of 10" in page and "what the grader could not" in page and "not a notebook" in page


def test_automatic_points_can_go_back_first(graded):
    assert "provisional" in feedback(graded.root, BEN.id, LESSON)
    worksheet = lms.worksheet({BEN: datetime(2020, 3, 1)})
    for options, mark in [([], ""), (["--provisional"], "80.00")]:
        said = run("export", LESSON, "--fill", worksheet, "--to", "f.csv", *options)
        row = lms.records("f.csv").get(f"Participant {BEN.number}", {})
        assert (row.get("Grade", ""), "Provisional" in said) == (mark, bool(options))


def test_an_ordinary_question_is_marked_without_a_rubric(room):
    answer = cell("Because.", "markdown", grade_id="why", solution=True, grade=True, points=3)
    assign(room.root, "essay", [cell("Why?", "markdown"), answer])
    assert "No answer" in refused("mark", "essay", "--split", 2)
    written = (room.root / "source/essay/essay.ipynb").read_text().replace("Because.", "It is so.")
    hand_in(room.root, "ada", {"essay.ipynb": written.encode()}, "essay")
    run("grade", "essay")
    assert "Because." in sheet.read_sheet(room, "essay")["questions"]["why"]["model"]
    give(room, "ada", "why", "essay", adjust=2.5, note="Good.")
    assert marks(room.root, "essay")["ada"].total == 2.5


def test_similar_answers_come_together():
    texts = ["the line is straight", "a tie at zero", "one straight line", "zero is a tie"]
    assert sheet.similar_together(texts) == [0, 2, 1, 3]


PIECES = ["$", "$$", "\\text{", "\\href{//x}{", "\\style{a:b}{", "}", "`", "\n\n", "|", "<", "&lt;"]
PIECES += ["<script>", "<img src=x onerror=f()>", "![a](//x)", "[a](javascript:f())", '"', "x"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_no_text_can_run_or_fetch_anything(text):
    page = BeautifulSoup(typeset(text) + typeset(f"${text}$"), "html.parser")
    assert not page.select("script, img, a, [src], [href], [style], [onerror]")
