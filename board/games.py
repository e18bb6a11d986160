"""Many games at once: how they start and how they end."""

import numpy as np
from numpy.typing import NDArray

from board.dice import roll, starter
from board.jit import kernel
from board.layout import (
    CHECKERS,
    DOUBLINGS,
    JACOBY,
    MAX_DOUBLINGS,
    MAY_DOUBLE,
    MOVER,
    OFF,
    OPPONENT,
    Boards,
    Ints,
    empty_boards,
    points_lost,
    set_up,
)


def new_games(seed: int, games: Ints) -> Boards:
    """Opening boards, each with the winner of its opening roll to play."""
    boards = empty_boards(len(games))
    _set_up_all(seed, games, boards)
    return boards


def replace_games(
    ended: NDArray[np.bool], boards: Boards, numbers: Ints, plies: Ints, seed: int, stride: int
) -> None:
    """Each game that has ended gives way to the one numbered `stride` further on."""
    numbers[ended] += stride
    boards[ended], plies[ended] = new_games(seed, numbers[ended]), 0


def are_over(boards: Boards) -> NDArray[np.bool]:
    over: NDArray[np.bool] = boards[:, OPPONENT, OFF] == CHECKERS
    return over


def results_of(boards: Boards) -> Ints:
    """The points won by the player who has just moved, or 0 where the game goes on."""
    points = np.empty(len(boards), np.int64)
    _count_points(boards, points)
    return points


@kernel
def _set_up_all(seed: int, games: Ints, boards: Boards) -> None:
    for row in range(len(games)):
        set_up(boards[row], starter(roll(seed, games[row], 0)))


@kernel
def _count_points(boards: Boards, points: Ints) -> None:
    for row in range(len(boards)):
        points[row] = points_lost(boards[row])


def cubes(boards: Boards) -> Ints:
    return 1 << boards[:, MOVER, DOUBLINGS].astype(np.int64)


def turn_cubes(boards: Boards, rows: Ints) -> None:
    """In these rows the player on roll has doubled, and the opponent has taken."""
    boards[rows, :, DOUBLINGS] += 1
    boards[rows, :, JACOBY] = boards[rows, MOVER, MAY_DOUBLE] = 0
    boards[rows, OPPONENT, MAY_DOUBLE] = boards[rows, MOVER, DOUBLINGS] < MAX_DOUBLINGS
