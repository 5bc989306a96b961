"""Loading and storing evenly spaced rows of a [row, lane] array, in 32 bits or in 16.

A uint16 array holds bfloat16: the upper half of each float32. That keeps the whole range, which
regrets need, and whole numbers up to 256 exactly.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from hulhe.jit.simd import Row, Rows, RowsType
from hulhe.runtime.lanes import WIDTH

_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_WORDS, _HALVES = (ir.VectorType(ir.IntType(bits), WIDTH) for bits in (32, 16))
_HALF_BITS, _HALF_A_STEP = _WORDS([16] * WIDTH), _WORDS([0x8000] * WIDTH)


def _addresses(context: Any, builder: Any, kinds: Any, args: Any, count: int) -> list[Any]:
    array = context.make_array(kinds[0])(context, builder, args[0])
    first, step = (context.cast(builder, args[i], kinds[i], types.intp) for i in (1, 2))
    places = [builder.add(first, builder.mul(step, step.type(i))) for i in range(count)]
    for place in places if context.enable_boundscheck else ():
        cgutils.do_boundscheck(context, builder, place, builder.extract_value(array.shape, 0), 0)
    element = _HALVES if kinds[0].dtype == types.uint16 else _FLOATS
    start = builder.bitcast(array.data, element.as_pointer())
    return [builder.gep(start, [place]) for place in places]


def _load(_: Any, array: Any, first: Any, step: Any, count: Any) -> Any:
    """`load(array, first, step, count)`: a static number of rows, as float32."""

    def emit(context: Any, builder: Any, call: Any, args: Any) -> Any:
        addresses = _addresses(context, builder, call.args, args, count.value)
        loaded = [builder.load(address, align=2) for address in addresses]
        if array.dtype == types.uint16:
            words = [builder.shl(builder.zext(halves, _WORDS), _HALF_BITS) for halves in loaded]
            loaded = [builder.bitcast(bits, _FLOATS) for bits in words]
        return cgutils.pack_array(builder, loaded)

    return RowsType(count.value)(array, first, step, count), emit


def _store(_: Any, array: Any, first: Any, step: Any, value: Any) -> Any:
    """`store(array, first, step, rows)`: the reverse, rounding to the nearest."""

    def emit(context: Any, builder: Any, call: Any, args: Any) -> Any:
        for i, address in enumerate(_addresses(context, builder, call.args, args, value.count)):
            stored = builder.extract_value(args[3], i)
            if array.dtype == types.uint16:
                rounded = builder.add(builder.bitcast(stored, _WORDS), _HALF_A_STEP)
                stored = builder.trunc(builder.lshr(rounded, _HALF_BITS), _HALVES)
            builder.store(stored, address, align=2)
        return context.get_dummy_value()

    return types.none(array, first, step, value), emit


def _add_product(_: Any, array: Any, index: Any, factor: Any, value: Any) -> Any:
    """`add_product(array, index, row, rows)`: add `row * rows` to a run of float32 rows.

    It stores each row before it loads the next. Loading them all first would spill registers.
    """

    def emit(context: Any, builder: Any, call: Any, args: Any) -> Any:
        run = context.cast(builder, args[1], index, types.intp)
        place = args[0], builder.mul(run, run.type(value.count)), run.type(1)
        kinds, times = (
            (array, types.intp, types.intp),
            Row(builder, builder.extract_value(args[2], 0)),
        )
        for i, address in enumerate(_addresses(context, builder, kinds, place, value.count)):
            added = times * Row(builder, builder.extract_value(args[3], i))
            builder.store(
                (Row(builder, builder.load(address, align=4)) + added).value, address, align=4
            )
        return context.get_dummy_value()

    return types.none(array, index, factor, value), emit


def _fetch(_: Any, array: Any, first: Any, count: Any) -> Any:
    """`fetch(array, first, count)`: start bringing a static number of rows into the cache."""

    def emit(context: Any, builder: Any, call: Any, args: Any) -> Any:
        data = context.make_array(array)(context, builder, args[0]).data
        row_bytes, word = WIDTH * array.dtype.bitwidth // 8, ir.IntType(32)
        offset = builder.mul(args[1], args[1].type(row_bytes))
        start = builder.gep(builder.bitcast(data, cgutils.voidptr_t), [offset])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for byte in range(0, count.value * row_bytes, 64):
            builder.call(hint, [builder.gep(start, [word(byte)]), word(0), word(2), word(1)])
        return context.get_dummy_value()

    return types.none(array, types.intp, count), emit


def _number(_: Any, count: Any) -> Any:
    """`number(count)`: a static count, as an integer."""
    return types.intp(count), lambda context, *_: context.get_constant(types.intp, count.value)


number: Callable[..., int] = intrinsic(_number)
load: Callable[..., Rows] = intrinsic(_load)
store: Callable[..., None] = intrinsic(_store)
add_product: Callable[..., None] = intrinsic(_add_product)
fetch: Callable[..., None] = intrinsic(_fetch)
