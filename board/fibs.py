"""FIBS board lines, as GNU Backgammon's external-player protocol sends and takes them."""

from board.layout import AWAY, BAR, BLACK, DOUBLINGS, MAY_DOUBLE, OFF, WHITE, Board
from board.match import Rules, State
from board.position import Position

_FIELDS = 53


def write_board(board: Board, die1: int = 0, die2: int = 0, doubled: bool = False) -> str:
    """A question for gnubg. The player on roll has the positive checkers."""
    mover, opponent = board.tolist()
    points = [mover[point] - opponent[BAR - point] for point in range(1, BAR)]
    length = max(mover[AWAY], opponent[AWAY])
    # The opponent's score comes first, except while a double is pending.
    scores = [length - opponent[AWAY], length - mover[AWAY]][:: -1 if doubled else 1]
    may_double = [mover[MAY_DOUBLE], opponent[MAY_DOUBLE]]
    one_away = 1 in (mover[AWAY], opponent[AWAY])
    crawford = one_away and not any(may_double) and not mover[DOUBLINGS]
    fields = [
        *(length, *scores, -opponent[BAR], *points, mover[BAR], 1, die1, die2, die1, die2),
        *(2 ** mover[DOUBLINGS], *(may_double if any(may_double) else [1, 1]), int(doubled)),
        *(1, -1, 0, 25, mover[OFF], opponent[OFF], 0, 0, 0, 0),
        *(int(one_away and not crawford), int(not crawford)),
    ]
    return "board:gnubg:tdgammon:" + ":".join(map(str, fields))


def read_board(line: str) -> State:
    """A question from gnubg. Its player 1, who has the positive checkers, is White."""
    words = line.strip().split(":")
    try:
        if words[0] != "board" or len(words) != _FIELDS:
            raise ValueError
        field = dict(enumerate(map(int, words[3:]), 3))
    except ValueError:
        raise ValueError(f"expected a FIBS board line of {_FIELDS} fields") from None
    stacks = [field[index] for index in range(6, 32)]
    white = {place: n for place, n in enumerate(stacks) if n > 0}
    black = {BAR - place: -n for place, n in enumerate(stacks) if n < 0}
    sides = (white, black, WHITE) if field[32] > 0 else (black, white, BLACK)
    length, doubled = field[3], bool(field[40])
    score = (field[4], field[5]) if doubled else (field[5], field[4])  # a double swaps the names
    return State(
        Position.from_points(*sides),
        Rules(length),
        score,
        is_crawford=length - 1 in score and not field[52],
        cube=field[37],
        owner=None if field[38] == field[39] else WHITE if field[38] else BLACK,
        doubled=doubled,
        dice=(field[33], field[34]) if field[33] else None,
    )
