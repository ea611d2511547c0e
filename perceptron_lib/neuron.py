"""The McCulloch–Pitts neuron. `w` has the bias first; `x` has no leading 1.

`x` may be one input or a table with an input in each row.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _expect as expect
from ._expect import Array
from .activations import threshold


def with_bias(x: ArrayLike) -> Array:
    """(x_1 … x_N) → (1, x_1 … x_N): puts the bias input x_0 = 1 in front."""
    x = expect.numbers("x", x, 1, 2)
    return np.concatenate([np.ones((*x.shape[:-1], 1)), x], axis=-1)


def dot(w: Array, x: Array) -> Any:
    """Σ w_j·x_j, added from the first term to the last, so that a tie always rounds one way."""
    return (w * x).cumsum(axis=-1)[..., -1]


def weighted_sum(w: ArrayLike, x: ArrayLike) -> Any:
    """u = Σ w_j·x_j for j = 0…N, with x_0 = 1. For rows of weights, a sum for each row."""
    w = expect.numbers("w", w, 1, 2).astype(float, copy=False)
    x = expect.numbers("x", x, 1, 2, finite=False)
    if w.shape[-1] != x.shape[-1] + 1:
        raise ValueError(
            f"expected {x.shape[-1] + 1} weights (the bias, then one for each input), "
            f"got {w.shape[-1]}"
        )
    W, X = np.atleast_2d(w), np.atleast_2d(x).astype(float, copy=False)
    with np.errstate(invalid="ignore", over="ignore"):
        u = W[:, 0] + X @ W[:, 1:].T
        if not np.isfinite(u).all():  # a NaN in x shows here, which saves a pass over x
            expect.numbers("x", x)
            raise ValueError("the weighted sums overflow: scale the inputs down")
        # `@` adds in an order of its own, which could round a tie to the other side.
        ties = np.abs(u) < 1e-10 * np.square(W).sum()
    if ties.any():
        rows = ties.any(axis=1)
        tied = with_bias(X[rows])
        u[rows] = np.transpose([dot(weights, tied) for weights in W])
    return u.reshape(x.shape[:-1] + w.shape[:-1])[()]


def output(w: ArrayLike, x: ArrayLike, activation: Callable[..., Any] = threshold) -> Any:
    """y = f(u). With the threshold function, y = 1 if u ≥ 0, else 0."""
    y = activation(weighted_sum(w, x))
    return y.item() if isinstance(y, np.generic) else y


def layer(W: ArrayLike, x: ArrayLike, activation: Callable[..., Any] = threshold) -> Array:
    """y_i = f(Σ w_ij·x_j): several neurons on one input. Row i of W belongs to neuron i."""
    return np.asarray(output(expect.numbers("W", W, 2), x, activation))
