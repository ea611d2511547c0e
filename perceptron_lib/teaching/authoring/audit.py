"""Prove a lesson's grading for many class secrets, not one."""

from collections import Counter

from ...checks.judge import first_fault
from ...checks.messages import say
from ..errors import CourseError
from .keys import hidden_key, public_key, replies
from .lesson import Lesson
from .mutants import survivors


def audit(lesson: Lesson, secrets: int) -> Counter[str]:
    """Count what was tried. Raise, listing every fault, if any answer would be misjudged."""
    counts: Counter[str] = Counter()
    faults = []
    for name, exercise in lesson.exercises.items():
        public = public_key(lesson, name)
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
        counts.update(
            {
                "exercises": 1,
                "named mistakes": len({mistake.label for mistake in exercise.mistakes}),
                "other right answers": len(exercise.styles),
                "mutants caught": tried - len(alive),
                "equivalent mutants": len(alive),
            }
        )
    if faults:
        raise CourseError("\n  ".join([f"{lesson.name}:", *dict.fromkeys(faults)]))
    return counts
