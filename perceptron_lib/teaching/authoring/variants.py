"""Draw the variants of an exercise that has own numbers, and prove each before it is used."""

import hashlib
import json
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...checks.attempt import Reply, explain
from ...checks.display import explanation
from ...checks.judge import Verdict, behaviour, call_with, first_fault, judge, seal
from ...checks.key import Key
from ...checks.messages import say
from ...checks.signature import worded
from ...checks.values import plain, shape
from ..errors import CourseError
from .exercise import Exercise

DRAWS = 100  # for each variant that is wanted, at the most


@dataclass
class Variant:
    numbers: dict[str, Any]  # all that the generator gave
    answer: Any
    fields: dict[str, Any]  # those of the key that differ, which is all that students get


def draw_variants(exercise: Exercise, key: Key, pool: str = "") -> list[Variant]:
    """Different variants, each fair. `pool` names another set of them."""
    assert exercise.numbers
    rng = np.random.default_rng(list(hashlib.sha256(f"{pool}/{key.name}".encode()).digest()))
    found, seen, why = list[Variant](), set[str](), "the generator gives too few"
    try:
        for _ in range(DRAWS * exercise.variants):
            if (numbers := exercise.numbers(rng)) is None:
                continue
            shown = plain({name: value for name, value in numbers.items() if name[0] != "_"})
            if (text := json.dumps(shown)) in seen:
                continue
            seen.add(text)
            variant = _prove(exercise, replace(key, numbers=shown), numbers)
            if isinstance(variant, str):
                why = variant
            else:
                found.append(variant)
            if len(found) == exercise.variants:
                return found
    except CourseError:
        raise
    except Exception as error:
        home = getattr(exercise.numbers, "__globals__", None)
        raise CourseError(f"{key.name}: {say(explain(error, home))}") from error
    raise CourseError(
        f"{key.name}: only {len(found)} of {exercise.variants} variants could be made, "
        f"the last reason being that {why}. Widen the generator, or lower `variants`."
    )


def _prove(exercise: Exercise, key: Key, numbers: dict[str, Any]) -> Variant | str:
    """The variant, or why these numbers would not test what the exercise is about."""

    def verdict(value: Any) -> Verdict:
        return judge(key, lambda cases: [Reply("value", value)])

    assert exercise.solve
    worded(key.statement, key.numbers)
    if (answer := plain(call_with(exercise.solve, numbers))) is None:
        return "solve found no answer"
    key.shapes, key.mistakes = [shape(answer)], {}
    key.sealed = [] if key.properties else seal(key, answer)
    for right in (answer, *(plain(call_with(style, numbers)) for style in exercise.styles)):
        if (found := verdict(right)).status != "right":
            raise CourseError(
                f"{key.name}: the right answer {right} is refused for {key.numbers}: "
                f"{explanation(found, key.advice)}"
            )
    guesses = (0, 1) if key.parts or key.properties else ()
    if any(verdict(_filled(answer, guess)).score for guess in guesses):
        return "a row of zeros or of ones earns points"
    mistakes: dict[str, str] = {}
    for mistake in exercise.mistakes:
        if (value := plain(call_with(mistake.answer, numbers))) is None:
            continue  # it cannot be made with these numbers
        if not first_fault(key, [Reply("value", value)]):
            return f"the mistake '{mistake.label}' gives a right answer"
        known = mistakes.setdefault(behaviour(key, [Reply("value", value)]), mistake.id)
        if (label := key.advice[known][0]) != mistake.label:
            return f"nothing tells '{mistake.label}' from '{label}'"
    fields = {"numbers": key.numbers, "sealed": key.sealed, "shapes": key.shapes}
    return Variant(numbers, answer, fields | {"mistakes": mistakes})


def _filled(value: Any, guess: int) -> Any:
    if isinstance(value, dict):
        return {name: _filled(entry, guess) for name, entry in value.items()}
    return [_filled(entry, guess) for entry in value] if isinstance(value, list) else guess
