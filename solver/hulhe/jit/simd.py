"""SIMD values for kernels, as portable LLVM vectors.

A *row* is WIDTH float32 lanes. A value holds one row or several, in registers. Arithmetic is
lane by lane, and one row broadcasts against many. Arrays must be C-contiguous float32 with a
last axis of WIDTH, or else come from `kernel_view`. Indices are checked only under
`NUMBA_BOUNDSCHECK=1`.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce, wraps
from inspect import signature
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from hulhe.jit.static import StaticType
from hulhe.runtime.arrays import Array
from hulhe.runtime.lanes import WIDTH

#: In a kernel, rows in registers. In an `unrolled` formula, a list of rows or of arrays.
Rows: TypeAlias = Any


_ROW = ir.VectorType(ir.FloatType(), WIDTH)
_I32 = ir.IntType(32)


class RowsType(types.Type):
    def __init__(self, count: int) -> None:
        self.count = count
        super().__init__(f"rows{count}")


@register_model(RowsType)
class _RowsModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: RowsType) -> None:
        super().__init__(manager, kind, ir.ArrayType(_ROW, kind.count))


def kernel_view(array: Array, lanes: int) -> Array:
    """A float32 array of rows as kernels take it, where a row has WIDTH `lanes` or half as many.

    A half row fills both halves of a register. A kernel's types have no shapes, so the array is
    marked by a view as int32. A kernel may copy its single numbers, but not compute with them.
    """
    return array if lanes == WIDTH else array.view(np.int32)


def _stored_row(array: Any) -> Any:
    return ir.VectorType(ir.FloatType(), WIDTH // 2) if array.dtype == types.int32 else _ROW


def _resized(builder: Any, vector: Any, lanes: int) -> Any:
    if vector.type.count == lanes:
        return vector
    picks = ir.VectorType(_I32, lanes)([lane % vector.type.count for lane in range(lanes)])
    return builder.shuffle_vector(vector, vector, picks)


def _load_row(builder: Any, address: Any, i: int = 0) -> Any:
    return _resized(builder, builder.load(builder.gep(address, [_I32(i)]), align=4), WIDTH)


def _store_row(builder: Any, vector: Any, address: Any, i: int) -> None:
    stored = _resized(builder, vector, address.type.pointee.count)
    builder.store(stored, builder.gep(address, [_I32(i)]), align=4)


def _unpack(builder: Any, rows: Any) -> list[Any]:
    return [builder.extract_value(rows, i) for i in range(rows.type.count)]


def _address(context: Any, builder: Any, kinds: Any, args: Any, rows: int) -> Any:
    """A pointer to the first row under a leading index, which is an integer or a tuple.

    An index on the axis of rows counts runs of `rows` rows, so that the stride is a constant.
    """
    array = context.make_array(kinds[0])(context, builder, args[0])
    if isinstance(kinds[1], types.BaseTuple):
        pairs = list(zip(cgutils.unpack_tuple(builder, args[1]), kinds[1], strict=True))
    else:
        pairs = [(args[1], kinds[1])]
    index = [context.cast(builder, value, kind, types.intp) for value, kind in pairs]
    offset = context.get_constant(types.intp, 0)
    sizes = cgutils.unpack_tuple(builder, array.shape)[:-1]
    for axis, size in enumerate(sizes):
        position = index[axis] if axis < len(index) else offset.type(0)
        run = rows if axis == len(sizes) - 1 else 1
        position = builder.mul(position, offset.type(run))
        if context.enable_boundscheck:
            last = builder.add(position, offset.type(run - 1))
            cgutils.do_boundscheck(context, builder, position, size, axis)
            cgutils.do_boundscheck(context, builder, last, size, axis)
        offset = builder.add(builder.mul(offset, size), position)
    return builder.gep(builder.bitcast(array.data, _stored_row(kinds[0]).as_pointer()), [offset])


def _load(builder: Any, address: Any, count: int) -> Any:
    return cgutils.pack_array(builder, [_load_row(builder, address, i) for i in range(count)])


def _row(_: Any, array: Any, index: Any) -> Any:
    """`row(array, index)`: load one row."""

    def emit(context: Any, builder: Any, call: Any, args: Any) -> Any:
        return _load(builder, _address(context, builder, call.args, args, 1), 1)

    return RowsType(1)(array, index), emit


def _rows(_: Any, array: Any, index: Any, count: Any) -> Any:
    """`rows(array, index, count)`: load a static number of consecutive rows."""

    def emit(context: Any, builder: Any, call: Any, args: Any) -> Any:
        return _load(builder, _address(context, builder, call.args, args, count.value), count.value)

    return RowsType(count.value)(array, index, count), emit


def _rows_across(_: Any, array: Any, firsts: Any, second: Any, count: Any) -> Any:
    """`rows_across(array, firsts, second, count)`: load each `array[firsts[i], second]`."""

    def emit(context: Any, builder: Any, call: Any, args: Any) -> Any:
        listed = context.make_array(firsts)(context, builder, args[1]).data
        pair = types.Tuple([firsts.dtype, second])
        loaded = []
        for i in range(count.value):
            first = builder.load(builder.gep(listed, [_I32(i)]))
            index = context.make_tuple(builder, pair, [first, args[2]])
            address = _address(context, builder, (array, pair), (args[0], index), 1)
            loaded.append(_load_row(builder, address))
        return cgutils.pack_array(builder, loaded)

    return RowsType(count.value)(array, firsts, second, count), emit


def _put(_: Any, array: Any, index: Any, value: Any) -> Any:
    """`put(array, index, value)`: store rows."""

    def emit(context: Any, builder: Any, call: Any, args: Any) -> Any:
        address = _address(context, builder, call.args, args, value.count)
        for i, vector in enumerate(_unpack(builder, args[2])):
            _store_row(builder, vector, address, i)
        return context.get_dummy_value()

    return types.none(array, index, value), emit


def _add_products(
    _: Any, array: Any, index: Any, x: Any, held: Any, y: Any, other: Any, at: Any
) -> Any:
    """`add_products(array, index, x, held, y, other, at)`: add `x * held + y * other[at]`.

    It stores each row before it loads the next. Loading them all first would spill registers.
    """

    def emit(context: Any, builder: Any, call: Any, args: Any) -> Any:
        target = _address(context, builder, call.args, args, held.count)
        source = _address(context, builder, call.args[5:], args[5:], held.count)
        first, second = (Row(builder, _unpack(builder, args[i])[0]) for i in (2, 4))
        for i, vector in enumerate(_unpack(builder, args[3])):
            old, read = (Row(builder, _load_row(builder, start, i)) for start in (target, source))
            total = old + first * Row(builder, vector) + second * read
            _store_row(builder, total.value, target, i)
        return context.get_dummy_value()

    return types.none(array, index, x, held, y, other, at), emit


def _prefetch(_: Any, array: Any, index: Any, count: Any) -> Any:
    """`prefetch(array, index, count)`: start bringing rows into the cache."""

    def emit(context: Any, builder: Any, call: Any, args: Any) -> Any:
        address = _address(context, builder, call.args, args, 1)
        start = builder.bitcast(address, cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _I32, _I32, _I32])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for byte in range(0, count.value * _stored_row(array).count * 4 + 1, 64):
            builder.call(hint, [builder.gep(start, [_I32(byte)]), _I32(0), _I32(2), _I32(1)])
        return context.get_dummy_value()

    return types.none(array, index, count), emit


def _splat(_: Any, number: Any) -> Any:
    """`splat(number)`: one row with the number in every lane."""

    def emit(context: Any, builder: Any, call: Any, args: Any) -> Any:
        scalar = context.cast(builder, args[0], call.args[0], types.float32)
        first = builder.insert_element(_ROW(ir.Undefined), scalar, _I32(0))
        zeros = ir.VectorType(_I32, WIDTH)([0] * WIDTH)
        return cgutils.pack_array(builder, [builder.shuffle_vector(first, first, zeros)])

    return RowsType(1)(number), emit


def _zeros(_: Any, count: Any) -> Any:
    """`zeros(count)`: a static number of rows of zeros."""

    def emit(_context: Any, builder: Any, *_: Any) -> Any:
        return cgutils.pack_array(builder, [_ROW([0.0] * WIDTH)] * count.value)

    return RowsType(count.value)(count), emit


def _lowest(_: Any, value: Any) -> Any:
    """`lowest(rows)`: the least number in any lane of any row. There must be no NaN."""

    def emit(_context: Any, builder: Any, _call: Any, args: Any) -> Any:
        def smaller(left: Any, right: Any) -> Any:
            return builder.select(builder.fcmp_ordered("<", left, right), left, right)

        least, gap = reduce(smaller, _unpack(builder, args[0])), WIDTH // 2
        while gap:
            swap = ir.VectorType(_I32, WIDTH)([lane ^ gap for lane in range(WIDTH)])
            least, gap = smaller(least, builder.shuffle_vector(least, least, swap)), gap // 2
        return builder.extract_element(least, _I32(0))

    return types.float32(value), emit


_Intrinsic: TypeAlias = Callable[..., Rows]
row: _Intrinsic = intrinsic(_row)
rows: _Intrinsic = intrinsic(_rows)
rows_across: _Intrinsic = intrinsic(_rows_across)
put: _Intrinsic = intrinsic(_put)
add_products: _Intrinsic = intrinsic(_add_products)
prefetch: _Intrinsic = intrinsic(_prefetch)
splat: _Intrinsic = intrinsic(_splat)
zeros: _Intrinsic = intrinsic(_zeros)
lowest: _Intrinsic = intrinsic(_lowest)


@dataclass(frozen=True)
class Row:
    """A row inside an `unrolled` formula: each operation on it emits one instruction.

    Without a builder it emits nothing, which is how a formula's result is typed.
    """

    builder: Any = None
    value: Any = None

    def _of(self, other: "Row | float") -> Any:
        return other.value if isinstance(other, Row) else _ROW([float(other)] * WIDTH)

    def _apply(self, name: str, left: "Row | float", right: "Row | float") -> "Row":
        if self.builder is None:
            return self
        emit = getattr(self.builder, name)
        return Row(self.builder, emit(self._of(left), self._of(right), flags=("contract",)))

    def __add__(self, other: "Row | float") -> "Row":
        return self if other == 0 else self._apply("fadd", self, other)

    def __sub__(self, other: "Row | float") -> "Row":
        return self if other == 0 else self._apply("fsub", self, other)

    def __rsub__(self, other: float) -> "Row":
        return self._apply("fsub", other, self)

    def __mul__(self, other: "Row | float") -> "Row":
        return self if other == 1 else self._apply("fmul", self, other)

    def __rtruediv__(self, other: float) -> "Row":
        return self._apply("fdiv", other, self)

    __radd__, __rmul__ = __add__, __mul__

    def if_above(self, bound: "Row | float", then: "Row | float", other: "Row | float") -> "Row":
        """`then` in the lanes where this row is above `bound`, and `other` in the rest."""
        if self.builder is None:
            return self
        above = self.builder.fcmp_ordered(">", self.value, self._of(bound))
        return Row(self.builder, self.builder.select(above, self._of(then), self._of(other)))

    def shuffled(self, other: "Row", lanes: list[int]) -> "Row":
        """Some lanes of this row and `other`, whose lanes are numbered from WIDTH."""
        if self.builder is None:
            return self
        picks = ir.VectorType(_I32, WIDTH)(lanes)
        return Row(self.builder, self.builder.shuffle_vector(self.value, other.value, picks))

    def floor(self) -> "Row":
        """Each lane's whole part. No lane may be negative, or past 2**31."""
        if self.builder is None:
            return self
        whole = self.builder.fptosi(self.value, ir.VectorType(_I32, WIDTH))
        return Row(self.builder, self.builder.sitofp(whole, _ROW))

    def larger(self, other: "Row | float") -> "Row":
        """The maximum in each lane."""
        return self.if_above(other, self, other)


def unrolled(formula: Callable[..., Any]) -> _Intrinsic:
    """Let kernels call a plain Python formula, which is run once, at compile time.

    A static argument arrives as its Python value, and rows arrive as a list of `Row`. The
    formula returns such a list, or a tuple of them. Its loops leave straight-line vector code.
    """

    def trace(builder: Any, kinds: Any, args: Any) -> Any:
        def argument(kind: Any, value: Any) -> Any:
            if isinstance(kind, StaticType):
                return kind.value
            if builder is None:
                return [Row()] * kind.count
            return [Row(builder, vector) for vector in _unpack(builder, value)]

        return formula(*map(argument, kinds, args))

    def emit(context: Any, builder: Any, call: Any, args: Any) -> Any:
        def pack(result: list[Any]) -> Any:
            return cgutils.pack_array(builder, [Row(builder)._of(vector) for vector in result])

        result = trace(builder, call.args, args)
        if isinstance(result, tuple):
            return context.make_tuple(builder, call.return_type, [pack(part) for part in result])
        return pack(result)

    @wraps(formula)
    def typer(_: Any, *kinds: Any) -> Any:
        result = trace(None, kinds, kinds)
        if isinstance(result, tuple):
            return types.Tuple([RowsType(len(part)) for part in result])(*kinds), emit
        return RowsType(len(result))(*kinds), emit

    # Numba reads the arguments from the signature, and expects its typing context first.
    own = signature(formula)
    context = next(iter(signature(_row).parameters.values()))
    typer.__signature__ = own.replace(parameters=[context, *own.parameters.values()])  # type: ignore[attr-defined]
    compiled: _Intrinsic = intrinsic(typer)
    return compiled


def _bind(symbol: Callable[[Any, Any], Any]) -> None:
    """Give rows an arithmetic operator."""

    def typer(left: Any, right: Any) -> Any:
        if isinstance(left, RowsType) and isinstance(right, RowsType):
            return RowsType(max(left.count, right.count))
        return None

    def emit(_: Any, builder: Any, call: Any, args: Any) -> Any:
        count = call.return_type.count
        left, right = (_unpack(builder, arg) * (count // arg.type.count) for arg in args)
        pairs = zip(left, right, strict=True)
        results = [symbol(Row(builder, a), Row(builder, b)).value for a, b in pairs]
        return cgutils.pack_array(builder, results)

    type_callable(symbol)(lambda _: typer)
    lower_builtin(symbol, RowsType, RowsType)(emit)


for _symbol in (operator.add, operator.sub, operator.mul):
    _bind(_symbol)
