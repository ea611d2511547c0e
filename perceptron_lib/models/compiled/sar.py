"""`r_elements.epoch`, compiled as it stands, over a table of coefficients laid out for speed."""

from math import inf
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import overload, register_jitable

from ..._expect import Array
from .. import r_elements
from .jit import BARE, intrinsic, kernel, prefetch

LANES = 16  # R-elements that one vector instruction serves

for _function in (r_elements.learn, r_elements.epoch):
    register_jitable(**BARE)(_function)


def table(lambdas: Array, dtype: Any) -> Array:
    """A copy of (units, R-elements) whose rows are padded to LANES and aligned with cache lines.

    The kernels below read the padding, so they must be given such a copy.
    """
    units, columns = lambdas.shape
    width = 1 if columns == 1 else (columns // LANES + 1) * LANES
    memory = np.zeros(units * width + 64, dtype)
    skip = -memory.ctypes.data % 64 // memory.itemsize
    rows = memory[skip : skip + units * width].reshape(units, width)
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
        rows, units, out = (
            context.make_array(signature.args[k])(context, builder, args[k]) for k in (0, 1, 3)
        )
        stored = ir.VectorType(context.get_data_type(lambdas.dtype), LANES)
        doubles = ir.VectorType(ir.DoubleType(), LANES)
        wide = ir.VectorType(ir.IntType(32), LANES) if whole else doubles
        total = cgutils.alloca_once_value(builder, wide(None))
        start, row_bytes = builder.gep(rows.data, [args[2]]), builder.extract_value(rows.strides, 0)
        with cgutils.for_range(builder, units.nitems) as loop:
            unit = builder.zext(builder.load(builder.gep(units.data, [loop.index])), row_bytes.type)
            offset = builder.mul(unit, row_bytes)
            row = cgutils.pointer_add(builder, start, offset, stored.as_pointer())
            old, terms = builder.load(total), builder.load(row, align=2)
            new = builder.add(old, builder.sext(terms, wide)) if whole else builder.fadd(old, terms)
            builder.store(new, total)
        sums = builder.sitofp(builder.load(total), doubles) if whole else builder.load(total)
        place = builder.bitcast(builder.gep(out.data, [args[2]]), doubles.as_pointer())
        builder.store(sums, place, align=8)

    return types.void(lambdas, excited, types.intp, u), generate


# Below, `lambdas` is a pair: the table, and room for the sums, so that a tick allocates nothing.


@overload(r_elements.sums, jit_options=BARE | {"_nrt": True})  # bare code may not return an array
def _sums(lambdas: Any, excited: Any) -> Any:
    def loop(lambdas: Any, excited: Any) -> Any:
        rows, u = lambdas
        columns = rows.shape[1]
        for j in range(0, len(excited), 32):  # the figures' lists follow each other
            prefetch(excited, j)
        if columns == 1:
            total = 0.0
            for j in excited:
                total += rows[j, 0]
            u[0] = total
        else:
            for first in range(0, columns, LANES):
                _add_rows(rows, excited, first, u)
        return u[:columns]

    return loop


@overload(r_elements.votes, jit_options=BARE)
def _votes(lambdas: Any, excited: Any, sign: Any) -> Any:
    def loop(lambdas: Any, excited: Any, sign: Any) -> Any:
        rows, total = lambdas[0], 0.0
        for j in excited:
            total += max(sign * rows[j, 0], 0.0)
        return total

    return loop


@overload(r_elements.move, jit_options=BARE)
def _move(lambdas: Any, excited: Any, k: Any, sign: Any) -> Any:
    def loop(lambdas: Any, excited: Any, k: Any, sign: Any) -> None:
        rows = lambdas[0]
        change = rows.dtype.type(sign)
        for j in excited:
            rows[j, k] += change

    return loop


@kernel
def epoch(rows: Any, starts: Any, units: Any, labels: Any, forced: bool, margin: float) -> int:
    lambdas: Any = rows, np.empty(rows.shape[1] + LANES)
    return r_elements.epoch(lambdas, starts, units, labels, forced, margin)


@kernel
def r_sums(rows: Any, starts: Any, units: Any) -> Any:
    lambdas: Any = rows, np.empty(rows.shape[1] + LANES)
    sums = np.empty((len(starts) - 1, rows.shape[1]))
    for i in range(len(sums)):
        u = r_elements.sums(lambdas, units[starts[i] : starts[i + 1]])
        for k in range(len(u)):
            sums[i, k] = u[k]
    return sums
