"""The actor-critic of Barto, Sutton and Anderson (1983), for a task with two actions."""

import math
from collections.abc import Iterator

import numpy as np

from tdgammon.chapter.interaction import Env, check_positive, check_shares, episode, seeded, size

ACTOR_DECAY, CRITIC_DECAY = 0.9, 0.8


def actor_critic(
    env: Env, actor_rate: float = 1000, critic_rate: float = 0.5, gamma: float = 0.95, seed: int = 0
) -> Iterator[tuple[int, bool]]:
    """Learn trial after trial. Yield each one's length, and whether it reached a terminal state."""
    check_positive(actor_rate=actor_rate, critic_rate=critic_rate)
    check_shares(gamma=gamma)
    if size(env.action_space, "actions") != 2:
        raise ValueError(f"the actor chooses between two actions, not {env.action_space}")
    w, v = np.zeros((2, size(env.observation_space, "observations")))
    rng = seeded(env, seed)

    def act(box: int) -> int:
        return int(rng.random() < 1 / (1 + math.exp(-min(max(w[box], -50), 50))))

    while True:
        e, z, length = np.zeros_like(w), np.zeros_like(v), 0
        for x, u, r, y, terminal in episode(env, act):
            e[x] += (1 - ACTOR_DECAY) * (u - 0.5)
            z[x] += 1 - CRITIC_DECAY
            delta = r + (0 if terminal else gamma * v[y]) - v[x]
            w += actor_rate * delta * e
            v += critic_rate * delta * z
            e *= ACTOR_DECAY
            z *= CRITIC_DECAY
            length += 1
        yield length, terminal
