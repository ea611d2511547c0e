"""Cases, hints and known mistakes. Students never get this file."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from perceptron_lib.teaching.authoring.exercise import Exercise


def committees(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    for size in (2, 3, 5, 8):
        votes = rng.integers(0, 2, size)
        votes[:2] = 1, 0
        yield rng.integers(3, 20, size) / 2, votes


def ballots(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    for weights, votes in committees(rng):
        for shortfall in (-0.5, 0, 0.5):  # every draw holds the edge: a tie
            yield weights, votes, weights @ votes + shortfall


tally = Exercise("tally", committees, hints=["Multiply each weight by its vote."])


@tally.mistake("counted heads", "You count the votes, but each has its own weight.")
def heads(weights: Any, votes: Any) -> Any:
    return sum(votes)


@tally.also_right
def with_a_loop(weights: Any, votes: Any) -> Any:
    return sum(weight for weight, vote in zip(weights, votes, strict=True) if vote)


decision = Exercise("decision", ballots, hints=["Compare the tally with the quorum."])


@decision.mistake("let a tie fail", "A tally that equals the quorum has reached it.")
def strict(weights: Any, votes: Any, quorum: Any) -> Any:
    return int(weights @ votes > quorum)


three_tallies = Exercise("three_tallies", hints=["The first digit is the first member's vote."])


@three_tallies.mistake("read the votes backwards", "The first digit belongs to the weight 4.")
def backwards() -> Any:
    return [3, 6, 5]


veto_weights = Exercise("veto_weights", hints=["The first member alone must fall short of 10."])


@veto_weights.mistake("made a dictator", "Your first member needs nobody else.")
def dictator() -> Any:
    return [10, 1, 1]


@veto_weights.also_right
def whole_numbers() -> Any:
    return (9, 1, 1)
