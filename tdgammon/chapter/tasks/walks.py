"""The chapter's maze, the 19-state walk, and the teaching walk."""

import numpy as np

from tdgammon.chapter.dynamic_programming import Outcome
from tdgammon.chapter.interaction import check_positive
from tdgammon.chapter.tasks.tabular import TabularEnv, surely
from tdgammon.chapter.teacher import NO, YES

MAZE: dict[str, tuple[int, ...]] = {  # where each move leads from the rooms 1 to 9
    "N": (2, 2, 3, 4, 5, 4, 6, 8, 9),
    "E": (1, 3, 4, 5, 5, 6, 8, 9, 9),
    "S": (1, 1, 3, 6, 5, 7, 7, 10, 9),
    "W": (1, 2, 2, 3, 4, 6, 7, 7, 8),
}


def maze(moves: dict[str, tuple[int, ...]] = MAZE) -> TabularEnv:
    """State x is room x + 1. Entering room 10 pays 100."""

    def outcomes(x: int, u: int) -> list[Outcome]:
        if x == 9:
            return surely(x, 0, terminal=True)
        room = moves["NESW"[u]][x]
        return surely(room - 1, 100 * (room == 10), terminal=room == 10)

    return TabularEnv(10, 4, outcomes, starts=[0])


def random_walk() -> TabularEnv:
    """From 10, go left (0) or right (1). Reaching 0 pays -1, and reaching 20 pays +1."""

    def outcomes(x: int, u: int) -> list[Outcome]:
        if x in (0, 20):
            return surely(x, 0, terminal=True)
        y = x + (1 if u else -1)
        return surely(y, (y == 20) - (y == 0), terminal=y in (0, 20))

    return TabularEnv(21, 2, outcomes, starts=[10])


class TeachingWalk(TabularEnv):
    """The state is the distance from the goal. One of three actions shortens it."""

    def __init__(self, depth: int, seed: int = 0) -> None:
        check_positive(depth=depth)
        self.right: list[int] = (
            np.random.default_rng([seed, depth]).integers(3, size=depth + 1).tolist()
        )

        def outcomes(d: int, u: int) -> list[Outcome]:
            if d == 0:
                return surely(0, 0, terminal=True)
            y = d - 1 if u == self.right[d] else min(d + 1, depth)
            return surely(y, float(y == 0), terminal=y == 0)

        super().__init__(depth + 1, 3, outcomes, starts=[depth])

    def teacher(self, d: int) -> int:
        return self.right[d]

    def critic(self, d: int, u: int) -> int:
        return YES if u == self.right[d] else NO
