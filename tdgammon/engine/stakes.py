"""What results and cubes are worth, for money and in a match: Janowski's model.

Worth is in points for money, and 2 × the match winning chance - 1 in a match. `a` and `b` are the
points that the player and the opponent need, or 0 for money. `v` is the cube.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from board.jit import inline, kernel
from board.layout import MAX_LENGTH

type Table = NDArray[np.float64]

GAMMON_SHARE = 0.26  # of wins, between equal players
FREE_DROP = (0, 0, 0.015, 0, 0.004)  # what the post-Crawford leader gains, by the trailer's need


class Shares(NamedTuple):
    """How many of the wins, and of the losses, are at least gammons, and are backgammons."""

    win_gammon: float
    win_backgammon: float
    lose_gammon: float
    lose_backgammon: float


@cache
def match_equities() -> Table:
    """Worth by [after the Crawford game, a, b], worked up from the smallest scores."""
    table = np.zeros((2, MAX_LENGTH + 1, MAX_LENGTH + 1))
    trailer = dict.fromkeys(range(-3, 1), 1.0) | {1: 0.5}  # who doubles at once
    for n in range(2, MAX_LENGTH + 1):
        trailer[n] = ((1 - GAMMON_SHARE) * trailer[n - 2] + GAMMON_SHARE * trailer[n - 4]) / 2
        trailer[n] -= FREE_DROP[n] if n < len(FREE_DROP) else 0
        crawford = ((1 - GAMMON_SHARE) * trailer[n - 1] + GAMMON_SHARE * trailer[n - 2]) / 2
        table[:, n, 1] = 2 * crawford - 1, 2 * trailer[n] - 1
        table[:, 1, n] = -table[:, n, 1]
    _fill_table(table)
    return table


@kernel
def _fill_table(table: Table) -> None:
    shares = Shares(GAMMON_SHARE, 0.0, GAMMON_SHARE, 0.0)
    for a in range(3, MAX_LENGTH + 1):
        for b in range(2, a):
            table[0, a, b] = cubeful(table, a, b, 1, (True, True), False, 0.5, shares, 1.0)
            table[0, b, a] = -table[0, a, b]


@inline
def worth(table: Table, a: int, b: int, points: int) -> float:
    """Of winning so many points, or of losing them if negative."""
    if a == 0:
        return float(points)
    if points >= a or -points >= b:
        return 1.0 if points > 0 else -1.0
    return float(table[int(min(a, b) == 1), a - max(points, 0), b + min(points, 0)])


@kernel
def cubeful(
    table: Table,
    a: int,
    b: int,
    v: int,
    may_double: tuple[bool, bool],
    jacoby: bool,
    p: float,
    shares: Shares,
    efficiency: float,
) -> float:
    """Between the worth with a dead cube, and with one that is always turned at the best moment."""
    cash, drop = worth(table, a, b, v), worth(table, a, b, -v)
    win, lose = (cash, drop) if jacoby else _win_and_lose(table, a, b, v, shares)
    dead = p * win + (1 - p) * lose
    mine, theirs = may_double
    if not (mine or theirs) or 0 < max(a, b) <= v or a == b == 2:
        return dead

    # The live worth is a broken line in p, with a knot where each player could cash.
    cash_point, their_cash_point = _cash_points(table, a, b, v, shares)
    left, low, right, high = 0.0, lose, 1.0, win
    if theirs and p < 1 - their_cash_point:
        right, high = 1 - their_cash_point, drop
    elif mine and p > cash_point:
        left, low = cash_point, cash
    else:
        left, low = (1 - their_cash_point, drop) if theirs else (left, low)
        right, high = (cash_point, cash) if mine else (right, high)
    live = low + (high - low) * (p - left) / max(right - left, 1e-9)
    return efficiency * live + (1 - efficiency) * dead


@inline
def _mean(table: Table, a: int, b: int, v: int, gammons: float, backgammons: float) -> float:
    single, double = worth(table, a, b, v), worth(table, a, b, 2 * v)
    return single + gammons * (double - single) + backgammons * (worth(table, a, b, 3 * v) - double)


@kernel
def _win_and_lose(table: Table, a: int, b: int, v: int, shares: Shares) -> tuple[float, float]:
    return (
        _mean(table, a, b, v, shares.win_gammon, shares.win_backgammon),
        _mean(table, a, b, -v, shares.lose_gammon, shares.lose_backgammon),
    )


@inline
def _cash_points(table: Table, a: int, b: int, v: int, shares: Shares) -> tuple[float, float]:
    """The chance of winning above which each player's double is a pass."""
    if a == 0:
        win, lose = _win_and_lose(table, a, b, 1, shares)
        return (1 - lose) / (win - lose + 0.5), (1 + win) / (win - lose + 0.5)

    # Start from the last cube that matters, and work down to this one.
    top = v
    while 2 * top < min(a, b):
        top *= 2
    win, lose = _win_and_lose(table, a, b, top * (4 if a <= 2 * top < b else 2), shares)
    mine = (worth(table, a, b, top) - lose) / max(win - lose, 1e-9)
    win, lose = _win_and_lose(table, a, b, top * (4 if b <= 2 * top < a else 2), shares)
    theirs = (win - worth(table, a, b, -top)) / max(win - lose, 1e-9)
    while top > v:
        win, lose = _win_and_lose(table, a, b, top, shares)
        cash, drop = worth(table, a, b, top // 2), worth(table, a, b, -top // 2)
        mine, theirs = (
            1 - theirs * (win - cash) / max(win - worth(table, a, b, -top), 1e-9),
            1 - mine * (drop - lose) / max(worth(table, a, b, top) - lose, 1e-9),
        )
        top //= 2
    return mine, theirs
