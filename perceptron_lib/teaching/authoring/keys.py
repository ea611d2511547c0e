"""Make answer keys by running the reference answers, and prove each key on known answers."""

import hashlib
import inspect
import json
import math
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...checks import diagnosis
from ...checks.attempt import Reply
from ...checks.display import explanation
from ...checks.judge import asking, behaviour, first_fault, judge, seal
from ...checks.key import PUBLIC_FILE, Key, load_keys
from ...checks.messages import say
from ...checks.values import digest, plain, rounded, shape
from ...launcher import course_folder
from ..errors import CourseError
from . import combining
from .choices import Choice
from .exercise import Exercise
from .lesson import Lesson, run_source
from .variants import Variant, draw_variants

HIDDEN_DRAWS = 3
FEWEST_LINES = 300_000  # that a call may run
SLACK = 20  # how many times the lines of the longest right answer that the author wrote


def replies(answer: Any, key: Key) -> list[Reply]:
    return list(asking(answer, key)(key.cases))


def variants(lesson: Lesson, name: str, pool: str = "") -> list[Variant]:
    if (name, pool) not in lesson.drawn:
        key = _described(lesson, name, "", draws=1)
        lesson.drawn[name, pool] = draw_variants(lesson.exercises[name], key, pool)
    return list(lesson.drawn[name, pool])


def public_key(lesson: Lesson, name: str) -> Key:
    key = _key(lesson, name, "", draws=1)
    _prove(lesson, key)
    return replace(key, slips=_slips(lesson, key))


def _slips(lesson: Lesson, key: Key) -> dict[str, Any]:
    """The tables are slow to make, so those in a built course serve while nothing has changed."""
    exercise = lesson.exercises[key.name]
    if not exercise.model:
        return {}
    makers = (diagnosis, judge, digest, combining, Choice, Exercise)
    scripts = [*lesson.scripts, *(Path(inspect.getfile(each)) for each in makers)]
    stamp = digest([[path.read_text(encoding="utf-8") for path in scripts], key.cases])
    for course in (lesson.folder.resolve().parent.with_name("course"), course_folder()):
        with suppress(OSError, KeyError, ValueError):
            tables = load_keys(course / lesson.name / PUBLIC_FILE)[key.name].slips
            if tables["stamp"] == stamp:
                return tables
    return {"stamp": stamp, **combining.slip_tables(exercise, exercise.model, key, lesson.name)}


def hidden_key(lesson: Lesson, name: str, secret: str, pool: str = "") -> Key:
    key = replace(_key(lesson, name, secret, HIDDEN_DRAWS, pool), hints=[])
    for mistake in lesson.exercises[name].mistakes if not key.variants else ():
        if mistake.share:  # a slip earns its share only if it is all that is wrong here too
            key.mistakes.setdefault(behaviour(key, replies(mistake.answer, key)), mistake.id)
    return key


def _described(lesson: Lesson, name: str, secret: str, draws: int) -> Key:
    """The key without any result."""
    exercise = lesson.exercises[name]
    seeds = hashlib.sha256(f"{secret}/{lesson.name}/{name}".encode()).digest()
    rng = np.random.default_rng(list(seeds))
    try:
        drawn = [plain(case, arrays=True) for _ in range(draws) for case in exercise.cases(rng)]
    except Exception as error:
        raise CourseError(f"{lesson.name}, {name}: drawing the cases failed: {error!r}") from error
    return Key(
        name,
        list(inspect.signature(lesson.reference[name]).parameters),
        sorted({json.dumps(case): case for case in drawn}.values(), key=_size),
        decimals=exercise.decimals,
        properties=lesson.properties(name),
        seed=int(rng.integers(2**31)),
        advice=exercise.advice,
        entries=list(exercise.entries),
        hints=list(exercise.hints),
        may_change=list(exercise.may_change),
        library=exercise.library,
        points=lesson.outline[name].points or 0,
        parts=exercise.parts,
        shares={mistake.id: mistake.share for mistake in exercise.mistakes if mistake.share},
        statement=lesson.statements.get(name, ""),
    )


def _key(lesson: Lesson, name: str, secret: str, draws: int, pool: str = "") -> Key:
    exercise, reference = lesson.exercises[name], lesson.reference[name]
    key = _described(lesson, name, secret, draws)
    if exercise.numbers:
        return replace(key, variants=[each.fields for each in variants(lesson, name, pool)])
    if pool:  # a test's key also stands in for the public one, whose tables count these cases
        first = _described(lesson, name, "", draws=1).cases
        key.cases = first + [case for case in key.cases if case not in first]
    ask, where = asking(reference, key), f"{lesson.name}: the reference answer of {name}"
    found = replies(reference, key)
    if failure := next((reply for reply in found if reply.kind != "value"), None):
        raise CourseError(f"{where} fails: {say(failure.why)}")
    if key.properties or not key.parameters:
        key.shapes = [shape(reply.value) for reply in found]
        key.sealed = [] if key.properties else seal(key, found[0].value)
    else:
        key.expected = [_steady(reply.value) for reply in found]
        for case in range(len(found)) if exercise.trains and not secret else ():
            runs = ask([args for _, args in key.shorter_runs(case)])
            key.steps.append([_steady(reply.value) for reply in runs])
    if (verdict := judge(key, ask, found)).status != "right":
        raise CourseError(f"{where} fails: {explanation(verdict, key.advice)}")
    if key.parameters and (pool or not secret):  # a single value may come from a long search
        found += [reply for style in exercise.styles for reply in replies(style, key)]
        longest = SLACK * max(1, *(reply.lines for reply in found))
        # A round number, since versions of Python count a little differently.
        key.lines = FEWEST_LINES * 10 ** max(0, math.ceil(math.log10(longest / FEWEST_LINES)))
    return key


def _steady(value: Any) -> Any:
    """Drop the last digits, which differ between processors."""
    if isinstance(value, list):
        return [_steady(entry) for entry in value]
    return rounded(value, 10) if isinstance(value, float) else value


def _size(case: list[Any]) -> tuple[int, str]:
    text = json.dumps(case)
    return text.count(","), f"{len(text):09}{digest(case)}"


def _prove(lesson: Lesson, key: Key) -> None:
    """Record each known mistake's results; refuse a key that misjudges any known answer."""
    exercise, where = lesson.exercises[key.name], f"{lesson.name}, {key.name}"
    stub = run_source(lesson.stub(key.name), f"{where}, stub", dict(lesson.reference))[key.name]
    if judge(key, asking(stub, key)).status != "blank":
        raise CourseError(
            f"{where}: the untouched stub must count as not attempted. "
            "Put the whole answer between ### BEGIN SOLUTION and ### END SOLUTION."
        )
    if key.variants:  # each was proved as it was drawn
        return
    for n, style in enumerate(exercise.styles, 1):
        if (verdict := judge(key, asking(style, key))).status != "right":
            raise CourseError(
                f"{where}: right answer {n} is refused: {explanation(verdict, key.advice)}"
            )
    for mistake in exercise.mistakes:
        found = replies(mistake.answer, key)
        if first_fault(key, found) is None:
            raise CourseError(f"{where}: no public case catches the mistake '{mistake.label}'.")
        if all(
            r.kind not in ("value", "error", "endless") or r.value == "NameError" for r in found
        ):
            raise CourseError(f"{where}: '{mistake.label}' gives no result: {say(found[0].why)}")
        known = key.mistakes.setdefault(behaviour(key, found), mistake.id)
        if " " not in mistake.id and (label := key.advice[known][0]) != mistake.label:
            raise CourseError(f"{where}: no case tells '{mistake.label}' from '{label}'.")
