"""Large jobs, compiled with Numba where it is installed. Nothing here changes a result."""

from functools import cache

PATIENCE = 0.5  # seconds: about what importing Numba and loading cached code takes

_plain_seconds = {"rule": 0.0, "sar": 0.0}


def compiling_repays(kind: str, seconds: float, pieces_ahead: int = 1) -> bool:
    """Should the next piece of work, which would take NumPy about this long, be compiled?

    Yes, from then on, once this process's plain work of that kind outweighs loading Numba.
    `pieces_ahead` counts this piece and those that are likely to follow it.
    """
    ahead = seconds * pieces_ahead
    _plain_seconds[kind] += seconds if _plain_seconds[kind] + ahead <= PATIENCE else ahead
    return _plain_seconds[kind] > PATIENCE and _numba_loads()


@cache
def _numba_loads() -> bool:
    try:
        import numba  # noqa: F401
    except ImportError:
        return False
    return True
