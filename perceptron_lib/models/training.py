"""Runs the training loops, plain or compiled, in slices short enough to be interrupted.

Each function changes the weights in place and appends each epoch's count to `mistakes`, so an
interrupted run keeps what it has learned.
"""

from typing import Any

import numpy as np

from .. import rule
from .._expect import Array
from .compiled import compiling_repays
from .progress import Progress


def train_layer(
    W: Array, X: Array, D: Array, rate: float, max_epochs: int, mistakes: list[int], show: bool
) -> None:
    work = len(X) * len(W) * (X.shape[1] + 10)  # in an epoch; a unit takes plain Python 50 ns
    X = np.ascontiguousarray(X, dtype=np.float32 if np.can_cast(X.dtype, np.float32) else float)
    X = X.view()
    X.flags.writeable = False  # or Numba would compile once for each kind
    left, likely = max_epochs, 5  # training may converge at any time
    lists: tuple[Any, Any] | None = None
    with Progress(max_epochs, "epochs", show) as progress:
        while left:
            count = min(left, 1 + 20_000 // work)
            if compiling_repays("rule", 50e-9 * work * count, min(left // count, likely)):
                from .compiled.rule import epochs

                counts = np.empty(min(left, 1 + 200_000_000 // work), dtype=np.int64)
                layer = W if len(W) > 1 else (W[0],)  # a tuple's length is known when compiling
                done = counts[: epochs(layer, X, D, rate, counts)].tolist()
            else:
                lists = lists or (X.tolist(), D.tolist())
                rows, done = W.tolist(), [0] * count
                del done[rule.epochs(rows, *lists, rate, done) :]
                W[:] = rows
            mistakes += done
            if not np.isfinite(W).all():
                raise ValueError("the weights overflow: scale the inputs down")
            left = left - len(done) if done[-1] else 0
            likely = max(5, done[-1] // count)  # many mistakes take many epochs to put right
            progress.advance(len(done), f"{done[-1]} mistakes")
