"""Seeded dice. A roll depends only on (seed, game, ply), so there is no state to save or share."""

import re
import zlib
from numbers import Integral

import numpy as np

from board.jit import inline, kernel
from board.layout import BLACK, WHITE, Boards, Ints

type Dice = tuple[int, int]

MAX_SEED = 2**63 - 1
ROLLS = np.array([(high, low) for high in range(1, 7) for low in range(1, high + 1)])
CHANCES = np.where(ROLLS[:, 0] == ROLLS[:, 1], 1 / 36, 2 / 36)
OPENING_CHANCES = np.where(ROLLS[:, 0] == ROLLS[:, 1], 0, 1 / 15)


def check_dice(dice: Dice) -> Dice:
    if len(dice) != 2 or not all(isinstance(die, Integral) and 1 <= die <= 6 for die in dice):
        raise ValueError(f"dice are two whole numbers from 1 to 6, not {dice!r}")
    return int(dice[0]), int(dice[1])


def check_seed(seed: int) -> None:
    if not 0 <= seed <= MAX_SEED:
        raise ValueError(f"a seed is a whole number from 0 to 2**63 - 1, not {seed}")


def parse_dice(text: str) -> Dice:
    """Read dice as people type them: 31, 3-1, 3,1 or 3 1."""
    match = re.fullmatch(r"\s*([1-6])\s*[-,/:]?\s*([1-6])\s*", text)
    if not match:
        raise ValueError(f"dice are two digits from 1 to 6, such as 31, not {text!r}")
    return int(match[1]), int(match[2])


def batch_generator(boards: Boards, dice: Ints) -> np.random.Generator:
    """For players that choose at random: seeded by the batch, however threads interleave."""
    return np.random.default_rng(zlib.crc32(boards.tobytes() + dice.tobytes()))


@inline
def _mix(state: np.uint64, counter: int) -> np.uint64:
    """Output number `counter` of the SplitMix64 generator (Steele, Lea and Flood, 2014)."""
    bits = state + np.uint64(counter + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ bits >> np.uint64(31)


@kernel
def roll(seed: int, game: int, ply: int) -> Dice:
    """The dice of one ply. Ply 0 is the opening roll: White's die, then Black's, never equal."""
    bits = int(np.int64(_mix(_mix(_mix(np.uint64(seed), 0), game), ply) >> np.uint64(1)))
    return dice_from(bits, ply)


@inline
def dice_from(bits: int, ply: int) -> Dice:
    first = bits % 6
    second = bits // 6 % 6 if ply else (first + 1 + bits // 6 % 5) % 6
    return first + 1, second + 1


@inline
def starter(opening: Dice) -> int:
    return WHITE if opening[0] > opening[1] else BLACK


def roll_all(seed: int, games: Ints, plies: Ints) -> Ints:
    """The dice, shaped (n, 2), of many games at once."""
    dice = np.empty((len(games), 2), np.int64)
    _roll_all(seed, games, plies, dice)
    return dice


@kernel
def _roll_all(seed: int, games: Ints, plies: Ints, dice: Ints) -> None:
    for index in range(len(games)):
        dice[index, 0], dice[index, 1] = roll(seed, games[index], plies[index])
