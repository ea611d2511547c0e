"""The library's look, in strokes that are cheap enough to repeat for every frame."""

from collections.abc import Iterable, Mapping
from functools import lru_cache, partial
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D
from numpy.typing import ArrayLike

from .._expect import Array
from ..language import trc
from ..plots import BACKGROUND, COLOURS, FAINT, FIRES, INK, LINES, MARKERS, half_plane

Look = Any  # a dict of a line's properties; looks combine with |
GREY = "#777777"
DOT: Look = {"ls": "", "marker": "o", "color": INK, "zorder": 4}
TIP: Look = {"marker": "o", "ms": 5, "markevery": [-1]}  # on the last point of a line
RING: Look = DOT | {"ms": 15, "mfc": "none", "mec": INK, "mew": 1.5}
SOLID: Look = {"color": INK, "lw": 2}
DASHED: Look = {"color": GREY, "lw": 1.5, "ls": "--"}


def dot(k: int, size: float = 8) -> Look:
    """The marker of class k."""
    return DOT | {"marker": MARKERS[k], "color": COLOURS[k], "ms": size, "mec": BACKGROUND}


def stroke(k: int) -> Look:
    """The line of series k."""
    return {"color": COLOURS[k], "ls": LINES[k], "lw": 2}


CLASSES = {"d = 0": dot(0), "d = 1": dot(1)}


def legend(ax: Axes, looks: Mapping[str, Look], *, beside: bool = False) -> None:
    """Above the axes or to their right: inside, moving parts would be drawn over it."""
    handles = [Line2D([], [], label=name, **look) for name, look in looks.items()]
    place: Look = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "ncols": len(looks)}
    if beside:
        place = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
    tight: Look = {"columnspacing": 1, "handletextpad": 0.4, "borderaxespad": 0.1}
    ax.legend(handles=handles, frameon=False, labelcolor=INK, **place, **tight)


def plane(ax: Axes, low: float, high: float, letter: str = "x") -> Axes:
    ax.set(xlim=(low, high), ylim=(low, high), xlabel=f"{letter}₁", ylabel=f"{letter}₂")
    ax.set_aspect("equal", anchor="W")
    ax.locator_params(integer=True, nbins=5)
    return ax


def line(ax: Axes, x: ArrayLike, y: ArrayLike, look: Look) -> None:
    """What `ax.plot` draws, in half the time."""
    ax.add_artist(Line2D(np.atleast_1d(x), np.atleast_1d(y), **look))


_outline = lru_cache(256)(partial(TextPath, (0, 0), size=10))


def write(ax: Axes, x: float, y: float, text: str, anchor: tuple[float, float]) -> None:
    """Text with this point of its box at (x, y). `ax.text` would lay it out for every frame."""
    outline = _outline(text)
    place = Affine2D().translate(*-np.max(outline.vertices, axis=0) * anchor)
    place.scale(ax.figure.dpi / 72).translate(*ax.transData.transform((x, y)))
    ax.add_artist(PathPatch(outline, transform=place, color=INK, lw=0, clip_on=False))


def points(ax: Axes, X: Array, d: Array) -> None:
    for k in np.unique(d):
        line(ax, X[d == k, 0], X[d == k, 1], dot(k, 11 if len(X) <= 8 else 7))


def rings(ax: Axes, X: Array, size: float = 19) -> None:
    line(ax, X[..., 0], X[..., 1], RING | {"ms": size})


def boundary(ax: Axes, w: Array, look: Look = SOLID, *, shade: bool = False) -> None:
    """The line u = 0, with an arrow along the weights, towards the side that fires."""
    region, ends = half_plane(w, ax.get_xlim(), ax.get_ylim())
    if shade and len(region):
        ax.add_collection(PolyCollection([region], facecolors=FIRES, zorder=0), autolim=False)
    if len(ends):
        line(ax, ends[:, 0], ends[:, 1], look)
        along = w[1:] / np.hypot(*w[1:]) * np.ptp(ax.get_xlim()) / 11
        across, foot = along[::-1] * (0.2, -0.2), ends.mean(axis=0)
        tip, neck = foot + along, foot + 0.65 * along
        arrow = np.array([foot, tip, neck + across, tip, neck - across])
        line(ax, arrow[:, 0], arrow[:, 1], {"color": look["color"], "lw": 1.3})


def lines(ax: Axes, W: Iterable[ArrayLike], look: Look) -> None:
    """Many lines u = 0 in one stroke."""
    ends = [half_plane(w, ax.get_xlim(), ax.get_ylim())[1] for w in W]
    x, y = np.vstack([np.vstack([pair, (np.nan, np.nan)]) for pair in ends]).T
    line(ax, x, y, look)


def bars(ax: Axes, x: ArrayLike, heights: ArrayLike, colour: Any, width: float = 0.8) -> None:
    boxes = [
        [(a - width / 2, 0), (a - width / 2, h), (a + width / 2, h), (a + width / 2, 0)]
        for a, h in zip(np.asarray(x), np.asarray(heights), strict=True)
    ]
    ax.add_collection(PolyCollection(boxes, facecolors=colour), autolim=False)


def scale(ax: Axes, right: float, low: float, high: float) -> None:
    """Fit axes that have no ticks to this frame's data, and write the limits at their ends."""
    pad = 0.05 * (high - low)
    ax.set(xlim=(0, right), ylim=(low - pad, high + pad))
    for y in {low, high}:
        write(ax, -0.015 * right, y, number(y, 3), (1, 0.5))
    for x in (0, right):
        write(ax, x, low - 1.5 * pad, number(x), (0.5, 1))


def board(ax: Axes, title: str, side: int = 1) -> Axes:
    """Axes for `cells`: the cell in row r and column c covers c…c + 1 across, r…r + 1 down."""
    ax.set(xticks=[], yticks=[], xlim=(0, side), ylim=(side, 0), aspect="equal")
    ax.set_title(title, color=INK, size=10)
    ax.spines[:].set_visible(False)
    return ax


def square(values: ArrayLike) -> Array:
    """A row of values folded into a square, with NaN in the cells left over."""
    values = np.asarray(values, dtype=float)
    side = int(np.ceil(np.sqrt(len(values))))
    return np.append(values, np.full(side**2 - len(values), np.nan)).reshape(side, side)


class _Cells(Artist):
    """Colours that fill the axes, put down as pixels: several times as fast as a mesh."""

    def __init__(self, shades: Array) -> None:
        super().__init__()
        self.shades = (255 * shades).astype(np.uint8)

    def draw(self, renderer: Any) -> None:
        left, bottom, width, _ = map(round, self.axes.bbox.bounds)  # type: ignore[union-attr]
        cell = np.arange(width + 1) * len(self.shades) // width
        pixels = self.shades.take(cell, 1, mode="clip").take(cell, 0, mode="clip")
        edges = np.diff(cell, prepend=-1) > 0
        pixels[edges] = pixels[:, edges] = (200, 200, 200, 255)
        renderer.draw_image(renderer.new_gc(), left, bottom, pixels[::-1])


def cells(ax: Axes, values: Array, colour: str = INK) -> None:
    """A square of cells: `colour` above 0, blue with a dash below 0, grey for NaN."""
    side, known = len(values), np.nan_to_num(values)
    depth: Array = (known / (np.abs(known).max() or 1))[..., None]
    above, below, unknown = to_rgba_array([colour, COLOURS[0], FAINT])
    shades = 1 - np.abs(depth) * np.where(depth > 0, 1 - above, 1 - below)
    ax.set(xlim=(0, side), ylim=(side, 0))
    ax.add_artist(_Cells(np.where(np.isnan(values)[..., None], unknown, shades)))
    mark(ax, np.flatnonzero(depth < -0.1), side, DOT | {"marker": "_", "ms": 3.5})


def mark(ax: Axes, indices: ArrayLike, side: int, look: Look) -> None:
    """A marker on some cells, which are numbered row by row."""
    row, column = np.divmod(indices, side)
    line(ax, column + 0.5, row + 0.5, look)


EXCITATORY, INHIBITORY = dot(1, 9) | {"marker": "P"}, dot(0, 8)


def number(value: float, digits: int = 4) -> str:
    rounded = float(f"{value + 0:.{digits}g}")
    return f"{rounded:g}".replace("-", "−")


def in_prose(value: float) -> str:
    return number(value).replace(".", trc("decimal sign", "."))


def vector(values: Iterable[float]) -> str:
    return f"({', '.join(number(value, 3) for value in values)})"


def formula(w: Array, inputs: Iterable[str] = ("x₁", "x₂")) -> str:
    """w₀ + w₁·x₁ + w₂·x₂, with the numbers filled in."""
    terms = (
        f" {'−' if weight < 0 else '+'} {number(abs(weight), 3)}·{x}"
        for weight, x in zip(w[1:], inputs, strict=True)
    )
    return number(w[0], 3) + "".join(terms)


def table(head: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    top = "".join(f"<th>{name}</th>" for name in head)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return f"<table><tr>{top}</tr>{body}</table>"


def paragraphs(*texts: str) -> str:
    return "".join(f"<p>{text}</p>" for text in texts if text)
