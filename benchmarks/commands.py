"""Every feature through every interface, start-up included: small and large, cold and warm.

Cold is the first use after installing, with an empty kernel cache. Give words to time only the
rows whose names hold one of them.
"""

import json
import os
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any
from unittest.mock import patch

import typer
from measure import python

from board.dice import roll, starter
from board.match import Game, Match, Roll, State
from board.position import Position
from board.records.mat import write_mat
from tdgammon import Engine

DECISIONS = Path(__file__).with_name("decisions.jsonl").resolve()
START = "4HPwATDgc/ABMA"

type Task = Callable[[int], object]  # of a size: 1 for small, 10 for large


def command(words: Callable[[int], str], typed: str = "") -> Task:
    def run(size: int) -> None:
        with TemporaryDirectory() as out:
            arguments = [word.replace("OUT", out) for word in words(size).split()]
            python("-m", "tdgammon", *arguments, typed=typed * size)

    return run


def script(code: str) -> Task:
    return lambda size: python("-c", f"import tdgammon as td\nsize = {size}\n{code}")


@contextmanager
def server() -> Iterator[Callable[..., Any]]:
    def call(path: str, body: bytes | dict[str, Any] | None = None) -> Any:
        content = json.dumps(body).encode() if isinstance(body, dict) else body
        headers = {"Content-Type": "application/json"}
        with urllib.request.urlopen(urllib.request.Request(url + path, content, headers)) as answer:
            return json.load(answer)

    serve = "-m", "tdgammon", "serve", "--no-browser", "--port", "0", "--folder", "web"
    with subprocess.Popen(
        [sys.executable, *serve], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        try:
            assert process.stdout
            url = f"{process.stdout.readline().split()[2]}api/"
            yield call
        finally:
            process.terminate()


def web_hints(size: int) -> None:
    with server() as call:
        for _ in range(size):
            call("hints", {"id": START})


def web_job(path: str, body: Callable[[int], bytes | dict[str, Any]], size: int) -> None:
    with server() as call:
        job = call(path, body(size))
        while not call(f"jobs/{job}")["done"]:
            time.sleep(0.05)


TASKS: dict[str, Task] = {
    "help": command(lambda _: "--help"),
    "hint": command(lambda size: f"hint {START} 22 --plies {2 if size == 1 else 3}"),
    "play": command(lambda _: "play --seed 1 --file OUT/a.mat", typed="1\n" * 20),
    "rollout": command(lambda size: f"rollout {START} --trials {108 * size}"),
    "analyse": command(lambda size: f"analyse {size}.mat --html OUT/a.html"),
    "convert": command(lambda size: f"convert {size}.mat OUT/a.sgf"),
    "evaluate": command(lambda size: f"evaluate classic --games {4000 * size}"),
    "evaluate --decisions": command(lambda size: f"evaluate --decisions {size}.jsonl"),
    "tournament": command(lambda size: f"tournament classic pubeval random --games {1000 * size}"),
    "train": command(lambda size: f"train --games {4000 * size} --out OUT"),
    "train --preset deep": command(
        lambda size: f"train --preset deep --games {1000 * size} --out OUT"
    ),
    "chapter": command(lambda size: f"chapter cliff --episodes {50 * size} --out OUT"),
    "Python: hint": script("e = td.Engine()\nfor _ in range(size): e.hint(td.State(), (2, 1))"),
    "Python: Batch": script("b = td.Batch(1000 * size)\nfor _ in range(100): b.step(b.counts - 1)"),
    "Python: rate a function": script("td.rate(lambda *turn: turn[2][0], games=20 * size)"),
    "Python: train_module": script(
        "from torch.nn import *\n"
        "td.train_module(Sequential(Linear(198, 40), ReLU(), Linear(40, 5), Sigmoid()), 200 * size)"
    ),
    "Python: Gymnasium": script(
        "import gymnasium\nenv = gymnasium.make('tdgammon.env:Backgammon-v0', opponent='deep')\n"
        "for _ in range(20 * size):\n"
        "    *_, over, _, info = 0, 0, *env.reset()\n"
        "    while not over: *_, over, _, info = env.step(info['action_mask'].argmax())"
    ),
    "browser: hint": web_hints,
    "browser: review": partial(web_job, "reviews", lambda size: Path(f"{size}.mat").read_bytes()),
    "browser: rollout": partial(web_job, "rollouts", lambda n: {"id": START, "trials": 108 * n}),
}


def write_inputs(size: int) -> None:
    """Two games for each unit of size, and 4,000 decisions."""
    engine, games = Engine.at_level("advanced"), []
    for number in range(2 * size):
        games.append(game := Game([State(Position.start(starter(roll(0, number, 0))))]))
        while not game.state.result:
            action = engine.act(game.state, cubeless=True)
            game.do(action or Roll(roll(0, number, game.rolls)))
    Path(f"{size}.mat").write_text(write_mat(Match(("A", "B"), games)))
    Path(f"{size}.jsonl").write_bytes(DECISIONS.read_bytes() * size)


def seconds(task: Task, size: int) -> str:
    start = time.perf_counter()
    task(size)
    return f"{time.perf_counter() - start:8.1f}"


def main(words: Annotated[list[str] | None, typer.Argument()] = None, cold: bool = True) -> None:
    with TemporaryDirectory() as folder, chdir(folder):
        for size in (1, 10):
            write_inputs(size)
        print(f"{'Seconds':26}   small   large    cold")
        for name, task in TASKS.items():
            if not words or any(word in name for word in words):
                task(1)
                print(f"{name:26}{seconds(task, 1)}{seconds(task, 10)}", end="", flush=True)
                with TemporaryDirectory() as cache, patch.dict(os.environ, NUMBA_CACHE_DIR=cache):
                    print(seconds(task, 1) if cold else "", flush=True)


if __name__ == "__main__":
    typer.run(main)
