"""What every learner shares: episodes, ε-greedy choice, and checks of its task and settings."""

import math
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete, Space
from numpy.random import Generator
from numpy.typing import NDArray

type Env = gymnasium.Env[Any, Any]
type Table = NDArray[np.float64]


class Step(NamedTuple):
    x: Any
    u: int
    r: float
    y: Any
    terminal: bool  # a time limit ends an episode, but is not terminal


def episode(env: Env, policy: Callable[[Any], int], start: Any = None) -> Iterator[Step]:
    """Each action is chosen only when its step is asked for, so it sees all learning so far."""
    x, _ = env.reset(options=None if start is None else {"start": start})
    while True:
        u = policy(x)
        y, r, terminal, truncated, _ = env.step(u)
        yield Step(x, u, float(r), y, terminal)
        if terminal or truncated:
            return
        x = y


def path(env: Env, policy: Callable[[Any], int], start: Any = None, cap: int = 100) -> list[Step]:
    return list(islice(episode(env, policy, start), cap))


def greedy(values: Table, rng: Generator) -> int:
    """A best action, with ties broken at random."""
    (best,) = (values == values.max()).nonzero()
    return int(best[int(len(best) * rng.random())])


def epsilon_greedy(values: Table, epsilon: float, rng: Generator) -> int:
    return int(rng.integers(len(values))) if rng.random() < epsilon else greedy(values, rng)


def acting_on(q: Table, epsilon: float, rng: Generator) -> Callable[[Any], int]:
    """The ε-greedy policy of a table, which follows the table as it changes."""
    return lambda x: epsilon_greedy(q[x], epsilon, rng)


def seeded(env: Env, seed: int) -> Generator:
    """Seed the environment, and return the learner's own generator."""
    rng = np.random.default_rng(seed)
    env.reset(seed=int(rng.integers(2**63)))
    return rng


def size(space: Space[Any], what: str) -> int:
    if not isinstance(space, Discrete) or space.start != 0:
        raise ValueError(f"this algorithm needs Discrete {what} that count from 0, not {space}")
    return int(space.n)


def new_table(env: Env) -> Table:
    return np.zeros(
        (size(env.observation_space, "observations"), size(env.action_space, "actions"))
    )


def check_shares(**settings: float) -> None:
    for name, value in settings.items():
        if not 0 <= value <= 1:
            raise ValueError(f"{name.replace('lam', 'lambda')} must be from 0 to 1, not {value}")


def check_positive(**settings: float) -> None:
    for name, value in settings.items():
        if not 0 < value < math.inf:
            raise ValueError(f"{name} must be above 0, not {value}")


def check_learning(eta: float, **shares: float) -> None:
    check_positive(eta=eta)
    check_shares(eta=eta, **shares)
