"""What the library expects of its input. Each error says what was expected and what came."""

from collections.abc import Collection
from math import isfinite
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


def numbers(name: str, value: ArrayLike, *dimensions: int, finite: bool = True) -> Array:
    """A non-empty array of real numbers with one of the given counts of dimensions."""
    if hasattr(value, "toarray"):
        raise TypeError(f"{name} must be dense, got sparse data: pass {name}.toarray()")
    try:
        array = np.asarray(value)
        if array.dtype.kind not in "biufc":
            array = array.astype(float)
    except (ValueError, TypeError) as error:
        message = f"{name} must hold numbers, none missing, in rows of one length: {error}"
        raise type(error)(message) from None
    if array.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {name} must hold real numbers")
    if dimensions and array.ndim not in dimensions:
        wanted = " or ".join(map(str, dimensions))
        raise ValueError(f"{name} must have {wanted} dimension(s), got shape {array.shape}")
    if array.size == 0:
        raise ValueError(f"{name} must not be empty, got shape {array.shape}")
    # A sum is much the fastest way to find that all is well.
    if finite and array.dtype.kind == "f":
        flat = array.ravel(order="K")
        if not isfinite(np.einsum("i->", flat)) and not np.isfinite(flat).all():
            where = np.argwhere(~np.isfinite(np.atleast_1d(array)))[0].tolist()
            raise ValueError(f"{name} must hold finite numbers, got NaN or infinity at {where}")
    return array


def bits(name: str, value: ArrayLike, *dimensions: int) -> Array:
    """An array of zeros and ones."""
    array = numbers(name, value, *dimensions)
    others = array[(array != 0) & (array != 1)]
    if others.size:
        raise ValueError(f"{name} must hold only 0 and 1, got {others[0]}")
    return array


def shape(name: str, array: Array, wanted: tuple[int, ...]) -> None:
    if array.shape != wanted:
        raise ValueError(f"expected {name} of shape {wanted}, got {array.shape}")


def one_each(samples: Array, labels: Array) -> None:
    if len(samples) != len(labels):
        raise ValueError(f"expected a label for each of {len(samples)} samples, got {len(labels)}")


def whole(name: str, value: object, least: int = 1) -> int:
    if not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number, {least} or more, got {value!r}")
    return int(value)


def between(name: str, value: object, low: float = -np.inf, high: float = np.inf) -> float:
    """A finite number from low to high, both included."""
    if not isinstance(value, Real) or not low <= float(value) <= high or np.isinf(float(value)):
        raise ValueError(f"{name} must be a finite number from {low} to {high}, got {value!r}")
    return float(value)


def positive(name: str, value: object) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < np.inf:
        raise ValueError(f"{name} must be a number above 0, got {value!r}")
    return float(value)


def option(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, got {value!r}")
