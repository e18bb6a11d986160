"""Positions, models and commands for the tests."""

import json
import random
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume
from hypothesis import strategies as st

from board.match import Cube, Game, Match, Result, Roll, State
from tdgammon import Position
from tdgammon.arena.gnubg import find_gnubg
from tdgammon.network.model import Architecture, Model

ROOT = Path(__file__).parent.parent
DECISIONS = ROOT / "benchmarks" / "decisions.jsonl"
START = "4HPwATDgc/ABMA"

needs_gnubg = pytest.mark.skipif(not find_gnubg(), reason="GNU Backgammon is not installed")
dice = st.tuples(st.integers(1, 6), st.integers(1, 6))


@st.composite
def positions(draw):
    """Any game in play, with plenty of bear-offs under contact and checkers on the bar."""
    sides = []
    for _ in range(2):
        rear = draw(st.sampled_from([6, 8, 25, 25]))
        free = [p for p in range(1, rear + 1) if not sides or p == 25 or 25 - p not in sides[0]]
        assume(free)
        stacks = st.tuples(st.sampled_from(free), st.sampled_from([1, 1, 2, 2, 3, 6]))
        checkers = [p for p, n in draw(st.lists(stacks, min_size=1, max_size=12)) for _ in range(n)]
        sides.append({p: checkers[:15].count(p) for p in checkers[:15]})
    try:
        return Position.from_points(*sides, turn=draw(st.integers(0, 1)))
    except ValueError:
        assume(False)


def decisions(step=1):
    for line in DECISIONS.read_text().splitlines()[::step]:
        row = json.loads(line)
        yield Position.from_id(row["id"]), tuple(map(int, row["dice"])), row["loss"]


def sample_positions(step=20):
    """From real games, with either colour on roll."""
    rows = enumerate(decisions(step))
    return [Position(p.mover, p.opponent, n % 2) for n, (p, _, _) in rows]


def boards_of(positions):
    return np.array([position.board for position in positions])


def random_model(*arguments, seed=0, scale=0.2, **options):
    architecture = Architecture(*arguments, **options)
    generator = np.random.default_rng(seed)
    shapes = architecture.shapes.items()
    weights = {name: scale * generator.standard_normal(s, np.float32) for name, s in shapes}
    return Model(architecture, weights)


def same_weights(one, other):
    one, other = Model.load(one), Model.load(other)
    return all(np.array_equal(array, other.weights[name]) for name, array in one.weights.items())


def command(*arguments):
    return [sys.executable, "-m", "tdgammon", *map(str, arguments)]


def run_process(*arguments, **options):
    return subprocess.run(
        command(*arguments), capture_output=True, text=True, timeout=300, check=False, **options
    )


def wait_for(path, process):
    deadline = time.monotonic() + 200
    while not path.exists():
        assert process.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.01)


def random_match(seed, rules):
    """Random plays, with doubles, passes, beavers and resignations, over at most four games."""
    rng = random.Random(seed)
    games = [Game([State(Position.start(rng.randrange(2)), rules)])]
    while True:
        game = games[-1]
        game.do(Roll(tuple(rng.sample(range(1, 7), 2))))
        while not (state := game.state).result:
            if state.dice:
                game.do(rng.choice(state.position.plays(state.dice)))
            elif state.doubled:
                game.do(rng.choice([Cube.TAKE, Cube.PASS] + [Cube.BEAVER] * rules.beavers))
            elif state.may_double and rng.random() < 0.02:
                game.do(Cube.DOUBLE)
            elif rng.random() < 0.01:
                game.do(Result(1 - state.turn, state.cube))
            else:
                game.do(Roll((rng.randint(1, 6), rng.randint(1, 6))))
        if state.is_match_over or len(games) == 4:
            return Match(("Zoë [1]", "Bob O'Hara"), games)
        games.append(Game([state.next_game(rng.randrange(2))]))
