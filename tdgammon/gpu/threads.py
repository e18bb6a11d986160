"""Our kernels on a GPU, compiled from the same source as for the CPU."""

import inspect
from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

from numba_cuda_mlir import cuda

from board import bits

BLOCK = 128
_INTRINSICS = {id(bits.leading_zeros): cuda.clz, id(bits.size): cuda.popc}


def launch(function: Callable[..., None], threads: int, *arguments: Any) -> None:
    """Run `function` on at least that many threads. It gets tensors as arrays."""
    translate(function, device=False)[threads // BLOCK + 1, BLOCK](*arguments)


@cache
def translate(function: Any, device: bool) -> Any:
    """The function for the GPU, calling the translations of those that it calls."""
    source = inspect.unwrap(function)
    names = dict(source.__globals__)
    for name in names.keys() & source.__code__.co_names:
        if id(names[name]) in _INTRINSICS:
            names[name] = _INTRINSICS[id(names[name])]
        elif inspect.isfunction(inspect.unwrap(names[name])):
            names[name] = translate(names[name], device=True)
    return cuda.jit(FunctionType(source.__code__, names), device=device)
