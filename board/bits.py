"""Sets of places as bit masks, for kernels: bit n stands for place n."""

from collections.abc import Callable
from typing import Any

from numba.core import types

from board.jit import inline, intrinsic


def _leading_zeros(_context: Any, _mask: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctlz(arguments[0], context.get_constant(types.boolean, False))

    return types.int64(types.int64), emit


def _population(_context: Any, _mask: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), emit


leading_zeros: Callable[[int], int] = intrinsic(_leading_zeros)
size: Callable[[int], int] = intrinsic(_population)


@inline
def highest(mask: int) -> int:
    """The highest place in the set, or -1 if it is empty."""
    return 63 - leading_zeros(mask)


@inline
def up_to(place: int) -> int:
    """The places from 0 to `place`, inclusive."""
    return (1 << (place + 1)) - 1
