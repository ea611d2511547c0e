"""A square of cells to draw on with the mouse."""

import numpy as np
from matplotlib.axes import Axes

from .._expect import Array


def locate(ax: Axes, x: float, y: float) -> Array | None:
    """These pixels in the data units of `ax`, if they lie inside it."""
    return ax.transData.inverted().transform((x, y)) if ax.bbox.contains(x, y) else None


class Pad:
    def __init__(self, side: int) -> None:
        self.image: Array = np.zeros((side, side), dtype=int)
        self._last: Array | None = None

    def stroke(self, ax: Axes, kind: str, x: float, y: float, pen: int, ink: bool = True) -> None:
        """A press inside `ax` starts a stroke `pen` cells wide, and each drag continues it."""
        if kind == "press":
            self._last = locate(ax, x, y)
        if self._last is None:
            return
        here = ax.transData.inverted().transform((x, y))
        for place in np.linspace(self._last, here, 2 * len(self.image)):
            left, top = np.floor(place + 0.5 - pen / 2).astype(int)
            rows, columns = (slice(max(at, 0), max(at + pen, 0)) for at in (top, left))
            self.image[rows, columns] = ink
        self._last = here
