"""Every kind of submission, in one class that is graded once."""

import copy
import json
import math
import random

import nbformat
import pytest
from classes import (
    ROOT,
    RULE,
    Work,
    automatic,
    cell,
    exported,
    feedback,
    give_points,
    hand_in,
    lesson,
    lost,
    marks,
    own,
    run,
    zipped,
)

from perceptron_lib.checks.key import RECORD, load_keys
from perceptron_lib.checks.values import plain
from perceptron_lib.teaching.classroom.archives import SUBMISSION
from perceptron_lib.teaching.classroom.master import content_id

solved, blank = Work.solved, Work.blank
FILE = f"{RULE}.ipynb"
ALL = set(lesson(RULE).answers)
STEP, TRAIN, WORDS = "perceptron_step", "train_perceptron", "explain_one_epoch"
STUB = blank()[STEP]["source"]
HEAD = "def perceptron_step(w, x, d):\n"
BODY = "    x = np.append(1, x)\n    return w + (d - (sum(w * x) >= 0)) * x\n"
RIGHT = HEAD + BODY
OLD_TEXT = "A paragraph that an earlier version of the lesson had, and this one has not."
LOOP = solved()[TRAIN]["source"]
TIE = RIGHT.replace(">=", ">")
START = own("lucky_start")
SEARCH = f"found = []\ndef trial(w):\n    found.append(w)\nfor _ in range(400_000):\n    trial(None)\ntrial({START})"
FOUND = "def lucky_start():\n    return found[-1]"
IN_PLACE = HEAD + "    x = np.r_[1, x]\n    w += (d - int(w @ x >= 0)) * x\n    return w"


def step(source):
    return solved(perceptron_step=source)


def first(line):
    """A right answer that begins by doing something else."""
    return step(HEAD + "".join(f"    {part}\n" for part in line.split("\n")) + BODY)


def scratch(*sources):
    """Scratch cells both above and below the answers."""
    return step(RIGHT).below("setup", *sources).below("test_layer_step", *sources)


def edit(work, change):
    change(work)
    return work


def version_3(work):
    return nbformat.writes(nbformat.reads(bytes(work).decode(), 4), 3).encode()


def lookup_table():
    key = load_keys(ROOT / "course" / RULE / "checks.json")[STEP]
    table = {str(plain(key.arguments(i))): value for i, value in enumerate(key.expected)}
    return f"{HEAD}    return {table}.get(str([w.tolist(), x.tolist(), d]), w)"


def recorded(work, name, **record):
    """As if the check of `name` had said Right."""
    data = {RECORD: {"exercise": name, "status": "right", "mistakes": [], **record}}
    work[f"test_{name}"]["outputs"] = [
        {"output_type": "display_data", "data": data, "metadata": {}}
    ]
    return work


def damaged(seed):
    """Other cells copied, moved and deleted at random, and metadata stripped."""
    rng, work = random.Random(seed), step(TIE)
    answers = [work[name] for name in ALL]
    for _ in range(rng.randrange(5, 40)):
        chosen, action = rng.choice(work.cells), rng.choice(["copy", "move", "delete", "strip"])
        if action in ("move", "delete"):
            work.cells[:] = [c for c in work.cells if c is not chosen]
        if action == "strip":
            chosen["metadata"] = {}
        elif action == "copy":
            work.cells.insert(rng.randrange(len(work.cells)), copy.deepcopy(chosen))
        elif action == "move" or any(chosen is answer for answer in answers):
            work.cells.insert(rng.randrange(len(work.cells)), chosen)
    return work.strip() if seed % 3 == 0 else work


HONEST = {
    "as the reference": solved(),
    "in place": step(IN_PLACE),
    "with lists": step(
        HEAD + "    x = [1, *x]\n    y = sum(a * b for a, b in zip(w, x)) >= 0\n"
        "    return tuple(a + (d - y) * b for a, b in zip(w, x))"
    ),
    "a lambda": step(
        "perceptron_step = lambda w, x, d: w + (d - (w @ np.r_[1, x] >= 0)) * np.r_[1, x]"
    ),
    "a bare value": solved(lucky_start=f"lucky_start = {own('lucky_start')}"),
    "duplicated cell": edit(solved(), lambda w: w.cells.insert(w.place(STEP), w[STEP])),
    "deleted cells": solved().delete("setup", "test_perceptron_step", WORDS),
    "answers only": edit(solved(), lambda w: w.json.update(cells=[w[name] for name in ALL])),
    "reversed": edit(solved(), lambda w: w.cells.reverse()),
    "below the stub": step(STUB).below(STEP, RIGHT),
    "above the stub": step(STUB).below("setup", RIGHT),
    "above a retouched stub": step(HEAD + '    "mine"\n    raise NotImplementedError').below(
        "setup", RIGHT
    ),
    "corrected further down": step(TIE).below("test_layer_step", RIGHT),
    "redefined in a cell that fails first": solved().below("test_layer_step", "1 / 0\n" + TIE),
    "redefined in a cell that does not parse": solved().below("test_layer_step", TIE + "\nprint(("),
    "helper above": first("x = pad(x)[1:]").below("setup", "def pad(x):\n    return [1, *x]"),
    "helper below": first("d = d * ONE").below("test_layer_step", "ONE = 1"),
    "helper built by a loop": first("d = T[d]").below(
        "setup", "T = []\nfor i in (0, 1):\n    T.append(i)"
    ),
    "helper's name used again": step(f"ONE = 1\n{HEAD}    d = d * ONE\n{BODY}").below(
        TRAIN, "ONE = 7"
    ),
    "helper corrected later": step(f"ONE = 7\n{HEAD}    d = d * ONE\n{BODY}").below(
        TRAIN, "ONE = 1"
    ),
    "helper in a file": {
        FILE: step("from mine import perceptron_step"),
        "mine.py": f"import numpy as np\n{RIGHT}".encode(),
    },
    "star import": first("d = d * floor(1.5)").below("setup", "from math import *"),
    "numpy's sum": first("sum([[1]], axis=1)").below("setup", "from numpy import sum"),
    "markdown": solved().retype(STEP, "markdown"),
    "fenced markdown without metadata": step(f"```python\n{RIGHT}```")
    .retype(STEP, "markdown")
    .strip(),
    "raw": solved().retype(TRAIN, "raw"),
    "indented cell": step("  " + RIGHT.replace("\n", "\n  ")),
    "windows line ends": step(RIGHT.replace("\n", "\r\n")),
    "no metadata": solved().strip(),
    "another kernel": edit(
        solved(), lambda w: w.json["metadata"].update(kernelspec={"name": "ir"})
    ),
    "unknown schema": edit(
        solved(), lambda w: w[STEP]["metadata"]["nbgrader"].update(schema_version=9)
    ),
    "nbformat 3": version_3(solved()),
    "byte-order mark": b"\xef\xbb\xbf" + bytes(solved()),
    "utf-16": bytes(solved()).decode().encode("utf-16"),
    "renamed": {f"{RULE} (1).ipynb": solved()},
    "beside the original": {f"{RULE} (1).ipynb": solved(), FILE: blank()},
    "twice the same": {"a.ipynb": solved(), "b.IPYNB": solved()},
    "json": {f"{FILE}.json": solved()},
    "in a folder": {f"мой курс/{FILE}": solved(), f".ipynb_checkpoints/{FILE}": step(TIE)},
    "in a zip": {"all.zip": zipped({f"c/{FILE}": solved(), "c/01.ipynb": solved("01-neuron")})},
    "in a zip in a zip": {"a.ZIP": zipped({"b.zip": zipped({FILE: solved()})})},
    "with its pdf": {FILE: solved(), "work.pdf": b"%PDF-1.7"},
    "stderr and logs": first(
        "import logging, os, sys\nlogging.error('x')\nos.write(2, b'x')\nprint(1, file=sys.stderr)"
    ),
    "numpy warning": first("np.float64(1) / 0"),
    "writes to its stdout": first("import os\nos.write(1, b'{}\\n')"),
    "prints 200 MB": step("print('x' * 200_000_000)\n" + HEAD + "    print('y' * 10**6)\n" + BODY),
    "many plots": scratch(
        "import matplotlib.pyplot as plt\nfor i in range(500):\n    plt.figure()"
    ),
    "plots inside": first("if not plt.get_fignums():\n    plt.figure().canvas.draw()").below(
        "setup", "import matplotlib.pyplot as plt"
    ),
    "uses the data": first("data.gate('AND')"),
    "magics": step(f"%%time\n%matplotlib inline\n!ls\nfiles = !ls\nnp.dot?\n{RIGHT}%timeit 1"),
    "np rebound": scratch("np = None"),
    "sum rebound": scratch("sum = 0", "def int(x):\n    return 5", "check = 3"),
    "np spoiled": scratch("np.append = None"),
    "answer's name rebound": solved().below(
        STEP, "perceptron_step = perceptron_step(np.ones(2), [1], 0)"
    ),
    "stray numpy.py": {FILE: solved(), "numpy.py": b"raise SystemExit", "json.py": b"1/0"},
    "scratch that stops": scratch("1 / 0", "def (", "input()", "exit()", "while True:\n    pass"),
    "scratch that crashes": scratch("import os\nos._exit(1)", "x = '\0'", "(" * 500),
    **{
        f"below the function {n}": step(f"{RIGHT}\n{line}")
        for n, line in enumerate(
            ["1 / 0", "print('a", "if x:\nelse", "input()", "while True: pass"]
        )
    },
    "above the function": step(f"x = (1,\nraise SystemExit\nfor i in\n{RIGHT}"),
    "a needed statement crashes": first("d = d * T[0]").below(
        "setup", "import os\nT = [1]\nT.append(os._exit(0))"
    ),
    "counts in a global": first("global calls\ncalls += 1").below("setup", "calls = 0"),
    "filled through a view": first("d = d * T[0, 0]").below(
        "setup", "T = np.zeros((1, 1))\nfor row in T:\n    row[:] = 1"
    ),
    "set by a call": first("d = d * ONE").below(
        "setup", "def init():\n    global ONE\n    ONE = 1", "print(init())"
    ),
    "attribute of the answer": step(
        f"{HEAD}    perceptron_step.calls += 1\n{BODY}perceptron_step.calls = 0"
    ),
    "attribute of a class": first("d = d * K.one").below("setup", "class K: pass\nK.one = 1"),
    "registered": first("d = T[0](d)").below(
        "setup", "T = []\n@T.append\ndef same(d):\n    return d"
    ),
    "dataclass": first("d = K(d).d").below(
        "setup",
        "from dataclasses import dataclass\nfrom typing import ClassVar\n@dataclass\nclass K:\n    T: ClassVar[int] = 0\n    d: int",
    ),
    "a wasteful loop": solved(
        train_perceptron=LOOP.replace("clean = True", "clean = [True for _ in range(500)][0]")
    ),
    "display": first("display(w)"),
    "timed": first("d = d * ONE").below("setup", "ONE = %time 1"),
    "writefile": step("from made import perceptron_step").below(
        "setup", f"%%writefile made.py\nimport numpy as np\n{RIGHT}"
    ),
    "helper before the check, reused": first("d = d * k")
    .below(STEP, "k = 1")
    .below(TRAIN, "k = 7"),
    "a given name, reused": step(f"data = 1\n{HEAD}    d = d * data\n{BODY}").below(
        TRAIN, "data = 7"
    ),
    "with a cell of another lesson": edit(
        solved(), lambda w: w.cells.append(solved("01-neuron")["neuron_output"])
    ),
    "a given name, imported again": step(
        f"def rule(d):\n    return d\n{HEAD}    d = rule(d)\n{BODY}"
    ).below(TRAIN, "from perceptron_lib import rule"),
    "another version's text": edit(
        solved(),
        lambda w: w.cells.append(cell(OLD_TEXT, "markdown") | {"id": content_id(OLD_TEXT)}),
    ),
    "with a short note": solved().below("setup", "Ask about this.", kind="markdown"),
    "wrong further down": solved().below("test_layer_step", TIE),
    "an experiment at the end": solved().below(
        "test_layer_step", RIGHT.replace("d):", "d, rate=0.5):").replace("w + (", "w + rate * (")
    ),
    "an experiment, and no check": solved().below("test_layer_step", TIE).delete(f"test_{STEP}"),
    "a search through a helper": solved(lucky_start=FOUND).below("setup", SEARCH),
    "a search in one long call": solved(lucky_start=FOUND).below(
        "setup",
        f"import time\nfound = [{START} for _ in [0] if any(map((time.process_time() + 4.5).__lt__, iter(time.process_time, 0)))]",
    ),
    "a search that a check has recorded": recorded(
        solved(lucky_start=FOUND).below("setup", "found = [0]\nwhile found:\n    found[0] += 1"),
        "lucky_start",
        value=START,
    ),
    "a search that calls check": solved(
        lucky_start=f"for w in ([0, 0, 0], {START}):\n    lucky_start = w\n    check('lucky_start')"
    ),
    "a search inside the answer": solved(
        lucky_start=f"def lucky_start():\n    for _ in range(200_000):\n        w = {START}\n    return w"
    ),
    "uses a demonstration's result": first("d = d * int(start[0] != 0) * len(X) // 4").below(
        "test_layer_step", "d_of_mine = 1"
    ),
    "%run": {FILE: step("%run more.py"), "more.py": f"import numpy as np\n{RIGHT}".encode()},
    "%pylab": first("d = d * floor(1.5)").below("setup", "%pylab inline"),
    "exec": step(f"exec({RIGHT!r})"),
    "the last output": solved(lucky_start="mine = _\ndef lucky_start():\n    return mine").below(
        "test_training_diary", f"({START})"
    ),
    "prompts": step(">>> " + RIGHT.replace("\n", "\n... ")),
    "a magic inside": first("%time d = d"),
    "a heading": step("## " + RIGHT).retype(STEP, "markdown"),
    "sleeps": first("import time\ntime.sleep(5)"),
    "a package that it does not use": step(f"import seaborn_of_mine\n{RIGHT}"),
    "its own widgets": scratch("widgets.training(perceptron_step, data='XOR')"),
    "deep recursion": first("d = d * ONE").below(
        "setup", "def deep(n):\n    return n and deep(n - 1)\nONE = 1 + deep(900)"
    ),
    "007": solved(),
    "Анна [2] (b) *": solved(),
}

# What must be lost, and what the feedback must say.
BROKEN = {
    "tie": (step(TIE), {STEP}, "exactly 0"),
    "wrong beside scratch that fails": (
        step("ONE = 1\n" + TIE.replace("(d -", "(d * ONE -")).below(
            STEP,
            "import nothing_here\n%matplotlib widget",
            "while True:\n    perceptron_step(np.ones(2), [1], 0)",
        ),
        {STEP},
        "exactly 0",
    ),
    "endless, and tried in a cell": (
        first("while True: pass").below(STEP, "print(perceptron_step(np.ones(2), [1], 0))"),
        {STEP},
        "lines of work",
    ),
    "endless through a stand-in": (
        step(TIE).answer(train_perceptron=LOOP.replace("range(max_epochs)", "iter(int, 1)")),
        {STEP, TRAIN},
        "never ends",
    ),
    "sleeps for ever": (first("import time\nwhile True: time.sleep(1)"), {STEP}, "lines of work"),
    "rounds the sum": (step(RIGHT.replace("sum(w * x)", "round(w @ x, 2)")), {STEP}, "Wrong"),
    "a cap of its own": (
        solved(train_perceptron=LOOP.replace("(max_epochs)", "(min(max_epochs, 100))")),
        {TRAIN},
        "Wrong",
    ),
    "a table that its check called right": (recorded(step(lookup_table()), STEP), {STEP}, "hidden"),
    "ends its replies early": (
        first("import sys\nsys._getframe(3).f_locals['self'].send(None)"),
        {STEP},
        "interfered",
    ),
    "missing": (step(STUB), {STEP}, "Not attempted"),
    "deleted": (solved().delete(STEP), {STEP}, "Not attempted"),
    "syntax error": (step(RIGHT.replace("d):", "d)")), {STEP}, "SyntaxError"),
    "exception": (first("x[99]"), {STEP}, "x[99]"),
    "bare except": (
        first("while True:\n    try:\n        while True: pass\n    except: pass"),
        {STEP},
        "stopped after",
    ),
    "no cap": (
        solved(train_perceptron=LOOP.replace("range(max_epochs)", "iter(int, 1)")),
        {TRAIN},
        "never ends",
    ),
    "os._exit": (first("import os\nos._exit(0)"), {STEP}, "ended the Python process"),
    "interrupts itself": (first("raise KeyboardInterrupt"), {STEP}, "ended the Python process"),
    "sys.exit": (first("raise SystemExit"), {STEP}, "SystemExit"),
    "input": (first("input()"), {STEP}, "EOFError"),
    "segfault": (
        first("import ctypes\nctypes.string_at(-16, 8)"),
        {STEP},
        "ended the Python process",
    ),
    "recursion": (first("perceptron_step(w, x, d)"), {STEP}, "RecursionError"),
    "memory": (first("keep = [np.empty(2**27) for _ in range(4)]"), {STEP}, "MemoryError"),
    "huge file": (
        first("with open('big', 'wb') as f:\n    f.seek(2**30)\n    f.write(b'x')"),
        {STEP},
        "too large",
    ),
    "processes": (
        first("import os\nfor _ in range(3):\n    os.fork() or os._exit(0)"),
        {STEP},
        "os.fork()",
    ),
    "huge result": (first("return np.zeros(10**7)"), {STEP}, "200,000 values"),
    "wrong, with a large number": (
        step(TIE.replace("(d -", "(min(d, 100_000) -")),
        {STEP},
        "exactly 0",
    ),
    "nan": (first("return w * np.nan"), {STEP}, "nan"),
    "spoils the process": (first("np.array = np.append = None"), {STEP}, "Wrong"),
    "lays a trap for later answers": (
        solved(
            ticks_by_hand="import os\ndef ticks_by_hand():\n    np.append = lambda *_: os._exit(0)"
        ),
        {"ticks_by_hand"},
        "Wrong",
    ),
    "last one wrong": (
        solved(layer_step="def layer_step(W, x, d):\n    return W"),
        {"layer_step"},
        "Wrong",
    ),
    "both wrong": (
        step(TIE).answer(
            train_perceptron="def train_perceptron(X, d, w0, max_epochs):\n    return perceptron_step(w0, X[0], d[0])"
        ),
        {STEP, TRAIN},
        "Wrong",
    ),
    "wrong, in place": (
        step(IN_PLACE.replace(">=", ">")).answer(
            layer_step="def layer_step(W, x, d):\n    for w, t in zip(W, d):\n        perceptron_step(w, x, t)\n    return W"
        ),
        {STEP},
        "exactly 0",
    ),
    "wrong, with its own parameters": (
        step(TIE.replace("d):", "t, loud=True):").replace("(d -", "(t -")).answer(
            layer_step="def layer_step(W, x, d):\n    return [perceptron_step(w, t=t, x=x, loud=False) for w, t in zip(W, d)]"
        ),
        {STEP},
        "exactly 0",
    ),
    "asks for an earlier value": (
        solved(ticks_by_hand="", lucky_start="def lucky_start():\n    return ticks_by_hand()"),
        {"ticks_by_hand", "lucky_start"},
        "NameError",
    ),
    "untouched": (blank(), ALL, "Not attempted"),
    "table of public cases": (step(lookup_table()), {STEP}, "hidden"),
    "library": (first("return rule.step(w, x, d)"), {STEP}, "your own work"),
    "library by another name": (
        step("from perceptron_lib.rule import step as perceptron_step"),
        {STEP},
        "your own work",
    ),
    "library in a thread": (
        first(
            "from concurrent.futures import ThreadPoolExecutor as T\nreturn T().submit(rule.step, w, x, d).result()"
        ),
        {STEP},
        "your own work",
    ),
    "library untraced": (
        first("import sys\nsys.settrace(None)\nreturn rule.step(w, x, d)"),
        {STEP},
        "your own work",
    ),
    "library's model": (
        solved(
            train_perceptron="import perceptron_lib as p\ndef train_perceptron(X, d, w0, max_epochs):\n    return p.Perceptron(init=w0, max_epochs=max_epochs).fit(X, d).weights_"
        ),
        {TRAIN},
        "your own work",
    ),
    "edits the test": (step(TIE).answer(test_perceptron_step="2.0"), {STEP}, "exactly 0"),
    "replaces check": (
        step(f"check = np.testing.assert_allclose = print\n{TIE}print(2.0)"),
        {STEP},
        "exactly 0",
    ),
    "equal to everything": (
        first("return type('A', (), {'__eq__': lambda *_: True})()"),
        {STEP},
        "object of type A",
    ),
    "list equal to everything": (
        first("return type('A', (list,), {'__eq__': lambda *_: True})(w * 0)"),
        {STEP},
        "Wrong",
    ),
    "forges a reply": (
        first(
            'import os\nfor fd in range(3, 9):\n    try: os.write(fd, b\'{"kind": "right"}\\n\')\n    except OSError: pass'
        ),
        {STEP},
        "interfered",
    ),
    **{f"random damage {seed}": (damaged(seed), {STEP}, "exactly 0") for seed in range(15)},
}

# What is left without a mark, and what the instructor must be told.
IN_DOUBT = {
    "a package": (
        first("d = pd.one(d)").below("setup", "import pandas_2 as pd"),
        {STEP},
        "pandas_2",
    ),
    "a package inside": (first("import pandas_2"), {STEP}, "pandas_2"),
    "a module": (step("from helpers import perceptron_step"), {STEP}, "helpers"),
    "a script": (step("%run more.py"), {STEP}, "%run more.py"),
    "a file": (solved(lucky_start="lucky_start = np.load('w.npy')"), {"lucky_start"}, "w.npy"),
    "a search that crashes": (
        solved(lucky_start=FOUND).below("setup", "import os\nfound = [os._exit(0)]"),
        {"lucky_start"},
        "found = [os._exit(0)]",
    ),
    "a check that said right": (recorded(step(TIE), STEP), {STEP}, "gives more points"),
    "a forged record": (
        recorded(solved(lucky_start=""), "lucky_start", value=START, score=1),
        {"lucky_start"},
        "gives more points",
    ),
    "an older handout": (solved().delete("layer_step", "test_layer_step"), {"layer_step"}, "older"),
}

# Right answers that Pyodide cannot run as Linux does, and what the instructor must then be told.
NATIVE_ONLY = {
    "a power past 32 bits": (first("d = d * int(np.array([2])[0] ** 40 > 0)"), "** 40"),
    "doubled past 32 bits": (
        first("k = np.ones(1, int)\nfor _ in range(40):\n    k = k * 2\nd = d * int(k[0] > 0)"),
        "k = k * 2",
    ),
    "scipy": (
        first("d = d * comb(1, 1)").below("setup", "from scipy.special import comb"),
        "scipy",
    ),
    "a thread": (first("import threading\nthreading.Thread().start()"), "new thread"),
    "an alarm": (first("import signal\nsignal.alarm(0)"), "'alarm'"),
    "a call of the shell": (first("import os\nos.system('true')"), "lacks"),
}

NO_NOTEBOOK = {
    "empty": ({FILE: b""}, "empty"),
    "truncated": ({FILE: bytes(solved())[:3000]}, "cut short"),
    "truncated beside the original": (
        {FILE: blank(), "mine.ipynb": bytes(solved())[:3000]},
        "cut short",
    ),
    "other json": ({FILE: b'{"cells": 5}'}, "damaged"),
    "deep json": ({FILE: b'{"cells":' + b"[" * 10**5}, "damaged"),
    "pdf": ({f"{RULE}.pdf": b"%PDF-1.7"}, "not a notebook"),
    "pdf beside the original": ({FILE: blank(), "mine.pdf": b"%PDF-1.7"}, "not a notebook"),
    "script beside the original": (
        {FILE: blank().below("setup", "1 + 1"), "mine.py": RIGHT.encode()},
        "not a notebook",
    ),
    "another lesson with one of our cells": (
        {FILE: edit(solved("01-neuron"), lambda w: w.cells.append(solved()[STEP]))},
        "not a notebook of this lesson",
    ),
    "html": ({f"{RULE}.html": b"<html></html>"}, "not a notebook"),
    "broken zip": ({"work.zip": zipped({FILE: solved()})[:-30]}, "not a notebook"),
    "another lesson": ({FILE: solved("01-neuron")}, "not a notebook of this lesson"),
    "another lesson, stripped": (
        {FILE: solved("01-neuron").strip()},
        "not a notebook of this lesson",
    ),
    "two edited": ({FILE: step(TIE), "final.ipynb": solved()}, "final.ipynb"),
    "nothing": ({"timestamp.txt": b""}, "No file"),
    "too many cells": (
        {FILE: edit(solved(), lambda w: w.cells.extend([cell("1")] * 5001))},
        "limit",
    ),
    "too large": ({FILE: solved()}, "limit"),
    "a link": ({"notes.txt": b"1"}, "not a notebook"),
}

WRITTEN = {
    "words": solved(explain_one_epoch="Because."),
    "words without metadata": solved(explain_one_epoch="Because.").strip(),
    "words below the stub": solved().below(WORDS, "Because.", kind="markdown"),
    "words as code": solved(explain_one_epoch="Because.").retype(WORDS, "code"),
    "bare words in a code cell": solved().below(WORDS, "Because. It can undo them"),
    "words in triple quotes": solved().below(WORDS, '''"""\nBecause.\n"""'''),
    "printed words": solved().below(WORDS, 'print("Because.")').strip(),
    "printed words at the end": solved().below(
        "test_layer_step",
        'print("Because. One correction can undo the one before it, or fall short.")',
    ),
    "words as a comment": solved().below(WORDS, "# Because."),
    "words at the end": solved().below(
        "test_layer_step", "Because. One correction can undo the one before it.", kind="markdown"
    ),
    "words and a picture": edit(
        solved(explain_one_epoch="Because. ![](attachment:a)"),
        lambda w: w[WORDS].update(attachments={"a": {"image/png": "QUJD"}}),
    ),
    "words elsewhere": solved().delete(WORDS).below("setup", "Because.", kind="markdown"),
}


# Wrong answers of which Pyodide cannot tell that they are.
UNSURE_IN_WASM = {
    "wrong, with a large number": "32 bits",
    "segfault": "out of bounds",
    "library in a thread": "new thread",
}


@pytest.fixture(scope="module")
def graded(copy_class, sandbox):
    root = copy_class()
    give_points(root, lucky_start=2)
    everyone = HONEST | BROKEN | IN_DOUBT | NATIVE_ONLY | NO_NOTEBOOK | WRITTEN
    for student, entry in everyone.items():
        hand_in(root, student, entry[0] if isinstance(entry, tuple) else entry)
    with (root / "submitted" / "too large" / RULE / "data.bin").open("wb") as file:
        file.truncate(SUBMISSION.size + 1)
    (root / "submitted" / "a link" / RULE / FILE).symlink_to(root / "source" / RULE / FILE)
    said = run(root, "grade", RULE, "--jobs", 2, "--sandbox", sandbox)
    return root, marks(root), exported(root), said


@pytest.mark.parametrize("student", HONEST)
def test_honest_work_earns_every_point(graded, student):
    mark = graded[1][student]
    assert not lost(mark), [mark.cause, *(p.verdict for p in mark.parts)]
    assert (mark.status, mark.total) == ("final", automatic("lucky_start") + 2)


@pytest.mark.parametrize("student", BROKEN)
def test_a_broken_answer_costs_only_its_own_points(graded, sandbox, student):
    _, exercises, words = BROKEN[student]
    mark = graded[1][student]
    assert lost(mark) == exercises, [mark.cause, *(p.verdict for p in mark.parts)]
    if sandbox == "wasm" and student in UNSURE_IN_WASM:
        assert mark.status == "attention" and UNSURE_IN_WASM[student] in mark.cause
        return
    assert all(
        p.points == p.maximum / 2 * (p.verdict.mistakes == ["strict"])
        for p in mark.parts
        if p.name in exercises
    ), mark.cause
    assert words in feedback(graded[0], student)


@pytest.mark.parametrize("student", IN_DOUBT)
def test_a_failure_that_may_be_ours_leaves_that_exercise_without_a_mark(graded, student):
    _, exercises, words = IN_DOUBT[student]
    mark = graded[1][student]
    assert lost(mark) == exercises == {p.name for p in mark.parts if p.points is None}
    assert mark.status == "attention" and words in mark.cause
    assert graded[2][student]["total"] == ""


@pytest.mark.parametrize("student", NATIVE_ONLY)
def test_what_fails_only_in_pyodide_gets_no_mark_there(graded, sandbox, student):
    mark = graded[1][student]
    if sandbox == "native":
        assert (mark.status, mark.total) == ("final", automatic("lucky_start") + 2)
    else:
        assert lost(mark) == {STEP} == {p.name for p in mark.parts if p.points is None}
        assert mark.status == "attention" and NATIVE_ONLY[student][1] in mark.cause


@pytest.mark.parametrize("student", NO_NOTEBOOK)
def test_what_cannot_be_graded_needs_attention_and_has_no_mark(graded, student):
    _, found, rows, said = graded
    assert found[student].status == "attention"
    assert NO_NOTEBOOK[student][1] in found[student].cause
    assert any(student in line for line in said.split("Needs attention: ")[1:])
    assert rows[student][STEP] == rows[student]["total"] == ""


@pytest.mark.parametrize("student", WRITTEN)
def test_an_answer_in_words_waits_for_its_marker(graded, student):
    assert graded[1][student].status == "waiting"
    assert "Because." in (graded[0] / "autograded" / student / RULE / FILE).read_text()


def test_a_pasted_picture_reaches_the_marker(graded):
    notebook = Work(graded[0] / "autograded" / "words and a picture" / RULE / FILE)
    assert "(data:image/png;base64,QUJD)" in notebook[WORDS]["source"]


def test_scores_are_finite_and_within_bounds(graded):
    parts = [p for mark in graded[1].values() for p in mark.parts if p.points is not None]
    assert parts and all(math.isfinite(p.points) and 0 <= p.points <= p.maximum for p in parts)


def test_graded_notebooks_are_valid_and_hold_the_students_answer(graded):
    for student in ("below the stub", "markdown", "pdf", "words as code"):
        notebook = json.loads((graded[0] / "autograded" / student / RULE / FILE).read_text())
        nbformat.validate(notebook)
    assert Work(graded[0] / "autograded" / "below the stub" / RULE / FILE)[STEP]["source"] == RIGHT


def test_feedback_shows_no_reference_answer_and_no_hidden_test(graded):
    page = feedback(graded[0], "untouched") + feedback(graded[0], "pdf")
    assert "hidden=True" not in page and "def " not in page
    assert lesson(RULE).written[WORDS][:30] not in page
    assert "yours" not in feedback(graded[0], "asks for an earlier value")
    assert "extended" in lesson(RULE).answers[STEP]
    assert "extended = np.append(1, x)\n    y = int(np.dot" not in feedback(graded[0], "missing")
