"""Slow, plain references. They share no logic with the product."""

from functools import cache
from itertools import product

import numpy as np

from tdgammon import Position

ROLLS = list(product(range(1, 7), repeat=2))


def steps(mover, opponent, die):
    """Every way to move one checker by one die."""
    for source in [25] if mover[25] else range(1, 25):
        if not mover[source]:
            continue
        own, other, target = list(mover), list(opponent), source - die
        if target >= 1:
            if other[25 - target] >= 2:
                continue
            if other[25 - target] == 1:
                other[25 - target], other[25] = 0, other[25] + 1
        elif any(own[7:]) or (target < 0 and any(own[source + 1 :])):
            continue
        own[source] -= 1
        own[max(target, 0)] += 1
        yield tuple(own), tuple(other)


def results(position, dice):
    """The set of positions that the rules allow after a roll."""
    high, low = max(dice), min(dice)
    reached = {}  # by the dice used
    for order in [(high,) * 4] if high == low else [(high, low), (low, high)]:
        states = {(position.mover, position.opponent)}
        for used in range(len(order) + 1):
            if states:
                reached.setdefault((used, sum(order[:used])), set()).update(states)
            if used < len(order):
                states = {after for state in states for after in steps(*state, order[used])}
    return {Position(other, own, 1 - position.turn) for own, other in reached[max(reached)]}


def encode(position):
    white, black = (position.mover, position.opponent)[:: 1 if position.turn == 0 else -1]
    units = []
    for side in (white, black):
        for n in side[1:25]:
            units += [n >= 1, n >= 2, n >= 3, (n - 3) / 2 if n > 3 else 0]
    units += [white[25] / 2, black[25] / 2, white[0] / 15, black[0] / 15]
    return [*units, position.turn == 0, position.turn == 1]


def pubeval(weights, before, after):
    """Pubeval's score of `after`, for the player who moved."""
    own, other = after.opponent, after.mover
    if own[0] == 15:
        return np.inf
    features = []
    for point in range(24, 0, -1):
        n = own[point]
        features += [other[25 - point] == 1, n == 1, n >= 2, n == 3, (n - 3) / 2 if n >= 4 else 0]
    features += [other[25] / 2, own[0] / 15]
    rears = [max(p for p in range(26) if side[p]) for side in (before.mover, before.opponent)]
    return np.dot(weights["contact" if sum(rears) > 25 else "race"], features)


def equity(p):
    return 2 * p[0] - 1 + p[1] + p[2] - p[3] - p[4]


def flip(p):
    return np.array([1 - p[0], p[3], p[4], p[1], p[2]])


def expectimax(evaluate, position, plies):
    """The chances of the player on roll, before the roll."""
    if plies == 0 or position.is_over:
        return evaluate(position)

    @cache
    def best(dice):
        values = (flip(expectimax(evaluate, after, plies - 1)) for after in results(position, dice))
        return max(values, key=equity)

    return np.mean([best(tuple(sorted(dice))) for dice in ROLLS], axis=0)


@cache
def mean_rolls(side):
    """The fewest rolls, on average, in which one side can bear off."""
    if side[0] == 15:
        return 0
    position = Position(side, (14, 1) + (0,) * 24)
    return 1 + np.mean([min(mean_rolls(r.opponent) for r in results(position, d)) for d in ROLLS])
