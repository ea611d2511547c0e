"""An answer key: the cases of an exercise and what they must give, but no answer's code."""

import json
from copy import deepcopy
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from .values import restore

PUBLIC_FILE = "checks.json"
HIDDEN_FOLDER = "keys"
FORMAT = 1

SAMPLES = ("X", "A", "d", "labels")
EPOCHS = "max_epochs"


@dataclass
class Key:
    """How to judge one exercise on one set of cases."""

    name: str
    parameters: list[str]
    cases: list[list[Any]]  # smallest first
    expected: list[Any] = field(default_factory=list)  # for each case, where it may be shown
    steps: list[dict[str, Any]] = field(default_factory=list)  # for each case, see `shorter_runs`
    sealed: list[str] = field(default_factory=list)  # digests of a value that is never shown
    form: str = ""  # the shape of the sealed value
    decimals: int = 6
    properties: str = ""  # source of the module that judges, where many answers are right
    seed: int = 0
    mistakes: dict[str, list[str]] = field(default_factory=dict)  # digest: label, advice
    endless: list[int] = field(default_factory=list)  # cases on which a known mistake never ends
    hints: list[str] = field(default_factory=list)
    may_change: list[str] = field(default_factory=list)
    library: bool = False

    def arguments(self, case: int) -> list[Any]:
        return list(restore(self.cases[case]))

    def shorter_runs(self, case: int) -> list[tuple[str, list[Any]]]:
        """A training case cut short after each sample of epoch 1, then after each epoch."""
        given = dict(zip(self.parameters, self.arguments(case), strict=True))
        samples = [name for name in SAMPLES if isinstance(given.get(name), np.ndarray)]
        if len(samples) != 2:
            return []
        runs, noun = [], "figure" if "A" in given else "sample"
        once = {EPOCHS: 1} if EPOCHS in given else {}
        for n in range(1, min(len(given[samples[0]]), 20) + 1):
            runs.append((f"{noun} {n}", given | once | {name: given[name][:n] for name in samples}))
        for n in range(1, min(given.get(EPOCHS, 0), 12) + 1):
            runs.append((f"epoch {n}", given | {EPOCHS: n}))
        # Copies, since an answer may update its arguments in place.
        return [(label, deepcopy(list(run.values()))) for label, run in runs]


def dump_keys(keys: list[Key], **more: Any) -> str:
    """Keys as JSON, one exercise a line."""
    head = json.dumps({"format": FORMAT, **more}, ensure_ascii=False)[:-1]
    lines = [json.dumps(asdict(key), ensure_ascii=False, separators=(",", ":")) for key in keys]
    return head + ', "exercises": [\n' + ",\n".join(lines) + "\n]}\n"


def load_keys(path: Path) -> dict[str, Key]:
    return _load(path.resolve(), path.stat().st_mtime_ns)


@cache
def _load(path: Path, modified: int) -> dict[str, Key]:
    stored = json.loads(path.read_text(encoding="utf-8"))
    if stored["format"] > FORMAT:
        raise OSError(
            f"{path} was made by a later version of the course than the one installed here. "
            "Install that version: it comes with the newest handout."
        )
    return {fields["name"]: Key(**fields) for fields in stored["exercises"]}
