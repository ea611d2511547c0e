"""Answers as plain data: the only form in which they are compared, stored or sent."""

import hashlib
import json
import math
import numbers
from typing import Any

import numpy as np

from .messages import Message, message

MAX_ITEMS = 200_000
MAX_DEPTH = 8


class NotPlain(Exception):
    """The value is not made of numbers, text and lists, or is far too large. Holds a message."""


def plain(value: Any, *, arrays: bool = False) -> Any:
    """Copy `value` as JSON data. With `arrays`, `restore` gives its arrays back."""
    room = MAX_ITEMS

    def copy(item: Any, depth: int) -> Any:
        nonlocal room
        if type(item) is list and len(item) < room and all(map(_is_small, item)):  # the commonest
            room -= len(item) + 1
            return item[:]
        if hasattr(item, "__array__"):
            array = np.asarray(item)
            if array.size > room:
                raise NotPlain(message("too_large", most=MAX_ITEMS))
            if array.dtype.kind in "biuf":
                room -= array.size
                if arrays and array.ndim:
                    return {"array": array.tolist(), "kind": array.dtype.kind}
                return array.tolist()
            item = array.tolist()
        room -= len(item) + 1 if isinstance(item, str) else 1
        if room < 0 or depth > MAX_DEPTH:
            raise NotPlain(message("too_large", most=MAX_ITEMS))
        if item is None or isinstance(item, bool | str):
            return item
        if isinstance(item, numbers.Integral):
            if int(item).bit_length() > 1000:
                raise NotPlain(message("huge_number"))
            return int(item)
        if isinstance(item, numbers.Real):
            return float(item)
        if isinstance(item, dict):
            return {str(key): copy(entry, depth + 1) for key, entry in item.items()}
        if isinstance(item, set | frozenset):
            return sorted((copy(entry, depth + 1) for entry in item), key=repr)
        if isinstance(item, list | tuple | range):
            return [copy(entry, depth + 1) for entry in item]
        raise NotPlain(message("strange", type=type(item).__name__))

    return copy(value, 0)


def _is_small(item: Any) -> bool:
    return type(item) is float or (type(item) is int and -(10**15) < item < 10**15)


def restore(data: Any) -> Any:
    """Undo `plain(value, arrays=True)`. Every call makes fresh arrays."""
    if isinstance(data, dict):
        if data.keys() == {"array", "kind"}:
            return np.array(data["array"], {"f": float, "b": bool}.get(data["kind"], int))
        return {key: restore(entry) for key, entry in data.items()}
    return [restore(entry) for entry in data] if isinstance(data, list) else data


def same(yours: Any, expected: Any) -> bool:
    """Whether two plain values agree: True, 1 and 1.0 do, and so does rounding error."""
    if yours == expected:
        return True
    if isinstance(yours, list) and isinstance(expected, list):
        return len(yours) == len(expected) and all(map(same, yours, expected))
    if isinstance(yours, dict) and isinstance(expected, dict):
        return yours.keys() == expected.keys() and all(same(yours[k], expected[k]) for k in yours)
    if isinstance(yours, int | float) and isinstance(expected, int | float):
        return math.isclose(yours, expected, rel_tol=1e-6, abs_tol=1e-8)
    return False


def rounded(value: Any, decimals: int) -> Any:
    """One spelling for all the values that agree to `decimals` places."""
    if type(value) is int and abs(value) < 2**53:
        return value
    if isinstance(value, list):
        return [rounded(entry, decimals) for entry in value]
    if isinstance(value, dict):
        return {key: rounded(entry, decimals) for key, entry in value.items()}
    if isinstance(value, int | float) and math.isfinite(value):
        number = round(float(value), decimals)
        return int(number) if number.is_integer() else number
    return value.strip().casefold() if isinstance(value, str) else value


def digest(value: Any, decimals: int = 6) -> str:
    """A fingerprint that recognises a plain value without showing it."""
    text = json.dumps(rounded(value, decimals), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def shape(value: Any) -> Message:
    """How a plain value is built, whatever its numbers."""
    if isinstance(value, dict):
        return message("dictionary", keys=sorted(value)[:10])
    if not isinstance(value, list):
        return message("none" if value is None else "text" if isinstance(value, str) else "number")
    if not value:
        return message("empty")
    shapes = [shape(entry) for entry in value]
    if any(each != shapes[0] for each in shapes):
        more = [message("quoted", text="…")] * (len(value) > 4)
        return message("mixed", count=len(value), items=shapes[:4] + more)
    if shapes[0]["id"] == "number":
        return message("numbers", count=len(value))
    return message("rows", count=len(value), each=shapes[0])


def is_wrapped(value: Any) -> bool:
    """Whether there is a one-element list in it."""
    return isinstance(value, list) and (len(value) == 1 or any(map(is_wrapped, value)))


def fitted(value: Any, wanted: Message) -> Any:
    """`value` without the one-element lists that a column or a NumPy result wraps around it.

    It is left as it is unless that gives it the wanted shape.
    """

    def unwrap(item: Any, form: Message) -> Any:
        while isinstance(item, list) and len(item) == 1 and form.get("count") != 1:
            item = item[0]
        if not isinstance(item, list) or len(item) != form.get("count"):
            return item
        forms = form.get("items") or [form.get("each", {})] * len(item)
        return [*map(unwrap, item, forms), *item[len(forms) :]]

    unwrapped = unwrap(value, wanted)
    return unwrapped if unwrapped != value and shape(unwrapped) == wanted else value


def spelled(value: Any) -> str:
    """A plain value as a student would type it, cut short when long."""
    if isinstance(value, list):
        entries = [spelled(entry) for entry in value[:40]] + ["…"] * (len(value) > 40)
        text = "[" + ", ".join(entries) + "]"
        if len(text) > 70 and isinstance(value[0], list):
            text = "[" + ",\n ".join(entries[:12] + ["…"] * (len(entries) > 12)) + "]"
    else:
        text = f"{value:.10g}" if isinstance(value, float) else repr(value)
    return text if len(text) <= 1500 else text[:1500] + "…"
