"""Measure what copying earns, whether the report finds it, and whether every variant is solvable.

python benchmarks/credit.py [carry] [copies] [signatures]
"""

import random
import re
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from bs4 import BeautifulSoup

from perceptron_lib.checks.key import load_keys
from perceptron_lib.teaching.authoring import demo
from perceptron_lib.teaching.authoring.answers import write_answers
from perceptron_lib.teaching.authoring.audit import points_carried_over
from perceptron_lib.teaching.authoring.examples import filled, right_answers
from perceptron_lib.teaching.authoring.install import init
from perceptron_lib.teaching.authoring.lesson import Lesson, find_lessons
from perceptron_lib.teaching.classroom.folder import Classroom
from perceptron_lib.teaching.grading.engine import grade
from perceptron_lib.teaching.marks.publish import publish

LESSONS = find_lessons(Path(__file__).resolve().parents[1] / "solutions")


def path(room: Classroom, student: str, lesson: Lesson) -> Path:
    return room.folder("submitted", student, lesson.name) / f"{lesson.name}.ipynb"


def carry(room: Classroom) -> None:
    print("| lesson | points with own numbers | of them, carried over | share of all points |")
    print("|---|---:|---:|---:|")
    for lesson in LESSONS:
        points = {name: lesson.outline[name].points or 0 for name in lesson.exercises}
        kept = points_carried_over(lesson)
        own, carried = (sum(each[name] for name in lesson.statements) for each in (points, kept))
        share = sum(kept.values()) / sum(points.values())
        print(f"| {lesson.name} | {own:g} | {carried:.2f} | {share:.0%} |")


def signatures(room: Classroom) -> None:
    for lesson in LESSONS:
        students = [f"signed{n}" for n in range(200)]
        for student in students:
            write_answers(room, lesson.name, student, path(room, student, lesson))
        grade(room, lesson.name, students=students)
        marks = [mark for mark in publish(room, lesson.name) if mark.student in students]
        automatic = [[p for p in mark.parts if p.name in lesson.exercises] for mark in marks]
        full = sum(all(part.points == part.maximum for part in parts) for parts in automatic)
        print(f"{lesson.name}: full marks for {full} of {len(students)} signatures", flush=True)


def essay(rng: random.Random, lesson: Lesson) -> str:
    """Phrases of the model answer, as honest students who heard one lecture might reuse them."""
    words = " ".join(lesson.written.values()).split()
    starts = [rng.randrange(len(words)) for _ in range(12)]
    return " ".join(" ".join(words[start : start + rng.randint(2, 6)]) for start in starts)


def slipped(rng: random.Random, answer: str) -> str:
    """The same answer with one digit wrong."""
    digit = rng.choice(list(re.compile(r"\d").finditer(answer, answer.index("return"))))
    return f"{answer[: digit.start()]}{int(digit[0]) % 9 + 1}{answer[digit.end() :]}"


def copies(room: Classroom, lesson: Lesson, size: int = 300) -> None:
    """The copies take, in turn, a whole notebook, its worked answers alone, or its words alone."""
    rng, students = random.Random(lesson.name), [f"s{n:04}" for n in range(size)]
    keys = load_keys(room.folder("source", ".", lesson.name) / "checks.json")
    demo.hand_in(room, lesson, students, seed=2)
    pairs = dict(zip(*(iter(rng.sample(students[2:], 40)),) * 2, strict=True))
    work = {}
    for student in students:
        right = {n: right_answers(lesson, keys[n], student)[0] for n in lesson.statements}
        slips = {n: slipped(rng, answer) for n, answer in right.items() if rng.random() < 0.2}
        words = {name: essay(rng, lesson) for name in lesson.written}
        work[student] = words | (right if student in pairs.values() else slips)
    for n, (copier, source) in enumerate(pairs.items()):
        taken = [[*lesson.statements, *lesson.written], lesson.statements, lesson.written][n % 3]
        work[copier] |= {name: work[source][name] for name in taken}
    for student in students:
        file = path(room, student, lesson)
        nbformat.write(filled(nbformat.read(file, 4), work[student]), file)
    grade(room, lesson.name, students=students)
    publish(room, lesson.name)
    start = time.perf_counter()
    publish(room, lesson.name)
    seconds = time.perf_counter() - start
    page = BeautifulSoup(
        (room.root / "reports" / f"{lesson.name}.html").read_bytes(), "html.parser"
    )
    named = {a.text for case in page.select(".borrowed, .stretch") for a in case.summary.b("a")}
    honest = named - {*pairs, *pairs.values()}
    print(f"| {lesson.name} | {size} | {len(named & set(pairs))} | {len(honest)} | {seconds:.1f} |")


if __name__ == "__main__":
    for measure in sys.argv[1:] or ["carry", "copies", "signatures"]:
        with tempfile.TemporaryDirectory() as folder:
            room, _ = init(Path(folder, "class"), LESSONS)
            if measure == "copies":
                print("| lesson | students | found, of 20 copies | honest listed | report, s |")
                print("|---|---:|---:|---:|---:|")
                for each in LESSONS:
                    copies(room, each, 1000 if each is LESSONS[1] else 300)
            else:
                {"carry": carry, "signatures": signatures}[measure](room)
