"""Hidden state: the belief update, and what the three memories have in common."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, Protocol

from numpy.random import Generator

from tdgammon.chapter.interaction import Env, Step, Table, epsilon_greedy


def update_belief(belief: Table, transitions: Table, likelihood: Table) -> Table:
    """b'(y) ∝ O(o | y) Σ P(y | x, u) b(x), given P for the action and O for the observation."""
    weights = likelihood * (belief @ transitions)
    if not (total := weights.sum()):
        raise ValueError("that observation is impossible from this belief")
    normalised: Table = weights / total
    return normalised


class Memory(Protocol):
    """Stands in for the state. Following an episode teaches it nothing."""

    def begin(self, observation: int) -> None: ...

    def follow(self, step: Step) -> None: ...

    def values(self) -> Table:
        """Q of each action, given the episode so far."""


def remembered_episode(
    env: Env, memory: Memory, epsilon: float, rng: Generator, start: Any = None
) -> Iterator[Step]:
    """Act ε-greedily on the memory, which has followed each step by the time it is yielded."""
    x, _ = env.reset(options=None if start is None else {"start": start})
    memory.begin(x)
    terminal = truncated = False
    while not (terminal or truncated):
        u = epsilon_greedy(memory.values(), epsilon, rng)
        y, r, terminal, truncated, _ = env.step(u)
        step = Step(x, u, float(r), y, terminal)
        memory.follow(step)
        yield step
        x = y


def lifetime(
    env: Env, memory: Memory, steps: int, epsilon: float, rng: Generator
) -> Iterator[Step]:
    """So many steps, over as many episodes as they take."""

    def forever() -> Iterator[Step]:
        while True:
            yield from remembered_episode(env, memory, epsilon, rng)

    return islice(forever(), steps)
