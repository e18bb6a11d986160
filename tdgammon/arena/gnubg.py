"""GNU Backgammon as a player: a child process for each thread, asked over a loopback socket."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from io import BufferedRWPair
from pathlib import Path
from typing import Any

import numpy as np

from board.fibs import write_board
from board.layout import Board, Boards, Ints, turned
from board.match import Rules
from board.moves import all_results
from board.notation import read_play
from board.position import Position
from board.steps import take_step
from tdgammon.engine.playout import Mask
from tdgammon.engine.search import check_plies

_SECONDS = 120  # allowed for one exchange
_LOOPBACK = "127.0.0.1"


def find_gnubg() -> str | None:
    # Debian installs it outside many users' PATH.
    return shutil.which("gnubg", path=os.pathsep.join([*os.get_exec_path(), "/usr/games"]))


class Gnubg(ExitStack):
    """Plays with gnubg's default move filters. Use it in a `with` block."""

    def __init__(self, plies: int = 0, rules: Rules | None = None) -> None:
        super().__init__()
        self.plies, self.rules = check_plies(plies), rules
        self.cost = 50 * int(12**plies)
        self._program, self._local = _program(), threading.local()

    def choose(self, boards: Boards, dice: Ints) -> Boards:
        results, starts = all_results(boards, dice)
        chosen = starts[:-1].copy()
        for row in np.flatnonzero(np.diff(starts) > 1):
            play = self.ask(write_board(boards[row], *dice[row]))
            chosen[row] += _find(boards[row], play, results[starts[row] : starts[row + 1]])
        return results[chosen]

    def doubles(self, boards: Boards) -> Mask:
        return np.array(["double" in self.ask(write_board(board)) for board in boards], np.bool)

    def takes(self, boards: Boards) -> Mask:
        answers = (self.ask(write_board(board, doubled=True)) for board in boards)
        return np.array(["drop" not in answer for answer in answers], np.bool)

    def ask(self, question: str) -> str:
        """One exchange of gnubg's external protocol."""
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
            f"set jacoby {'on' if self.rules and self.rules.jacoby else 'off'}",
            "set beavers 0",
            f"set evaluation chequerplay evaluation cubeful {'on' if self.rules else 'off'}",
            f"set evaluation cubedecision evaluation plies {self.plies}",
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


def run_script(script: str, seconds: float = _SECONDS) -> list[Any]:
    """Run Python inside gnubg, if it was built with it. Returns what the script `report`s."""
    preamble = (
        "import gnubg, json, os, time\n"
        "report = lambda value: os.write(1, b'\\nreport ' + json.dumps(value).encode() + b'\\n')\n"
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "script.py")
        path.write_text(f"{preamble}{script}\nos._exit(0)\n")
        arguments = [_program(), "-t", "-q", "-r", "-p", str(path)]
        output = subprocess.check_output(arguments, stdin=subprocess.DEVNULL, timeout=seconds)
    return [json.loads(line[7:]) for line in output.splitlines() if line.startswith(b"report ")]


def _program() -> str:
    if not (program := find_gnubg()):
        raise ValueError("GNU Backgammon is not installed: no `gnubg` program is on the PATH")
    return program


def _find(board: Board, play: str, results: Boards) -> int:
    """Which legal result gnubg's play leads to. It writes every stop."""
    played = board.copy()
    for source, target, _ in read_play(play):
        take_step(played, source, target)
    same = (results == turned(played)).all(axis=(1, 2))
    if not same.any():
        position = Position.from_board(board).id
        raise ChildProcessError(f"gnubg's play {play.strip()!r} is illegal in {position}")
    return int(same.argmax())
