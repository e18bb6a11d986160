"""What our close cube decisions lose, as GNU Backgammon's 2-ply judges them.

The positions are those of decisions.jsonl, each tried with four kinds of stakes.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from board.match import Cube, Rules, State
from board.position import Position
from board.state_ids import write_gnu_id
from tdgammon import Engine
from tdgammon.arena.decisions import Decisions
from tdgammon.arena.gnubg import run_script

CLOSE = 0.16  # as gnubg counts a decision
STAKES: dict[str, Callable[[Position], State]] = {
    "money, centred": lambda position: State(position),
    "money, owned": lambda position: State(position, cube=2, owner=0),
    "7-away, 7-away": lambda position: State(position, Rules(7)),
    "4-away, 2-away": lambda position: State(position, Rules(7), (3, 5)),
}


def gnubg_equities(states: list[State]) -> np.ndarray:
    """No double and double, take, normalised."""
    script = f"""
for line in "set player 0 human", "set display off", "set confirm new off", "set beavers 0":
    gnubg.command(line)
context = dict(cubeful=1, plies=2, deterministic=1, prune=1, noise=0.0)
for text in {[write_gnu_id(state) for state in states]}:
    gnubg.command("set gnubgid " + text)
    report(gnubg.cfevaluate(gnubg.board(), gnubg.cubeinfo(), context)[1:4])
"""
    no_double, take, drop = np.array(run_script(script, seconds=1800)).T
    assert np.allclose(drop, 1)
    return np.array([no_double, take])


def main() -> None:
    boards = Decisions.load(Path(__file__).with_name("decisions.jsonl")).boards
    quick, engine = Engine(plies=0), Engine()
    for name, stake in STAKES.items():
        # A generous first sieve spares gnubg the obvious ones.
        states = [stake(Position.from_board(board)) for board in boards]
        states = [state for state in states if abs(quick.cube(state).doubling_gain) < 2 * CLOSE]
        no_double, take = gnubg_equities(states)
        ours = [engine.cube(state) for state in states]
        gain = np.minimum(take, 1) - no_double
        doubling = np.abs(gain) * ((gain > 0) != [cube.doubling_gain > 0 for cube in ours])
        taking = np.abs(take - 1) * ((take < 1) != [cube.answer == Cube.TAKE for cube in ours])
        losses = np.concatenate([doubling[np.abs(gain) < CLOSE], taking[np.abs(take - 1) < CLOSE]])
        margin = 1.96 * losses.std() / np.sqrt(len(losses))
        print(f"{name}: {len(losses):,} decisions lose {losses.mean():.4f} ± {margin:.4f} each")


if __name__ == "__main__":
    main()
