"""A made-up class, to see grading at work before there is a real one."""

import random
from itertools import product
from pathlib import Path

import nbformat

from ...checks.key import HIDDEN_FOLDER, PUBLIC_FILE, load_keys
from ...language import speaking, tr
from ..classroom.folder import Classroom
from ..classroom.master import SIGNATURE_CELL
from ..errors import CourseError
from ..files import write_whole
from .build import notebook_bytes
from .examples import filled, right_answers, wrong_answers
from .install import init
from .lesson import Lesson

# Plainly not real people.
_FIRST = ("Amber", "Coral", "Indigo", "Olive", "Scarlet")
_LAST = ("Axon", "Dendrite", "Retina", "Soma", "Synapse", "Threshold")
NAMES = {f"{first}-{last}".lower(): (first, last) for first, last in product(_FIRST, _LAST)}


def hand_in(room: Classroom, lesson: Lesson, students: list[str], seed: int = 0) -> None:
    """Write a different notebook for each student: the first solves all, the second nothing."""
    rng, file = random.Random(seed), f"{lesson.name}.ipynb"
    released = nbformat.read(room.folder("release", ".", lesson.name) / file, 4)
    keys = load_keys(room.folder("source", ".", lesson.name) / PUBLIC_FILE)
    same = [key for key in keys.values() if not key.variants]
    right = {key.name: right_answers(lesson, key) for key in same}
    wrong = {key.name: list(wrong_answers(lesson, key).values()) for key in same}
    for number, student in enumerate(students):
        skill = rng.betavariate(5, 1.7) if number else 1
        answers = dict.fromkeys(lesson.written, tr("A made-up answer, for you to mark by hand."))
        if rng.random() > skill:
            answers = {}
        for name, key in keys.items():
            if key.variants:
                right[name] = right_answers(lesson, key, student)
                wrong[name] = list(wrong_answers(lesson, key, student).values())
            if rng.random() <= skill:
                answers[name] = rng.choice(right[name][1:] or right[name])
            elif wrong[name] and rng.random() < 0.8:  # a class shares its favourite mistakes
                weights = [2.0**-n for n in range(len(wrong[name]))]
                answers[name] = rng.choices(wrong[name], weights)[0]
        signed = {n: f"{text}  # {student}" if n in keys else text for n, text in answers.items()}
        signed[SIGNATURE_CELL] = f"student({student!r})"
        notebook = filled(released, {} if number == 1 else signed)
        write_whole(room.folder("submitted", student, lesson.name) / file, notebook_bytes(notebook))


def make_class(folder: Path, lesson: Lesson, language: str | None = None) -> Classroom:
    marker = folder / HIDDEN_FOLDER / "demo"
    if not marker.is_file() and folder.is_dir() and any(folder.iterdir()):
        raise CourseError(f"{folder} is not empty. Name a new folder for the demo.")
    room, _ = init(folder, [lesson], language)
    if not marker.is_file():
        with speaking(room.language):
            _enrol(room, lesson)
        marker.touch()
    return room


def _enrol(room: Classroom, lesson: Lesson) -> None:
    with room.gradebook() as gradebook:
        for student, (first, last) in NAMES.items():
            gradebook.update_or_create_student(student, first_name=first, last_name=last)
    students = list(NAMES)[:-1]  # and one has not handed in
    hand_in(room, lesson, students)
    renamed, cut = (room.folder("submitted", s, lesson.name) for s in (students[7], students[20]))
    file = f"{lesson.name}.ipynb"
    (renamed / file).rename(renamed / f"{lesson.name} (1).ipynb")
    (cut / file).write_bytes((cut / file).read_bytes()[:2000])
