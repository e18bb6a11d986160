"""Nearest Sequence Memory (McCallum, 1995): the steps whose past was most like this one's vote."""

from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np

from tdgammon.chapter.interaction import (
    Env,
    Step,
    Table,
    check_learning,
    check_positive,
    new_table,
    seeded,
)
from tdgammon.chapter.memory import lifetime

LONGEST_MATCH = 50

type History = tuple[Hashable, ...]  # the observation, then each (u, r, o) before it, then None


@dataclass(eq=False)
class Instance:
    q: float


@dataclass
class Node:
    """The instances whose histories begin alike. Its depth in the tree is their match length."""

    children: dict[Hashable, Node] = field(default_factory=dict)
    latest: dict[int, list[Instance]] = field(default_factory=dict)  # by action, newest first


class NearestSequenceMemory:
    def __init__(self, actions: int, k: int) -> None:
        self.actions, self.k, self.root = actions, k, Node()
        self.history: History = ()
        self.voters: list[list[Instance]] = []
        self.before: tuple[History, list[list[Instance]]] = (), []

    def begin(self, observation: int) -> None:
        self._arrive((observation, None))

    def follow(self, step: Step) -> None:
        self._arrive((step.y, (step.u, step.r, step.x), *self.history[1 : LONGEST_MATCH - 1]))

    def values(self) -> Table:
        return np.array([mean_q(voters) for voters in self.voters])

    def learn(self, step: Step, eta: float, gamma: float) -> None:
        """Store the step just followed. It and its voters move: q += η [r + γ max Q(v) - q]."""
        history, voters = self.before
        new, node = Instance(mean_q(voters[step.u])), self.root
        for symbol in history:
            node = node.children.get(symbol) or node.children.setdefault(symbol, Node())
            node.latest[step.u] = [new, *node.latest.get(step.u, [])][: self.k]
        self.voters = self._find_voters()
        target = step.r + (0 if step.terminal else gamma * self.values().max())
        for instance in (new, *voters[step.u]):
            instance.q += eta * (target - instance.q)

    def _arrive(self, history: History) -> None:
        self.before, self.history = (self.history, self.voters), history
        self.voters = self._find_voters()

    def _find_voters(self) -> list[list[Instance]]:
        """For each action, the k instances with the longest match, the newest first on a tie."""
        matches = [self.root]
        for symbol in self.history:
            if symbol not in matches[-1].children:
                break
            matches.append(matches[-1].children[symbol])
        nearest = (
            dict.fromkeys(i for node in reversed(matches) for i in node.latest.get(u, ()))
            for u in range(self.actions)
        )
        return [list(instances)[: self.k] for instances in nearest]


def mean_q(voters: list[Instance]) -> float:
    return sum(voter.q for voter in voters) / len(voters) if voters else 0.0


def nearest_sequence_memory(
    env: Env,
    steps: int = 5000,
    k: int = 8,
    eta: float = 0.2,
    epsilon: float = 0.1,
    gamma: float = 0.9,
    seed: int = 0,
) -> NearestSequenceMemory:
    check_learning(eta, epsilon=epsilon, gamma=gamma)
    check_positive(steps=steps, k=k)
    memory = NearestSequenceMemory(new_table(env).shape[1], k)
    for step in lifetime(env, memory, steps, epsilon, seeded(env, seed)):
        memory.learn(step, eta, gamma)
    return memory
