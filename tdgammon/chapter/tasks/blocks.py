"""Coloured blocks: dig a green block out from under up to three others, in one of two piles."""

from itertools import product
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete, MultiDiscrete

from tdgammon.chapter.dynamic_programming import Outcome
from tdgammon.chapter.tasks.tabular import TabularEnv, surely

GRASP_LEFT, GRASP_RIGHT, PUT_ON_TABLE, PUT_LEFT, PUT_RIGHT = range(5)
STATES = list(product(range(2), range(2), range(4)))  # (hand is full, green's pile, blocks on it)
DEEPEST = [STATES.index((0, pile, 3)) for pile in range(2)]
VIEWS = (16, 4, 2)  # how many percepts each has: (hand, pile, height), (hand, pile), (hand)


def _outcomes(x: int, u: int) -> list[Outcome]:
    full, pile, height = STATES[x]
    if not full and u == GRASP_LEFT + pile:
        if height == 0:
            return surely(x, 1, terminal=True)
        full, height = 1, height - 1
    elif not full and u <= GRASP_RIGHT:
        full = 1
    elif full and u == PUT_LEFT + pile:
        full, height = (0, height + 1) if height < 3 else (full, height)
    elif full and u >= PUT_ON_TABLE:
        full = 0
    return surely(STATES.index((full, pile, height)), 0)


def _percept(state: int, view: int) -> int:
    return state * VIEWS[view] // len(STATES)


class Blocks(TabularEnv):
    """The observation is all three views. Only the first is unambiguous."""

    def __init__(self) -> None:
        super().__init__(len(STATES), 5, _outcomes, starts=range(8))
        self.observation_space = MultiDiscrete(list(VIEWS))

    def observe(self, state: int) -> Any:
        return np.array([_percept(state, view) for view in range(len(VIEWS))])


class HandOnly(Blocks):
    """The third view alone."""

    def __init__(self) -> None:
        super().__init__()
        self.observation_space = Discrete(VIEWS[2])

    def observe(self, state: int) -> int:
        return _percept(state, 2)


class LookingBlocks(TabularEnv):
    """One view at a time, and three more actions that choose it. A state is 16 × view + x."""

    def __init__(self) -> None:
        def outcomes(state: int, u: int) -> list[Outcome]:
            view, x = divmod(state, len(STATES))
            if u > PUT_RIGHT:
                return surely((u - 5) * len(STATES) + x, 0)
            return [(p, view * len(STATES) + y, r, end) for p, y, r, end in _outcomes(x, u)]

        starts = [view * len(STATES) + x for view in range(3) for x in range(8)]
        super().__init__(3 * len(STATES), 8, outcomes, starts)
        self.observation_space = Discrete(sum(VIEWS))

    def observe(self, state: int) -> int:
        view, x = divmod(state, len(STATES))
        return sum(VIEWS[:view]) + _percept(x, view)
