"""The perceptron rule, compiled."""

from collections.abc import Callable
from functools import partial
from typing import Any

from numba import njit

from .jit import BARE, kernel, prefetch

FEW = 8  # fewer inputs than this are fastest added in order

_inlined: Callable[..., Callable[[Any], Any]] = partial(njit, **BARE)


@_inlined(fastmath={"reassoc"})
def _in_any_order(w: Any, x: Any) -> Any:
    u, size = w[0], abs(w[0])
    for j in range(len(x)):
        term = w[j + 1] * x[j]
        u, size = u + term, size + abs(term)
    return u, size


@_inlined()
def _fires(w: Any, x: Any) -> Any:
    if len(x) >= FEW:
        u, size = _in_any_order(w, x)
        # Beyond this bound on the rounding error, every order of adding gives the same sign.
        if abs(u) > 5e-16 * len(w) * size:
            return u >= 0
    u = w[0]
    for j in range(len(x)):
        u += w[j + 1] * x[j]
    return u >= 0


@_inlined()
def _epoch(W: Any, X: Any, D: Any, rate: float) -> int:
    mistakes = 0
    for i in range(len(X)):
        x, wrong = X[i], False
        for j in range(0, min(len(x), 256), 8):  # the processor looks ahead in long rows itself
            prefetch(x, j)
        for k in range(len(W)):
            w = W[k]
            error = D[i, k] - _fires(w, x)
            if error != 0:
                wrong = True
                w[0] += rate * error
                for j in range(len(x)):
                    w[j + 1] += rate * error * x[j]
        mistakes += wrong
    return mistakes


@kernel
def epochs(W: Any, X: Any, D: Any, rate: float, count: int) -> list[int]:
    """The mistakes in each of `count` epochs, up to the first with none. Changes W in place."""
    mistakes = [_epoch(W, X, D, rate)]
    while mistakes[-1] and len(mistakes) < count:
        mistakes.append(_epoch(W, X, D, rate))
    return mistakes
