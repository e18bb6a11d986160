"""Random games on one core beside OpenSpiel's, and our legal results against its own.

Give the Python of an environment that has `open_spiel`, which needs Python 3.14.
"""

import subprocess
import time
from pathlib import Path

import numpy as np
import typer
from measure import python

from board.layout import COLOUR, START
from board.moves import all_results
from tdgammon import Batch
from tdgammon.env import Backgammon

PEER = Path(__file__).with_name("openspiel_peer.py")


def batch_speed(size: int, games: int, encoded: bool = False) -> float:
    batch, generator, ended = Batch(size), np.random.default_rng(0), 0
    batch.afterstates()
    batch.step(0 * batch.counts)  # start-up is not timed
    start = time.perf_counter()
    while ended < games:
        if encoded:
            batch.afterstates()
        ended += int(np.count_nonzero(batch.step(generator.integers(batch.counts))))
    return ended / (time.perf_counter() - start)


def env_speed(games: int) -> float:
    env, generator = Backgammon(opponent=None), np.random.default_rng(0)
    env.reset(seed=0)
    start = time.perf_counter()
    for _ in range(games):
        info, over = env.reset()[1], False
        while not over:
            (legal,) = info["action_mask"].nonzero()
            *_, over, _, info = env.step(legal[int(generator.random() * len(legal))])
    return games / (time.perf_counter() - start)


def disagreements(peer_python: str, positions: int) -> int:
    board, wrong, seen = START.copy(), 0, 0
    arguments = [peer_python, str(PEER), "results", str(positions)]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as peer:
        for line in peer.stdout or ():
            die1, die2, sides, *theirs = line.split()
            board[:, :COLOUR] = np.frombuffer(bytes.fromhex(sides), np.int8).reshape(2, COLOUR)
            ours, _ = all_results(board[np.newaxis], np.array([[int(die1), int(die2)]]))
            seen += 1
            if {result[::-1, :COLOUR].tobytes().hex() for result in ours} != set(theirs):
                wrong += 1
                print(f"They differ: {sides} with {die1}{die2}")
    assert seen == positions
    return wrong


def main(peer_python: str, speed: bool = True, positions: int = 100_000) -> None:
    if speed:
        peer = float(python(PEER, "speed", 2000, program=peer_python).output)
        print(f"{'OpenSpiel':32}{peer:8,.0f} games/s")
        for name, ours in {
            "Batch(4096)": batch_speed(4096, 100_000),
            "Batch(40960)": batch_speed(40960, 300_000),
            "Batch(64)": batch_speed(64, 20_000),
            "Batch(1024), with afterstates": batch_speed(1024, 6000, encoded=True),
            "Gymnasium, in self-play": env_speed(1000),
        }.items():
            print(f"{name:32}{ours:8,.0f} games/s, {ours / peer:.1f} times the peer")
    if positions:
        print(f"{disagreements(peer_python, positions)} of {positions:,} positions differ")


if __name__ == "__main__":
    typer.run(main)
