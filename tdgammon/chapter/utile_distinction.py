"""Utile Distinction Memory (McCallum, 1993): a hidden Markov model that splits a node only
where the way into it predicts the return."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from tdgammon.chapter.interaction import (
    Env,
    Step,
    Table,
    check_learning,
    check_positive,
    new_table,
    seeded,
)
from tdgammon.chapter.memory import lifetime, update_belief

RESTART = -1  # an extra action, which leads from the end of an episode to the next one's start
DOUBT = 1e-6  # the filter rules out no transition
# Baum-Welch only avoids 0/0. With more doubt it would undo a split's redirections by itself.
TRACE = 1e-40
MAX_NODES, SMALLEST_GROUP, CONFIDENCE = 40, 10, 0.99


@dataclass
class Trial:
    """At time t the agent has come by `arrivals[t]` to `observations[t]`."""

    arrivals: NDArray[np.int64]
    observations: NDArray[np.int64]
    returns: Table  # from time t on


class UtileDistinctionMemory:
    def __init__(self, observations: int, actions: int) -> None:
        self.emits = np.arange(observations)  # each node emits one observation only
        self.transitions = np.full((actions + 1, observations, observations), 1 / observations)
        self.q = np.zeros((observations, actions))
        self.belief = self.before = np.full(observations, 1 / observations)
        self.at_end = self.belief
        self.begun = False

    def begin(self, observation: int) -> None:
        self.belief, self.begun = self._filter(self.at_end, RESTART, observation), True

    def follow(self, step: Step) -> None:
        self.before, self.belief = self.belief, self._filter(self.belief, step.u, step.y)

    def values(self) -> Table:
        """Q(b, u) = Σ b(i) q(i, u)"""
        values: Table = self.belief @ self.q
        return values

    def learn(self, step: Step, eta: float, gamma: float) -> None:
        """q(i, u) += η b(i) [r + γ max Q(b', v) - q(i, u)], for the step just followed."""
        target = step.r + (0 if step.terminal else gamma * self.values().max())
        self.q[:, step.u] += eta * self.before * (target - self.q[:, step.u])
        self.at_end = self.belief if step.terminal else self.at_end

    def baum_welch(self, trial: Trial) -> None:
        """Set each transition's chance to its expected share of the trial."""
        counts = self._expected(trial, *self._forward_backward(trial), np.ones(len(trial.returns)))
        totals = counts.sum(axis=2, keepdims=True)
        np.divide(counts, totals, out=self.transitions, where=totals > DOUBT)

    def split(self, trial: Trial) -> None:
        """Copy each node whose incoming transitions fall into groups with distinct returns."""
        low, high = self._intervals(trial)  # (action out, action in, node before, node)
        lowest_high = high.min(axis=(1, 2))
        gaps = low.max(axis=(1, 2)) - lowest_high
        nodes = len(self.emits)
        for j in np.flatnonzero(gaps.max(axis=0) > 1e-9)[: max(MAX_NODES - nodes, 0)]:
            u = gaps[:, j].argmax()
            redirected = low[u, :, :, j] > lowest_high[u, j]
            order = [*range(len(self.emits)), j]
            self.emits, self.q = self.emits[order], self.q[order]
            self.at_end = np.append(self.at_end, 0)
            self.transitions = np.pad(self.transitions[:, order], [(0, 0), (0, 0), (0, 1)])
            into = self.transitions[:, :nodes]
            into[redirected, -1], into[redirected, j] = into[redirected, j], 0

    def _filter(self, belief: Table, u: int, observation: int) -> Table:
        return update_belief(belief, self.transitions[u] + DOUBT, 1.0 * (self.emits == observation))

    def _forward_backward(self, trial: Trial) -> tuple[Table, Table]:
        """Factors such that P(i at t - 1, j at t) = before[t, i] × P(j | i, u) × after[t, j]."""
        chances = (self.transitions + TRACE)[trial.arrivals]
        before = np.empty((len(chances), len(self.emits)))
        after = 1.0 * (self.emits == trial.observations[:, np.newaxis])
        before[0] = self.at_end
        for t in range(len(chances) - 1):
            before[t + 1] = update_belief(before[t], chances[t], after[t])
        future = np.ones(len(self.emits))
        for t in reversed(range(len(chances))):
            after[t] *= future
            future = chances[t] @ after[t]
            likelihood = before[t] @ future
            after[t] /= likelihood
            future /= likelihood
        return before, after

    def _expected(self, trial: Trial, before: Table, after: Table, weights: Table) -> Table:
        """Σ weights[t] × P(i at t - 1, j at t), for each action in and each i and j."""
        sums = np.zeros_like(self.transitions)
        for u in range(RESTART, self.q.shape[1]):
            sums[u] = before.T @ (after * (weights * (trial.arrivals == u))[:, np.newaxis])
        sums *= self.transitions + TRACE
        return sums

    def _intervals(self, trial: Trial) -> tuple[Table, Table]:
        """Student intervals for the mean return. A group that is too small rules nothing out."""
        factors, leaving = self._forward_backward(trial), np.append(trial.arrivals[1:], RESTART)
        n, total, squares = (
            np.array(
                [
                    self._expected(trial, *factors, (leaving == u) * trial.returns**power)
                    for u in range(self.q.shape[1])
                ]
            )
            for power in range(3)
        )
        large = n >= SMALLEST_GROUP
        n, mean = n[large], total[large] / n[large]
        variance = np.maximum(squares[large] - n * mean**2, 0) / (n - 1)
        margin = stdtrit(n - 1, (1 + CONFIDENCE) / 2) * np.sqrt(variance / n)
        low, high = np.full(large.shape, -np.inf), np.full(large.shape, np.inf)
        low[large], high[large] = mean - margin, mean + margin
        return low, high


def utile_distinction_memory(
    env: Env,
    trials: int = 15,
    steps: int = 2000,
    eta: float = 0.1,
    epsilon: float = 0.1,
    gamma: float = 0.9,
    seed: int = 0,
) -> UtileDistinctionMemory:
    """The last three trials split nothing, which lets the values settle."""
    check_learning(eta, epsilon=epsilon, gamma=gamma)
    check_positive(trials=trials, steps=steps)
    memory, rng = UtileDistinctionMemory(*new_table(env).shape), seeded(env, seed)
    for number in range(trials):
        moments: list[tuple[int, int, float, float]] = []  # arrival, observation, reward, value
        for step in lifetime(env, memory, steps, epsilon, rng):
            memory.learn(step, eta, gamma)
            if memory.begun:
                moments.append((RESTART, step.x, 0, 0))
                memory.begun = False
            moments.append((step.u, step.y, step.r, 0 if step.terminal else memory.values().max()))
        trial = _with_returns(moments, gamma)
        for _ in range(3):
            memory.baum_welch(trial)
        if number < trials - 3:
            memory.split(trial)
    return memory


def _with_returns(moments: list[tuple[int, int, float, float]], gamma: float) -> Trial:
    """Where an episode is cut short, its last estimate stands in for the rest of the return."""
    arrivals, observations, rewards, returns = map(np.array, zip(*moments, strict=True))
    returns = returns.astype(float)
    for t in reversed(range(len(moments) - 1)):
        if arrivals[t + 1] != RESTART:
            returns[t] = rewards[t + 1] + gamma * returns[t + 1]
    return Trial(arrivals, observations, returns)
