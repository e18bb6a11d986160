"""Learning action values from samples: Q-learning, Sarsa and Monte Carlo."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tdgammon.chapter.interaction import (
    Env,
    Step,
    Table,
    acting_on,
    check_learning,
    check_positive,
    check_shares,
    episode,
    new_table,
    seeded,
)


class Learned(NamedTuple):
    q: Table
    returns: Table  # the undiscounted reward of each episode


def q_update(q: Table, step: Step, eta: float, gamma: float) -> None:
    """Q(x, u) += η [r + γ max Q(y, v) - Q(x, u)]"""
    x, u, r, y, terminal = step
    q[x, u] += eta * (r + (0 if terminal else gamma * q[y].max()) - q[x, u])


def q_learning(
    env: Env,
    episodes: int,
    eta: float = 0.1,
    epsilon: float = 0.1,
    gamma: float = 0.9,
    seed: int = 0,
    update: Callable[[Table, Step, float, float], None] = q_update,
) -> Learned:
    check_learning(eta, epsilon=epsilon, gamma=gamma)
    check_positive(episodes=episodes)
    q, returns = new_table(env), np.zeros(episodes)
    policy = acting_on(q, epsilon, seeded(env, seed))
    for n in range(episodes):
        for step in episode(env, policy):
            update(q, step, eta, gamma)
            returns[n] += step.r
    return Learned(q, returns)


def sarsa(
    env: Env,
    episodes: int,
    eta: float = 0.1,
    epsilon: float = 0.1,
    gamma: float = 0.9,
    seed: int = 0,
) -> Learned:
    """Q(x, u) += η [r + γ Q(y, v) - Q(x, u)], where v is the action that will be taken next."""
    check_learning(eta, epsilon=epsilon, gamma=gamma)
    check_positive(episodes=episodes)
    q, returns = new_table(env), np.zeros(episodes)
    policy = acting_on(q, epsilon, seeded(env, seed))
    for n in range(episodes):
        x, _ = env.reset()
        u, terminal, truncated = policy(x), False, False
        while not (terminal or truncated):
            y, r, terminal, truncated, _ = env.step(u)
            v = policy(y)
            q[x, u] += eta * (float(r) + (0 if terminal else gamma * q[y, v]) - q[x, u])
            x, u = y, v
            returns[n] += float(r)
    return Learned(q, returns)


def monte_carlo(
    env: Env, episodes: int, epsilon: float = 0.2, gamma: float = 0.9, seed: int = 0
) -> Learned:
    """Q(x, u) is the mean return that has followed the first visit to (x, u) in an episode."""
    check_shares(epsilon=epsilon, gamma=gamma)
    check_positive(episodes=episodes)
    q, visits, returns = new_table(env), new_table(env), np.zeros(episodes)
    policy = acting_on(q, epsilon, seeded(env, seed))
    for n in range(episodes):
        steps = list(episode(env, policy))
        g = 0 if steps[-1].terminal else q[steps[-1].y].max()
        first_visits = {}
        for x, u, r, _, _ in reversed(steps):
            first_visits[x, u] = g = r + gamma * g
        for pair, g in first_visits.items():
            visits[pair] += 1
            q[pair] += (g - q[pair]) / visits[pair]
        returns[n] = sum(step.r for step in steps)
    return Learned(q, returns)
