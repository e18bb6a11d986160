"""Sixteen floats as one value, for kernels.

Numba's own vectoriser spends more on setting up a loop than a row of 80 weights takes to add.
`Lanes` are LLVM vectors instead, which compile to the SIMD instructions of any processor. They
take + - * / with each other and with numbers. Rows must be padded to a multiple of LANES.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.datamodel import models
from numba.core.datamodel.registry import register_default
from numba.core.extending import overload
from numpy.typing import NDArray

from board.jit import inline, intrinsic
from board.layout import Floats

type Lanes = Floats  # how they behave, for the type checker

LANES = 16
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_HALVES = ir.VectorType(ir.HalfType(), LANES)
_INTS = ir.VectorType(ir.IntType(32), LANES)


def padded(width: int) -> int:
    return math.ceil(width / LANES) * LANES


def aligned_zeros(*shape: int, dtype: type = np.float32) -> NDArray[Any]:
    """Zeros that start on a cache line, so that no load straddles two."""
    block: NDArray[Any] = np.zeros(math.prod(shape) + 64, dtype)
    start = -block.ctypes.data % 64 // block.itemsize
    return block[start : start + math.prod(shape)].reshape(shape)


class _LanesType(types.Type):
    pass


_lanes = _LanesType("Lanes")


@register_default(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)  # type: ignore[no-untyped-call]


def _operation(name: str, result: Any, emit: Callable[..., Any]) -> Any:
    """An intrinsic whose `emit(builder, *operands)` gets arrays as pointers, floats as lanes."""

    def operand(context: Any, builder: Any, kind: Any, value: Any) -> Any:
        if isinstance(kind, types.Array):
            return context.make_array(kind)(context, builder, value).data
        if isinstance(kind, types.Float):
            value = context.cast(builder, value, kind, types.float32)
            first = builder.insert_element(_FLOATS(None), value, ir.IntType(32)(0))
            return builder.shuffle_vector(first, first, _INTS(None))
        return value

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pairs = zip(signature.args[0], cgutils.unpack_tuple(builder, arguments[0]), strict=True)
        value = emit(builder, *(operand(context, builder, *pair) for pair in pairs))
        return context.get_dummy_value() if result is types.none else value

    def typer(_context: Any, *operands: Any) -> Any:
        return result(types.StarArgTuple.from_types(operands)), generate

    typer.__name__ = name
    return intrinsic(typer)


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v16f32")
    return builder.call(function, arguments, fastmath=("reassoc", "nsz"))


def _address(builder: Any, row: Any, start: Any, lanes: Any = _FLOATS) -> Any:
    return builder.bitcast(builder.gep(row, [start]), lanes.as_pointer())


def _load(builder: Any, row: Any, start: Any) -> Any:
    """Numba has no float16, so a row of them comes as uint16."""
    if row.type.pointee == ir.IntType(16):
        halves = builder.load(_address(builder, row, start, _HALVES), align=2)
        return builder.fpext(halves, _FLOATS)
    return builder.load(_address(builder, row, start), align=4)


def _power_of_two(builder: Any, exponent: Any) -> Any:
    biased = builder.add(builder.fptosi(exponent, _INTS), _INTS([127] * LANES))
    return builder.bitcast(builder.shl(biased, _INTS([23] * LANES)), _FLOATS)


load: Callable[[Floats, int], Lanes] = _operation("load", _lanes, _load)
store: Callable[[Floats, int, Lanes], None] = _operation(
    "store", types.none, lambda b, row, start, x: b.store(x, _address(b, row, start), align=4)
)
spread: Callable[[float], Lanes] = _operation("spread", _lanes, lambda _, x: x)
total: Callable[[Lanes], np.float32] = _operation(
    "total",
    types.float32,
    lambda b, x: _call(b, "vector.reduce.fadd", ir.FloatType(), ir.FloatType()(0), x),
)
where_above: Callable[[Lanes, float, Lanes | float, Lanes | float], Lanes] = _operation(
    "where_above", _lanes, lambda b, x, y, yes, no: b.select(b.fcmp_ordered(">", x, y), yes, no)
)
_round: Callable[[Lanes], Lanes] = _operation(
    "round", _lanes, lambda b, x: _call(b, "rint", _FLOATS, x)
)
_exp2_whole: Callable[[Lanes], Lanes] = _operation("exp2_whole", _lanes, _power_of_two)


def _define(operators: tuple[Any, Any], name: str) -> None:
    compute = _operation(name, _lanes, lambda b, x, y: getattr(b, name)(x, y, flags=["contract"]))

    def implement(x: Any, y: Any) -> Any:
        def apply(x: Any, y: Any) -> Any:
            return compute(x, y)

        takes = all(kind is _lanes or isinstance(kind, types.Float) for kind in (x, y))
        return apply if takes and _lanes in (x, y) else None

    for symbol in operators:
        overload(symbol, jit_options={"forceinline": True})(implement)


_define((operator.add, operator.iadd), "fadd")
_define((operator.sub, operator.isub), "fsub")
_define((operator.mul, operator.imul), "fmul")
_define((operator.truediv, operator.itruediv), "fdiv")

_LOG2_E = math.log2(math.e)
_C1, _C2, _C3, _C4, _C5 = (math.log(2) ** n / math.factorial(n) for n in range(1, 6))


@inline
def sigmoid(x: Lanes) -> Lanes:
    """The logistic function within 1e-6. It saturates exactly, which keeps denormals away."""
    power = x * _LOG2_E
    power = where_above(power, 30.0, 30.0, where_above(power, -30.0, power, -30.0))
    whole = _round(power)
    f = power - whole  # 2 ** f by its Taylor series, as |f| <= 1/2
    exp = _exp2_whole(whole) * (1.0 + f * (_C1 + f * (_C2 + f * (_C3 + f * (_C4 + f * _C5)))))
    result: NDArray[Any] = 1.0 - 1.0 / (1.0 + exp)
    return result


@inline
def relu(x: Lanes) -> Lanes:
    return where_above(x, 0.0, x, 0.0)
