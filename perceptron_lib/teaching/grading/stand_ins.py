"""Stand in for a wrong earlier answer, so that a later one which calls it keeps its points.

The reference runs here, in the worker. Only its results reach the student's process.
"""

import json
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ...checks.attempt import SECONDS, attempt
from ...checks.key import Key, load_keys
from ...checks.values import restore


@dataclass(eq=False)
class AnswerKeys:
    public: dict[str, Key]
    hidden: dict[str, Key]
    references: dict[str, str]  # for each exercise, the code that defines its reference answer
    alone: list[str]
    former: dict[str, list[Key]] = field(default_factory=dict)  # of earlier handouts

    @classmethod
    def load(cls, public: Path, hidden: Path) -> "AnswerKeys":
        more = json.loads(hidden.read_text(encoding="utf-8"))
        keys, unseen = load_keys(public), load_keys(hidden)
        keys = {name: unseen[name] if key.paper else key for name, key in keys.items()}
        former = {n: [Key(**each) for each in older] for n, older in more.get("former", {}).items()}
        return cls(keys, unseen, more["references"], more["alone"], former)

    def stand_in(self, allowed: Collection[str], request: Any) -> list[Any]:
        """The result, alone in a list, of a call that a later answer made; or an empty list."""
        try:
            name, args = request
            if name in allowed:
                return (_result if len(args) < 4000 else _result.__wrapped__)(self, name, args)
        except (TypeError, ValueError, LookupError, OverflowError, RecursionError):
            pass
        return []


@lru_cache(10_000)  # right answers all make the same calls
def _result(keys: AnswerKeys, name: str, args: str) -> list[Any]:
    key = keys.public[name]
    # The exercises promise arrays, and a student may pass on lists.
    values = [
        np.array(value) if isinstance(value, list) and isinstance(example, np.ndarray) else value
        for value, example in zip(restore(json.loads(args)), key.arguments(0), strict=True)
    ]
    function = _reference(name, keys.references[name])
    reply = attempt(function, values, lines=key.lines, seconds=SECONDS, arrays=True)
    return [reply.value] if reply.kind == "value" else []  # an error could quote the reference


@cache
def _reference(name: str, source: str) -> Any:
    namespace: dict[str, Any] = {}
    exec(source, namespace)
    return namespace[name]
