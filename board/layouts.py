"""Random layouts to start games from, which meet what ordinary games seldom do."""

import numpy as np

from board.layout import BAR, CHECKERS, COLOUR, HOME, OFF, START, Board

_STACKS = 1, 1, 2, 2, 2, 2, 2, 3, 5


def scattered(generator: np.random.Generator) -> Board:
    """Primes, backgames and tall stacks."""
    board = _empty()
    for side in generator.permutation(2):
        prime_at = generator.integers(1, 10)
        _fill(board, side, range(prime_at, prime_at + 6), 0.6, generator)
    return board


def backgame(generator: np.random.Generator) -> Board:
    """One side holds two or three of the other's home points, and waits for a shot."""
    board, (ahead, behind) = _empty(), generator.permutation(2)
    for point in 20 + generator.permutation(5)[: generator.choice([2, 2, 2, 3])]:
        board[behind, point] = generator.choice([2, 2, 2, 3])
    _fill(board, ahead, range(4, generator.integers(9, 14)), 0.95, generator)
    _fill(board, behind, range(3, generator.integers(8, 14)), 0.85, generator)
    return board


def primes(generator: np.random.Generator) -> Board:
    """Each side has checkers behind the other's prime, and loses if its own breaks first."""
    board = _empty()
    for side in range(2):
        lowest, length = generator.integers(2, 6), generator.integers(4, 7)
        board[side, lowest : lowest + length] = 2
        for place in BAR - generator.integers(lowest, size=generator.integers(1, 4)):
            board[1 - side, place] += 1
    for side in generator.permutation(2):
        _fill(board, side, range(2, 14), 0.95, generator)
    return board


def late_contact(generator: np.random.Generator) -> Board:
    """One side bears off past the other's last checkers: late shots, and gammons to be saved."""
    board, (ahead, behind) = _empty(), generator.permutation(2)
    for place in generator.choice([21, 22, 23, 24, 24, 24, 24, BAR], generator.integers(1, 3)):
        board[behind, place] += generator.integers(1, 3)
    board[ahead, OFF] = generator.integers(12)
    highest = generator.integers(3, HOME + 1)
    _fill(board, ahead, range(1, highest + 1), 1, generator)
    _fill(board, behind, range(generator.integers(1, 4), 8), 0.85, generator)
    return board


def _empty() -> Board:
    board = START.copy()
    board[:, :COLOUR] = 0
    return board


def _fill(
    board: Board, side: int, likely: range, share: float, generator: np.random.Generator
) -> None:
    """Stack up the side's other checkers: that share on the `likely` points, the rest anywhere."""
    left = CHECKERS - int(board[side, :COLOUR].sum())
    while left:
        whether, where, how_many = generator.random(3).tolist()  # far quicker than three draws
        points = likely if whether < share else range(1, BAR)
        point = points[int(where * len(points))]
        if not board[1 - side, BAR - point]:
            stack = min(_STACKS[int(how_many * len(_STACKS))], left)
            board[side, point] += stack
            left -= stack
