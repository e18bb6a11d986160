"""Our rollout beside GNU Backgammon's: the time to reach a given interval, on one core.

Both are cubeless and 0-ply, are adjusted for luck, and play to the end.
"""

import os
import pty
import re
import subprocess
import tempfile
import time
from contextlib import suppress

from board.position import Position
from tdgammon import Engine
from tdgammon.arena.gnubg import find_gnubg
from tdgammon.engine.rollout import position_lines, roll_out

POSITIONS = "4HPwATDgc/ABMA", "mM+JAUis3ZABMA", "jOfBAUho5+BBEA"
TRIALS = 216


def ours(text: str) -> tuple[float, float]:
    """Seconds, and the standard error."""
    position, engine = Position.from_id(text), Engine(plies=0)
    list(roll_out(engine, position.board, position_lines(position), 2))
    start = time.perf_counter()
    *_, (estimate,) = roll_out(engine, position.board, position_lines(position), TRIALS)
    return time.perf_counter() - start, estimate.margin / 1.97


def theirs(text: str) -> tuple[float, float]:
    settings = "cubeful off", "varredn on", "truncation enable off", f"trials {TRIALS}"
    commands = [
        *("set player 0 human", "set jacoby off", f"set gnubgid {text}:cAkAAAAAAAAE"),
        *(f"set rollout {setting}" for setting in settings),
        *("set rollout chequerplay plies 0", "set rollout chequerplay cubeful off", "rollout"),
    ]
    with tempfile.NamedTemporaryFile("w") as file:
        print(*commands, sep="\n", file=file, flush=True)
        screen, terminal = pty.openpty()  # gnubg prints a rollout's results only to a terminal
        start, output = time.perf_counter(), b""
        arguments = [str(find_gnubg()), "-t", "-q", "-r", "-c", file.name]
        with subprocess.Popen(arguments, stdin=terminal, stdout=terminal), suppress(OSError):
            os.close(terminal)
            while chunk := os.read(screen, 4096):
                output += chunk
    errors = re.findall(rb"\[[\d. -]+CL\s+([\d.]+)", output)
    return time.perf_counter() - start, float(errors[-1])


if __name__ == "__main__":
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    for text in POSITIONS:
        (seconds, error), (their_seconds, their_error) = ours(text), theirs(text)
        ratio = their_seconds * their_error**2 / (seconds * error**2)
        print(
            f"{text}: ±{error:.4f} in {seconds:.1f} s, gnubg ±{their_error:.4f} in"
            f" {their_seconds:.1f} s: it takes {ratio:.1f} times as long to the same interval"
        )
