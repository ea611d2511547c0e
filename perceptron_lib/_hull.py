"""The point nearest to 0 in the convex hull of the rows of Z, by Wolfe's method.

Some w has Z·w > 0 exactly when that point is not 0, and then it is itself the widest such w.
The point is a mix of a few rows; a row's *share* is its weight in that mix.
"""

from collections.abc import Callable
from fractions import Fraction
from math import lcm

import numpy as np

from ._expect import Array


def rounded_shares(Z: Array) -> Array:
    """The shares, in floating point. They can be trusted while the point is not too near 0."""

    def solve(gram: Array) -> Array:  # the small term keeps rounding from making it singular
        return np.linalg.solve(gram + 1e-14 * np.eye(len(gram)), np.ones(len(gram)))

    reach = np.linalg.norm(Z, axis=1).max() or 1
    shares = _descend(Z / reach, np.eye(1, len(Z))[0], solve, 1.0, 1e-14)
    return np.asarray(shares / shares.sum())


def exact_direction(Z: Array, shares: Array) -> Array:
    """The direction of the point, or zeros, with no rounding. Starts from these shares."""
    values, places = np.unique(Z, return_inverse=True)
    decimals = [Fraction(str(value)) for value in values]  # as printed: 0.1 is a tenth
    scale = lcm(*(number.denominator for number in decimals))
    Z = np.array([int(number * scale) for number in decimals], object)[places].reshape(Z.shape)
    start = np.array([Fraction(share) for share in shares])
    point = _descend(Z, start, _solve_in_whole_numbers, Fraction(1), 0) @ Z
    return np.array(point / (max(abs(point)) or 1), dtype=float)


def _descend(
    Z: Array, shares: Array, solve: Callable[[Array], Array], one: float | Fraction, noise: float
) -> Array:
    M, used, seen = np.insert(Z, 0, 1, axis=1), shares > 0, set()
    while True:
        best = np.zeros_like(Z[:, 0])  # the nearest mix of the rows in use, if shares could be < 0
        best[used] = solve(M[used] @ M[used].T)
        if len(falling := np.flatnonzero(best < 0)):  # go that way until a share runs out
            ways = shares[falling] / -best[falling]
            shares = shares + ways.min() * best
            used[falling[ways.argmin()]] = False
            continue
        heights = M @ (best[used] @ M[used])
        if heights.min() + noise >= heights[used].min() or used.tobytes() in seen:
            return best
        seen.add(used.tobytes())  # only rounding can lead back here
        shares, used = one * best, best > 0
        used[heights.argmin()] = True


def _solve_in_whole_numbers(gram: Array) -> Array:
    """A positive multiple of the s with gram·s = 1, by Bareiss's elimination."""
    rows, divisor = np.insert(gram, len(gram), 1, axis=1), 1
    for k in range(len(rows)):
        pivot = rows[k]
        if pivot[k]:  # else this row is a mix of the earlier ones, and gets no share
            rows = (rows * pivot[k] - np.outer(rows[:, k], pivot)) // divisor
            rows[k], divisor = pivot, pivot[k]
    return np.asarray(rows[:, -1])
