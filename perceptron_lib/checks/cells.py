"""Notice a cell that was run to define an answer, but left the old one in place."""

import re
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

from .attempt import explain, shell
from .lookalikes import latin, marked
from .messages import Message, message

_DEFINITION = re.compile(r"^(?:[ \t]*d[eе]f +(\w+)|(\w+) *=(?!=))", re.M | re.I)

_before: dict[str, Any] = {}  # the notebook's names, as the running cell found them
_missed: dict[str, tuple[Any, Message]] = {}  # by name: what it still means, and why


def follow_cells() -> None:
    if ipython := shell():
        ipython.events.register("pre_run_cell", lambda _: _before.update(ipython.user_ns))
        ipython.events.register("post_run_cell", lambda result: _note(result, ipython.user_ns))


def _note(result: Any, namespace: dict[str, Any]) -> None:
    source = getattr(getattr(result, "info", None), "raw_cell", "")  # none after an interrupt
    places = {found[1] or found[2]: found for found in _DEFINITION.finditer(source)}
    for typed, found in places.items():
        name, why = latin(typed), None
        if name not in places:
            line = source.count("\n", 0, found.start()) + 1
            why = message("misnamed", why=message("lookalike", line=line, **marked(typed)))
        elif not result.success:
            error = result.error_before_exec or result.error_in_exec
            why = message("cell_failed", why=explain(error, namespace))
        if why and namespace.get(name) is _before.get(name):
            _missed[name] = namespace.get(name), why | {"name": name}
        else:
            _missed.pop(name, None)
    _before.clear()


def missed(name: str, namespace: dict[str, Any]) -> Message | None:
    """Why `name` is not what the student last wrote for it, if it is not."""
    old, why = _missed.get(name, (None, None))
    return why if namespace.get(name) is old else None


def behind(name: str, namespace: dict[str, Any]) -> list[str]:
    """`name`, the global names that its function uses, and so on through the student's own."""
    names = [name]
    for each in names:
        if code := own_code(each, namespace):
            names += sorted(set(_names(code)) - set(names))
    return names


def own_code(name: str, namespace: dict[str, Any]) -> CodeType | None:
    function = namespace.get(name)
    is_own = isinstance(function, FunctionType) and function.__globals__ is namespace
    return namespace[name].__code__ if is_own else None


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)
