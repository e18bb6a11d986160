"""Our search beside GNU Backgammon's, on one core: error rate and time for each decision."""

import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import typer

from board.position import Position
from tdgammon import Engine
from tdgammon.arena.decisions import Decisions
from tdgammon.arena.gnubg import Gnubg
from tdgammon.engine.playout import Player

DECISIONS = Path(__file__).with_name("decisions.jsonl")


def rate(name: str, player: Player, decisions: Decisions) -> float:
    player.choose(decisions.boards[:1], decisions.dice[:1])  # start-up is not timed
    start = time.perf_counter()
    result = decisions.rate(player)
    milliseconds = 1000 * (time.perf_counter() - start) / result.decisions
    print(f"{name:16} error rate {result}   {milliseconds:7.2f} ms a decision", flush=True)
    return milliseconds


def hint_times(engine: Engine, decisions: Decisions) -> list[float]:
    times = []
    for board, (die1, die2) in zip(decisions.boards[::20], decisions.dice[::20], strict=True):
        start = time.perf_counter()
        engine.hint(Position.from_board(board), (die1, die2))
        times.append(1000 * (time.perf_counter() - start))
    return times


def main(model: str = "deep", gnubg: bool = True) -> None:
    decisions = Decisions.load(DECISIONS)
    for plies in range(3):
        ours = rate(f"tdgammon {plies}-ply", Engine(model, plies), decisions)
        if gnubg and plies != 1:
            with ExitStack() as stack:
                theirs = rate(f"gnubg {plies}-ply", stack.enter_context(Gnubg(plies)), decisions)
            print(f"gnubg takes {theirs / ours:.1f} times as long")
    for plies in range(4):
        middle, slow = np.percentile(hint_times(Engine(model, plies), decisions), [50, 95])
        print(f"hint at {plies}-ply: median {middle:.1f} ms, 95th percentile {slow:.1f} ms")


if __name__ == "__main__":
    typer.run(main)
