"""The two S-A-R algorithms for large A-layers: in place, and on the excited A-elements only.

Here `lambdas` has a column for each R-element. Numba compiles `epoch` and `learn` as they stand.
"""

from typing import Any

import numpy as np

from .._expect import Array


def epoch(
    lambdas: Array, starts: Array, units: Array, labels: Array, forced: bool, margin: float
) -> int:
    """A tick for each figure; figure i excites units[starts[i]:starts[i + 1]]. Counts mistakes."""
    mistakes = 0
    for i in range(len(labels)):
        mistakes += learn(lambdas, units[starts[i] : starts[i + 1]], labels[i], forced, margin)
    return mistakes


def learn(lambdas: Array, excited: Array, label: int, forced: bool, margin: float) -> bool:
    """One tick. Was the answer wrong, once the right class's votes were cut by the margin?"""
    u = sums(lambdas, excited)
    if len(u) == 1:
        sign = 1 if label == 1 else -1
        if margin > 0:
            u[0] -= sign * margin * votes(lambdas, excited, sign)
        wrong = bool(u[0] >= 0) != (sign == 1)
        if forced or wrong:
            move(lambdas, excited, 0, sign)
        return wrong
    u[label] -= margin * abs(u[label])
    winner = u.argmax()
    if forced:
        for k in range(len(u)):
            move(lambdas, excited, k, 1 if k == label else -1)
    elif winner != label:
        move(lambdas, excited, label, 1)
        move(lambdas, excited, winner, -1)
    return bool(winner != label)


def sums(lambdas: Array, excited: Array) -> Any:
    return np.einsum("jk->k", lambdas.take(excited, axis=0))


def votes(lambdas: Array, excited: Array, sign: int) -> Any:
    return np.maximum(sign * lambdas[excited, 0], 0).sum()


def move(lambdas: Array, excited: Array, k: Any, sign: int) -> None:
    lambdas[:, k][excited] += sign
