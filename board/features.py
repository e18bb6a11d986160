"""Computed inputs: what players count, and a network finds hard to derive from the 198 units.

They are the input set `features-1`. Stored models rely on every value here, so a change needs
a new input set beside this one.
"""

import math

import numpy as np

from board.bits import highest, size, up_to
from board.dice import ROLLS
from board.encoding import UNITS, encode_boards
from board.jit import inline, kernel
from board.layout import BAR, CHECKERS, HOME, MOVER, OFF, OPPONENT, Board, Boards, Floats
from board.moves import movable

PER_SIDE = 27
FEATURES = 2 * PER_SIDE + 4

_POINTS = up_to(BAR - 1) - 1
_HOME = up_to(HOME) - 1
_FAR_HOME = _HOME << 18


def _escapes() -> Floats:
    """For each pattern of blocks on the 12 points ahead, the nearest in the highest bit: the
    share of rolls with which a checker gets past the nearest block."""
    patterns = np.arange(1 << 12)
    free = {pips: patterns >> (12 - pips) & 1 == 0 for pips in range(1, 13)}
    nearest = np.select([~free[pips] for pips in free], list(free), 0)
    rolls = [
        free[a + b] & (free[a] | free[b]) & (a + b > nearest)
        for a in range(1, 7)
        for b in range(1, 7)
    ]
    shares: Floats = np.mean(rolls, axis=0, dtype=np.float32)
    return shares


_ESCAPES = _escapes()


def encode_with_features(boards: Boards, fixed_colours: bool) -> Floats:
    inputs = encode_boards(boards, fixed_colours, UNITS + FEATURES)
    _fill(boards, inputs)
    return inputs


@kernel
def _fill(boards: Boards, inputs: Floats) -> None:
    for row in range(len(boards)):
        compute_features(boards[row], inputs[row, UNITS:])


@kernel
def compute_features(board: Board, features: Floats) -> None:
    """Write the features of the player on roll, of the opponent, and of the race."""
    pips = _side(board, MOVER, features)
    other_pips = _side(board, OPPONENT, features[PER_SIDE:])
    race = features[2 * PER_SIDE :]
    # A lead counts by the square root of the race's length, and the roll is worth four pips.
    lead = (other_pips - pips + 4) / math.sqrt(pips + other_pips + 8)
    no_contact = features[0] == 0
    race[0] = no_contact
    race[1] = lead / 4
    race[2] = lead / (1 + abs(lead))
    race[3] = race[2] * no_contact


@inline
def _side(board: Board, side: int, features: Floats) -> int:
    """Write one side's features, in its own numbering, and return its pip count."""
    own, other = board[side], board[1 - side]
    occupied = made = spares = enemies = blocked = 0
    for point in range(1, BAR):
        occupied |= int(own[point] > 0) << point
        made |= int(own[point] > 1) << point
        spares |= int(own[point] > 2) << point
        enemies |= int(other[BAR - point] > 0) << point
        blocked |= int(other[BAR - point] > 1) << point
    blots = occupied & ~made
    occupied |= int(own[BAR] > 0) << BAR
    rear = max(highest(occupied), OFF)
    enemies_and_bar = enemies | (other[BAR] > 0) | 1 << BAR
    last_enemy = highest(enemies_and_bar & -enemies_and_bar)

    pips = to_home = crossovers = to_pass = timing = zone = back = 0
    for place in range(1, BAR + 1):
        stack = own[place]
        pips += stack * place
        to_home += stack * max(place - HOME, 0)
        crossovers += stack * ((place - 1) // 6)
        to_pass += stack * (place + 1 - last_enemy) * (place > last_enemy)
        timing += stack * max(place - HOME, 0) * (place < 18) + max(stack - 2, 0) * min(place, 3)
        zone += stack * (place <= 11)
        back += stack * (place > 18)

    features[0] = to_pass / 100
    features[1] = pips / 100
    features[2] = to_home / 60
    features[3] = crossovers / 15
    features[4] = rear / 24
    features[5] = max(own[OFF] - 5, 0) / 5
    features[6] = own[OFF] > 0
    features[7] = (CHECKERS - own[OFF]) % 2 * (rear <= HOME)
    features[8] = (2 * max(own[1] - 1, 0) + max(own[2] - 1, 0) + max(own[3] - 3, 0)) / 8
    features[9:PER_SIDE] = 0
    if to_pass:
        anchors = made & ~up_to(17)
        closed = size(made & _HOME)
        features[9], features[10], features[11] = _shots(
            occupied, own[BAR], blocked, enemies & ~blocked
        )
        features[12] = _escape(blocked, rear)
        hardest = np.float32(1)
        for place in range(16, BAR + 1):
            hardest = min(hardest, _escape(blocked, place))
        features[13] = 1 - hardest
        features[14] = _longest_run(made) / 4
        features[15] = closed**2 / 24
        features[16] = size(blots & _HOME) / 2
        features[17] = size(blots & ~up_to(last_enemy)) / 3
        features[18] = own[BAR] > 0
        features[19] = min(own[BAR], 2) * size(blocked & _FAR_HOME) ** 2 / 36
        features[20] = (BAR - highest(anchors & -anchors)) / 6 if anchors else 0
        features[21] = size(anchors) / 2
        features[22] = back / 4
        features[23] = zone / 10
        features[24] = timing / 60
        features[25] = size((blots | spares) & up_to(11) & ~up_to(3)) / 4
        features[26] = _awkward(occupied, made, spares, blocked, last_enemy)
    return pips


@inline
def _shots(occupied: int, on_bar: int, blocked: int, targets: int) -> tuple[float, float, float]:
    """The chance of a hit, the pips that it would cost the opponent, and the chance of two."""
    hits = pips = doubles = 0
    free = _POINTS & ~blocked
    for index in range(ROLLS.shape[0] if targets else 0):
        high, low = ROLLS[index, 0], ROLLS[index, 1]
        if high == low:
            reached, movers = 0, occupied
            if on_bar:
                reached = 1 << (BAR - high) & free
                movers = (occupied | reached) & _POINTS if reached else 0
            for _ in range(4 - on_bar):
                movers = movers >> high & free
                reached |= movers
            two = size(reached & targets) > 1
        else:
            with_high, with_low = occupied >> high & free, occupied >> low & free
            both = (with_high >> low | with_low >> high) & free
            if on_bar:  # one die enters, and only then is the other free
                in_high, in_low = 1 << (BAR - high) & free, 1 << (BAR - low) & free
                both = (in_high >> low | in_low >> high) & free if on_bar == 1 else 0
                with_high = with_high if in_low and on_bar == 1 else in_high
                with_low = with_low if in_high and on_bar == 1 else in_low
            reached = with_high | with_low | both
            direct = (with_high | with_low) & targets
            two = size(direct) > 1 and (with_high & targets) != 0 and (with_low & targets) != 0
        ways = 1 if high == low else 2
        hits += ways * (reached & targets != 0)
        pips += ways * max(highest(reached & targets), 0)
        doubles += ways * two
    return hits / 24, pips / 240, doubles / 9


@inline
def _escape(blocked: int, place: int) -> np.float32:
    share: np.float32 = _ESCAPES[blocked << 12 >> place & 4095]
    return share


@inline
def _longest_run(points: int) -> int:
    length = 0
    while points:
        points &= points >> 1
        length += 1
    return length


@inline
def _awkward(occupied: int, made: int, spares: int, blocked: int, last_enemy: int) -> float:
    """The share of die faces that can be played, but only by breaking a point or leaving a blot
    where the opponent has yet to pass."""
    safe = occupied | up_to(last_enemy)
    needed = made & ~spares & ~up_to(last_enemy)
    faces = 0
    for die in range(1, 7):
        sources = movable(occupied, blocked, die)
        faces += (sources != 0) & (sources & ~needed & (safe << die | up_to(die)) == 0)
    return faces / 4
