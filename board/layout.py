"""The board as kernels see it: `board[side, place]` counts checkers.

Side 0 is the player on roll. Each side numbers its own places: 0 is off, 1 to 24 are the points
and 25 is the bar, so my point n is the opponent's 25 - n. Further columns hold the side's
colour and its stakes, which are all 0 in a cubeless game. A play carries them along.
"""

import numpy as np
from numpy.typing import NDArray

from board.jit import inline

type Board = NDArray[np.int8]  # (2, COLUMNS)
type Boards = NDArray[np.int8]  # (n, 2, COLUMNS)
type Floats = NDArray[np.float32]
type Ints = NDArray[np.int64]

MOVER, OPPONENT = 0, 1
WHITE, BLACK = 0, 1
OFF, HOME, BAR, COLOUR = 0, 6, 25, 26
AWAY = 27  # the points that the side needs to win the match, or 0 for money
DOUBLINGS = 28  # the cube is 2 to this power
MAY_DOUBLE = 29
JACOBY = 30  # gammons count single, as the cube has not been turned
COLUMNS = 32
CHECKERS = 15
MAX_DOUBLINGS, MAX_LENGTH = 12, 64
OPENING = {24: 2, 13: 5, 8: 3, 6: 5}
START = np.array(2 * [[OPENING.get(place, 0) for place in range(COLUMNS)]], np.int8)
START[:, COLOUR] = WHITE, BLACK


def empty_boards(count: int) -> Boards:
    return np.empty((count, 2, COLUMNS), np.int8)


@inline
def set_up(board: Board, starter: int) -> None:
    """Lay out a new game with the colour `starter` on roll."""
    for place in range(COLUMNS):
        board[MOVER, place] = board[OPPONENT, place] = START[MOVER, place]
    board[MOVER, COLOUR], board[OPPONENT, COLOUR] = starter, 1 - starter


@inline
def pass_turn(board: Board, result: Board) -> None:
    """Write the board as the other player sees it. Kernels flip it here only."""
    for column in range(COLUMNS):
        result[MOVER, column] = board[OPPONENT, column]
    for column in range(COLUMNS):
        result[OPPONENT, column] = board[MOVER, column]


def turned(board: Board) -> Board:
    """`pass_turn`, for Python."""
    return board[::-1].copy()


@inline
def rearmost(board: Board, side: int) -> int:
    place = BAR
    while place > OFF and board[side, place] == 0:
        place -= 1
    return place


@inline
def has_contact(board: Board) -> bool:
    return rearmost(board, MOVER) + rearmost(board, OPPONENT) > BAR


@inline
def points_lost(board: Board) -> int:
    """What the player on roll has lost: 1, 2 for a gammon, 3 for a backgammon, or 0 in play."""
    return points_if_beaten(board) if board[OPPONENT, OFF] == CHECKERS else 0


@inline
def points_if_beaten(board: Board) -> int:
    """What the player on roll would lose if the game ended now."""
    if board[MOVER, OFF] > 0:
        return 1
    return 3 if rearmost(board, MOVER) >= BAR - HOME else 2
