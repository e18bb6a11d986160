"""An environment that is just its transition table."""

from collections.abc import Callable, Sequence
from typing import Any

import gymnasium
from gymnasium.spaces import Discrete

from tdgammon.chapter.dynamic_programming import Outcome


class TabularEnv(gymnasium.Env[Any, Any]):
    """`P[x][u]` lists the outcomes, as in Gymnasium's toy-text environments.

    `reset(options={"start": x})` starts in a chosen state.
    """

    def __init__(
        self,
        states: int,
        actions: int,
        outcomes: Callable[[int, int], Sequence[Outcome]],
        starts: Sequence[int],
    ) -> None:
        self.P = {x: {u: outcomes(x, u) for u in range(actions)} for x in range(states)}
        self.starts, self.state = starts, starts[0]
        self.observation_space, self.action_space = Discrete(states), Discrete(actions)

    def observe(self, state: int) -> Any:
        return state

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        drawn = self.starts[int(self.np_random.integers(len(self.starts)))]
        self.state = (options or {}).get("start", drawn)
        return self.observe(self.state), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        *others, outcome = self.P[self.state][action]
        draw = self.np_random.random() if others else 0
        for other in others:
            if (draw := draw - other[0]) < 0:
                outcome = other
                break
        _, self.state, reward, terminal = outcome
        return self.observe(self.state), reward, terminal, False, {}


def surely(y: int, reward: float, terminal: bool = False) -> list[Outcome]:
    return [(1.0, y, reward, terminal)]
