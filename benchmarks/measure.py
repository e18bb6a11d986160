"""Time and memory of a child process."""

import os
import subprocess
import sys
import time
from typing import NamedTuple


class Measured(NamedTuple):
    seconds: float
    megabytes: float  # at the peak, of the largest process
    output: str


def python(*arguments: object, program: str = sys.executable, typed: str = "") -> Measured:
    start = time.perf_counter()
    command = [program, *map(str, arguments)]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        assert process.stdin
        assert process.stdout
        with process.stdin:
            process.stdin.write(typed)
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    per_megabyte = 2**20 if sys.platform == "darwin" else 2**10
    return Measured(time.perf_counter() - start, usage.ru_maxrss / per_megabyte, output)


def tdgammon(*arguments: object) -> Measured:
    return python("-m", "tdgammon", *arguments)
