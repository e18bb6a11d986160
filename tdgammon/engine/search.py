"""Expectimax over many positions at once.

Plies are counted as GNU Backgammon counts them: 0-ply judges the result of each play, and every
further ply averages over the next 21 rolls.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from board.dice import CHANCES, OPENING_CHANCES, ROLLS
from board.games import are_over
from board.layout import Boards, Floats, Ints
from tdgammon.engine import MAX_PLIES
from tdgammon.engine.judge import Judge
from tdgammon.engine.pruning import KEEP_ALL, KEEP_BEST, Filter, shortlist, survivors
from tdgammon.network.outputs import OUTPUTS

_BATCH = 256  # positions expanded at a time, which bounds memory


@dataclass(frozen=True)
class Filters:
    """`stages[n]` picks the plays judged at n-ply: by the pruning net for 0, else by n - 1."""

    stages: tuple[Filter, Filter, Filter, Filter]
    replies: Filters | None = None  # for the decisions further down, if they differ

    @classmethod
    def at_0_ply(cls, pruning: Filter, replies: Filters | None = None) -> Self:
        """Only the favourite at 0-ply is judged more deeply."""
        return cls((pruning, KEEP_BEST, KEEP_BEST, KEEP_BEST), replies)


NO_FILTERS = Filters((KEEP_ALL, KEEP_ALL, KEEP_ALL, KEEP_ALL))
# There are 21 times fewer first replies than second ones, so a wide filter costs little there.
REPLIES = Filters.at_0_ply(Filter(12, 0.25), Filters.at_0_ply(Filter(6, 0.12)))
STANDARD = Filters((KEEP_ALL, Filter(8, 0.14), Filter(4, 0.05), Filter(2, 0.02)), REPLIES)
_FOR_LUCK = Filters.at_0_ply(Filter(3, 0.05))  # a rough choice adds no bias


class Candidates(NamedTuple):
    results: Boards
    values: Floats  # the judge's, for the player who moves
    plies: Ints  # how deeply each was judged
    starts: Ints  # where each position's results begin
    best: Ints  # for each position, the index of its best result


def check_plies(plies: int) -> int:
    if plies not in range(MAX_PLIES + 1):
        raise ValueError(f"plies must be from 0 to {MAX_PLIES}, not {plies!r}")
    return int(plies)


def search(
    judge: Judge, boards: Boards, dice: Ints, plies: int, filters: Filters, valued: bool = True
) -> Candidates:
    """Find each roll's best play. Unless `valued`, a play with no rival left is not judged."""
    results, all_starts = shortlist(judge, boards, dice, filters.stages[0])
    values = np.zeros((len(results), judge.width), np.float32)
    depths = np.zeros(len(results), np.int64)
    alive, starts = np.arange(len(results)), all_starts
    for depth in range(plies + 1):
        last, rivals = depth == plies, np.diff(starts)
        wanted = alive if valued and last else alive[np.repeat(rivals > 1, rivals)]
        values[wanted], depths[wanted] = (
            value_results(judge, results[wanted], depth, filters),
            depth,
        )
        next_filter = KEEP_BEST if last else filters.stages[depth + 1]
        kept, starts = survivors(judge.equity(values)[alive], starts, next_filter)
        alive = alive[kept]
    return Candidates(results, values, depths, all_starts, alive)


def value_results(judge: Judge, results: Boards, plies: int, filters: Filters) -> Floats:
    """What plays with these results are worth to the player who makes them."""
    return judge.for_mover(results, look_ahead(judge, results, plies, filters))


def look_ahead(judge: Judge, boards: Boards, plies: int, filters: Filters) -> Floats:
    """The values for the player on roll, who is about to roll."""
    if plies == 0:
        return judge.evaluate(boards)
    over = are_over(boards)
    values = np.empty((len(boards), judge.width), np.float32)
    values[over] = judge.evaluate(boards[over])
    after = after_each_roll(judge, boards[~over], plies - 1, filters.replies or filters)
    values[~over] = np.rint(36 * CHANCES) @ after / 36  # whole weights keep a certainty at 1
    return values


def after_each_roll(judge: Judge, boards: Boards, plies: int, filters: Filters) -> Floats:
    """The mover's values, shaped (n, 21, width), after the best play of each roll."""
    values = np.empty((len(boards), len(ROLLS), judge.width), np.float32)
    for start in range(0, len(boards), _BATCH):
        batch = boards[start : start + _BATCH]
        rolled, dice = batch.repeat(len(ROLLS), axis=0), np.tile(ROLLS, (len(batch), 1))
        found = search(judge, rolled, dice, plies, filters)
        values[start : start + _BATCH] = found.values[found.best].reshape(
            len(batch), len(ROLLS), -1
        )
    return values


def luck(judge: Judge, boards: Boards, dice: Ints, opening: bool = False) -> Floats:
    """What each roll gains over the average roll: the five chances, then the equity.

    Its mean is 0 whatever the judge.
    """
    values = after_each_roll(judge, boards, 0, _FOR_LUCK)
    values = np.dstack([values[..., :OUTPUTS], judge.equity(values)])
    rolled = (np.sort(dice)[:, np.newaxis, ::-1] == ROLLS).all(axis=2)
    gained: Floats = values[rolled] - (OPENING_CHANCES if opening else CHANCES) @ values
    return gained
