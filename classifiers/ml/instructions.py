"""The compiled forms of `borrowed`, `lowest_bit` and `sum_rows`, which Python cannot express."""

from typing import Any, cast

from llvmlite import ir
from numba.core import cgutils, types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic, overload

from classifiers.ml import kernels

BYTE, WORD, INDEX = ir.IntType(8), ir.IntType(32), ir.IntType(64)


def register() -> None:
    borrowed, lowest_bit, sum_rows = cast(Any, (_borrowed, trailing_zeros, _sum_rows))
    # Numba wants a Python function around each intrinsic.
    forms: dict[Any, Any] = {
        kernels.borrowed: lambda value: borrowed(value),
        kernels.lowest_bit: lambda bits: lowest_bit(bits),
        kernels.sum_rows: lambda table, rows, coming, shift, sums: sum_rows(table, rows, coming, shift, sums),
    }
    for function, form in forms.items():
        overload(function, inline="always", strict=False)(lambda *_, form=form: form)


@intrinsic
def _borrowed(_: Any, value: Any) -> Any:
    return value(value), lambda context, builder, _, arguments: _without_owners(context, builder, value, arguments[0])


def _without_owners(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.Array):
        array = context.make_array(kind)(context, builder, value)
        array.meminfo = cgutils.get_null_value(array.meminfo.type)
        return array._getvalue()
    if isinstance(kind, types.BaseTuple):
        parts = zip(cast(Any, kind), cgutils.unpack_tuple(builder, value), strict=True)
        return context.make_tuple(builder, kind, [_without_owners(context, builder, *part) for part in parts])
    return value


@intrinsic
def _sum_rows(_: Any, table: Any, rows: Any, coming: Any, shift: Any, sums: Any) -> Any:
    return types.void(table, rows, coming, types.intp, sums), _write_sum_rows


def _write_sum_rows(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    table, rows, coming, sums = (
        context.make_array(signature.args[at])(context, builder, arguments[at]) for at in (0, 1, 2, 4)
    )

    def row_at(numbers: Any, index: Any, width: int) -> Any:
        row = builder.lshr(builder.zext(builder.load(builder.gep(numbers.data, [index])), INDEX), arguments[3])
        return builder.gep(table.data, [builder.mul(row, INDEX(width))])

    for width in kernels.ROW_WIDTHS:
        narrow, wide = ir.VectorType(BYTE, width), ir.VectorType(WORD, width)
        with builder.if_then(builder.icmp_signed("==", builder.extract_value(table.shape, 1), INDEX(width))):
            total = cgutils.alloca_once_value(builder, wide(None))
            with cgutils.for_range(builder, rows.nitems) as loop:
                _prefetch(builder, row_at(coming, loop.index, width))
                row = builder.load(builder.bitcast(row_at(rows, loop.index, width), narrow.as_pointer()), align=1)
                builder.store(builder.add(builder.load(total), builder.sext(row, wide)), total)
            builder.store(builder.load(total), builder.bitcast(sums.data, wide.as_pointer()), align=4)


def _prefetch(builder: Any, address: Any) -> None:
    shape = ir.FunctionType(ir.VoidType(), [address.type, WORD, WORD, WORD])
    for_reading, in_every_cache, data = WORD(0), WORD(3), WORD(1)
    instruction = builder.module.declare_intrinsic("llvm.prefetch", [address.type], shape)
    builder.call(instruction, [address, for_reading, in_every_cache, data])
