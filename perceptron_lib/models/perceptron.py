"""The perceptron rule as a scikit-learn estimator."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _expect as expect
from .. import neuron, rule
from .._expect import Array
from .classifier import Classifier
from .training import train_layer


@dataclass(eq=False, repr=False)
class Perceptron(Classifier):
    """One neuron for two classes; for more, a layer in which each learns its class for itself.

    init: "zeros", "random" (drawn with `random_state`), or the starting weights, bias first.
    rate: the multiple of x that a correction adds or subtracts.
    progress: show a bar when a run takes long.

    After `fit`: weights_ (bias first; in a layer, a row for each class), classes_, n_epochs_,
    n_updates_, mistakes_ (in each epoch), converged_.
    """

    init: Any = "zeros"
    max_epochs: int = 100
    rate: float = 1.0
    random_state: Any = 0
    progress: bool = True

    def decision_function(self, X: ArrayLike) -> Array:
        """u = Σ w_j·x_j: shape (samples,) for two classes, else (samples, classes)."""
        table = self._known(X, finite=False)  # weighted_sum looks for NaN
        return np.asarray(neuron.weighted_sum(self.weights_, table))

    def _check_options(self) -> None:
        expect.whole("max_epochs", self.max_epochs)
        expect.positive("rate", self.rate)

    def _start(self, X: Array, n_outputs: int) -> None:
        neurons = n_outputs if n_outputs > 1 else None
        shape = (neurons, X.shape[1] + 1) if neurons else (X.shape[1] + 1,)
        if not isinstance(self.init, str):
            w = expect.numbers("init", self.init).astype(float, order="C")
            if w.shape != shape:
                raise ValueError(f"init must have shape {shape}, bias first, got {w.shape}")
        elif self.init == "random":
            w = rule.random_weights(X.shape[1], neurons, self.random_state)
        else:
            expect.option("init", self.init, ("zeros", "random"))
            w = np.zeros(shape)
        self.weights_ = w

    def _train(self, X: Array, labels: Array, whole_run: bool) -> None:
        self.weights_ = np.array(self.weights_, dtype=float, order="C")  # a caller may hold the old
        W = np.atleast_2d(self.weights_)
        D = (labels[:, None] == (np.arange(len(W)) if len(W) > 1 else 1)).view(np.int8)
        epochs = self.max_epochs if whole_run else 1
        try:
            train_layer(W, X, D, float(self.rate), epochs, self.mistakes_, self.progress)
        finally:
            self.n_updates_ = sum(self.mistakes_)

    def _restore(self, state: dict[str, Any]) -> None:
        super()._restore(state)
        self.weights_ = self._coefficients(state["weights_"], self.n_features_in_ + 1)
