"""Fit and predict beside scikit-learn, as Markdown tables: python benchmarks/library.py"""

import os
import subprocess
import sys
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from library_peer import PeerSAR, peer_perceptron, race, seconds

from perceptron_lib import Perceptron, SARPerceptron, data

EPOCHS = 10
# Samples, features, classes, dtype.
TABLES = [
    (4, 2, 2, "float64"),
    (100, 2, 2, "float64"),
    (1_000, 20, 2, "float64"),
    (10_000, 20, 2, "float64"),
    (100_000, 2, 2, "float64"),
    (100_000, 10, 2, "float64"),
    (100_000, 50, 2, "float64"),
    (100_000, 50, 2, "float32"),
    (1_000_000, 50, 2, "float64"),
    (5_000, 2_000, 2, "float64"),
    (5_000, 2_000, 2, "float32"),
    (20_000, 200, 10, "float64"),
    (20_000, 200, 10, "float32"),
]
SCRIPT = """
import numpy as np
from {module} import Perceptron
X, y = np.load("X.npy"), np.load("y.npy")
Perceptron({options}).fit(X, y).predict(X)
"""
OURS = SCRIPT.format(module="perceptron_lib", options=f"max_epochs={EPOCHS}, progress=False")
PEERS = SCRIPT.format(
    module="sklearn.linear_model", options=f"max_iter={EPOCHS}, tol=None, shuffle=False"
)


def table(samples: int, features: int, classes: int, dtype: str) -> tuple[Any, Any]:
    """Data that no neuron separates, so that both sides run every epoch."""
    if samples == 4:
        return data.gate("XOR")
    rng = np.random.default_rng(0)
    X = rng.normal(size=(samples, features)).astype(dtype)
    y = (X @ rng.normal(size=(features, classes))).argmax(axis=1)
    X[-1], y[-1] = X[0], (y[0] + 1) % classes
    return X, np.concatenate([y[:1], data.mislabel(y[1:-1], 0.05), y[-1:]])


def whole_scripts(X: Any, y: Any) -> tuple[float, float, float]:
    """Seconds for a new process: ours with Numba's cache empty, then filled, and scikit-learn's."""
    with TemporaryDirectory() as folder:
        np.save(f"{folder}/X.npy", X)
        np.save(f"{folder}/y.npy", y)
        env = os.environ | {"NUMBA_CACHE_DIR": folder}
        ours, peer = (
            partial(subprocess.check_call, [sys.executable, "-c", script], cwd=folder, env=env)
            for script in (OURS, PEERS)
        )
        return seconds(ours), *race(ours, peer)


def ms(time: float) -> str:
    return f"{time * 1000:,.0f}" if time >= 0.1 else f"{time * 1000:.3g}"


def cells(ours: float, peer: float) -> str:
    return f"{ms(ours)} | {ms(peer)} | {peer / ours:.1f}"


def perceptron_tables() -> None:
    print(f"Times in ms. `Perceptron.fit`, {EPOCHS} epochs.\n")
    print("| data | warm `fit` | scikit-learn | ratio ", end="")
    print("| whole script | scikit-learn | ratio | first script ever |\n|---|" + "---:|" * 7)
    Perceptron(max_epochs=EPOCHS, progress=False).fit(*table(200_000, 2, 2, "float64"))
    predictions = []
    for samples, features, classes, dtype in TABLES:
        X, y = table(samples, features, classes, dtype)
        name = f"{samples:,}×{features:,}" + f", {classes} classes" * (classes > 2)
        name += ", float32" * (dtype == "float32")
        ours, peer = Perceptron(max_epochs=EPOCHS, progress=False), peer_perceptron(EPOCHS)
        times = race(partial(ours.fit, X, y), partial(peer.fit, X, y))
        assert ours.n_epochs_ == peer.n_iter_ == EPOCHS
        first, *scripts = whole_scripts(X, y)
        print(f"| {name} | {cells(*times)} | {cells(*scripts)} | {ms(first)} |", flush=True)
        predictions.append((name, race(partial(ours.predict, X), partial(peer.predict, X))))
    print("\n| `predict` | ours | peer | ratio |\n|---|---:|---:|---:|")
    for name, times in predictions:
        print(f"| `Perceptron`, {name} | {cells(*times)} |")


def sar_rows() -> None:
    images, labels = data.digits(28)
    many = np.tile(images, (6, 1, 1)).astype(np.uint8)
    local: dict[str, Any] = {"excitatory": 2, "inhibitory": 4, "theta": 2, "window": 7}
    for options in ({"n_units": 64_000, **local}, {"n_units": 512}):
        ours = SARPerceptron(**options, max_epochs=2, progress=False).fit(images, labels)
        peer = PeerSAR(ours.wiring_, 2).fit(images, labels)
        for count in (1, 100, 10_000):
            times = race(partial(ours.predict, many[:count]), partial(peer.predict, many[:count]))
            name = f"{ours.n_units:,} A-elements, {count:,} of 28×28"
            print(f"| `SARPerceptron`, {name} | {cells(*times)} |", flush=True)


if __name__ == "__main__":
    perceptron_tables()
    sar_rows()
