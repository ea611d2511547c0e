"""The perceptron rule: w ← w + (d − y)·x."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _expect as expect
from ._expect import Array
from .neuron import dot, with_bias
from .trace import Trace


def step(w: ArrayLike, x: ArrayLike, d: ArrayLike, rate: float = 1.0, bias: bool = True) -> Array:
    """The weights after one sample. In a layer, w has a row and d an entry for each neuron."""
    w, x, d = expect.numbers("w", w, 1, 2), expect.numbers("x", x, 1), expect.bits("d", d, 0, 1)
    expect.shape("weights", w, (*d.shape, len(x) + bias))
    rate = expect.positive("rate", rate)

    x = with_bias(x) if bias else x.astype(float)
    y = np.where(dot(w, x) >= 0, 1, 0)
    return np.asarray(w + rate * (d - y)[..., None] * x)


def random_weights(n_inputs: int, n_neurons: int | None = None, seed: int | None = 0) -> Array:
    """Starting weights, bias first, uniform between −1 and 1; with `n_neurons`, a row for each."""
    rows = () if n_neurons is None else (expect.whole("n_neurons", n_neurons),)
    return np.random.default_rng(seed).uniform(
        -1, 1, (*rows, expect.whole("n_inputs", n_inputs) + 1)
    )


def train(
    X: ArrayLike,
    d: ArrayLike,
    w0: ArrayLike | None = None,
    max_epochs: int = 100,
    rate: float = 1.0,
) -> Trace:
    """The trace of the rule from w0 (zeros if not given). For a layer, d has a column a neuron."""
    return Trace.record(lambda w, x, d: step(w, x, d, rate), X, d, w0, max_epochs)


# For long runs on few numbers: the same rule in plain loops, with no checks and no trace.


def epochs(W: Any, X: Any, D: Any, rate: float, mistakes: Any) -> int:
    """Fill `mistakes` with each epoch's count, up to the first 0. Returns the number of epochs."""
    for n in range(len(mistakes)):
        mistakes[n] = epoch(W, X, D, rate)
        if mistakes[n] == 0:
            return n + 1
    return len(mistakes)


def epoch(W: Any, X: Any, D: Any, rate: float) -> int:
    """Show each sample once, changing W in place. Returns the number of samples answered wrongly.

    W[k] holds the weights of neuron k, and D[i][k] its right answer to sample X[i].
    """
    mistakes = 0
    for i in range(len(X)):
        x, wrong = X[i], False
        for k in range(len(W)):
            w, d = W[k], D[i][k]
            y = 1 if _sum(w, x) >= 0 else 0
            if y != d:
                wrong = True
                w[0] += rate * (d - y)
                for j in range(len(x)):
                    w[j + 1] += rate * (d - y) * x[j]
        mistakes += wrong
    return mistakes


def _sum(w: Any, x: Any) -> Any:
    u = w[0]
    for j in range(len(x)):
        u = u + w[j + 1] * x[j]
    return u
