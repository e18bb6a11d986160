"""GNU Backgammon as a player: a child process for each thread, asked over a loopback socket."""

import os
import shutil
import socket
import subprocess
import threading
import time
from contextlib import ExitStack, suppress
from io import BufferedRWPair

import numpy as np

from board.layout import BAR, MOVER, OFF, OPPONENT, Board, Boards, Ints
from board.moves import all_results
from board.notation import read_play
from board.position import Position
from tdgammon.engine.search import check_plies

_SECONDS = 120  # allowed for one exchange
_LOOPBACK = "127.0.0.1"


def find_gnubg() -> str | None:
    # Debian installs it outside many users' PATH.
    return shutil.which("gnubg", path=os.pathsep.join([*os.get_exec_path(), "/usr/games"]))


class Gnubg(ExitStack):
    """Plays cubeless, with gnubg's default move filters. Use it in a `with` block."""

    def __init__(self, plies: int = 0) -> None:
        super().__init__()
        self.plies = check_plies(plies)
        self.cost = 50 * int(12**plies)
        if not (program := find_gnubg()):
            raise ValueError("GNU Backgammon is not installed: no `gnubg` program is on the PATH")
        self._program, self._local = program, threading.local()

    def choose(self, boards: Boards, dice: Ints) -> Boards:
        results, starts = all_results(boards, dice)
        chosen = starts[:-1].copy()
        for row in np.flatnonzero(np.diff(starts) > 1):
            play = self._ask(_fibs_board(boards[row], *dice[row]))
            chosen[row] += _find(boards[row], play, results[starts[row] : starts[row + 1]])
        return results[chosen]

    def _ask(self, question: str) -> str:
        if not hasattr(self._local, "channel"):
            self._local.channel = self._start()
        channel: BufferedRWPair = self._local.channel
        with suppress(OSError):
            channel.write(question.encode() + b"\n")
            channel.flush()
            if answer := channel.readline():
                return answer.decode()
        raise ChildProcessError("gnubg stopped answering")

    def _start(self) -> BufferedRWPair:
        with socket.create_server((_LOOPBACK, 0)) as free:
            port = free.getsockname()[1]
        commands = [
            "set jacoby off",
            "set evaluation chequerplay evaluation cubeful off",
            f"set evaluation chequerplay evaluation plies {self.plies}",
            f"external {_LOOPBACK}:{port}",
        ]
        process = subprocess.Popen(
            [self._program, "-t", "-q", "-r"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,  # Ctrl-C is ours to handle
        )
        self.callback(process.wait)
        self.callback(process.kill)
        assert process.stdin
        with process.stdin:
            process.stdin.write("".join(f"{command}\n" for command in commands).encode())
        deadline = time.monotonic() + _SECONDS
        while process.poll() is None and time.monotonic() < deadline:
            with suppress(ConnectionRefusedError):
                connection = socket.create_connection((_LOOPBACK, port), _SECONDS)
                return self.enter_context(self.enter_context(connection).makefile("rwb"))
            time.sleep(0.02)
        raise ChildProcessError("gnubg did not start")


def _fibs_board(board: Board, die1: int, die2: int) -> str:
    """A money game with the cube centred, in which the positive checkers are to play."""
    mover, opponent = board.tolist()
    points = [mover[point] - opponent[BAR - point] for point in range(1, BAR)]
    layout = [-opponent[BAR], *points, mover[BAR]]
    turn, cube, sides = [1, die1, die2, die1, die2], [1, 1, 1, 0], [1, -1, 0, 25]
    fields = [0, 0, 0, *layout, *turn, *cube, *sides, mover[OFF], opponent[OFF], 0, 0, 0, 0, 0, 1]
    return "board:gnubg:tdgammon:" + ":".join(map(str, fields))


def _find(board: Board, play: str, results: Boards) -> int:
    """Which legal result gnubg's play leads to. It writes every stop."""
    expected = board[::-1].copy()
    for source, target, _ in read_play(play):
        expected[OPPONENT, source] -= 1
        expected[OPPONENT, target] += 1
        if target != OFF and expected[MOVER, BAR - target]:
            expected[MOVER, BAR - target] -= 1
            expected[MOVER, BAR] += 1
    same = (results == expected).all(axis=(1, 2))
    if not same.any():
        position = Position.from_board(board).id
        raise ChildProcessError(f"gnubg's play {play.strip()!r} is illegal in {position}")
    return int(same.argmax())
