"""Play many games to their ends, with the cube if they have one, and weigh their luck."""

from collections.abc import Callable
from itertools import count
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from board.games import are_over, cubes, results_of, turn_cubes
from board.layout import AWAY, JACOBY, MAY_DOUBLE, MOVER, Boards, Floats, Ints
from tdgammon.engine.cube import fitting, scales
from tdgammon.engine.judge import Judge
from tdgammon.engine.search import luck
from tdgammon.network.outputs import FLIP_OFFSET, LOST, OUTPUTS, flip

type Mask = NDArray[np.bool]


class Player(Protocol):
    """Threads share a player."""

    @property
    def cost(self) -> int:
        """Roughly the time of a decision, where pubeval takes 1."""

    def choose(self, boards: Boards, dice: Ints) -> Boards:
        """The board after each roll's play, with the opponent on roll."""

    def doubles(self, boards: Boards) -> Mask: ...

    def takes(self, boards: Boards) -> Mask:
        """On boards whose player on roll, the opponent, has just doubled."""


class Outcomes(NamedTuple):
    """For the player who was first on roll."""

    points: Ints
    kinds: Ints  # ±1, 2 or 3, whatever the cube
    chances: Floats  # the five outputs at the end; after a pass, the judge's estimate
    luck: NDArray[np.float64]  # in the five chances, and then in worth


def play_out(
    boards: Boards,
    players: tuple[Player, Player],
    dice_of: Callable[[Ints, int], Ints],
    judge: Judge | None,
    opening: bool = False,
    may_double_first: bool = False,
) -> Outcomes:
    """`dice_of(rows, ply)` rolls for the games that go on. Without a judge, luck is left at 0."""
    size = len(boards)
    points, kinds = np.zeros((2, size), np.int64)
    chances, lucks = np.zeros((size, OUTPUTS), np.float32), np.zeros((2, size, OUTPUTS + 1))
    boards, rows = boards.copy(), np.arange(size)

    def finish(ended: Ints, kind: Ints, mover_chances: Floats, sign: int) -> None:
        """`kind` is what the player on roll wins."""
        nonlocal boards, rows
        paid = np.where(boards[ended, MOVER, JACOBY], np.sign(kind), kind) * cubes(boards[ended])
        points[rows[ended]], kinds[rows[ended]] = sign * paid, sign * kind
        chances[rows[ended]] = mover_chances if sign > 0 else flip(mover_chances)
        boards, rows = np.delete(boards, ended, axis=0), np.delete(rows, ended)

    for ply in count():
        mover, other, sign = (*players[::-1], -1) if ply % 2 else (*players, 1)
        if len(ended := np.flatnonzero(are_over(boards))):
            lost = results_of(boards[ended])
            finish(ended, -lost, LOST[lost], sign)
        if (ply or may_double_first) and len(passed := _offer_cubes(boards, mover, other)):
            estimate = judge.evaluate(boards[passed]) if judge else chances[rows[passed]]
            finish(passed, np.ones_like(passed), estimate, sign)
        if not len(rows):
            break
        dice = dice_of(rows, ply)
        if judge:
            gained = luck(fitting(judge, boards), boards, dice, opening and ply == 0)
            gained[:, -1] *= scales(boards)[1]
            lucks[ply % 2, rows] += gained
        boards = mover.choose(boards, dice)

    own, others = lucks
    others = np.column_stack([flip(others[:, :OUTPUTS]) - FLIP_OFFSET, -others[:, -1]])
    return Outcomes(points, kinds, chances, own + others)


def _offer_cubes(boards: Boards, mover: Player, other: Player) -> Ints:
    """Turn the cubes that are doubled and taken, and return the rows that are passed."""
    rows = np.flatnonzero(boards[:, MOVER, MAY_DOUBLE])
    if len(rows):
        away = boards[rows, MOVER, AWAY]
        rows = rows[(away == 0) | (away > cubes(boards[rows]))]
        rows = rows[mover.doubles(boards[rows])]
        taken = other.takes(boards[rows])
        turn_cubes(boards, rows[taken])
        rows = rows[~taken]
    return rows
