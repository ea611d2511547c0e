"""The one judge: a student's `check` and an instructor's `grade` both end here."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import takewhile
from typing import Any, Literal

from .attempt import SECONDS, Reply, attempt
from .diagnosis import recognise, without_result
from .key import Key
from .messages import Message, as_message, message
from .observations import observe
from .values import digest, fitted, is_wrapped, plain, restore, same, shape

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
    value: Any = None  # of an answer that takes no arguments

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
    value = None if key.parameters else fit(key, 0, found[0]).value
    if not (faults := dict(_faults(key, found))):
        return Verdict(1.0, value=value)
    known, unwrapped = key.mistakes.get(behaviour(key, found), ""), _fitted(key, found)
    mistakes = known.split() or recognise(key, unwrapped)
    case = _example(key, found, list(faults), mistakes)
    reply, score = found[case], max(_share_of_parts(key, found), key.shares.get(known, 0))
    verdict = Verdict(score, [faults[case]], mistakes=mistakes, printed=reply.printed, value=value)
    if reply.kind not in ("signature", "library"):
        verdict.given = dict(zip(key.parameters, plain(key.arguments(case)), strict=True))
    if reply.kind == "value":
        verdict.results["yours"] = reply.value
        if key.expected and not same(reply.value, key.expected[case]):
            verdict.results["expected"] = key.expected[case]
    if not (key.expected and reply.kind == "value"):
        return verdict
    if mistakes and key.advice[mistakes[0]][1]:  # the advice and the example say it all
        verdict.messages = []
    elif faults[case]["id"] in ("differs", "wrong_items"):
        _probe(verdict, key, case, ask, unwrapped)
    return verdict


def _example(key: Key, found: list[Reply], failing: list[int], mistakes: list[str]) -> int:
    """The smallest case that shows the first mistake; if possible, that one alone."""
    evident = without_result(found) or [
        case for case in failing if key.spoiled(found[case].changed)
    ]
    first, *others = [key.slips.get("shows", {}).get(id, evident) for id in mistakes] or [failing]
    return min(failing, key=lambda case: (case not in first, any(case in o for o in others)))


def _probe(verdict: Verdict, key: Key, case: int, ask: Ask, found: list[Reply]) -> None:
    """Say what an answer does, where its mistake is not known."""
    if "random" in key.advice and all(reply.kind == "value" for reply in found):
        again = _fitted(key, list(ask(key.cases)))
        if all(r.kind == "value" for r in again) and behaviour(key, again) != behaviour(key, found):
            verdict.mistakes, verdict.messages = ["random"], []
            return
    if seen := observe(key, found):
        verdict.messages = [seen]
    if key.steps:
        verdict.messages += _first_difference(key, case, ask)


def judge_both(public: Key, hidden: Key, ask: Ask) -> Verdict:
    """The verdict that gives the mark: an answer earns what it earns on both sets of cases."""
    found = list(ask(public.cases))
    seen = judge(public, ask, found)
    if not seen.score:
        return seen
    asked = public.cases[: len(found)]  # a fixed case is in every draw, and need not run again
    fresh = [case for case in hidden.cases if case not in asked]
    more = iter(ask(fresh) if fresh else ())
    merged = (found[asked.index(c)] if c in asked else next(more, None) for c in hidden.cases)
    unseen = judge(hidden, ask, list(filter(None, takewhile(bool, merged))))
    if unseen.score >= seen.score:
        return seen
    if seen.score < 1:
        return replace(seen, score=unseen.score, messages=[*seen.messages, message("fewer_hidden")])
    # What it printed could be a record of every hidden input.
    return replace(unseen, messages=[message("hidden"), *unseen.messages], blank=False, printed="")


def first_fault(key: Key, found: Iterable[Reply]) -> tuple[int, Message] | None:
    return next(_faults(key, found), None)


def _faults(key: Key, found: Iterable[Reply]) -> Iterator[tuple[int, Message]]:
    return ((case, why) for case, reply in enumerate(found) if (why := fault(key, case, reply)))


def behaviour(key: Key, found: list[Reply]) -> str:
    """A digest of how an answer behaves, by which a known mistake is recognised."""
    results = [[r.kind, r.value, key.spoiled(r.changed)] for r in _fitted(key, found)]
    return digest([key.name, results], key.decimals)


def seal(key: Key, value: Any) -> list[str]:
    """Digests of a value's items, or of its beginnings: enough to say how much of it is right."""
    if not isinstance(value, list):
        return [digest([key.name, value], key.decimals)]
    pieces = enumerate(value, 1)
    return [
        digest([key.name, [n, item] if key.parts == "items" else value[:n]], key.decimals)
        for n, item in pieces
    ]


def call_with(function: Callable[..., Any], named: dict[str, Any], *args: Any) -> Any:
    """Call an author's function with those of the named values that it asks for."""
    wanted = _parameters(function)
    return function(*args, **{name: value for name, value in named.items() if name in wanted})


@cache
def _parameters(function: Callable[..., Any]) -> set[str]:
    return set(inspect.signature(function).parameters)


def _shape(key: Key, case: int) -> Message | None:
    return shape(key.expected[case]) if key.expected else key.shapes[case] if key.shapes else None


def fit(key: Key, case: int, reply: Reply) -> Reply:
    wanted = _shape(key, case) if is_wrapped(reply.value) else None
    return replace(reply, value=fitted(reply.value, wanted)) if wanted else reply


def _fitted(key: Key, found: list[Reply]) -> list[Reply]:
    return [fit(key, case, reply) for case, reply in enumerate(found)]


def fault(key: Key, case: int, reply: Reply) -> Message | None:
    """What is wrong with one reply, if anything."""
    if reply.kind == "signature":
        return message("signature", code=f"def {key.name}({', '.join(key.parameters)}):")
    if reply.kind != "value":
        return reply.why
    if reply.value is None and (not key.expected or key.expected[case] is not None):
        return message("no_return")
    if spoiled := key.spoiled(reply.changed):
        return message("changed", name=spoiled[0])
    if key.expected and same(reply.value, key.expected[case]):
        return None
    value, wanted = fit(key, case, reply).value, _shape(key, case)
    if key.properties:
        return next(filter(None, _complaints(key, case, value)), None)
    if wanted and shape(value) != wanted:
        return message("shape", yours=shape(value), expected=wanted)
    if key.paper:
        return None
    if wrong := [n for n, right in enumerate(_parts(key, case, value), 1) if not right]:
        if key.parts == "items":
            return message("wrong_items", items=wrong, count=len(wrong))
        if len(key.sealed) > 1:
            return message("first_wrong_item", item=wrong[0], items=len(key.sealed))
        return message("differs" if key.expected else "not_the_value")
    return None


def _parts(key: Key, case: int, value: Any) -> list[bool]:
    """Whether each part of one result is right. One too many spoils the last."""
    if key.properties:
        return [not complaint for complaint in _complaints(key, case, value)]
    if key.expected and key.parts != "items":
        return [same(value, key.expected[case])]
    wanted = key.expected[case] if key.expected else key.sealed
    given = (value if isinstance(value, list) else []) if key.expected else seal(key, value)
    right = [n < len(given) and same(given[n], part) for n, part in enumerate(wanted)]
    return [*right[:-1], right[-1] and len(given) == len(wanted)]


def _share_of_parts(key: Key, found: list[Reply]) -> float:
    """The share of the parts that are right on every case."""
    if not key.parts or any(reply.kind != "value" or key.spoiled(reply.changed) for reply in found):
        return 0.0
    cases = [_parts(key, case, fit(key, case, reply).value) for case, reply in enumerate(found)]
    right = [all(part) for part in zip(*cases, strict=False)]
    return sum(right) / max(map(len, cases))


@cache
def _properties(source: str) -> dict[str, Any]:
    namespace: dict[str, Any] = {"__name__": "properties"}
    exec(source, namespace)
    return namespace


def _complaints(key: Key, case: int, value: Any) -> list[Message | None]:
    """What the exercise's own judge says of each part: nothing of one that is right."""
    complain, named = _properties(key.properties)[key.name], key.numbers | {"seed": key.seed}
    try:
        found = call_with(complain, named, value, *restore(key.cases[case]))
    except (TypeError, ValueError, LookupError, ArithmeticError, AttributeError):
        return [message("unfit", yours=shape(value))]
    parts = found if isinstance(found, list) and found else [found]
    return [as_message(complaint) if complaint else None for complaint in parts]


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
