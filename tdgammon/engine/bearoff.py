"""A one-sided bear-off database: up to 15 checkers on the six home points.

For each of the 54,264 positions it holds the chance of needing exactly n rolls to bear off every
checker, and the same for the first checker, which decides a gammon. Each is played so as to
need the fewest rolls on average.
"""

import io
import math
from contextlib import suppress
from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from board.dice import CHANCES, ROLLS
from board.jit import cache_folder, inline, kernel
from board.layout import (
    CHECKERS,
    COLUMNS,
    HOME,
    MOVER,
    OFF,
    OPPONENT,
    Board,
    Boards,
    Floats,
    Ints,
    empty_boards,
    rearmost,
)
from board.moves import legal_plays, make_play, play_buffer
from tdgammon.files import write_whole
from tdgammon.network.outputs import LOSE_GAMMON, WIN, WIN_GAMMON

POSITIONS = math.comb(CHECKERS + HOME, HOME)
ALL_OFF, FIRST_OFF = 0, 1
MAX_ROLLS = 32
NO_DATABASE = np.zeros((2, 0, MAX_ROLLS), np.float32)

_CHOOSE = np.array([[math.comb(n, k) for k in range(HOME + 1)] for n in range(CHECKERS + HOME)])


@cache
def database() -> Floats:
    """Chances indexed by [goal, position, rolls]. Solved once, then read from the kernel cache."""
    folder = cache_folder(__name__.partition(".")[0])
    path = Path(folder, "bearoff.npy")
    if folder and path.exists():
        stored: Floats = np.load(path)
        return stored
    table = solve()
    if folder:
        np.save(content := io.BytesIO(), table)
        with suppress(OSError):  # a full cache only costs time
            write_whole(path, content.getvalue())
    return table


def solve() -> Floats:
    # Stars and bars, in the order of `index`: a play always leads to an earlier position.
    bars = np.array(list(combinations(range(CHECKERS + HOME), HOME)))
    stacks = np.diff(bars[np.lexsort(bars.T)], prepend=-1) - 1
    boards = np.zeros((POSITIONS, 2, COLUMNS), np.int8)
    boards[:, MOVER, HOME:OFF:-1] = stacks
    boards[:, MOVER, OFF] = CHECKERS - stacks.sum(axis=1)
    table, means = np.zeros((2, POSITIONS, MAX_ROLLS), np.float32), np.zeros((2, POSITIONS))
    _solve(boards, table, means, play_buffer(), empty_boards(1)[0])
    return table


@kernel
def _solve(
    boards: Boards, table: Floats, means: NDArray[np.float64], plays: Ints, after: Board
) -> None:
    for goal, needed in ((ALL_OFF, CHECKERS), (FIRST_OFF, 1)):
        chances, mean = table[goal], means[goal]
        for position in range(POSITIONS):
            board = boards[position]
            if board[MOVER, OFF] >= needed:
                chances[position, 0] = 1
                continue
            for roll in range(len(ROLLS)):
                best = -1
                for play in plays[: legal_plays(board, ROLLS[roll, 0], ROLLS[roll, 1], plays)]:
                    make_play(board, play, after)
                    result = index(after, OPPONENT)
                    best = result if best < 0 or mean[result] < mean[best] else best
                mean[position] += CHANCES[roll] * (1 + mean[best])
                for rolls in range(1, MAX_ROLLS):
                    chances[position, rolls] += CHANCES[roll] * chances[best, rolls - 1]


@inline
def index(board: Board, side: int) -> int:
    """The rank of a side's home board, by the combinatorial number system."""
    rank = checkers = 0
    for k in range(HOME):
        checkers += int(board[side, HOME - k])
        rank += _CHOOSE[checkers + k, k + 1]
    return rank


@inline
def is_bearoff(board: Board) -> bool:
    return rearmost(board, MOVER) <= HOME and rearmost(board, OPPONENT) <= HOME


@inline
def look_up(table: Floats, board: Board, probabilities: Floats) -> None:
    mover, opponent = index(board, MOVER), index(board, OPPONENT)
    probabilities[:] = 0
    probabilities[WIN] = _first(table[ALL_OFF, mover], table[ALL_OFF, opponent])
    probabilities[WIN_GAMMON] = _first(table[ALL_OFF, mover], table[FIRST_OFF, opponent])
    probabilities[LOSE_GAMMON] = 1 - _first(table[FIRST_OFF, mover], table[ALL_OFF, opponent])


@inline
def _first(mover: Floats, opponent: Floats) -> float:
    """The chance that the player on roll needs no more rolls than the opponent."""
    ahead = behind = mover_done = opponent_done = 0.0
    for rolls in range(MAX_ROLLS):
        mover_done += mover[rolls]
        ahead += opponent[rolls] * mover_done
        behind += mover[rolls] * opponent_done
        opponent_done += opponent[rolls]
    return ahead / (ahead + behind)  # as a share, a certainty is exact
