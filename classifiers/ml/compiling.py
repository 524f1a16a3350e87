"""Numba's side of `kernels`. It is imported when the first kernel is compiled."""

import functools
import threading
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from llvmlite import ir
from numba import njit
from numba.core import cgutils, types
from numba.extending import intrinsic, overload, register_jitable
from numba.typed import List

from classifiers.ml import kernels

OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract"},
    "no_cfunc_wrapper": True,
}
# Counting references to their arrays would dominate the helpers' time.
HELPER_OPTIONS: Any = {"_nrt": False, "forceinline": True}
KERNEL_FOLDERS = (".", "text", "ngram")
ROWS_AHEAD = 512
BYTE, WORD, INDEX = ir.IntType(8), ir.IntType(32), ir.IntType(64)

_lock = threading.Lock()


def compiled(function: Callable[..., Any]) -> Any:
    with _lock:
        while kernels.new_helpers:
            register_jitable(**HELPER_OPTIONS)(kernels.new_helpers.pop())
        while kernels.new_chains:
            register_jitable(inline="always")(kernels.new_chains.pop())
    # Numba names its cache after the function, and notices changes in that one file, but not in what it calls.
    function.__qualname__ = f"{function.__name__}_{_digest()}"
    try:
        return njit(cache=True, **OPTIONS)(function)
    except RuntimeError:  # Neither the package's folder nor the user's cache folder is writable.
        return njit(**OPTIONS)(function)


@functools.cache
def _digest() -> int:
    paths = sorted(path for folder in KERNEL_FOLDERS for path in (Path(__file__).parent / folder).glob("*.py"))
    return zlib.crc32(b"".join(path.read_bytes() for path in paths))


@kernels.kernel
def boxed(value: Any) -> Any:
    box = List()
    box.append(value)
    return box


@overload(kernels.sum_rows, jit_options=HELPER_OPTIONS, strict=False)
def _compiled_sum_rows(*_: Any) -> Any:
    instruction: Any = _sum_rows
    return lambda table, rows, shift, start, end, sums: instruction(table, rows, shift, start, end, sums)


@intrinsic
def _sum_rows(_: Any, table: Any, rows: Any, shift: Any, start: Any, end: Any, sums: Any) -> Any:
    return types.void(table, rows, types.intp, types.intp, types.intp, sums), _write_sum_rows


def _write_sum_rows(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    table, rows, sums = (context.make_array(signature.args[at])(context, builder, arguments[at]) for at in (0, 1, 5))
    shift, start, end = arguments[2:5]
    last = builder.sub(rows.nitems, INDEX(1))

    def row_at(index: Any, width: int) -> Any:
        row = builder.lshr(builder.zext(builder.load(builder.gep(rows.data, [index])), INDEX), shift)
        return builder.gep(table.data, [builder.mul(row, INDEX(width))])

    for width in kernels.ROW_WIDTHS:
        narrow, wide = ir.VectorType(BYTE, width), ir.VectorType(WORD, width)
        with builder.if_then(builder.icmp_signed("==", builder.extract_value(table.shape, 1), INDEX(width))):
            total = cgutils.alloca_once_value(builder, wide(None))
            with cgutils.for_range(builder, end, start=start) as loop:
                ahead = builder.add(loop.index, INDEX(ROWS_AHEAD))
                _prefetch(builder, row_at(builder.select(builder.icmp_signed("<", ahead, last), ahead, last), width))
                row = builder.load(builder.bitcast(row_at(loop.index, width), narrow.as_pointer()), align=1)
                builder.store(builder.add(builder.load(total), builder.sext(row, wide)), total)
            builder.store(builder.load(total), builder.bitcast(sums.data, wide.as_pointer()), align=4)


def _prefetch(builder: Any, address: Any) -> None:
    shape = ir.FunctionType(ir.VoidType(), [address.type, WORD, WORD, WORD])
    for_reading, in_every_cache, data = WORD(0), WORD(3), WORD(1)
    instruction = builder.module.declare_intrinsic("llvm.prefetch", [address.type], shape)
    builder.call(instruction, [address, for_reading, in_every_cache, data])
