"""The A-layer in bits: bit i of a machine word belongs to image i, so 64 images go at once.

A connection *misses* when it is excitatory and dark, or inhibitory and lit. With x excitatory
connections, e − i ≥ θ says that at most x − θ miss.
"""

from functools import lru_cache
from math import floor, prod
from typing import Any

import numpy as np
from numba import njit, uint64

from ..._expect import Array
from ...sar import Wiring
from .jit import kernel, lowest_one

TILE = 1024  # A-elements that are worked on together: their words fit the fastest cache


def excited(wiring: Wiring, lit: Array, unit_type: Any) -> tuple[Array, Array]:
    """(starts, units): image i excites units[starts[i]:starts[i + 1]], in rising order."""
    sensors = _sensors(wiring)
    allowed = min(floor(wiring.excitatory.shape[1] - wiring.theta), len(sensors))
    parts = [_lists(lit[i : i + 64], sensors, allowed, unit_type) for i in range(0, len(lit), 64)]
    counts, lists = zip(*parts, strict=True)
    return np.concatenate([[0], *counts]).cumsum(), np.concatenate(lists)


@lru_cache(2)
def _sensors(wiring: Wiring) -> Array:
    """(connections, units): where each connection finds its word in `misses`."""
    dark = wiring.excitatory + prod(wiring.retina)
    return np.vstack([dark.T, wiring.inhibitory.T]).astype(np.uint32, order="C")


@kernel
def _lists(lit: Any, sensors: Any, allowed: int, unit_type: Any) -> Any:
    """How many A-elements each image excites, and which, one image after another."""
    (n, size), n_units = lit.shape, sensors.shape[1]
    misses = np.zeros(2 * size, np.uint64)  # the S-elements when lit, then when dark
    for i in range(n):
        for s in range(size):
            misses[s] |= uint64(lit[i, s]) << uint64(i)
    misses[size:] = ~misses[:size]
    counts, lists = np.zeros(n, np.uint32), np.empty((n, n_units + 32), unit_type)
    images, places = ~uint64(0) >> uint64(64 - n), np.empty(TILE, np.uint32)
    for first in range(0, n_units if allowed >= 0 else 0, TILE):
        words, found = _too_many(misses, sensors[:, first : first + TILE], allowed), uint64(0)
        for j in range(len(words)):  # most words are empty: drop them without a branch
            word = ~words[j] & images
            words[found], places[found] = word, first + j
            found += uint64(word != 0)
        for j in range(found):
            word, unit = words[j], places[j]
            while word:
                image = lowest_one(word)
                lists[image, counts[image]] = unit
                counts[image] += 1
                word &= word - uint64(1)
    units, end = np.empty(counts.sum(), unit_type), uint64(0)
    for i in range(n):
        for unit in lists[i, : counts[i]]:
            units[end] = unit
            end += uint64(1)
    return counts.astype(np.intp), units


@njit
def _too_many(misses: Any, sensors: Any, allowed: int) -> Any:
    """A word for each A-element: the images on which more connections miss than are allowed."""
    more_than = np.zeros((allowed + 1, sensors.shape[1]), np.uint64)
    for c in range(len(sensors)):
        connection = np.ascontiguousarray(sensors[c])
        for k in range(min(c, allowed), 0, -1):
            for j in range(len(connection)):
                more_than[k, j] |= more_than[k - 1, j] & misses[connection[j]]
        for j in range(len(connection)):
            more_than[0, j] |= misses[connection[j]]
    return more_than[allowed]
