"""The perceptron rule: w ← w + (d − y)·x."""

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
