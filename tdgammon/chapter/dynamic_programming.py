"""Planning with a known model: policy evaluation, policy iteration and value iteration."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import Generator
from scipy import sparse
from scipy.sparse.linalg import MatrixRankWarning, spsolve

from tdgammon.chapter.interaction import Env, Table, check_shares, size

type Outcome = tuple[float, int, float, bool]  # chance, next state, reward, terminal
type Outcomes = Mapping[int, Mapping[int, Sequence[Outcome]]]  # by state and action

MAX_SWEEPS = 100_000


@dataclass(frozen=True)
class MDP:
    """A step that ends the episode leads nowhere, which gives terminal states the value 0."""

    transitions: sparse.csr_array  # P(y | x, u), with a row for each pair (x, u)
    rewards: Table  # R(x, u)
    gamma: float

    def __post_init__(self) -> None:
        check_shares(gamma=self.gamma)

    @classmethod
    def of(cls, env: Env, gamma: float) -> Self:
        """From the table `P` that Gymnasium's toy-text environments have, and ours."""
        outcomes = getattr(env.unwrapped, "P", None)
        if outcomes is None:
            raise ValueError(f"planning needs a transition table P, which {env.unwrapped} lacks")
        return cls.from_outcomes(outcomes, size(env.action_space, "actions"), gamma)

    @classmethod
    def from_outcomes(cls, outcomes: Outcomes, actions: int, gamma: float) -> Self:
        rewards = np.zeros((len(outcomes), actions))
        pairs, nexts, chances = [], [], []
        for x, by_action in outcomes.items():
            for u, possible in by_action.items():
                for chance, y, r, terminal in possible:
                    rewards[x, u] += chance * r
                    pairs.append(x * actions + u)
                    nexts.append(y)
                    chances.append(0.0 if terminal else chance)
        shape = rewards.size, len(outcomes)
        return cls(sparse.csr_array((chances, (pairs, nexts)), shape), rewards, gamma)

    def q(self, v: Table) -> Table:
        """Q(x, u) = R(x, u) + γ Σ P(y | x, u) V(y)"""
        future: Table = (self.transitions @ v).reshape(self.rewards.shape)
        return self.rewards + self.gamma * future

    @property
    def uniform_policy(self) -> Table:
        """A policy is a table of f(u | x)."""
        return np.full(self.rewards.shape, 1 / self.rewards.shape[1])


def evaluate_policy(mdp: MDP, policy: Table) -> Table:
    """Solve (I - γ P_f) V = R_f."""
    states, actions = policy.shape
    pairs = np.arange(policy.size)
    choice = sparse.csr_array((policy.ravel(), (pairs // actions, pairs)))
    system = sparse.eye_array(states) - mdp.gamma * (choice @ mdp.transitions)
    with warnings.catch_warnings(action="ignore", category=MatrixRankWarning):
        v = np.asarray(spsolve(system.tocsc(), choice @ mdp.rewards.ravel()), np.float64)
    if not (np.abs(v) < 1e12).all():
        raise ValueError("under this policy some episodes never end, so gamma must be below 1")
    return v


def improve_policy(mdp: MDP, policy: Table, v: Table, rng: Generator) -> Table:
    """The greedy policy, which keeps the current choice wherever that ties."""
    q = mdp.q(v)
    good_enough = q.max(axis=1, keepdims=True) - 1e-9
    best = np.where(q >= good_enough, rng.random(q.shape), -1).argmax(axis=1)
    ties = (policy * q).sum(axis=1, keepdims=True) >= good_enough
    return np.where(ties, policy, np.eye(q.shape[1])[best])


def policy_iteration(mdp: MDP, seed: int = 0) -> Iterator[tuple[Table, Table]]:
    """Yield each policy and its values, from the uniform policy to an optimal one."""
    policy, rng = mdp.uniform_policy, np.random.default_rng(seed)
    while True:
        v = evaluate_policy(mdp, policy)
        yield policy, v
        better = improve_policy(mdp, policy, v, rng)
        if np.array_equal(better, policy):
            return
        policy = better


def sweeps(mdp: MDP, tolerance: float = 1e-12) -> Iterator[Table]:
    """V(x) ← max Q(x, u), in every state at once. Yield V after each sweep that changes it."""
    v = np.zeros(len(mdp.rewards))
    for _ in range(MAX_SWEEPS):
        v, before = mdp.q(v).max(axis=1), v
        if np.abs(v - before).max() <= tolerance:
            return
        yield v
    raise ValueError(f"the values did not settle in {MAX_SWEEPS:,} sweeps: try a smaller gamma")


def value_iteration(mdp: MDP) -> Table:
    v = np.zeros(len(mdp.rewards))
    for v in sweeps(mdp):  # noqa: B007
        pass
    return v
