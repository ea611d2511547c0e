"""Prove a lesson's grading for many class secrets, not one."""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, product

from ...checks.attempt import Reply
from ...checks.judge import asking, first_fault, judge
from ...checks.messages import say
from ..errors import CourseError
from .keys import hidden_key, public_key, replies, variants
from .lesson import Lesson
from .mutants import survivors


def audit(lesson: Lesson, secrets: int) -> Counter[str]:
    """Count what was tried. Raise, listing every fault, if any answer would be misjudged."""
    counts: Counter[str] = Counter()
    faults: list[str] = []
    for name, exercise in lesson.exercises.items():
        public = public_key(lesson, name)
        counts.update({"exercises": 1, "other right answers": len(exercise.styles)})
        named = exercise.slips or exercise.mistakes
        counts.update({"named mistakes": len({*exercise.wrong, *(each.id for each in named)})})
        if public.variants:
            counts.update({"variants": len(public.variants)})
            faults += _unfair(lesson, name, secrets)
            continue
        tried, alive = survivors(lesson, public)
        # What the public cases catch is caught under every secret, so mutants run once.
        faults += [f"{name}: a mutant passes: {m}" for m in alive if m not in exercise.equivalent]
        faults += [f"{name}: no longer passes: {m}" for m in exercise.equivalent if m not in alive]
        for secret in range(secrets if public.parameters or public.properties else 0):
            key = hidden_key(lesson, name, f"audit {secret}")
            if public.parameters and all(case in public.cases for case in key.cases):
                faults.append(f"{name}: the hidden cases are the public ones; draw some from rng")
            for n, style in enumerate(exercise.styles, 1):
                if fault := first_fault(key, replies(style, key)):
                    faults.append(f"{name}: hidden cases refuse right answer {n}: {say(fault[1])}")
            for mistake in (each for each in exercise.mistakes if each.share):
                if judge(key, asking(mistake.answer, key)).score < mistake.share:
                    faults.append(f"{name}: hidden cases give '{mistake.id}' less than its share")
        counts.update({"mutants caught": tried - len(alive), "equivalent mutants": len(alive)})
    if faults:
        raise CourseError("\n  ".join([f"{lesson.name}:", *dict.fromkeys(faults)]))
    return counts


def _unfair(lesson: Lesson, name: str, secrets: int) -> Iterator[str]:
    """Where a judge draws at random, each secret tries another variant's answer."""
    for secret, variant in zip(range(secrets), cycle(variants(lesson, name))):
        key = replace(hidden_key(lesson, name, f"audit {secret}"), **variant.fields)
        if fault := first_fault(key, [Reply("value", variant.answer)]):
            yield f"{name}: hidden cases refuse the answer for {key.numbers}: {say(fault[1])}"


def _share_carried_over(lesson: Lesson, name: str) -> float:
    """The share of its points that an exercise's answer earns, on average, with others' numbers."""
    if not (key := public_key(lesson, name)).variants:
        return 1.0
    drawn = variants(lesson, name)
    pairs = list(product(drawn, repeat=2))
    scores = [
        judge(replace(key, **mine.fields), lambda _: [], [Reply("value", theirs.answer)]).score
        for mine, theirs in random.Random(0).sample(pairs, min(len(pairs), 300))
    ]
    return sum(scores) / len(scores)


def points_carried_over(lesson: Lesson) -> dict[str, float]:
    """What a classmate's answers earn on average, by exercise."""
    return {
        name: (lesson.outline[name].points or 0) * _share_carried_over(lesson, name)
        for name in lesson.exercises
    }
