"""The cart and pole, without friction, seen through 162 boxes."""

import math
from bisect import bisect_right
from typing import Any

import gymnasium
from gymnasium.spaces import Discrete

type State = tuple[float, float, float, float]  # position, velocity, angle, spin

SECONDS = 0.02
CUTS = (
    (-0.8, 0.8),
    (-0.5, 0.5),
    tuple(map(math.radians, (-6, -1, 0, 1, 6))),
    tuple(map(math.radians, (-50, 50))),
)


def simulate(state: State, force: float) -> State:
    """One Euler step."""
    position, velocity, angle, spin = state
    sin, cos = math.sin(angle), math.cos(angle)
    k = (force + 0.05 * spin**2 * sin) / 1.1
    spin_rate = (9.8 * sin - k * cos) / (0.5 * (4 / 3 - 0.1 * cos**2 / 1.1))
    acceleration = k - 0.05 * spin_rate * cos / 1.1
    return (
        position + SECONDS * velocity,
        velocity + SECONDS * acceleration,
        angle + SECONDS * spin,
        spin + SECONDS * spin_rate,
    )


def box(state: State) -> int:
    """A value on a cut belongs to the upper box."""
    number = 0
    for value, cuts in zip(state, CUTS, strict=True):
        number = number * (len(cuts) + 1) + bisect_right(cuts, value)
    return number


class Pole(gymnasium.Env[Any, Any]):
    """Push left (0) or right (1). The only reward is -1, on failure."""

    def __init__(self) -> None:
        self.observation_space, self.action_space = Discrete(162), Discrete(2)
        self.state: State = 0, 0, 0, 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self.state = 0, 0, 0, 0
        return box(self.state), {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        self.state = position, _, angle, _ = simulate(self.state, 10 if action else -10)
        failed = abs(position) > 2.4 or abs(angle) > math.radians(12)
        return box(self.state), -float(failed), failed, False, {}
