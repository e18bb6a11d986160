"""Deep Q-learning: a network for Q, a replay buffer, and a target net."""

import copy
import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from gymnasium.spaces import flatdim, flatten
from torch import Tensor, nn

from tdgammon.chapter.interaction import (
    Env,
    Step,
    Table,
    check_positive,
    check_shares,
    episode,
    epsilon_greedy,
    seeded,
    size,
)


@dataclass
class DQN:
    """With `clip` off, each step descends ½ (target - Q)²: w ← w + η (target - Q) ∇Q."""

    env: Env
    network: nn.Module
    optimiser: torch.optim.Optimizer
    gamma: float
    clip: bool = True  # the Huber loss, and a gradient norm of at most 10

    def __post_init__(self) -> None:
        check_shares(gamma=self.gamma)
        self.refresh_target()

    def refresh_target(self) -> None:
        self.target = copy.deepcopy(self.network)

    @torch.no_grad()
    def values(self, x: Any) -> Table:
        values: Table = self.network(self._inputs([x]))[0].numpy()
        return values

    def learn(self, batch: Sequence[Step]) -> None:
        x, u, r, y, terminal = zip(*batch, strict=True)
        q = self.network(self._inputs(x))[torch.arange(len(batch)), torch.tensor(u)]
        with torch.no_grad():
            future = self.target(self._inputs(y)).amax(dim=1) * ~torch.tensor(terminal)
            target = torch.tensor(r, dtype=q.dtype) + self.gamma * future
        self.optimiser.zero_grad()
        loss = nn.functional.huber_loss(q, target, delta=1 if self.clip else 1e300)
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self.network.parameters(), 10 if self.clip else math.inf)
        self.optimiser.step()

    def _inputs(self, states: Sequence[Any]) -> Tensor:
        """Gymnasium flattens a Box to its numbers, and a Discrete to one-hot."""
        rows = np.array([flatten(self.env.observation_space, x) for x in states])
        return torch.from_numpy(rows).to(next(self.network.parameters()).dtype)


def deep_q_learning(
    env: Env,
    steps: int = 50_000,
    eta: float = 2.3e-3,
    epsilon: float = 0.04,
    gamma: float = 0.99,
    seed: int = 0,
) -> Iterator[DQN]:
    """Yield the learner after each step. The settings are Stable-Baselines3's for CartPole."""
    check_positive(steps=steps, eta=eta)
    check_shares(epsilon=epsilon)
    inputs, actions = flatdim(env.observation_space), size(env.action_space, "actions")
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        layers = nn.Linear(inputs, 256), nn.ReLU(), nn.Linear(256, 256), nn.ReLU()
        network = nn.Sequential(*layers, nn.Linear(256, actions))
    dqn = DQN(env, network, torch.optim.Adam(network.parameters(), eta, fused=True), gamma)
    replay: deque[Step] = deque(maxlen=100_000)
    rng, t = seeded(env, seed), 0

    def act(x: Any) -> int:
        return epsilon_greedy(dqn.values(x), max(1 - (1 - epsilon) * t / 8000, epsilon), rng)

    while True:
        for step in episode(env, act):
            replay.append(step)
            t += 1
            if t > 1000 and t % 256 == 0:
                dqn.refresh_target()
                for _ in range(128):
                    dqn.learn([replay[i] for i in rng.integers(len(replay), size=64)])
            yield dqn
            if t >= steps:
                return
