"""OpenSpiel's side of `batch_speed.py`. It runs in an environment of its own, without tdgammon."""

import random
import sys
import time
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import pyspiel

GAME = pyspiel.load_game("backgammon")


def games_per_second(games: int) -> float:
    """Chance outcomes are drawn as legal actions are, which is quicker than weighing them."""
    start = time.perf_counter()
    for _ in range(games):
        state = GAME.new_initial_state()
        while not state.is_terminal():
            state.apply_action(random.choice(state.legal_actions()))
    return games / (time.perf_counter() - start)


def turns() -> Iterator[Any]:
    """The start of every turn of endless random games."""
    while True:
        state = GAME.new_initial_state()
        while not state.is_terminal():
            was_rolled = state.is_chance_node()
            state.apply_action(random.choice(state.legal_actions()))
            if was_rolled:
                yield state


def results(state: Any) -> list[Any]:
    """OpenSpiel plays a double as two actions."""
    player, found = state.current_player(), {"": state}
    for _ in range(2):
        found = {
            str(child): child
            for s in found.values()
            for child in (map(s.child, s.legal_actions()) if s.current_player() == player else [s])
        }
    return list(found.values())


def sides(states: list[Any], player: int) -> list[str]:
    """The player's checkers and the opponent's, each as off, points 1 to 24 and bar."""
    units = np.array([state.observation_tensor(player) for state in states])
    points = units[:, :192].reshape(-1, 2, 24, 4)
    stacks = points @ [1, 2, 3, 1] + 3 * (points[..., 3] > 0)
    stacks[:, player] = stacks[:, player, ::-1]  # player 0 counts from its 24 point
    boards = np.dstack([units[:, [193, 196]], stacks, units[:, [192, 195]]])
    return [board.astype(np.int8).tobytes().hex() for board in boards]


if __name__ == "__main__":
    random.seed(0)
    if sys.argv[1] == "speed":
        print(games_per_second(int(sys.argv[2])))
    else:
        for turn in islice(turns(), int(sys.argv[2])):
            dice = map(int, turn.observation_tensor()[198:])
            print(*dice, *sides([turn, *results(turn)], turn.current_player()))
