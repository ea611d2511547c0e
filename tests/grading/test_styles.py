"""What the student saw is what is marked: notebooks in mixed styles, run in a real kernel."""

import random
import shutil
import textwrap

import nbformat
import pytest
from classes import ROOT, Work, cell, hand_in, lesson, lost, marks, run
from nbclient import NotebookClient

from perceptron_lib.checks.key import RECORD, load_keys
from perceptron_lib.teaching.authoring.examples import right_answers

LESSONS = ("01-neuron", "02-perceptron-rule", "04-sar-forced")


def renamed(name, source):
    return source.replace(f"def {name}(", f"def my_{name}(")


def in_a_file(name, source):
    return [f"%%writefile {name}_.py\nimport numpy as np\n{source}"]


# Each gives the cells that end in the answer's own, from a name and a right answer.
STYLES = {
    "plain": lambda n, s: [s],
    "prompts": lambda n, s: [">>> " + s.replace("\n", "\n... ")],
    "indented": lambda n, s: [textwrap.indent(s, "  ")],
    "timed": lambda n, s: [f"%%time\n{s}"],
    "captured": lambda n, s: [f"%%capture\n{s}\nprint(1)"],
    "magics around": lambda n, s: [f"%matplotlib inline\n!echo\n{s}\nlen?"],
    "an error below": lambda n, s: [f"{s}\n1 / 0"],
    "conditional": lambda n, s: ["if True:\n" + textwrap.indent(s, "    ")],
    "in a try": lambda n, s: ["try:\n" + textwrap.indent(s, "    ") + "\nexcept Exception:\n    0"],
    "an alias": lambda n, s: [renamed(n, s), f"{n} = my_{n}"],
    "the last output": lambda n, s: [f"{renamed(n, s)}\nmy_{n}", f"{n} = _"],
    "a table": lambda n, s: ["T = {}", f"{renamed(n, s)}\nT[1] = my_{n}", f"{n} = T[1]"],
    "globals": lambda n, s: [f"{renamed(n, s)}\nglobals()[{n!r}] = my_{n}"],
    "exec": lambda n, s: [f"exec({s!r})"],
    "set by a call": lambda n, s: [
        f"def make():\n    global {n}\n" + textwrap.indent(s, "    "),
        "make()",
    ],
    "decorated": lambda n, s: ["def same(f):\n    return f", f"@same\n{s}"],
    "a partial": lambda n, s: [renamed(n, s), f"import functools\n{n} = functools.partial(my_{n})"],
    "a method": lambda n, s: [
        "class Mine:\n    @staticmethod\n" + textwrap.indent(s, "    "),
        f"{n} = Mine.{n}",
    ],
    "after a slow loop": lambda n, s: [
        f"{renamed(n, s)}\nfor _i in range(200_000):\n    last = my_{n} if _i == 199_999 else 0",
        f"{n} = last",
    ],
    "a first try above": lambda n, s: [f"def {n}(*args):\n    return 0", s],
    "%run -i": lambda n, s: [*in_a_file(n, s), f"%run -i {n}_.py"],
}
# What a student goes on to do below a check that has said Right.
AFTERWARDS = [
    "",
    "def {name}(*args, rate=0.5):\n    return 0",
    "del {name}",
    "{name} = 5",
    "print('a",
    "kept, np = np, None\nnp = kept",
]


def written(name, seed):
    """The notebook, and the style of each answer. Between them, the seeds use every style."""
    rng, work, used = random.Random(seed), Work.blank(name), {}
    styles = random.Random(0).sample(sorted(STYLES), len(STYLES)) * 3
    keys = load_keys(ROOT / "course" / name / "checks.json")
    work.answer(student='student("as run")')
    for style, (exercise, key) in zip(styles[8 * seed :], keys.items(), strict=False):
        *above, own = STYLES[style](
            exercise, rng.choice(right_answers(lesson(name), key, "as run"))
        )
        at = work.answer(**{exercise: own}).place(exercise)
        work.cells[at:at] = map(cell, above)
        work.below(f"test_{exercise}", rng.choice(AFTERWARDS).format(name=exercise))
        used[exercise] = style
    return work, used


def executed(work, folder):
    """As the student saves it, having run every cell but the live pictures."""
    work.cells[:] = [each for each in work.cells if "widgets." not in each["source"]]
    for number, each in enumerate(work.cells):
        each.setdefault("id", f"mine-{number}")
    notebook = nbformat.reads(bytes(work).decode(), 4)
    resources = {"metadata": {"path": folder}}
    return NotebookClient(notebook, allow_errors=True, resources=resources).execute()


def saved(notebook):
    return nbformat.writes(notebook).encode()


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.slow
def test_no_answer_that_check_calls_right_gets_a_final_0(seed, root, tmp_path, sandbox):
    name = LESSONS[seed % len(LESSONS)]
    work, styles = written(name, seed)
    notebook = executed(work, shutil.copytree(ROOT / "course" / name, tmp_path / name))
    outputs = [output for each in notebook.cells for output in each.get("outputs", [])]
    records = [output.data[RECORD] for output in outputs if RECORD in output.get("data", {})]
    right = {record["exercise"] for record in records if record["status"] == "right"}
    assert len(records) == len(styles) and len(right) >= len(styles) - 2
    hand_in(root, "as run", saved(notebook), name)

    # The kernel remembers cells that the saved notebook has since lost, or moved.
    rng = random.Random(seed)
    for n in range(3):
        untidy = nbformat.from_dict({**notebook, "cells": list(notebook.cells)})
        for each in rng.sample([c for c in untidy.cells if c.cell_type == "code"], 8):
            if "check(" not in each.source:
                untidy.cells.remove(each)
                if rng.random() < 0.5:
                    untidy.cells.insert(rng.randrange(len(untidy.cells)), each)
        hand_in(root, f"untidy {n}", saved(untidy), name)

    run(root, "grade", name, "--jobs", 1, "--sandbox", sandbox)
    for student, mark in marks(root, name).items():
        for part in (part for part in mark.parts if part.name in right):
            held = student != "as run" and part.points is None and mark.status == "attention"
            assert held or part.name not in lost(mark), (student, styles[part.name], part.verdict)
