"""Cubeful values, which the search carries beside the five chances.

A board gets an equity for its cube as it is, and for each cube that the next three doubles could
lead to. They are *normalised*: at the board's own cube, a single win is +1 and a single loss -1.
"""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from board.jit import inline, kernel
from board.layout import (
    AWAY,
    BAR,
    DOUBLINGS,
    JACOBY,
    MAY_DOUBLE,
    MOVER,
    OPPONENT,
    Board,
    Boards,
    Floats,
    has_contact,
    points_lost,
)
from tdgammon.engine.bearoff import is_bearoff
from tdgammon.engine.judge import Judge
from tdgammon.engine.stakes import Shares, Table, cubeful, match_equities, worth
from tdgammon.network.outputs import OUTPUTS, flip_into

LEVELS = 3
AS_IT_IS = OUTPUTS  # then, for each doubling of it: the player on roll owns it; the opponent does
DOUBLED_AND_TAKEN = AS_IT_IS + 2


@dataclass(frozen=True)
class CubefulJudge(Judge):
    """The values are for a player who is about to roll, and so has not doubled."""

    width: ClassVar[int] = OUTPUTS + 1 + 2 * LEVELS

    @classmethod
    def upon(cls, judge: Judge) -> Self:
        return cls(judge.predict, judge.pruner, judge.bearoff)

    def evaluate(self, boards: Boards) -> Floats:
        values = np.empty((len(boards), self.width), np.float32)
        values[:, :OUTPUTS] = super().evaluate(boards)
        _fill_equities(match_equities(), boards, values)
        return values

    def for_mover(self, results: Boards, values: Floats) -> Floats:
        """After a play, the opponent may double before rolling."""
        seen = np.empty_like(values)
        _let_opponent_double(match_equities(), results, values, seen)
        return seen

    def equity(self, values: Floats) -> Floats:
        return values[..., AS_IT_IS]


def fitting(judge: Judge, boards: Boards) -> Judge:
    """The cubeful judge if any board has stakes, and else the quicker cubeless one."""
    return CubefulJudge.upon(judge) if boards[:, :, AWAY:].any() else judge


def scales(boards: Boards) -> NDArray[np.float64]:
    """Two rows, such that worth = row 0 + row 1 × normalised equity."""
    found = np.empty((2, len(boards)))
    _fill_scales(match_equities(), boards, found)
    return found


@kernel
def _fill_scales(table: Table, boards: Boards, found: NDArray[np.float64]) -> None:
    for row in range(len(boards)):
        found[0, row], found[1, row] = _scale(table, boards[row])


@inline
def _stakes(board: Board) -> tuple[int, int, int]:
    """What each player needs, and the cube."""
    return board[MOVER, AWAY] + 0, board[OPPONENT, AWAY] + 0, 1 << board[MOVER, DOUBLINGS]


@inline
def _scale(table: Table, board: Board) -> tuple[float, float]:
    a, b, v = _stakes(board)
    win, lose = worth(table, a, b, v), worth(table, a, b, -v)
    return (win + lose) / 2, max((win - lose) / 2, 1e-12)


@kernel
def _fill_equities(table: Table, boards: Boards, values: Floats) -> None:
    for row in range(len(boards)):
        board, p = boards[row], values[row]
        a, b, v = _stakes(board)
        win = float(np.float64(p[0]))
        wins, losses = max(win, 1e-9), max(1 - win, 1e-9)
        shares = Shares(p[1] / wins, p[2] / wins, p[3] / losses, p[4] / losses)
        x = 0.0 if points_lost(board) else _efficiency(board)
        middle, half = _scale(table, board)
        may_double = board[MOVER, MAY_DOUBLE] > 0, board[OPPONENT, MAY_DOUBLE] > 0
        jacoby = board[MOVER, JACOBY] > 0
        for column in range(1 + 2 * LEVELS):
            cube = v << (column + 1) // 2
            value = cubeful(table, a, b, cube, may_double, jacoby, win, shares, x)
            p[AS_IT_IS + column] = (value - middle) / half
            may_double, jacoby = (column % 2 == 0, column % 2 == 1), False


@inline
def _efficiency(board: Board) -> float:
    """How live the cube is. These are the figures that GNU Backgammon uses."""
    if has_contact(board):
        return 0.68
    if is_bearoff(board):
        return 0.6
    pips = 0
    for place in range(BAR):
        pips += place * board[MOVER, place]
    return min(max(0.55 + 0.00125 * pips, 0.6), 0.7)


@kernel
def _let_opponent_double(table: Table, results: Boards, values: Floats, seen: Floats) -> None:
    for row in range(len(results)):
        board, theirs, mine = results[row], values[row], seen[row]
        a, b, v = _stakes(board)
        middle, half = _scale(table, board)
        flip_into(theirs, True, mine)
        for level in range(LEVELS + 1):
            opponent_owns = AS_IT_IS + 2 * level
            owns = opponent_owns - (level > 0)
            value, cube = theirs[owns], v << level
            may_double = level > 0 or board[MOVER, MAY_DOUBLE] > 0
            if may_double and level < LEVELS and not 0 < a <= cube and not points_lost(board):
                passed = (worth(table, a, b, cube) - middle) / half
                value = max(value, min(theirs[opponent_owns + 2], passed))
            mine[owns] = -theirs[opponent_owns]
            mine[opponent_owns] = -value
