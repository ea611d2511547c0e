"""The perceptron rule as a scikit-learn estimator."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _expect as expect
from .. import neuron, rule
from .._expect import Array
from ..language import tr
from .classifier import Classifier
from .compiled import compiling_repays
from .progress import progress_line

BLOCK = 2**19  # numbers summed at once: their copy in double precision stays in the cache


@dataclass(eq=False, repr=False)
class Perceptron(Classifier):
    """One neuron for two classes; for more, a layer in which each learns its class for itself.

    init: "zeros", "random" (drawn with `random_state`), or the starting weights, bias first.
    rate: the multiple of x that a correction adds or subtracts.
    progress: say how far it is when a run takes long.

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
        rows = 1 + BLOCK // table.shape[1]
        blocks = (table[at : at + rows] for at in range(0, len(table), rows))
        return np.concatenate([neuron.weighted_sum(self.weights_, block) for block in blocks])

    def _check_options(self) -> None:
        expect.whole("max_epochs", self.max_epochs)
        expect.positive("rate", self.rate)

    def _start(self, X: Array, n_outputs: int) -> None:
        neurons = n_outputs if n_outputs > 1 else None
        shape = (neurons, X.shape[1] + 1) if neurons else (X.shape[1] + 1,)
        if not isinstance(self.init, str):
            w = expect.numbers("init", self.init).astype(float, order="C")
            expect.shape("init", w, shape)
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
        X = np.require(X, np.float32 if np.can_cast(X.dtype, np.float32) else float, "C")
        seconds = len(X) * min(5e-7 + 5e-8 * W.size, 5e-6 + 1e-8 * W.size)  # of a plain epoch
        left, likely = self.max_epochs if whole_run else 1, 5  # it may converge at any time
        with progress_line(self.progress) as show:
            while left:  # in slices that are short enough to be interrupted
                count = min(left, 1 + int(0.001 / seconds))
                if compiling_repays("rule", seconds * count, min(left // count, likely)):
                    from .compiled.rule import epochs

                    counts = np.empty(min(left, 1 + int(10 / seconds)), dtype=int)
                    layer = W if len(W) > 1 else (W[0],)  # a tuple's length is known when compiling
                    done = counts[: epochs(layer, X, D, float(self.rate), counts)].tolist()
                else:
                    done = _plain_epochs(W, X, D, float(self.rate), count)
                self.mistakes_ += done
                self.n_updates_ += sum(done)
                if not np.isfinite(W).all():
                    raise ValueError("the weights overflow: scale the inputs down")
                left = left - len(done) if done[-1] else 0
                likely = max(5, done[-1] // count)  # many mistakes take many epochs to put right
                show(tr("Epoch {n:,}: {wrong:,} mistakes", n=self.n_epochs_, wrong=done[-1]))

    def _restore(self, state: dict[str, Any]) -> None:
        super()._restore(state)
        self.weights_ = self._coefficients(state["weights_"], self.n_features_in_ + 1)


@np.errstate(over="ignore", invalid="ignore")
def _plain_epochs(W: Array, X: Array, D: Array, rate: float, count: int) -> list[int]:
    """The mistakes in one epoch or more, up to `count`, without Numba. Changes W in place."""
    if W.size < 100:  # on so few numbers, Python's own loops are faster than NumPy
        rows, counts = W.tolist(), [0] * count
        del counts[rule.epochs(rows, X.tolist(), D.tolist(), rate, counts) :]
        W[:] = rows
        return counts
    mistakes = 0
    for x, d in zip(neuron.with_bias(X), D, strict=True):
        errors = d - (neuron.dot(W, x) >= 0)
        if errors.any():
            W += rate * errors[:, None] * x
            mistakes += 1
    return [mistakes]
