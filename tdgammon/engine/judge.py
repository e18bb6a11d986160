"""Static evaluation: what is known exactly, else the network's estimate made consistent."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Self

import numpy as np

from board.jit import inline, kernel
from board.layout import (
    BAR,
    MOVER,
    OFF,
    OPPONENT,
    Board,
    Boards,
    Floats,
    Ints,
    has_contact,
    points_lost,
)
from tdgammon.engine.bearoff import NO_DATABASE, database, is_bearoff, look_up
from tdgammon.network.forward import Net, pack, predict
from tdgammon.network.model import Model
from tdgammon.network.outputs import (
    LOSE_BACKGAMMON,
    LOSE_GAMMON,
    LOST,
    OUTPUTS,
    WIN,
    WIN_BACKGAMMON,
    WIN_GAMMON,
    equity,
    flip,
    flip_into,
)


@dataclass(frozen=True)
class Judge:
    """Gives each board a row of values. Here they are the five chances, without a cube."""

    width: ClassVar[int] = OUTPUTS
    predict: Callable[[Boards, Ints, Floats], None]  # fills in the wanted rows
    pruner: Net | None
    bearoff: Floats

    @classmethod
    def of(cls, model: Model, bearoff: bool = True) -> Self:
        net = pack(model)
        pruner = pack(model.pruner) if model.pruner else None
        if model.architecture.is_shallow:  # it scores plays quickly enough to be its own
            pruner = net
        return cls(partial(predict, net), pruner, database() if bearoff else NO_DATABASE)

    def evaluate(self, boards: Boards) -> Floats:
        """The chances, shaped (n, 5), of the player on roll."""
        probabilities = np.empty((len(boards), OUTPUTS), np.float32)
        unknown = np.empty(len(boards), np.int64)
        unknown = unknown[: _fill_all_known(boards, self.bearoff, probabilities, unknown)]
        self.predict(boards, unknown, probabilities)
        _make_all_consistent(boards, probabilities)
        return probabilities

    def for_mover(self, results: Boards, values: Floats) -> Floats:
        """The values of plays' results, as seen by the player who made the plays."""
        return flip(values)

    def equity(self, values: Floats) -> Floats:
        return equity(values)


@kernel
def _fill_all_known(boards: Boards, bearoff: Floats, probabilities: Floats, unknown: Ints) -> int:
    """List the rows that are left, and count them."""
    count = 0
    for row in range(len(boards)):
        unknown[count] = row
        count += not fill_known(boards[row], bearoff, probabilities[row])
    return count


@inline
def fill_known(board: Board, bearoff: Floats, probabilities: Floats) -> bool:
    """Fill in a finished game or a bear-off, and say whether the board is one."""
    if points_lost(board):
        flip_into(LOST[points_lost(board)], False, probabilities)
    elif bearoff.size > 0 and is_bearoff(board):
        look_up(bearoff, board, probabilities)
    else:
        return False
    return True


@kernel
def _make_all_consistent(boards: Boards, probabilities: Floats) -> None:
    for row in range(len(boards)):
        make_consistent(boards[row], probabilities[row])


@inline
def make_consistent(board: Board, p: Floats) -> None:
    """Set impossible outcomes to 0, and keep each chance within the one that includes it."""
    if points_lost(board):
        return
    wins, losses = _most_points(board, MOVER), _most_points(board, OPPONENT)
    p[WIN] = 0 if wins == 0 else 1 if losses == 0 else p[WIN]
    p[WIN_GAMMON] = min(p[WIN_GAMMON], p[WIN]) * (wins >= 2)
    p[WIN_BACKGAMMON] = min(p[WIN_BACKGAMMON], p[WIN_GAMMON]) * (wins >= 3)
    p[LOSE_GAMMON] = min(p[LOSE_GAMMON], 1 - p[WIN]) * (losses >= 2)
    p[LOSE_BACKGAMMON] = min(p[LOSE_BACKGAMMON], p[LOSE_GAMMON]) * (losses >= 3)


@inline
def _most_points(board: Board, side: int) -> int:
    """A bound on what `side` can still win: its luckiest race against the other's unluckiest."""
    other = 1 - side
    if has_contact(board):
        return 1 if board[other, OFF] else 3
    steps = to_finish = to_escape = 0
    for place in range(BAR, OFF, -1):
        steps += board[side, place] * ((place + 5) // 6)
        to_finish += board[other, place] * place
        to_escape += board[other, place] * max(place - 18, 0)
    turns = (steps + 3) // 4 - (side == MOVER)  # that the other side is sure to get
    pips = 2 * turns  # a die moves at least one
    if to_finish <= pips:
        return 0
    if board[other, OFF]:
        return 1
    return 2 if to_escape <= pips else 3
