"""Slips of the keyboard and of the notebook, in a real kernel; and what stands beside a verdict."""

import re
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from classes import ROOT, RULE, Work, hand_in, marks
from classes import run as command
from hypothesis import example, given, settings
from hypothesis import strategies as st
from jupyter_client.manager import start_new_kernel

from perceptron_lib.checks.judge import Verdict
from perceptron_lib.checks.key import RECORD
from perceptron_lib.checks.sketch import sketch

# Cyrillic letters are written by name, since they cannot be told from Latin ones on sight.
HA, ES, U, IE, O_ = (
    "\N{CYRILLIC SMALL LETTER HA}",
    "\N{CYRILLIC SMALL LETTER ES}",
    "\N{CYRILLIC SMALL LETTER U}",
    "\N{CYRILLIC SMALL LETTER IE}",
    "\N{CYRILLIC SMALL LETTER O}",
)
RIGHT = """def perceptron_step(w, x, d):
    z = np.append(1, x)
    y = 0
    if w @ z >= 0:
        y = 1
    return w.copy() + (d - y) * z"""
BROKEN = RIGHT.replace(">= 0:", ">= 0")
CHECK = 'check("perceptron_step")'


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    folder = shutil.copytree(ROOT / "course" / RULE, tmp_path_factory.mktemp("kernel") / RULE)
    manager, client = start_new_kernel(cwd=folder)
    yield client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.fixture
def run(kernel):
    """Runs cells, and returns what the last one showed. `run.record` is what a check left."""

    def run(*cells):
        for source in cells:
            sent = []
            kernel.execute_interactive(source, output_hook=sent.append, timeout=60)
        shown = [each["content"] for each in sent]
        data = [each["data"] for each in shown if "data" in each]
        run.record = data[0].get(RECORD) if data else None
        return "".join([d["text/plain"] for d in data] + [each.get("evalue", "") for each in shown])

    run("%reset -f", Work.blank()["setup"]["source"])
    return run


def test_a_new_kernel_says_that_the_cells_have_not_been_run(run):
    for cell in (CHECK, "progress()"):
        said = run(cell)
        assert "Not run yet" in said and "Run All Cells" in said and "attempted" not in said
        assert cell != CHECK or run.record["status"] == "blank"
    assert "exercises done" not in said
    assert "signs the lesson" in run("ticks_by_hand = [[1]]", 'check("ticks_by_hand")')
    loop = "def train_perceptron(X, d, w0, max_epochs):\n    return perceptron_step(w0, X[0], d[0])"
    assert "defines perceptron_step has not been run" in run(loop, 'check("train_perceptron")')


@pytest.mark.parametrize(
    ("old", "new", "line", "shown"),
    [
        ("(1, x)", f"(1, {HA})", 2, f"(1, «{HA}»)"),
        ("(w, x, d)", f"(w, {HA}, d)", 1, f"(w, «{HA}», d)"),
        ("y = 1", f"{U} = 1", 5, f"«{U}» = 1"),  # raises nothing
        ("y = 0", f"{U} = 0", 3, f"«{U}» = 0"),
        (".copy", f".{ES}opy", 6, f"w.«{ES}»opy()"),
        ("(1, x)", f"(1, x, a{HA}is=None)", 2, f"a«{HA}»is"),
        ("return", f"r{IE}turn", 6, f"r«{IE}»turn"),
        ("def ", f"d{IE}f ", 1, f"d«{IE}»f"),
        (">= 0", f">= -1{IE}-9", 4, f"-1«{IE}»-9"),
        ("perceptron", f"per{ES}eptr{O_}n", 1, f"per«{ES}»eptr«{O_}»n_step"),
        ("w.copy() + (d - y) * z", f'"{HA}or"', 6, f'"«{HA}»or"'),
    ],
)
@pytest.mark.parametrize("before", ["", f"{RIGHT}\nx = np.array([5, 5])"], ids=["first", "later"])
def test_a_cyrillic_letter_is_named_with_its_line(run, before, old, new, line, shown):
    said = run(before, RIGHT.replace(old, new), CHECK)
    letter = re.search("«(.)", shown)[1]
    assert f"Line {line} of the cell has the Cyrillic letter {letter}" in said and shown in said
    assert run.record["status"] != "right" and not run.record["mistakes"]
    assert "Right." in run(RIGHT, CHECK)


@pytest.mark.parametrize("call", ["check", "hint"])
def test_a_cyrillic_letter_in_the_name_of_an_exercise(run, call):
    assert f"per«{ES}»eptron_step has the Cyrillic" in run(f'{call}("per{ES}eptron_step")')


@pytest.mark.parametrize("fault", [(">=", ">"), ("w.copy()", "w[99]"), (">= 0:", ">= 0")])
def test_russian_that_does_no_harm_is_not_blamed(run, fault):
    answer = RIGHT.replace(" x", f" {HA}").replace(" z", " вход")
    answer = answer.replace("y = 0", f'y = 0; "сравним {ES} нулём"  # {U} нас x и y')
    assert "Right." in run(f"x = 1\n{answer}", CHECK)
    said = run(f"x = 1\n{answer.replace(*fault)}", CHECK)
    assert "Right." not in said and "Cyrillic" not in said


def test_feedback_names_the_letter(root):
    hand_in(root, "ada", Work.solved(perceptron_step=RIGHT.replace(".copy", f".{ES}opy")), RULE)
    command(root, "grade", RULE, "--jobs", 1)
    (part,) = (p for p in marks(root, RULE)["ada"].parts if p.name == "perceptron_step")
    (page,) = (root / "feedback" / "ada" / RULE).glob("*.html")
    assert part.verdict.score == 0
    assert f"Line 6 of the cell has the Cyrillic letter {ES}" in page.read_text("utf-8")


@pytest.mark.parametrize("old", ["", RIGHT, RIGHT.replace("d - y", "y - d")])
@pytest.mark.parametrize(
    ("cell", "error"),
    [
        (BROKEN, "SyntaxError"),
        (RIGHT.replace("    y = 0", "   y = 0"), "IndentationError"),
        (f"import nmupy\n{RIGHT}", "nmupy"),
    ],
)
def test_an_old_function_is_not_judged_for_a_cell_that_failed(run, old, cell, error):
    said = run(old, cell, "1 + 1", CHECK)
    assert "Not checked" in said and error in said and "Correct that cell" in said
    assert run.record["status"] == "blank"
    said = run("progress()")
    assert "Not checked" in said and error in said and not re.search("Right|Wrong", said)
    assert "Right." in run(RIGHT, CHECK)


def test_a_failure_elsewhere_or_after_the_definition_stops_no_check(run):
    assert "Right." in run(f"{RIGHT}\nperceptron_step()", CHECK)
    assert "Right." in run("np = (", "perceptron_step(1 2)", "def other(:", CHECK)


def test_an_old_helper_is_noticed_too(run):
    helper = "def extended(x):\n    return np.append(1, x)"
    assert "Right." in run(helper, RIGHT.replace("np.append(1, x)", "extended(x)"), CHECK)
    assert "defines extended failed" in run(helper[:-1], CHECK)


def test_nbgrader_judges_the_function_that_the_kernel_has(run):
    said = run("%env NBGRADER_EXECUTION=autograde", RIGHT, BROKEN, CHECK)
    run("import os; del os.environ['NBGRADER_EXECUTION']")
    assert "Right." in said


@pytest.mark.parametrize(
    ("printing", "cut"),
    [
        ("while True: print(1)", True),
        ("while True: print(1, end=' ')", True),
        ("print(1)", False),
        ("for n in range(500): display(n)", True),
        ("display(1)", False),
    ],
)
def test_what_a_loop_prints_is_cut_short(run, printing, cut):
    printed = run(f"def perceptron_step(w, x, d):\n    {printing}", CHECK).split("you printed")[1]
    assert printed.count("\n") <= 5 and len(printed) < 400 and ("is cut" in printed) == cut


number = st.integers(-9, 9) | st.floats(-1e8, 1e8)
weights = st.lists(number, min_size=3, max_size=3).filter(lambda w: any(w[1:]))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(weights, weights, weights, st.lists(number, min_size=2, max_size=2))
@example([0, 1, 1], [9, 1, 0], [1, 0, 5e-324], [1, 0])
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_every_line_is_drawn_across_the_frame_and_never_beyond(w, yours, expected, x):
    given, results = {"w": w, "x": x, "d": 1}, {"yours": yours, "expected": expected}
    svg = sketch(Verdict(given=given, results=results))
    drawing = ElementTree.fromstring(svg)
    frame = drawing.find("{*}rect")
    low = float(frame.get("x"))
    high = low + float(frame.get("width"))
    paths = [path.get("d") for path in drawing.findall("{*}path") if "L" in path.get("d")]
    assert len(paths) + svg.count("too far") == 3
    for path in paths:
        ends = np.array(re.split("[ML ]", path)[1:], float).reshape(4, 2)
        assert low <= ends.min() and ends.max() <= high
        assert (abs(ends[:2] - (low + high) / 2).max(axis=1) > (high - low) / 2 - 2).all()


def test_a_line_beyond_the_samples_widens_the_view():
    verdict = Verdict(given={"x": [1, 0], "d": 1}, results={"yours": [9, 1, 0]})
    assert re.search(r'd="M(\S+) \S+L\1 ', sketch(verdict))  # upright, as x₁ = −9 is
