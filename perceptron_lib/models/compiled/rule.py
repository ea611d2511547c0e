"""`rule.epochs`, compiled as it stands, with a faster sum that has the same sign."""

from typing import Any

from numba import njit
from numba.extending import overload, register_jitable

from ... import rule
from .jit import BARE, kernel, prefetch

FEW = 8  # fewer inputs than this are fastest added in order
LONG = 512  # on rows this long, the processor fetches ahead well by itself

for _function in (rule.epoch, rule.epochs):
    register_jitable(**BARE)(_function)

_in_order: Any = njit(**BARE)(rule._sum)


@register_jitable(fastmath={"reassoc"}, **BARE)
def _in_any_order(w: Any, x: Any) -> Any:
    u, size = w[0], abs(w[0])
    for j in range(len(x)):
        term = w[j + 1] * x[j]
        u, size = u + term, size + abs(term)
    return u, size


@overload(rule._sum, jit_options=BARE)
def _sum(w: Any, x: Any) -> Any:
    def with_the_same_sign(w: Any, x: Any) -> Any:
        if len(x) >= FEW:
            if len(x) < LONG:
                for j in range(0, len(x), 8):  # the rows of X follow each other
                    prefetch(x, j)
            u, size = _in_any_order(w, x)
            # Beyond this bound on the rounding error, every order of adding gives the same sign.
            if abs(u) > 5e-16 * len(w) * size:
                return u
        return _in_order(w, x)

    return with_the_same_sign


@kernel
def epochs(W: Any, X: Any, D: Any, rate: float, mistakes: Any) -> int:
    return rule.epochs(W, X, D, rate, mistakes)
