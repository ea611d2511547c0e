"""`rule.epochs`, compiled as it stands, with a faster sum that has the same sign."""

from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import overload, register_jitable

from ... import neuron, rule
from .jit import BARE, intrinsic, kernel
from .vectors import arrays, call, prefetch, vector_at

LANES = 4
FEW = 8  # fewer inputs than this are fastest added in order

for _function in (rule.correction, rule.epoch, rule.epochs):
    register_jitable(**BARE)(_function)

_in_order: Any = njit(**BARE)(neuron.dot)


@intrinsic
def _sum_and_size(typing: Any, w: Any, x: Any, count: Any) -> Any:
    """Σ w[j + 1]·x[j] and Σ |w[j + 1]·x[j]| for j < count, which is a multiple of LANES."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        ws, xs, end = arrays(context, builder, signature, args)
        index, double = end.type, ir.DoubleType()
        wide = ir.VectorType(double, LANES)
        stored = ir.VectorType(context.get_data_type(x.dtype), LANES)
        totals = [cgutils.alloca_once_value(builder, wide(None)) for _ in range(2)]
        with cgutils.for_range_slice(builder, index(0), end, index(LANES)) as (j, _):
            prefetch(builder, xs, j)  # the rows of X follow each other
            weights = builder.load(vector_at(builder, ws, builder.add(j, index(1)), wide), align=8)
            inputs = builder.load(vector_at(builder, xs, j, stored), align=4)
            terms = builder.fmul(weights, inputs if stored == wide else builder.fpext(inputs, wide))
            sizes = call(builder, f"llvm.fabs.v{LANES}f64", wide, terms)
            for total, part in zip(totals, (terms, sizes), strict=True):
                builder.store(builder.fadd(builder.load(total), part), total)
        reduce = f"llvm.vector.reduce.fadd.v{LANES}f64"
        sums = [
            call(builder, reduce, double, double(-0.0), builder.load(total), fastmath=["reassoc"])
            for total in totals
        ]
        return context.make_tuple(builder, signature.return_type, sums)

    return types.UniTuple(types.float64, 2)(w, x, types.intp), generate


@overload(neuron.dot, jit_options=BARE)
def _dot(w: Any, x: Any) -> Any:
    def in_any_order(w: Any, x: Any) -> Any:
        if len(x) >= FEW:
            most = len(x) & -LANES
            u, size = w[0], abs(w[0])
            for j in range(len(x) & (LANES - 1)):
                term = w[most + j + 1] * x[most + j]
                u, size = u + term, size + abs(term)
            main, main_size = _sum_and_size(w, x, most)
            # Beyond this bound on the rounding error, every order of adding gives the same sign.
            if abs(u + main) > 5e-16 * len(w) * (size + main_size):
                return u + main
        return _in_order(w, x)

    return in_any_order


@kernel
def epochs(W: Any, X: Any, D: Any, rate: float, mistakes: Any) -> int:
    return rule.epochs(W, X, D, rate, mistakes)
