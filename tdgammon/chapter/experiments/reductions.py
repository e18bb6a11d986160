"""The tabular algorithms as reduced cases of the neural ones."""

from collections.abc import Iterator
from typing import Any

import numpy as np
lazy import torch

from board.layout import MOVER
from tdgammon.chapter.control import q_update
from tdgammon.chapter.dynamic_programming import MDP, value_iteration
from tdgammon.chapter.experiments.learning import record_walks
from tdgammon.chapter.interaction import (
    Table,
    acting_on,
    check_learning,
    check_positive,
    episode,
    greedy,
    new_table,
    seeded,
)
from tdgammon.chapter.lab import Lab
from tdgammon.chapter.prediction import (
    backward_view,
    forward_view,
    gradient_form,
    n_step_td,
    table_as_network,
)
from tdgammon.chapter.tasks import walks
from tdgammon.chapter.tasks.bearoff import Bearoff
from tdgammon.engine import bearoff as database
lazy from tdgammon.chapter.dqn import DQN
lazy from tdgammon.learn.td_lambda import TDLambda


def td_reductions(lab: Lab, episodes: int = 10, lam: float = 0.8, eta: float = 0.1) -> None:
    """TD-Gammon's learner, on one-hot states, is tabular TD(λ)."""
    check_positive(episodes=episodes)
    walked, table = record_walks(episodes, lab.seed), np.zeros(21)
    for steps in walked:
        table = backward_view(steps, table, lam, eta)
    network = gradient_form(walked, 21, lam, eta)
    lab.same("TD-Gammon's learner and the table", network, table, 1e-12)

    steps = min(walked, key=len)
    forward = forward_view(steps, table, lam, eta)
    backward = backward_view(steps, table, lam, eta, online=False)
    lab.same("forward and backward views, offline", forward, backward, 1e-12)
    one_step = n_step_td(steps, table, 1, eta)
    lab.same("λ = 0 and one-step TD", backward_view(steps, table, 0, eta), one_step, 1e-12)
    visits = np.bincount([step.x for step in steps], minlength=21)
    monte_carlo = table + eta * visits * (steps[-1].r - table)
    offline = backward_view(steps, table, 1, eta, online=False)
    lab.same("λ = 1 and Monte Carlo, offline", offline, monte_carlo, 1e-12)

    values, changes = lab.panels(f"V after {episodes} episodes", "One episode's change, offline")
    values.plot([1, 19], [-0.9, 0.9], ":", color="0.4", label="True values")
    _overlay(values, "V", {"Tabular TD(λ)": table, "TD-Gammon's learner": network})
    _overlay(changes, "ΔV", {"Forward view": forward - table, "Backward view": backward - table})


def _overlay(axes: Any, ylabel: str, pair: dict[str, Table]) -> None:
    for (name, v), style in zip(pair.items(), ("-", "o"), strict=True):
        axes.plot(range(1, 20), v[1:20], style, label=name)
    axes.set(xlabel="State", ylabel=ylabel, xticks=range(1, 20, 3))
    axes.legend(frameon=False)


def dqn_reduction(
    lab: Lab, episodes: int = 20, eta: float = 0.5, epsilon: float = 0.3, gamma: float = 0.9
) -> None:
    """DQN on one-hot states, with no replay and no lag in its target, is Q-learning."""
    check_learning(eta, epsilon=epsilon)
    check_positive(episodes=episodes)
    env, network = walks.maze(), table_as_network(10, 4)
    learner = DQN(env, network, torch.optim.SGD(network.parameters(), eta), gamma, clip=False)
    q, tables, networks = new_table(env), [], []
    policy = acting_on(q, epsilon, seeded(env, lab.seed))
    for _ in range(episodes):
        for step in episode(env, policy):
            q_update(q, step, eta, gamma)
            learner.refresh_target()
            learner.learn([step])
        tables.append(q.copy())
        networks.append([learner.values(x) for x in range(10)])
    lab.same("DQN and the table", networks, tables, 1e-12)

    (axes,) = lab.panels("Q-learning (lines) and one-hot DQN (dots) in the maze", size=(7, 4.2))
    for room, move in ((8, "S"), (6, "S"), (3, "E"), (1, "N")):
        entry, n = np.s_[:, room - 1, "NESW".index(move)], np.arange(episodes) + 1
        (line,) = axes.plot(n, np.array(tables)[entry], label=f"Q({room}, {move})")
        axes.plot(n, np.array(networks)[entry], "o", color=line.get_color())
    axes.set(xlabel="Episode", ylabel="Q")
    axes.locator_params(axis="x", integer=True)
    axes.legend(frameon=False)


def bearoff(lab: Lab, episodes: int = 20_000, lam: float = 0.5, eta: float = 0.3) -> None:
    """Value iteration solves a small bear-off, and TD(λ) approaches it as TD-Gammon would."""
    check_learning(eta, lam=lam)
    check_positive(episodes=episodes)
    env = Bearoff()
    rolls = -value_iteration(MDP.of(env, 1))[: len(env.positions)]
    chances = database.database()[database.ALL_OFF]
    stored = chances[[database.index(position.board, MOVER) for position in env.positions]]
    lab.same("value iteration and the database", rolls, stored @ np.arange(stored.shape[1]), 1e-5)

    errors = []
    for learned in _td_bearoff(env, episodes, lam, eta, lab.seed):
        errors.append(np.sqrt(np.mean((learned - rolls) ** 2)))
    lab.about("RMS error of TD(λ), in rolls", errors[-1], 0, None, 0.1)
    curve, scatter = lab.panels(
        "TD(λ) approaches the solution", "Every position of up to 4 checkers"
    )
    curve.semilogy(errors)
    curve.set(xlabel="Episode", ylabel="RMS error, in rolls")
    scatter.plot([0, rolls.max()], [0, rolls.max()], ":", color="0.4")
    scatter.plot(rolls, learned, "o", markersize=3)
    scatter.set(xlabel="Expected rolls, by value iteration", ylabel="Expected rolls, by TD(λ)")


def _td_bearoff(env: Bearoff, episodes: int, lam: float, eta: float, seed: int) -> Iterator[Table]:
    """Roll, make the play whose result looks best, and learn. Yield -V after each episode."""
    network, rng = table_as_network(len(env.positions)), seeded(env, seed)
    one_hot = torch.eye(len(env.positions), dtype=torch.float64)
    learner, v = TDLambda(network, eta, lam), network.weight[0].detach().numpy()
    for n in range(episodes):
        learner.alpha = eta * (1 - n / episodes) ** 2
        learner.start_episode()
        x, _ = env.reset()
        while x:
            rolled, cost, *_ = env.step(0)
            y, *_ = env.step(greedy(v[env.results[rolled]], rng))
            learner.step(network(one_hot[x]), network(one_hot[y]) if y else 0, float(cost))
            x = y
        yield -v
