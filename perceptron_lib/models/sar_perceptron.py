"""The S-A-R perceptron as a scikit-learn estimator."""

from dataclasses import dataclass
from math import isqrt
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from .. import _expect as expect
from .. import sar
from .._expect import Array
from .a_layer import ALayer
from .classifier import Classifier


@dataclass(eq=False, repr=False)
class SARPerceptron(Classifier):
    """One R-element for two classes; for more, one for each, and the largest sum wins.

    Images have shape (n, height, width), or are flat.

    n_units, excitatory, inhibitory, theta, window, random_state: see `sar.random_wiring`.
    algorithm: "error-correcting", or "forced", which makes one pass.
    margin: in error correction, the share by which the right class's votes are cut.
    lit_above: an S-element is lit where its pixel is above this; None chooses it in training.
    n_jobs: the threads that compute the A-layer; -1 for all cores. It changes no result.
    progress: say how far it is when a run takes long.

    After `fit`: wiring_, lambdas_ (a row for each class, if more than two), lit_above_, classes_,
    n_epochs_, n_updates_, mistakes_ (in each epoch), converged_.
    """

    n_units: int = 512
    algorithm: str = "error-correcting"
    excitatory: int = 5
    inhibitory: int = 5
    theta: float = 2
    window: int | None = None
    margin: float = 0.0
    max_epochs: int = 100
    random_state: Any = 0
    lit_above: float | None = None
    n_jobs: int = -1
    progress: bool = True

    _dimensions: ClassVar[tuple[int, ...]] = (2, 3)

    def decision_function(self, X: ArrayLike) -> Array:
        """Σ λ_j·a_j: shape (images,) for two classes, else (images, classes)."""
        a_layer = self._a_layer(self._known(X))
        u = a_layer.r_sums(self._rows())
        return u[:, 0] if u.shape[1] == 1 else u

    def _check_options(self) -> None:
        expect.option("algorithm", self.algorithm, sar.ALGORITHMS)
        expect.whole("max_epochs", self.max_epochs)
        expect.whole("n_jobs", self.n_jobs, -1)
        expect.between("margin", self.margin, 0, 1)
        expect.between("lit_above", self.lit_above or 0)

    def _start(self, X: Array, n_outputs: int) -> None:
        side = isqrt(X.shape[1])
        retina = (side, side) if X.shape[1:] == (side**2,) else X.shape[1:]
        connections = self.excitatory, self.inhibitory, self.theta, self.window
        wiring = sar.random_wiring(retina, self.n_units, *connections, self.random_state)
        if self.theta > self.excitatory:
            raise ValueError(
                f"theta must be at most excitatory = {self.excitatory}, or no A-element can ever "
                f"be excited; got {self.theta}"
            )
        lit_above = _between_ink_and_paper(X) if self.lit_above is None else self.lit_above
        _require_figures(X, lit_above)
        self.wiring_, self.lit_above_ = wiring, lit_above
        self.lambdas_ = np.zeros((n_outputs, self.n_units) if n_outputs > 1 else self.n_units)

    def _train(self, X: Array, labels: Array, whole_run: bool) -> None:
        forced, a_layer, before = self.algorithm == "forced", self._a_layer(X), self.n_epochs_
        epochs = self.max_epochs if whole_run and not forced else 1
        margin = 0.0 if forced else float(self.margin)
        self.lambdas_ = np.array(self.lambdas_, dtype=float)  # a caller may hold the old
        try:
            a_layer.train(self._rows(), labels, forced, margin, epochs, self.mistakes_)
        finally:
            self.n_updates_ += sum(len(X) if forced else n for n in self.mistakes_[before:])

    def _rows(self) -> Array:
        # Users may edit lambdas_, and compiled code checks no bounds.
        return np.atleast_2d(self._coefficients(self.lambdas_, self.wiring_.n_units))

    def _a_layer(self, X: Array) -> ALayer:
        retina = self.wiring_.retina
        if X.ndim == 3 and len(retina) == 2 and X.shape[1:] != retina:
            raise ValueError(f"expected images of shape {retina} as in training, got {X.shape[1:]}")
        lit_above = self.lit_above_ if self.lit_above is None else self.lit_above
        _require_figures(X, lit_above)
        return ALayer(self.wiring_, X.reshape(len(X), -1), lit_above, self.n_jobs, self.progress)

    def _state(self) -> dict[str, Any]:
        state = super()._state()
        return {**vars(state.pop("wiring_")), **state}

    def _restore(self, state: dict[str, Any]) -> None:
        super()._restore(state)
        retina, theta = tuple(state["retina"].tolist()), state["theta"].item()
        self.wiring_ = sar.Wiring(retina, state["excitatory"], state["inhibitory"], theta)
        self.lambdas_ = self._coefficients(state["lambdas_"], self.wiring_.n_units)
        self.lit_above_ = float(state.get("lit_above_", 0.5))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.classifier_tags.poor_score = True  # on the checks' data: two measurements, no image
        return tags


def _between_ink_and_paper(X: Array) -> float:
    """0.5 if it parts the typical dark pixel from the typical bright one, else the mid-range."""
    pixels = X[:: 1 + X.size // 200_000].astype(float)
    middle = float(pixels.min() + pixels.max()) / 2
    dark, bright = pixels[pixels <= middle], pixels[pixels > middle]
    parts = not bright.size or (np.mean(dark <= 0.5) >= 0.5 and np.mean(bright > 0.5) >= 0.5)
    return 0.5 if parts else middle


def _require_figures(X: Array, lit_above: float) -> None:
    """Refuse images whose figures would all vanish. A few numbers a sample are no image."""
    if X[0].size < 16 or X[0].min() <= lit_above < X[0].max():
        return
    low, high = X.min(), X.max()
    if low < high and not low <= lit_above < high:
        raise ValueError(
            f"the retina sees no figure: the pixels run from {low:g} to {high:g}, and an S-element "
            f"is lit above {lit_above:g}. Scale all images alike, or set lit_above"
        )
