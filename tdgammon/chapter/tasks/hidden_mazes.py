"""McCallum's mazes, in which the agent sees only the walls beside it."""

from gymnasium.spaces import Discrete

from tdgammon.chapter.dynamic_programming import Outcome
from tdgammon.chapter.tasks.grids import MOVES
from tdgammon.chapter.tasks.tabular import TabularEnv, surely

CHEESE = ("SSSSS", "S#S#S", "S#G#S")
HALLWAY = ("S.....S", ".##.##.", ".##G##.", ".##.##.", "S.....S")
AT_GOAL = 16


class HiddenMaze(TabularEnv):
    """`S` marks a start. The goal pays 5, a wall costs 1, and any other move 0.1."""

    def __init__(self, plan: tuple[str, ...]) -> None:
        marks = {(r, c): m for r, row in enumerate(plan) for c, m in enumerate(row) if m != "#"}
        self.plan, self.cells = plan, list(marks)
        self.goal = list(marks.values()).index("G")
        beside = [[(r + down, c + right) for down, right in MOVES] for r, c in self.cells]

        def outcomes(x: int, u: int) -> list[Outcome]:
            if x == self.goal:
                return surely(x, 0, terminal=True)
            if beside[x][u] not in marks:
                return surely(x, -1)
            y = self.cells.index(beside[x][u])
            return surely(y, 5 if y == self.goal else -0.1, terminal=y == self.goal)

        # Walls add up as N 8, E 4, S 2, W 1. The sums that occur are the observations, in order.
        self.walls = [sum(8 >> u for u in range(4) if near[u] not in marks) for near in beside]
        self.walls[self.goal] = AT_GOAL
        self.sums = sorted(set(self.walls))
        starts = [x for x, mark in enumerate(marks.values()) if mark == "S"]
        super().__init__(len(marks), len(MOVES), outcomes, starts)
        self.observation_space = Discrete(len(self.sums))

    def observe(self, state: int) -> int:
        return self.sums.index(self.walls[state])


def cheese_maze() -> HiddenMaze:
    return HiddenMaze(CHEESE)


def hallway() -> HiddenMaze:
    return HiddenMaze(HALLWAY)
