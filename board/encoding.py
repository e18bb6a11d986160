"""Tesauro's 198 input units.

    0-95     White's points 1 to 24, four units each: n >= 1, n >= 2, n >= 3, (n - 3) / 2
    96-191   Black's, in Black's own numbering
    192-193  White's and Black's checkers on the bar, n / 2
    194-195  White's and Black's checkers off, n / 15
    196-197  White is on roll; Black is on roll

With `fixed_colours` false, the player on roll takes White's units whatever their colour.
"""

import numpy as np

from board.jit import inline, kernel
from board.layout import BAR, CHECKERS, COLOUR, MOVER, OFF, Board, Boards, Floats, Ints

UNITS = 198
BAR_UNIT, OFF_UNIT, TURN_UNIT = 192, 194, 196

# A checker in a slot (see `moves`) adds AMOUNT[slot] to the unit UNIT[colour, slot].
UNIT = np.array(
    [[OFF_UNIT + c] * 4 + list(range(96 * c, 96 * c + 96)) + [BAR_UNIT + c] * 4 for c in (0, 1)]
)
AMOUNT = np.array([1 / CHECKERS] * 4 + [1, 1, 1, 0.5] * 24 + [0.5] * 4, np.float32)


@inline
def colour_shown(board: Board, side: int, fixed_colours: bool) -> int:
    return board[side, COLOUR] if fixed_colours else side


@kernel
def active_units(board: Board, fixed_colours: bool, units: Ints, amounts: Floats) -> int:
    """List the units that are not zero, about 30, and return how many there are."""
    units[0], amounts[0] = TURN_UNIT + colour_shown(board, MOVER, fixed_colours), 1
    count = 1
    for side in range(2):
        colour = colour_shown(board, side, fixed_colours)
        for place in (OFF, BAR):
            units[count] = UNIT[colour, 4 * place]
            amounts[count] = board[side, place] * AMOUNT[4 * place]
            count += board[side, place] > 0
        for point in range(1, BAR):
            # Writing all four and keeping some is faster than a branch on the stack.
            stack, first, at = board[side, point], UNIT[colour, 4 * point], np.uint32(count)
            for height in range(4):
                units[at + np.uint32(height)] = first + height
                amounts[at + np.uint32(height)] = 1 if height < 3 else (stack - 3) / 2
            count += min(stack, 4)
    return count


def encode_boards(boards: Boards, fixed_colours: bool, width: int = UNITS) -> Floats:
    inputs = np.zeros((len(boards), width), np.float32)
    _encode(boards, fixed_colours, inputs, np.empty(UNITS, np.int64), np.empty(UNITS, np.float32))
    return inputs


@kernel
def _encode(
    boards: Boards, fixed_colours: bool, inputs: Floats, units: Ints, amounts: Floats
) -> None:
    for row in range(len(boards)):
        for index in range(active_units(boards[row], fixed_colours, units, amounts)):
            inputs[row, units[index]] = amounts[index]
