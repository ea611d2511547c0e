"""The one judge: a student's `check` and an instructor's `grade` both end here."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal

from .attempt import SECONDS, Reply, attempt
from .key import Key
from .messages import Message, message
from .values import digest, plain, restore, same, shape

# Gives an answer's replies to some calls, each as its arguments in plain data.
Ask = Callable[[list[Any]], Iterable[Reply]]


@dataclass
class Verdict:
    """What the judge found, as data. Words are chosen where it is shown."""

    score: float = 0.0  # the share of the exercise's points
    messages: list[Message] = field(default_factory=list)
    blank: bool = False
    mistakes: list[str] = field(default_factory=list)  # ids; the key has their words
    given: dict[str, Any] = field(default_factory=dict)  # the smallest failing input
    results: dict[str, Any] = field(default_factory=dict)  # "yours", and "expected" if shown
    printed: str = ""

    @property
    def status(self) -> Literal["right", "wrong", "blank"]:
        return "blank" if self.blank else "right" if self.score == 1 else "wrong"


def replies(answer: Any, cases: list[Any], lines: int, library: bool) -> Iterator[Reply]:
    """An answer's reply to each case, up to the first after which there is no sense in going on."""
    for case in cases:
        reply = attempt(answer, restore(case), lines=lines, seconds=SECONDS, library=library)
        yield reply
        if reply.kind not in ("value", "error"):
            return


def asking(answer: Any, key: Key) -> Ask:
    """For an answer that lives in this process."""
    return lambda cases: replies(answer, cases, key.lines, key.library)


def judge(key: Key, ask: Ask, found: list[Reply] | None = None) -> Verdict:
    """Try an answer on every case of `key`, and explain the smallest that fails.

    `found` are its replies to those cases, if they have been asked for already.
    """
    found = found or list(ask(key.cases))
    if found[0].kind == "blank":
        return Verdict(messages=[message("unwritten")], blank=True)
    if not (first := first_fault(key, found)):
        return Verdict(1.0)
    case, fault = first
    reply = found[case]
    verdict = Verdict(messages=[fault], printed=reply.printed)
    if reply.kind not in ("signature", "library"):
        verdict.given = dict(zip(key.parameters, plain(key.arguments(case)), strict=True))
    if reply.kind == "value":
        verdict.results["yours"] = reply.value
        if key.expected and not same(reply.value, key.expected[case]):
            verdict.results["expected"] = key.expected[case]
    if mistake := key.mistakes.get(signature(key, found)):
        verdict.mistakes = [mistake]
        if reply.kind == "value" and key.expected:  # the advice and the example say it all
            verdict.messages = []
    elif fault["id"] == "differs" and key.steps:
        verdict.messages += _first_difference(key, case, ask)
    return verdict


def first_fault(key: Key, found: Iterable[Reply]) -> tuple[int, Message] | None:
    faults = ((case, _fault(key, case, reply)) for case, reply in enumerate(found))
    return next(((case, fault) for case, fault in faults if fault), None)


def signature(key: Key, found: list[Reply]) -> str:
    """A digest of how an answer behaves, by which a known mistake is recognised."""
    return digest([key.name, [[r.kind, r.value, _spoiled(key, r)] for r in found]], key.decimals)


def seal(name: str, value: Any, decimals: int) -> list[str]:
    """Digests of each beginning of a value, so that a check can say how far it is right."""
    starts = [value[:n] for n in range(1, len(value) + 1)] if isinstance(value, list) else [value]
    return [digest([name, start], decimals) for start in starts]


def _spoiled(key: Key, reply: Reply) -> list[str]:
    changed = [name for i, name in enumerate(key.parameters) if i in reply.changed]
    return [name for name in changed if name not in key.may_change]


def _fault(key: Key, case: int, reply: Reply) -> Message | None:
    """What is wrong with one reply, if anything."""
    if reply.kind == "signature":
        return message("signature", code=f"def {key.name}({', '.join(key.parameters)}):")
    if reply.kind != "value":
        return reply.why
    value = reply.value
    if value is None and (not key.expected or key.expected[case] is not None):
        return message("no_return")
    if spoiled := _spoiled(key, reply):
        return message("changed", name=spoiled[0])
    if key.properties:
        return _complaint(key, case, value)
    if key.expected and same(value, key.expected[case]):
        return None
    expected = shape(key.expected[case]) if key.expected else key.shape
    if expected and shape(value) != expected:
        return message("shape", yours=shape(value), expected=expected)
    if key.expected:
        return message("differs")
    if (sealed := seal(key.name, value, key.decimals)) == key.sealed:
        return None
    agreed = sum(map(str.__eq__, sealed, key.sealed))
    if len(key.sealed) in (1, agreed):
        return message("not_the_value")
    return message("first_wrong_item", item=agreed + 1, items=len(key.sealed))


@cache
def _properties(source: str) -> dict[str, Any]:
    namespace: dict[str, Any] = {"__name__": "properties"}
    exec(source, namespace)
    return namespace


def _complaint(key: Key, case: int, value: Any) -> Message | None:
    complain = _properties(key.properties)[key.name]
    seeded = {"seed": key.seed} if "seed" in inspect.signature(complain).parameters else {}
    try:
        complaint = complain(value, *restore(key.cases[case]), **seeded)
    except (TypeError, ValueError, LookupError, ArithmeticError, AttributeError):
        return message("unfit", yours=shape(value))
    return message("quoted", text=str(complaint)) if complaint else None


def _first_difference(key: Key, case: int, ask: Ask) -> list[Message]:
    runs, agreed = key.shorter_runs(case), None
    steps = zip(runs, ask([args for _, args in runs]), key.steps[case], strict=False)
    for (at, _), reply, expected in steps:
        if reply.kind != "value":
            break
        if not same(reply.value, expected):
            return [message("differ_later" if agreed else "differ_at_once", at=at, agreed=agreed)]
        agreed = at
    return [message("agree", agreed=agreed)] if agreed else []
