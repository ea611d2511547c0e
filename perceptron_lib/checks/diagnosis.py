"""Recognise the mistakes in a wrong answer by how it behaves.

The build has tried each known slip and each pair of slips, and kept a digest of the results.
Beside a slip that it never tried, a known one can still show by its *traces*: results of single
cases that nothing else gives.
"""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from .attempt import Reply
from .key import Key
from .values import same, shape

# Slips that Python or NumPy report themselves, by what they say.
_ERRORS = {
    "unequal_lengths": "could not be broadcast|could not broadcast|not aligned|mismatch in its",
    "array_as_condition": "truth value of an array",
    "array_as_number": "arrays can be converted to Python scalars|element with a sequence",
    "number_as_array": r"(int|float|bool)\w*' (object is not (iterable|subs)|has no len)|to scalar",
    "past_the_end": "index.* out of (bounds|range)",
    "float_index": "indices must be|valid indices|cannot be interpreted as an integer",
    "array_as_list": "ndarray' object has no attribute '(append|insert|extend|index|count)'",
    "list_as_array": "'(list|tuple)' object has no attribute|can't multiply sequence|concatenate l",
    "whole_number_array": r"Cannot cast ufunc .* from dtype\('float",
    "unhashable": "unhashable type",
    "caret": r"type\(s\) for \^|bitwise_xor",
    "zero_division": "^ZeroDivisionError",
    "undefined_name": "^(NameError|UnboundLocalError)",
}


def recognise(key: Key, found: list[Reply]) -> list[str]:
    """The ids of the mistakes that these replies show beyond doubt."""
    ids = _known(key, found) or _inside(key, found) or _too_soon(key, found) or _traced(key, found)
    if not ids and (empty := without_result(found)):
        ids = [*_cause(found[empty[0]])][:1]
    if any(key.spoiled(reply.changed) for reply in found):
        ids.append("changed")
    return [id for id in ids if id in key.advice]


def without_result(found: list[Reply]) -> list[int]:
    return [n for n, reply in enumerate(found) if reply.kind != "value" or reply.value is None]


def outcome(reply: Reply) -> str:
    """One spelling for the replies that differ only by rounding error, or in an error's kind."""
    return _spelled(reply.value) if reply.kind == "value" else reply.kind


def fingerprint(outcomes: dict[int, str], cases: list[int]) -> str:
    """No call is made after one that does not end."""
    text = "/".join(outcomes.get(case, "endless") for case in cases)
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:10]


def traces(key: Key, case: int, value: Any) -> set[str]:
    """Digests of a result, or of its items, unless it is so plain that chance could give it."""
    items = value if key.parts == "items" and isinstance(value, list) else [value]
    return {
        fingerprint({case: f"{case} {place} {_spelled(item)}"}, [case])[:7]
        for place, item in enumerate(items)
        if (len(item) > 1 if isinstance(item, list) else isinstance(item, float) and item % 0.5)
    }


def _spelled(value: Any) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(_spelled, value))}]"
    if not isinstance(value, int | float):
        return type(value).__name__
    # The odd shift keeps round numbers away from the places where rounding turns.
    return f"{value * (1 + 3.7e-9) + 1.3e-6:.5e}" if abs(value) < 1e15 else "huge"


def _known(key: Key, found: list[Reply]) -> list[str]:
    """What all the simplest explanations of these replies have in common."""
    outcomes = dict(enumerate(map(outcome, found)))
    matches = [
        [int(n) for n in table[digest].split()]
        for cases, table in key.slips.get("tables", [])
        if (digest := fingerprint(outcomes, cases)) in table
    ]
    fewest = min(map(len, matches), default=0)
    simplest = [set(match) for match in matches if len(match) == fewest]
    return [key.slips["ids"][n] for n in sorted(set.intersection(*simplest))] if matches else []


def _too_soon(key: Key, found: list[Reply]) -> list[str]:
    """For a training whose every wrong result is one that the right run has on its way."""
    if len(found) != len(key.steps) or "stops_early" not in key.advice:
        return []
    on_the_way = [
        any(same(reply.value, step) for step in steps)
        for reply, steps, expected in zip(found, key.steps, key.expected, strict=True)
        if steps and same(steps[-1], expected) and not same(reply.value, expected)
    ]
    varied = len({*map(outcome, found)}) > len(found) / 2
    return ["stops_early"] if len(on_the_way) > 1 and all(on_the_way) and varied else []


def _traced(key: Key, found: list[Reply]) -> list[str]:
    """The slips whose traces are on many of the cases that they spoil, of which none is right."""
    if len(found) != len(key.expected):
        return []
    seen = set().union(*(traces(key, case, reply.value) for case, reply in enumerate(found)))
    ids = [
        id
        for id, spoiled, own in key.slips.get("traces", [])
        if len(seen.intersection(own.split())) >= max(2, len(spoiled) / 3)
        and not any(same(found[case].value, key.expected[case]) for case in spoiled)
    ]
    return list(dict.fromkeys(ids))


def _inside(key: Key, found: list[Reply]) -> list[str]:
    """For an answer that returns its result first or last among other things."""
    if not (key.expected and all(isinstance(r.value, list) and r.value for r in found)):
        return []
    wanted = key.expected[: len(found)]
    for place in (0, -1):
        inner = [replace(reply, value=reply.value[place]) for reply in found]
        if [shape(reply.value) for reply in inner] == [*map(shape, wanted)]:
            if [*map(outcome, inner)] == [*map(_spelled, wanted)]:
                return ["extras"]
            if len({len(reply.value) for reply in found}) == 1 and (ids := _known(key, inner)):
                return ["extras", *ids]
    return []


def _cause(reply: Reply) -> Iterator[str]:
    if reply.kind == "endless":
        yield "endless"
    elif reply.kind == "value":
        yield "no_return"
    elif reply.kind == "error":
        text = str(reply.why.get("text"))
        yield from (id for id, pattern in _ERRORS.items() if re.search(pattern, text))
