"""An answer key: the cases of an exercise and what they must give, but no answer's code."""

import json
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..language import learn
from .attempt import LINES
from .messages import Message, message
from .signature import pick
from .values import plain, restore

PUBLIC_FILE = "checks.json"
HIDDEN_FOLDER = "keys"
RECORD = "application/vnd.perceptron.check+json"  # the kind of output that a check leaves
SIGNED = "application/vnd.perceptron.signature+json"
FORMAT = 2

SAMPLES = ("X", "A", "d", "labels")
EPOCHS = "max_epochs"

Advice = dict[str, list[str]]  # by a known mistake's id: its label, and what the student is told


@dataclass
class Key:
    """How to judge one exercise on one set of cases."""

    name: str
    parameters: list[str]
    cases: list[list[Any]]  # smallest first
    expected: list[Any] = field(default_factory=list)  # for each case, where it may be shown
    steps: list[list[Any]] = field(default_factory=list)  # for each case, see `shorter_runs`
    sealed: list[str] = field(default_factory=list)  # digests of a value that is never shown
    shapes: list[Message] = field(default_factory=list)  # of the results that are not shown
    decimals: int = 6
    properties: str = ""  # source of the module that judges, where many answers are right
    seed: int = 0
    mistakes: dict[str, str] = field(default_factory=dict)  # digest of the replies: id
    slips: dict[str, Any] = field(default_factory=dict)  # the tables that `diagnosis` reads
    advice: Advice = field(default_factory=dict)
    entries: list[str] = field(default_factory=list)  # what the first of a result are called
    lines: int = LINES  # that one call may run
    hints: list[str] = field(default_factory=list)
    may_change: list[str] = field(default_factory=list)
    library: bool = False
    points: float = 0
    parts: str = ""  # "items" earn each for itself, "steps" up to the first wrong one
    shares: dict[str, float] = field(default_factory=dict)  # of the points, by a mistake's id
    paper: bool = False  # of a supervised test: it knows an answer's form and nothing more
    statement: str = ""  # the part of the exercise's text that holds a student's own numbers
    numbers: dict[str, Any] = field(default_factory=dict)
    variants: list[dict[str, Any]] = field(default_factory=list)  # each gives some of these fields
    salt: str = ""  # makes one class's choice of variants differ from another's

    def variant(self, signature: str, salt: str | None = None) -> int:
        return pick(len(self.variants), self.salt if salt is None else salt, signature, self.name)

    def signed(self, signature: str, salt: str | None = None) -> "Key":
        """The key for one student's numbers."""
        if not (self.variants and signature):
            return self
        return replace(self, variants=[], **self.variants[self.variant(signature, salt)])

    def arguments(self, case: int) -> list[Any]:
        return list(restore(self.cases[case]))

    def spoiled(self, changed: list[int]) -> list[str]:
        """Those of the changed arguments, given by place, that had to stay as they were."""
        return [
            p for i, p in enumerate(self.parameters) if i in changed and p not in self.may_change
        ]

    def shorter_runs(self, case: int) -> list[tuple[Message, list[Any]]]:
        """A training case cut short after each sample of epoch 1, then after each epoch."""
        given = dict(zip(self.parameters, self.arguments(case), strict=True))
        samples = [name for name in SAMPLES if isinstance(given.get(name), np.ndarray)]
        if len(samples) != 2:
            return []
        runs, noun = [], "figure" if "A" in given else "sample"
        once = {EPOCHS: 1} if EPOCHS in given else {}
        for n in range(1, min(len(given[samples[0]]), 20) + 1):
            first = {name: given[name][:n] for name in samples}
            runs.append((message(noun, number=n), given | once | first))
        for n in range(1, min(given.get(EPOCHS, 0), 12) + 1):
            runs.append((message("epoch", number=n), given | {EPOCHS: n}))
        return [(end, plain(list(run.values()), arrays=True)) for end, run in runs]


@dataclass
class Entry:
    """An exercise in the outline of its lesson."""

    name: str
    number: str = ""
    title: str = ""
    points: float | None = None  # 0 where it is optional


def dump_keys(keys: list[Key], **more: Any) -> str:
    """Keys as JSON, one exercise a line."""
    head = json.dumps({"format": FORMAT, **more}, ensure_ascii=False)[:-1]
    lines = [json.dumps(asdict(key), ensure_ascii=False, separators=(",", ":")) for key in keys]
    return head + ', "exercises": [\n' + ",\n".join(lines) + "\n]}\n"


def load_keys(path: Path) -> dict[str, Key]:
    keys: dict[str, Key] = _load(path.resolve(), path.stat().st_mtime_ns)["exercises"]
    return keys


def load_outline(path: Path) -> tuple[str, list[Entry]]:
    """The name of the lesson whose public key this is, and all its exercises in order."""
    stored = _load(path.resolve(), path.stat().st_mtime_ns)
    return stored["lesson"], [Entry(**entry) for entry in stored["outline"]]


@cache
def _load(path: Path, modified: int) -> dict[str, Any]:
    stored: dict[str, Any] = json.loads(path.read_text(encoding="utf-8"))
    if stored["format"] > FORMAT:
        raise OSError(
            f"{path} was made by a later version of the course than the one installed here. "
            "Install that version: it comes with the newest handout."
        )
    learn(stored.get("words", {}))
    if stored["format"] == 1:
        names = [fields["name"] for fields in stored["exercises"]] + stored.get("written", [])
        stored["outline"] = [{"name": name} for name in names]
        stored["exercises"] = map(_from_format_1, stored["exercises"])
    return stored | {"exercises": {fields["name"]: Key(**fields) for fields in stored["exercises"]}}


def _from_format_1(fields: dict[str, Any]) -> dict[str, Any]:
    """It kept words where there are now ids."""
    ids = {tuple(words): digest for digest, words in fields["mistakes"].items()}
    return {name: fields[name] for name in fields.keys() - {"form", "endless"}} | {
        "steps": [list(results.values()) for results in fields["steps"]],
        "mistakes": {digest: ids[tuple(words)] for digest, words in fields["mistakes"].items()},
        "advice": {id: list(words) for words, id in ids.items()},
    }
