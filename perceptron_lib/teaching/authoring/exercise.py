"""What a lesson's `exercises.py` says about each exercise, beside its reference answer."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

import numpy as np

from ...checks.key import Advice
from .choices import Answer, Slip, listed, slips_of, together, with_slips


@dataclass
class Mistake:
    """A whole wrong answer."""

    id: str  # in records and the gradebook; for slips made together, their ids with spaces between
    label: str
    answer: Answer
    share: float  # of the exercise's points


@dataclass
class Exercise:
    """The cases, hints and known mistakes of the exercise whose function is called `name`."""

    name: str
    cases: Callable[[np.random.Generator], Iterable[Sequence[Any]]] = lambda rng: [()]
    _: KW_ONLY
    hints: Sequence[str] = ()
    library: bool = False  # may the answer call the library's algorithms?
    alone: bool = False  # must it work without the lesson's earlier answers?
    trains: bool = False  # may a check cut its data short, to see where it first goes wrong?
    may_change: Sequence[str] = ("w", "w0", "W", "lambdas")
    decimals: int = 6  # to how many places a single right value is compared
    equivalent: Sequence[str] = ()  # mutants of the reference that are right too
    parts: Literal["", "items", "steps"] = ""  # what earns a share: each item, or a right beginning
    numbers: Callable[[np.random.Generator], dict[str, Any] | None] | None = None  # a student's own
    solve: Answer | None = None  # the reference answer for those numbers
    variants: int = 64  # how many sets of numbers there are
    model: Answer | None = None  # a right answer that is built from choices
    without: Sequence[str] = ()  # slips of those choices that are harmless here, or like another
    only: Sequence[str] = ()  # or else, the slips that count
    at_once: int = 2  # how many slips the build combines
    wrong: Mapping[str, Answer | list[Answer]] = field(default_factory=dict)  # whole answers, by id
    shares: Mapping[str, float] = field(default_factory=dict)  # of the points, by a mistake's id
    entries: Sequence[str] = ()  # what the first entries of a result are called
    mistakes: list[Mistake] = field(default_factory=list, init=False)
    slips: list[Slip] = field(default_factory=list, init=False)
    advice: Advice = field(default_factory=dict, init=False)
    styles: list[Answer] = field(default_factory=list, init=False)

    def mistake(self, label: str, advice: str, share: float = 0) -> Callable[[Answer], Answer]:
        """Register a wrong answer. `label` completes the sentence "31% of the class …"."""

        if not 0 <= share < 1:
            raise ValueError(f"a mistake's share is at least 0 and below 1, not {share}")

        def register(answer: Answer) -> Answer:
            words = [label, advice]
            twins = (m.id for m in self.mistakes if (self.advice[m.id], m.share) == (words, share))
            name = getattr(answer, "__name__", "")
            if not name.isidentifier() or any(name == m.id for m in self.mistakes):
                name = f"mistake-{len(self.mistakes) + 1}"
            self.advice[name := next(twins, name)] = words
            self.mistakes.append(Mistake(name, label, answer, share))
            return answer

        return register

    def also_right(self, answer: Answer) -> Answer:
        """Register a right answer in another style, which must earn full marks."""
        self.styles.append(answer)
        return answer

    def complete(self, words: Advice, general: Iterable[str]) -> None:
        """Find the model's slips, and give each mistake its words.

        Slips that earn a share become whole answers too, since a mark must rest on every case.
        """
        if self.model:
            slips = slips_of(self.model, self.cases(np.random.default_rng(0)))
            wanted = {"", *(self.only or (slip.id for slip in slips))} - {*self.without}
            self.slips = [slip for slip in slips if slip.id in wanted]
        own = [*self.wrong, *(slip.id for slip in self.slips if slip.id)]
        if missing := [id for id in own if id not in words]:
            raise ValueError(f"mistakes.toml has no words for {', '.join(dict.fromkeys(missing))}")
        if odd := [id for id, share in self.shares.items() if id not in own or not 0 < share < 1]:
            raise ValueError(f"`shares` needs one of its mistakes, and a share below 1: {odd[0]}")
        known = [*(id for id in general if id not in self.without), *own]
        self.advice = {id: words[id] for id in known} | self.advice
        for id, ways in self.wrong.items():
            for answer in listed(ways):
                self.mistakes.append(Mistake(id, words[id][0], answer, self.shares.get(id, 0)))
        earning = [slip for slip in self.slips if not slip.id or slip.id in self.shares]
        for ids, made in together(earning, self.at_once):
            if self.model and (share := 1 - sum(1 - self.shares[id] for id in ids)) > 1e-9:
                answer = with_slips(self.model, *made)
                self.mistakes.append(Mistake(" ".join(ids), words[ids[0]][0], answer, share))
