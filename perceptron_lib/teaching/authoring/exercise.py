"""What a lesson's `exercises.py` says about each exercise, beside its reference answer."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

import numpy as np

Answer = Callable[..., Any]


@dataclass
class Mistake:
    id: str  # in records and the gradebook, whatever the language of the words
    label: str
    advice: str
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
    mistakes: list[Mistake] = field(default_factory=list, init=False)
    styles: list[Answer] = field(default_factory=list, init=False)

    def mistake(self, label: str, advice: str, share: float = 0) -> Callable[[Answer], Answer]:
        """Register a wrong answer. `label` completes the sentence "31% of the class …"."""

        if not 0 <= share < 1:
            raise ValueError(f"a mistake's share is at least 0 and below 1, not {share}")

        def register(answer: Answer) -> Answer:
            words = label, advice, share
            twins = (m.id for m in self.mistakes if (m.label, m.advice, m.share) == words)
            name = getattr(answer, "__name__", "")
            if not name.isidentifier() or any(name == m.id for m in self.mistakes):
                name = f"mistake-{len(self.mistakes) + 1}"
            self.mistakes.append(Mistake(next(twins, name), label, advice, answer, share))
            return answer

        return register

    def also_right(self, answer: Answer) -> Answer:
        """Register a right answer in another style, which must earn full marks."""
        self.styles.append(answer)
        return answer
