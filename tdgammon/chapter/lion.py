"""The Lion algorithm (Whitehead and Ballard, 1991): suppress the percepts that are ambiguous.

An observation is several views of one state. In a deterministic task whose values rise from 0,
only an ambiguous percept can overestimate, so one that does is reset. The algorithm is unsound
with random transitions or negative rewards.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium.spaces import MultiDiscrete

from tdgammon.chapter.interaction import (
    Env,
    Table,
    check_positive,
    check_shares,
    episode,
    epsilon_greedy,
    seeded,
    size,
)

LION_RATE, OTHERS_RATE = 0.5, 0.1

type Rule = Callable[[Table, float], Table]  # the views' values of the action taken, and its target


def lion_rule(values: Table, target: float) -> Table:
    """The lion is the percept with the highest value, and takes the largest share of the error."""
    rates = np.full(len(values), OTHERS_RATE)
    rates[values.argmax()] = LION_RATE
    return np.where(values > target + 1e-9, 0, values + rates * max(target - values.max(), 0))


def q_learning_rule(values: Table, target: float) -> Table:
    """For comparison: every percept learns alike."""
    return values + LION_RATE * (target - values)


@dataclass
class Percepts:
    q: Table  # (view, percept, action)

    def values(self, views: Any) -> Table:
        """Each action's highest value over the views."""
        best: Table = self.q[np.arange(len(views)), views].max(axis=0)
        return best


def lion(
    env: Env,
    episodes: int = 2000,
    epsilon: float = 0.1,
    gamma: float = 0.9,
    rule: Rule = lion_rule,
    seed: int = 0,
) -> Percepts:
    check_shares(epsilon=epsilon, gamma=gamma)
    check_positive(episodes=episodes)
    space = env.observation_space
    if not isinstance(space, MultiDiscrete) or space.nvec.ndim != 1 or space.start.any():
        raise ValueError(f"Lion needs MultiDiscrete observations, one for each view, not {space}")
    learned = Percepts(np.zeros((len(space), space.nvec.max(), size(env.action_space, "actions"))))
    rng = seeded(env, seed)

    def act(views: Any) -> int:
        return epsilon_greedy(learned.values(views), epsilon, rng)

    for _ in range(episodes):
        for x, u, r, y, terminal in episode(env, act):
            order = rng.permutation(len(x))  # a tie for lion is broken at random
            target = r + (0 if terminal else gamma * learned.values(y).max())
            learned.q[order, x[order], u] = rule(learned.q[order, x[order], u], target)
    return learned
