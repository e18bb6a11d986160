"""One player's bear-off: backgammon, small enough to solve exactly."""

from collections import Counter
from itertools import combinations_with_replacement

from board.dice import CHANCES, ROLLS
from board.position import Position
from tdgammon.chapter.dynamic_programming import Outcome
from tdgammon.chapter.tasks.tabular import TabularEnv, surely


class Bearoff(TabularEnv):
    """Each roll costs 1, so -V is the expected number of rolls.

    The first states are the positions, from which any action rolls the dice. The rest are a
    position with its roll, from which action u makes play number u, counting round.
    """

    def __init__(self, checkers: int = 4) -> None:
        if not 1 <= checkers <= 6:
            raise ValueError(f"this small bear-off has 1 to 6 checkers, not {checkers}")
        layouts = combinations_with_replacement(range(7), checkers)  # 0 is off
        self.positions = [Position.from_points(Counter(filter(None, p)), {1: 1}) for p in layouts]
        index = {position.mover: x for x, position in enumerate(self.positions)}
        count = len(self.positions)
        self.results = {
            count + (x - 1) * len(ROLLS) + roll: [
                index[p.result.opponent] for p in position.plays(dice)
            ]
            for x, position in enumerate(self.positions[1:], 1)
            for roll, dice in enumerate(ROLLS.tolist())
        }

        def outcomes(x: int, u: int) -> list[Outcome]:
            if x == 0:
                return surely(0, 0, terminal=True)
            if x < count:
                first = count + (x - 1) * len(ROLLS)
                return [(p, first + roll, -1, False) for roll, p in enumerate(CHANCES.tolist())]
            y = self.results[x][u % len(self.results[x])]
            return surely(y, 0, terminal=y == 0)

        actions = max(map(len, self.results.values()))
        super().__init__(count + len(self.results), actions, outcomes, starts=range(1, count))
