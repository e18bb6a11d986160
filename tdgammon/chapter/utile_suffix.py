"""Utile Suffix Memory (McCallum, 1995): remember just as far back as helps to predict return.

The agent's state is a leaf of a tree that sorts histories, read backwards. Below each leaf lies a
*fringe* of deeper distinctions, which become leaves if their instances' values differ.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import kolmogorov

from tdgammon.chapter.dynamic_programming import MDP
from tdgammon.chapter.interaction import (
    Env,
    Step,
    Table,
    check_positive,
    check_shares,
    new_table,
    seeded,
)
from tdgammon.chapter.memory import lifetime

START = -1
LONGEST_HISTORY = 24
SIGNIFICANCE = 0.01
LEAF_SAMPLE, FRINGE_SAMPLE = 10, 5  # the fewest instances worth testing

type History = tuple[int, ...]  # o, u, o, …, START, newest first; a node is a history's beginning
type Outcomes = Counter[tuple[float, History]]  # of (reward, next leaf), with () for the end


@dataclass(eq=False)
class Instance:
    history: History
    action: int
    reward: float
    next_history: History


def kolmogorov_smirnov(one: Mapping[float, int], other: Mapping[float, int]) -> tuple[float, float]:
    """D and p for two samples, each given as the counts of its values."""
    n, m = sum(one.values()), sum(other.values())
    gap = largest = 0.0
    for value in sorted({*one, *other}):
        gap += one.get(value, 0) / n - other.get(value, 0) / m
        largest = max(largest, abs(gap))
    return largest, float(kolmogorov(largest * math.sqrt(n * m / (n + m))))


class UtileSuffixMemory:
    def __init__(self, actions: int, gamma: float, fringe: int) -> None:
        self.actions, self.gamma, self.fringe = actions, gamma, fringe
        self.branches: set[History] = set()
        self.q: dict[History, Table] = {}
        # Tallies by leaf, action and node, so that planning and testing never reread instances.
        self.tallies: dict[History, dict[int, dict[History, Outcomes]]] = defaultdict(
            lambda: defaultdict(lambda: defaultdict(Counter))
        )
        self.touching: dict[History, dict[Instance, None]] = defaultdict(dict)
        self.history: History = ()
        self.before: History = ()

    def begin(self, observation: int) -> None:
        self.history = observation, START

    def follow(self, step: Step) -> None:
        self.before, self.history = self.history, (step.y, step.u, *self.history)[:LONGEST_HISTORY]

    def values(self) -> Table:
        return self.q.get(self.leaf(self.history), np.zeros(self.actions))

    def leaf(self, history: History) -> History:
        depth = 1
        while history[:depth] in self.branches:
            depth += 1
        return history[:depth]

    def store(self, step: Step) -> None:
        """Keep the step just followed."""
        self._tally(Instance(self.before, step.u, step.r, () if step.terminal else self.history), 1)

    def plan(self) -> None:
        """Twenty sweeps of Q(x, u) ← R(x, u) + γ Σ P(y | x, u) U(y), with R and P as counted."""
        index = {leaf: x for x, leaf in enumerate(self.touching)}
        outcomes = {x: self._model(leaf, index) for leaf, x in index.items()}
        mdp = MDP.from_outcomes(outcomes, self.actions, self.gamma)
        q = np.array([self.q.get(leaf, np.zeros(self.actions)) for leaf in index])
        for _ in range(20):
            q = mdp.q(q.max(axis=1))
        self.q = dict(zip(index, q, strict=True))

    def grow(self) -> None:
        """Deepen each leaf to its most telling fringe node, if that one is significant."""
        utility = {leaf: float(q.max()) for leaf, q in self.q.items()}
        findings = [(leaf, *self._most_telling(leaf, utility)) for leaf in self.tallies]
        for leaf, p, node in findings:
            if p < SIGNIFICANCE:
                instances = list(self.touching[leaf])
                for instance in instances:
                    self._tally(instance, -1)
                self.branches.update(node[:depth] for depth in range(len(leaf), len(node)))
                del self.touching[leaf], self.tallies[leaf]
                for instance in instances:
                    self._tally(instance, 1)
        self.plan()

    def _tally(self, instance: Instance, count: int) -> None:
        leaf, next_leaf = self.leaf(instance.history), self.leaf(instance.next_history)
        self.touching[leaf][instance] = self.touching[next_leaf][instance] = None
        by_node, outcome = self.tallies[leaf][instance.action], (instance.reward, next_leaf)
        for depth in range(len(leaf), min(len(leaf) + self.fringe, len(instance.history)) + 1):
            outcomes = by_node[instance.history[:depth]]
            outcomes[outcome] += count
            if not outcomes[outcome]:
                del outcomes[outcome]

    def _model(
        self, leaf: History, index: Mapping[History, int]
    ) -> dict[int, list[tuple[float, int, float, bool]]]:
        tried = {u: by_node[leaf] for u, by_node in self.tallies[leaf].items()}
        return {
            u: [(n / seen.total(), index[y], r, not y) for (r, y), n in seen.items()]
            for u, seen in tried.items()
        }

    def _most_telling(
        self, leaf: History, utility: Mapping[History, float]
    ) -> tuple[float, History]:
        def values(outcomes: Outcomes) -> Counter[float]:
            counts = Counter[float]()
            for (r, y), n in outcomes.items():
                counts[round(r + self.gamma * utility.get(y, 0), 6)] += n
            return counts

        tests = [(1.0, leaf)]
        for by_node in self.tallies[leaf].values():
            if by_node[leaf].total() >= LEAF_SAMPLE and len(whole := values(by_node[leaf])) > 1:
                for node, outcomes in by_node.items():
                    if outcomes.total() >= FRINGE_SAMPLE:
                        tests.append((kolmogorov_smirnov(values(outcomes), whole)[1], node))
        return min(tests)


def utile_suffix_memory(
    env: Env,
    steps: int = 10_000,
    fringe: int = 4,
    epsilon: float = 0.3,
    gamma: float = 0.9,
    seed: int = 0,
) -> UtileSuffixMemory:
    """Plan every 100 steps and test every 500.

    From 10,000 steps on, both gaps grow with experience, so that time stays in step with it.
    """
    check_shares(epsilon=epsilon, gamma=gamma)
    check_positive(steps=steps)
    if fringe < 0:
        raise ValueError(f"the fringe cannot be negative, as {fringe} is")
    memory = UtileSuffixMemory(new_table(env).shape[1], gamma, fringe)
    for t, step in enumerate(lifetime(env, memory, steps, epsilon, seeded(env, seed)), 1):
        memory.store(step)
        gap = 100 << ((t - 1) // 10_000).bit_length()
        if t % gap == 0 or t == steps:
            memory.plan()
        if t % (5 * gap) == 0 and t < steps:
            memory.grow()
    return memory
