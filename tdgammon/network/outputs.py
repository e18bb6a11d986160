"""The five outputs: win, win gammon, win backgammon, lose gammon, lose backgammon.

They are cumulative: a backgammon counts as a gammon too, and a gammon as a win.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from board.jit import inline
from board.layout import Floats

OUTPUTS = 5
WIN, WIN_GAMMON, WIN_BACKGAMMON, LOSE_GAMMON, LOSE_BACKGAMMON = range(OUTPUTS)

# The other player's output k is FLIP_OFFSET[k] + FLIP_SIGN[k] * outputs[FLIP_ORDER[k]].
FLIP_ORDER = np.array([WIN, LOSE_GAMMON, LOSE_BACKGAMMON, WIN_GAMMON, WIN_BACKGAMMON])
FLIP_SIGN = np.array([-1, 1, 1, 1, 1], np.float32)
FLIP_OFFSET = np.array([1, 0, 0, 0, 0], np.float32)

# Cubeless equity is outputs @ POINTS - 1.
POINTS = np.array([2, 1, 1, -1, -1], np.float32)

# LOST[n] is the outputs of a player who has lost n points.
LOST = np.array([[0, 0, 0, n >= 2, n >= 3] for n in range(4)], np.float32)


def flip(probabilities: NDArray[Any]) -> NDArray[Any]:
    """The same chances, shaped (..., 5), as the other player sees them."""
    flipped: NDArray[Any] = FLIP_OFFSET + FLIP_SIGN * probabilities.take(FLIP_ORDER, axis=-1)
    return flipped


def equity(probabilities: Floats) -> Floats:
    """Expected points without a cube."""
    return probabilities @ POINTS - np.float32(1)


@inline
def flip_into(probabilities: Floats, flipped: bool, result: Floats) -> None:
    """For kernels: copy one row of chances, as the other player sees them if `flipped`."""
    for k in range(OUTPUTS):
        other = FLIP_OFFSET[k] + FLIP_SIGN[k] * probabilities[FLIP_ORDER[k]]
        result[k] = other if flipped else probabilities[k]
