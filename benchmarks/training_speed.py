"""Our TD(λ) trainer beside Open Sage's C++ TD(0) trainer, each with 80 hidden units.

Both play the same number of games from random weights. Install the peer with `pip install bgsage`,
here or in the environment of --peer-python.
"""

import json
import sys
from statistics import median
from tempfile import TemporaryDirectory

import typer
from measure import python, tdgammon

PEER = """
import sys, time, bgsage, bgbot_cpp
games, start = int(sys.argv[1]), time.perf_counter()
bgbot_cpp.td_train(n_games=games, n_hidden=80, benchmark_interval=games, models_dir=sys.argv[2])
print(games / (time.perf_counter() - start))
"""


def peer_speed(games: int, program: str) -> float:
    with TemporaryDirectory() as folder:
        output = python("-u", "-c", PEER, games, folder, program=program).output
    return float(next(line for line in output.splitlines() if line[:1].isdigit()))


def our_speed(games: int, workers: int) -> tuple[float, float]:
    with TemporaryDirectory() as folder:
        flags = "--hidden", 80, "--lambda", 0.7, "--workers", workers, "--games", games
        run = tdgammon("train", *flags, "--out", folder, "--json")
    return json.loads(run.output)["games_per_second"], run.megabytes


def main(games: int = 20_000, repeats: int = 3, peer_python: str = sys.executable) -> None:
    rounds = [
        (peer_speed(games, peer_python), *our_speed(games, 1), *our_speed(games, 2))
        for _ in range(repeats)
    ]
    peer, one, _, two, megabytes = map(median, zip(*rounds, strict=True))
    print(f"Open Sage    {peer:6,.0f} games/s")
    print(f"one worker   {one:6,.0f} games/s, {one / peer:.1f} times the peer")
    print(f"two workers  {two:6,.0f} games/s, {two / one:.2f} times one")
    print(f"memory       {megabytes - python('-c', 'import torch').megabytes:+.0f} MB over torch")


if __name__ == "__main__":
    typer.run(main)
