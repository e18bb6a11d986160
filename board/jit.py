"""How Numba compiles and caches our kernels.

Kernels allocate nothing and check nothing: their callers own the buffers and validate.
"""

import hashlib
import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
import platformdirs
from numba import extending

OPTIONS: dict[str, Any] = {
    "_nrt": False,  # reference counting would dominate the small kernels
    "no_cfunc_wrapper": True,  # none is passed as a value, so that would only slow compiling
    "error_model": "numpy",  # a check for zero divisors blocks vectorising
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},  # these keep NaN detectable
}


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    config: Any = numba.config
    default = config.CACHE_DIR
    config.CACHE_DIR = cache_folder(function.__module__.partition(".")[0])
    try:
        return cast(F, numba.njit(nogil=True, cache=bool(config.CACHE_DIR), **OPTIONS)(function))
    finally:
        config.CACHE_DIR = default


def inline[F: Callable[..., Any]](function: F) -> F:
    """Compile a function into the kernels that call it. From Python it stays plain Python."""
    jitable: Any = extending.register_jitable
    return cast(F, jitable(forceinline=True, **OPTIONS)(function))


def intrinsic(generate: Callable[..., Any]) -> Any:
    """Define an operation, for kernels only, by the LLVM instructions that `generate` emits."""
    return extending.intrinsic(generate)


@cache
def cache_folder(package: str) -> str:
    """Name the cache by every kernel's source, since Numba misses edits to a callee.

    Returns "" where there is nowhere to write.
    """
    config: Any = numba.config
    digest = hashlib.sha256(repr((numba.__version__, config.BOUNDSCHECK)).encode())
    for name in sorted({"board", package}):
        for path in sorted(Path(sys.modules[name].__path__[0]).rglob("*.py")):
            source = path.read_bytes()
            if b"board.jit" in source:
                digest.update(source)
    root = config.CACHE_DIR or platformdirs.user_cache_dir("tdgammon")
    folder = Path(root, digest.hexdigest()[:16])
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return ""
    return str(folder) if os.access(folder, os.W_OK) else ""
