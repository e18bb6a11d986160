"""Between TD and Monte Carlo: n-step returns, the λ-return, and traces.

These learn a policy's values V from its episodes, which `interaction.episode` records.
"""

from collections.abc import Iterable, Sequence

import numpy as np
lazy import torch

from tdgammon.chapter.interaction import Step, Table, check_learning, check_positive, check_shares
lazy from tdgammon.learn.td_lambda import TDLambda

type Episode = Sequence[Step]


def n_step_return(steps: Episode, v: Table, t: int, n: int, gamma: float = 1) -> float:
    """G(n) = r + γ r' + … + γⁿ V(the state n steps on)"""
    ahead = steps[t : t + n]
    rest = 0 if ahead[-1].terminal else v[ahead[-1].y]
    return float(
        sum(gamma**k * step.r for k, step in enumerate(ahead)) + gamma ** len(ahead) * rest
    )


def lambda_return(steps: Episode, v: Table, t: int, lam: float, gamma: float = 1) -> float:
    """G(λ) = (1 - λ) Σ λⁿ⁻¹ G(n), with the weight that is left going to the full return."""
    left = len(steps) - t
    partial = sum(lam ** (n - 1) * n_step_return(steps, v, t, n, gamma) for n in range(1, left))
    return (1 - lam) * partial + lam ** (left - 1) * n_step_return(steps, v, t, left, gamma)


def n_step_td(steps: Episode, v: Table, n: int, eta: float, gamma: float = 1) -> Table:
    """V after one episode of V(x) += η [G(n) - V(x)], online."""
    check_learning(eta, gamma=gamma)
    check_positive(n=n)
    v = v.copy()
    for t, step in enumerate(steps):
        v[step.x] += eta * (n_step_return(steps, v, t, n, gamma) - v[step.x])
    return v


def forward_view(steps: Episode, v: Table, lam: float, eta: float, gamma: float = 1) -> Table:
    """V after one episode of V(x) += η [G(λ) - V(x)], offline: every target uses the old V."""
    check_learning(eta, lam=lam, gamma=gamma)
    learned = v.copy()
    for t, step in enumerate(steps):
        learned[step.x] += eta * (lambda_return(steps, v, t, lam, gamma) - v[step.x])
    return learned


def backward_view(
    steps: Episode, v: Table, lam: float, eta: float, gamma: float = 1, online: bool = True
) -> Table:
    """V after one episode of tabular TD(λ)."""
    check_learning(eta, lam=lam, gamma=gamma)
    learned, e = v.copy(), np.zeros_like(v)
    seen = learned if online else v
    for x, _, r, y, terminal in steps:
        e *= gamma * lam
        e[x] += 1
        delta = r + (0 if terminal else gamma * seen[y]) - seen[x]
        learned += eta * delta * e
    return learned


def table_as_network(inputs: int, outputs: int = 1) -> torch.nn.Linear:
    """On one-hot inputs, a linear unit without bias is a table: its weights are the entries."""
    network = torch.nn.Linear(inputs, outputs, bias=False, dtype=torch.float64)
    torch.nn.init.zeros_(network.weight)
    return network


def gradient_form(
    episodes: Iterable[Iterable[Step]], states: int, lam: float, eta: float, gamma: float = 1
) -> Table:
    """V as learned by the very learner that plays backgammon, on one-hot states."""
    check_learning(eta)
    check_shares(lam=lam, gamma=gamma)
    network, one_hot = table_as_network(states), torch.eye(states, dtype=torch.float64)
    learner = TDLambda(network, eta, lam, gamma)
    for steps in episodes:
        learner.start_episode()
        for x, _, r, y, terminal in steps:
            learner.step(network(one_hot[x]), 0 if terminal else network(one_hot[y]), r)
    return network.weight[0].detach().numpy()
