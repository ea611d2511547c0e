"""Compiling with Numba, cached on disk, and two machine instructions that it has no words for."""

from collections.abc import Callable
from pathlib import Path
from typing import Any
from zlib import crc32

from llvmlite import ir
from numba import extending, njit, types
from numba.core import cgutils

# Numba notices a change to a kernel's own file only; ours take in code from these files too.
_SOURCES = ("../../rule.py", "../r_elements.py", "jit.py")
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


@intrinsic
def lowest_one(typing: Any, word: Any) -> Any:
    """The place of the word's lowest 1."""
    return word(word), lambda context, builder, _, args: builder.cttz(args[0], cgutils.true_bit)


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Ask for the memory 8 KiB beyond array[index]. Past the array's end this does nothing."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        entry = builder.gep(context.make_array(array)(context, builder, args[0]).data, args[1:])
        soon, int32 = cgutils.pointer_add(builder, entry, 8192, cgutils.voidptr_t), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [soon.type, int32, int32, int32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [soon, int32(0), int32(3), int32(1)])

    return types.void(array, types.intp), generate
