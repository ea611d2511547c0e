"""The Russian edition of the real course, from the index to the feedback."""

import os
import re
from pathlib import Path

import english
import nbformat
import pytest
from classes import LESSONS, ROOT, RULE, Work, feedback, hand_in, lesson, lost, marks, run, shell
from nbclient import NotebookClient

from perceptron_lib import language, launcher, widgets
from perceptron_lib.checks.key import RECORD, load_keys
from perceptron_lib.language import authors, speaking
from perceptron_lib.launcher import copy_course
from perceptron_lib.teaching.authoring.examples import wrong_answers

RUSSIAN = ROOT / "course" / "editions" / "ru"
# Notes every text that is drawn, since a picture cannot be searched.
NOTE = """
from matplotlib.text import Text as _Text
_drawn, _set = set(), _Text.set_text
_Text.set_text = lambda self, text: (_drawn.add(str(text)), _set(self, text))[1]
"""


def solved(name, **answers):
    """The reference answers, in the Russian notebook."""
    work = Work.solved(name, **answers)
    own = {n: work[n]["source"] for n in lesson(name).answers}
    return Work(RUSSIAN / name / f"{name}.ipynb").answer(**own)


@pytest.mark.parametrize("name", widgets.__all__)
def test_a_widget_has_no_english_word(name):
    with speaking("ru"):
        widget = getattr(widgets, name)()
        texts = [widget.screen.alt, widget.screen.caption]
        if hasattr(widget, "tick"):
            widget.tick.value = widget.tick.max
    for control in widget.settings + widget.buttons:
        texts += [control.description, *(label for label, _ in getattr(control, "options", ()))]
    drawn = widget.figure.findobj(lambda artist: hasattr(artist, "get_text"))
    texts += [widget.screen.caption, *(text.get_text() for text in drawn)]
    assert not re.findall("[a-z]{2,}", re.sub(r"<[^>]*>|&\w+;", " ", " ".join(texts)))


def test_a_caption_in_prose_has_a_decimal_comma():
    with speaking("ru"):
        caption = widgets.activations().screen.caption
    assert "<b>0,622</b>" in caption and not re.search(r"\d\.\d", caption)


def test_the_index_and_every_key_are_russian():
    index = "\n".join(cell["source"] for cell in Work(RUSSIAN / "index.ipynb").cells)
    assert not english.sentences(re.sub(r"(?m)^.*\b(19|20)\d\d\b.*", "", index))  # but for titles
    with speaking("ru"):
        for name in LESSONS:
            for key in load_keys(ROOT / "course" / name / "checks.json").values():
                texts = [key.statement, *key.hints, *(t for a in key.advice.values() for t in a)]
                assert not english.sentences("\n".join(map(authors, texts))), key.name


@pytest.mark.slow
@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_runs_whole_and_shows_no_english(name, tmp_path):
    copy_course(ROOT / "course", tmp_path, "ru")
    notebook = nbformat.reads(solved(name).signed("anna").decode(), 4)
    texts = [cell.source for cell in notebook.cells if cell.cell_type == "markdown"]
    notebook.cells.insert(0, nbformat.v4.new_code_cell(NOTE))
    notebook.cells.append(nbformat.v4.new_code_cell("print(*_drawn, sep='\\n')"))
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path / name}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    bundles = [output.get("data", {}) for output in outputs]
    statuses = [bundle[RECORD]["status"] for bundle in bundles if RECORD in bundle]
    assert statuses == ["right"] * len(lesson(name).exercises)
    assert not [output for output in outputs if output.get("name") == "stderr"]
    texts += [output.get("text", "") for output in outputs]
    texts += [text for b in bundles if not (text := b.get("text/plain", "")).startswith("<")]
    assert not english.sentences("\n".join(texts))
    pages = [bundle.get("text/html", "") for bundle in bundles]
    pages += [path.read_bytes().decode("ascii") for path in (tmp_path / name).glob("files/*.svg")]
    assert not english.on_page("".join(pages))


def test_a_folder_keeps_its_language(tmp_path, monkeypatch):
    monkeypatch.setattr(launcher, "serve", lambda *args: None)
    monkeypatch.setattr(language, "_usual", "en")  # which `lab` sets for good
    monkeypatch.setenv("JUPYTER_CONFIG_PATH", "")
    run(tmp_path, "lab")
    assert "my-course-ru" in run(tmp_path, "lab", "--language", "ru")
    assert "my-course" in run(tmp_path, "lab", "my-course", "--language", "ru", status=1)
    (gone := tmp_path / "my-course-ru" / RULE / f"{RULE}.ipynb").unlink()
    assert "блокнотов: 1" in run(tmp_path, "lab", "my-course-ru")
    assert gone.read_bytes() == (RUSSIAN / RULE / gone.name).read_bytes()
    [settings] = Path(os.environ["JUPYTER_CONFIG_PATH"].split(os.pathsep)[0]).glob("labconfig/*")
    assert "ru_RU" in settings.read_text()


def test_one_file_speaks_russian_and_is_graded_without_its_library(root, tmp_path):
    run(root, "handout", RULE, "--notebooks", tmp_path / "out", "--language=en", "--language=ru")
    work = Work(tmp_path / "out" / "ru" / f"{RULE}.ipynb")
    code = [c["source"] for c in work.cells if c["cell_type"] == "code"][:2]
    script = tmp_path / "cells.py"
    script.write_text("\n".join([*code, 'hint("perceptron_step")']), encoding="utf-8")
    said = shell(tmp_path, "python", "-X", "utf8", script)
    assert "Подсказка 1" in said and not english.sentences(said.partition("Подсказка 1")[2])
    hand_in(root, "anna", work)
    run(root, "grade", RULE, "--jobs", 1)
    mark = marks(root)["anna"]
    assert (mark.language, mark.scratch, mark.total) == ("ru", "", 0)


def test_a_mixed_class_gets_equal_marks_and_its_own_feedback(root):
    keys = load_keys(root / "source" / RULE / "checks.json")
    for student, make in [("en", Work.solved), ("ru", solved)]:
        found = {name: wrong_answers(lesson(RULE), key, student) for name, key in keys.items()}
        wrong = {n: next(iter(found[n].values())) for n in ("perceptron_step", "lucky_start")}
        work = make(RULE, student=f"student({student!r})", **wrong)
        hand_in(root, student, work)
        bare = make(RULE, perceptron_step=wrong["perceptron_step"]).strip()
        bare.cells = [c for c in bare.cells if "perceptron_lib.checks" not in c["source"]]
        hand_in(root, f"{student}-bare", bare)
    run(root, "grade", RULE, "--jobs", 1)
    found = marks(root)
    for ours, theirs in [("en", "ru"), ("en-bare", "ru-bare")]:
        assert "perceptron_step" in lost(found[ours]) and found[ours].status == "final"
        assert [p.points for p in found[ours].parts] == [p.points for p in found[theirs].parts]
        assert found[theirs].scratch in ("", f"student({theirs!r})\n")  # and no demonstration
        assert english.on_page(feedback(root, ours)) and not english.on_page(feedback(root, theirs))
    report = (root / "reports" / f"{RULE}.html").read_text(encoding="utf-8")
    assert not re.search("[а-я]", report)
