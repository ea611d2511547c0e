"""What a lesson's `exercises.py` says about each exercise, beside its reference answer."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np

Answer = Callable[..., Any]


@dataclass
class Mistake:
    id: str  # in records and the gradebook, whatever the language of the words
    label: str
    advice: str
    answer: Answer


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
    mistakes: list[Mistake] = field(default_factory=list, init=False)
    styles: list[Answer] = field(default_factory=list, init=False)

    def mistake(self, label: str, advice: str) -> Callable[[Answer], Answer]:
        """Register a wrong answer. `label` completes the sentence "31% of the class …"."""

        def register(answer: Answer) -> Answer:
            twins = (m.id for m in self.mistakes if (m.label, m.advice) == (label, advice))
            name = getattr(answer, "__name__", "")
            if not name.isidentifier() or any(name == m.id for m in self.mistakes):
                name = f"mistake-{len(self.mistakes) + 1}"
            self.mistakes.append(Mistake(next(twins, name), label, advice, answer))
            return answer

        return register

    def also_right(self, answer: Answer) -> Answer:
        """Register a right answer in another style, which must earn full marks."""
        self.styles.append(answer)
        return answer
