"""The few machine instructions that Numba has no words for, written as LLVM code."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from .jit import intrinsic

INT32 = ir.IntType(32)


def arrays(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    """An intrinsic's arguments, with the arrays opened up: .data, .nitems, .strides."""
    return [
        context.make_array(kind)(context, builder, value)
        if isinstance(kind, types.Array)
        else value
        for kind, value in zip(signature.args, args, strict=True)
    ]


def call(builder: Any, name: str, result: Any, *values: Any, **flags: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values, **flags)


def vector_at(builder: Any, array: Any, index: Any, kind: Any) -> Any:
    """The address of the vector that starts at this entry of the array."""
    return builder.bitcast(builder.gep(array.data, [index]), kind.as_pointer())


def prefetch(builder: Any, array: Any, index: Any) -> None:
    """Ask for the memory 8 KiB further on. Past the end of the array this does nothing."""
    soon = cgutils.pointer_add(builder, builder.gep(array.data, [index]), 8192, cgutils.voidptr_t)
    call(builder, "llvm.prefetch.p0", ir.VoidType(), soon, INT32(0), INT32(3), INT32(1))


@intrinsic
def count_ones(typing: Any, word: Any) -> Any:
    return types.uint64(types.uint64), lambda context, builder, _, args: builder.ctpop(args[0])


@intrinsic
def lowest_one(typing: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)  # 64 if there is none

    return types.uint64(types.uint64), generate


@intrinsic
def address(typing: Any, array: Any) -> Any:
    return types.CPointer(array.dtype)(array), lambda *code: arrays(*code)[0].data
