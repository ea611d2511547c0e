"""`sar.epoch`, compiled as it stands, over a table of coefficients laid out for speed."""

from math import inf
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import overload, register_jitable
from numba.np.numpy_support import carray

from ... import sar
from ..._expect import Array
from . import rule  # noqa: F401  (it compiles rule.correction)
from .jit import BARE, aligned, intrinsic, kernel
from .vectors import INT32, address, arrays, prefetch, vector_at

LANES = 16  # R-elements that one vector instruction serves
STRIDE = 8  # A-elements that one turn of the loop adds

for _function in (sar.learn, sar.epoch):
    register_jitable(**BARE)(_function)


def table(lambdas: Array, dtype: Any) -> Array:
    """A copy of (units, R-elements) whose rows are padded to LANES and aligned with cache lines.

    The kernels below read the padding, so they must be given such a copy.
    """
    units, columns = lambdas.shape
    width = 1 if columns == 1 else (columns // LANES + 1) * LANES
    rows: Array = aligned(units * width, dtype).reshape(units, width)
    rows[:] = 0
    rows[:, :columns] = lambdas
    return rows[:, :columns]


def narrowest_table(lambdas: Array, ticks: int) -> tuple[Array, float]:
    """A table, and how many steps of ±1 it is sure to take exactly: `ticks` at the least.

    Whole numbers are held in 16 bits and added in 32, while they fit with room to spare.
    """
    limit = min(2**15 - 1, (2**31 - 1) // len(lambdas))
    spare = limit - max(float(lambdas.max()), -float(lambdas.min()))
    if spare >= max(ticks, limit / 2) and ((narrow := table(lambdas, np.int16)) == lambdas).all():
        return narrow, spare
    return table(lambdas, float), inf


@intrinsic
def _add_rows(typing: Any, lambdas: Any, excited: Any, first: Any, u: Any) -> Any:
    """u[first:first + LANES] = Σ lambdas[excited, first:first + LANES], added in this order."""
    whole = isinstance(lambdas.dtype, types.Integer)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        rows, units, column, out = arrays(context, builder, signature, args)
        stored = ir.VectorType(context.get_data_type(lambdas.dtype), LANES)
        doubles, index = ir.VectorType(ir.DoubleType(), LANES), column.type
        total = cgutils.alloca_once_value(
            builder, (ir.VectorType(INT32, LANES) if whole else doubles)(None)
        )
        start, row_bytes = builder.gep(rows.data, [column]), builder.extract_value(rows.strides, 0)

        def add(j: Any) -> None:
            unit = builder.zext(builder.load(builder.gep(units.data, [j])), index)
            row = cgutils.pointer_add(
                builder, start, builder.mul(unit, row_bytes), stored.as_pointer()
            )
            old, terms = builder.load(total), builder.load(row, align=2)
            if whole:
                builder.store(builder.add(old, builder.sext(terms, old.type)), total)
            else:
                builder.store(builder.fadd(old, terms), total)

        rest = builder.and_(units.nitems, index(-STRIDE))
        with cgutils.for_range_slice(builder, index(0), rest, index(STRIDE)) as (j, _):
            prefetch(builder, units, j)  # the figures' lists follow each other
            for k in range(STRIDE):
                add(builder.add(j, index(k)))
        with cgutils.for_range_slice(builder, rest, units.nitems, index(1)) as (j, _):
            add(j)
        sums = builder.sitofp(builder.load(total), doubles) if whole else builder.load(total)
        builder.store(sums, vector_at(builder, out, column, doubles), align=8)

    return types.void(lambdas, excited, types.intp, u), generate


# Below, `lambdas` is a pair: the table, and room for the sums, so that a tick allocates nothing.


@overload(sar._sums, jit_options=BARE | {"_nrt": True})  # bare code may not return an array
def _sums(lambdas: Any, excited: Any) -> Any:
    def loop(lambdas: Any, excited: Any) -> Any:
        rows, u = lambdas
        columns = rows.shape[1]
        if columns == 1:
            total = 0.0
            for j in excited:
                total += rows[j, 0]
            u[0] = total
        else:
            for first in range(0, columns, LANES):
                _add_rows(rows, excited, first, u)
        return carray(address(u), columns)  # u[:columns], but with no reference to count

    return loop


@overload(sar._votes, jit_options=BARE)
def _votes(lambdas: Any, excited: Any, sign: Any) -> Any:
    def loop(lambdas: Any, excited: Any, sign: Any) -> Any:
        rows, total = lambdas[0], 0.0
        for j in excited:
            total += max(sign * rows[j, 0], 0.0)
        return total

    return loop


@overload(sar._move, jit_options=BARE)
def _move(lambdas: Any, excited: Any, k: Any, step: Any) -> Any:
    def loop(lambdas: Any, excited: Any, k: Any, step: Any) -> None:
        rows = lambdas[0]
        change = rows.dtype.type(step)
        for j in excited:
            rows[j, k] += change

    return loop


@kernel
def epoch(rows: Any, starts: Any, units: Any, labels: Any, forced: bool, margin: float) -> int:
    lambdas: Any = rows, aligned(rows.shape[1] + LANES, np.float64)
    return sar.epoch(lambdas, starts, units, labels, forced, margin)


@kernel
def r_sums(rows: Any, starts: Any, units: Any) -> Any:
    lambdas: Any = rows, aligned(rows.shape[1] + LANES, np.float64)
    sums = np.empty((len(starts) - 1, rows.shape[1]))
    for i in range(len(sums)):
        u = sar._sums(lambdas, units[starts[i] : starts[i + 1]])
        for k in range(len(u)):
            sums[i, k] = u[k]
    return sums
