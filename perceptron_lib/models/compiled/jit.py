"""Compiling with Numba, cached on disk."""

from collections.abc import Callable
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from numba import extending, njit

# Numba notices a change to a kernel's own file only; ours take in code from these files too.
_SOURCES = ("../../neuron.py", "../../rule.py", "../../sar.py", "jit.py", "vectors.py")
_VERSION = crc32(b"".join((Path(__file__).parent / name).read_bytes() for name in _SOURCES))

# For code that allocates nothing: counting references to arrays would double a tick's time.
BARE: Any = {"_nrt": False, "forceinline": True}

# Numba's own annotations count the typing context among an intrinsic's arguments.
intrinsic: Callable[[Callable[..., Any]], Any] = extending.intrinsic


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first call. The cache lies beside the source, or else in the user's own cache."""
    function.__qualname__ += f"_{_VERSION:08x}"
    try:
        return njit(nogil=True, cache=True)(function)
    except RuntimeError:  # neither place can be written
        return njit(nogil=True)(function)


@extending.register_jitable
def aligned(count: int, dtype: Any) -> Any:
    """An array, not yet filled, that starts where a cache line does."""
    memory = np.empty(count + 64, dtype)
    skip = (64 - np.intp(memory.ctypes.data) % 64) // memory.itemsize
    return memory[skip : skip + count]
