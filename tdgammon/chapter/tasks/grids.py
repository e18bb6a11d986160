"""Gridworlds. The actions are N, E, S, W; a state counts cells along the rows from the top left."""

from collections.abc import Collection, Sequence

from tdgammon.chapter.dynamic_programming import Outcome
from tdgammon.chapter.tasks.tabular import TabularEnv, surely

type Cell = tuple[int, int]

MOVES = ((-1, 0), (0, 1), (1, 0), (0, -1))
WIND = (0, 0, 0, 1, 1, 1, 2, 2, 1, 0)


class Grid(TabularEnv):
    """Every move costs 1. A cliff costs 100 instead, and sends the walker back to the start."""

    def __init__(
        self,
        shape: Cell,
        start: Cell,
        goals: Collection[Cell],
        cliff: Collection[Cell] = (),
        wind: Sequence[int] = (),
    ) -> None:
        self.shape, self.goals, self.cliff, self.wind = shape, goals, cliff, wind
        rows, columns = shape
        first = start[0] * columns + start[1]

        def outcomes(x: int, u: int) -> list[Outcome]:
            row, column = divmod(x, columns)
            if (row, column) in goals:
                return surely(x, 0, terminal=True)
            row = min(max(row + MOVES[u][0] - (wind[column] if wind else 0), 0), rows - 1)
            column = min(max(column + MOVES[u][1], 0), columns - 1)
            if (row, column) in cliff:
                return surely(first, -100)
            return surely(row * columns + column, -1, terminal=(row, column) in goals)

        super().__init__(rows * columns, len(MOVES), outcomes, starts=[first])


def gridworld(side: int = 4) -> Grid:
    return Grid((side, side), (0, side - 1), goals=[(0, 0), (side - 1, side - 1)])


def cliff() -> Grid:
    return Grid((4, 12), (3, 0), goals=[(3, 11)], cliff=[(3, column) for column in range(1, 11)])


def windy_grid() -> Grid:
    return Grid((7, 10), (3, 0), goals=[(3, 7)], wind=WIND)
