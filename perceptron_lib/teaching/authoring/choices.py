"""Describe an algorithm by its choices, and run it with some of them set wrongly.

A *model* is an author's function that is built from choices. A *slip* is a wrong setting of one.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from functools import wraps
from itertools import combinations, product
from typing import Any

Answer = Callable[..., Any]
USUAL_WAYS = 4  # to make one slip; any after these are tried only alone

_settings: ContextVar[dict["Choice", Any]] = ContextVar("settings")


class Endless(Exception):
    """Raised by a model where a student's loop would never end."""


class Unsure(Exception):
    """Raised by a model where the result would depend on rounding error."""


class Choice:
    """One part of an algorithm: its right setting, and its wrong ones by the mistake's id.

    A setting is a function or a value. A list holds several ways to be right, or to slip.
    """

    def __init__(self, right: Any, **wrong: Any) -> None:
        ways = {id: listed(setting) for id, setting in ({"": right} | wrong).items()}
        self.right, self.ids = ways[""][0], list(wrong)
        self.slips = [Slip(id, self, way, n) for id in ways for n, way in enumerate(ways[id])][1:]

    def __call__(self, *args: Any) -> Any:
        setting = _settings.get({}).setdefault(self, self.right)
        return setting(*args) if callable(setting) else setting

    def __getitem__(self, id: str) -> "Slip":
        return {slip.id: slip for slip in reversed(self.slips)}[id]


@dataclass(frozen=True, eq=False)
class Slip:
    id: str  # empty for another way to be right
    choice: Choice
    setting: Any
    place: int  # among the ways to make this slip


def listed(ways: Any) -> list[Any]:
    """An author may give one way, or a list of them."""
    return ways if isinstance(ways, list) else [ways]


def with_slips(model: Answer, *slips: Slip) -> Answer:
    return _with_settings(model, {slip.choice: slip.setting for slip in slips})


def slipped(model: Answer, *slips: Slip) -> dict[str, Answer]:
    """The model with each of these slips in turn, for an exercise's `wrong`."""
    return {slip.id: with_slips(model, slip) for slip in slips}


def slips_of(model: Answer, cases: Iterable[Sequence[Any]]) -> list[Slip]:
    """Those of every choice that the model makes on these cases, in the order of making."""
    settings: dict[Choice, Any] = {}
    for case in cases:
        _with_settings(model, settings)(*case)
    return [slip for choice in settings for slip in choice.slips]


def together(slips: list[Slip], most: int) -> Iterator[tuple[list[str], tuple[Slip, ...]]]:
    """Each slip, then each pair that can be made at once, and so on; with their ids."""
    styles = [(), *((slip,) for slip in slips if not slip.id)]
    for count in range(1, most + 1):
        named = [slip for slip in slips if slip.id and (count == 1 or slip.place < USUAL_WAYS)]
        for made, style in product(combinations(named, count), styles):
            ids, chosen = [slip.id for slip in made], (*made, *style)
            if len(set(ids)) == count and len({slip.choice for slip in chosen}) == len(chosen):
                yield ids, chosen


def forever(rounds: int = 30) -> Iterator[int]:
    """For the loop that has no cap."""
    yield from range(rounds)
    raise Endless


def _with_settings(model: Answer, settings: dict[Choice, Any]) -> Answer:
    @wraps(model)
    def answer(*args: Any, **numbers: Any) -> Any:
        token = _settings.set(settings)
        try:
            return model(*args, **numbers)
        finally:
            _settings.reset(token)

    return answer
