"""Our kernels on a GPU, compiled from the same source as for the CPU.

The GPU's compiler differs from Numba's in ways that the shared functions must allow for. Its `len`
counts every element, not the rows; an even `size` is false; `x in (a, b)` leaks memory; and a bool
cannot be shifted. After a change to them, or to it, run `tests/test_gpu.py` on a GPU.
"""

import inspect
import warnings
from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

from numba_cuda_mlir import cuda
from numba_cuda_mlir.numba_cuda.core.errors import NumbaPerformanceWarning

from board import bits

BLOCK = 128
_INTRINSICS = {id(bits.leading_zeros): cuda.clz, id(bits.size): cuda.popc}

warnings.filterwarnings("ignore", "Grid size", NumbaPerformanceWarning)  # a few launches are small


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
