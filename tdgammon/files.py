"""Files that are written whole or not at all, and read without unpickling."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

type Arrays = dict[str, NDArray[Any]]

MAX_BYTES = 2**34


def write_whole(path: Path, content: bytes) -> None:
    """Replace `path` in one step, so that a kill or a full disk leaves the old file."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)


def write_arrays(
    path: Path, kind: str, version: int, header: Mapping[str, Any], arrays: Arrays
) -> None:
    """Write safetensors, with a JSON header that names the file's kind and format version."""
    metadata = {"tdgammon": json.dumps({"kind": kind, "version": version, **header})}
    contiguous = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    write_whole(path, safetensors.numpy.save(contiguous, metadata))


def read_arrays(path: Path, kind: str, version: int) -> tuple[dict[str, Any], Arrays]:
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is too large: a {kind} file has at most 16 GiB")
    try:
        with safetensors.safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {}).get("tdgammon", "{}"))
            if not isinstance(header, dict) or header.get("kind") != kind:
                raise ValueError(f"{path} is a safetensors file, but not a tdgammon {kind}")
            check_version(path, header.get("version"), version)
            return header, {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (safetensors.SafetensorError, json.JSONDecodeError, TypeError) as error:
        raise ValueError(f"{path} is truncated, or is not a {kind} file ({error})") from None


def check_version(path: Path, found: object, known: int) -> None:
    if found != known:
        raise ValueError(
            f"{path} has format version {found}, but this release reads version {known}:"
            " upgrade tdgammon"
        )


def under(prefix: str, arrays: Arrays) -> Arrays:
    """The arrays whose names have the prefix, without it."""
    return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}
