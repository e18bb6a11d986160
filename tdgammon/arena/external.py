"""The engine as GNU Backgammon's external player: gnubg connects, and asks a line at a time."""

import socketserver
from collections.abc import Callable

from board.fibs import read_board
from board.match import Cube
from board.position import Play
from tdgammon.engine.engine import Engine

MAX_LINE = 1024


def answer(engine: Engine, question: str) -> str:
    match engine.act(read_board(question)):
        case Play(steps):
            return " ".join(f"{step.source}/{step.target}" for step in steps)
        case Cube.PASS:
            return "drop"
        case Cube() as action:
            return str(action.value)
    return "roll"


def listen(engine: Engine, port: int, complain: Callable[[str], object]) -> socketserver.TCPServer:
    """On loopback only. A bad question ends its connection, as a bad answer can crash gnubg."""

    class Handler(socketserver.StreamRequestHandler):
        disable_nagle_algorithm = True

        def handle(self) -> None:
            try:
                while line := self.rfile.readline(MAX_LINE):
                    if question := line.decode().strip("\0 \r\n"):
                        self.wfile.write(answer(engine, question).encode() + b"\n")
            except (ValueError, ConnectionError) as error:
                complain(f"Closed a connection: {error}.")

    class Server(socketserver.ThreadingTCPServer):
        allow_reuse_address = daemon_threads = True

    return Server(("127.0.0.1", port), Handler)
