"""Dynamic programming."""

from itertools import pairwise
from typing import Any

import gymnasium
import numpy as np

from tdgammon.chapter.dynamic_programming import (
    MDP,
    evaluate_policy,
    policy_iteration,
    sweeps,
    value_iteration,
)
from tdgammon.chapter.experiments.drawing import best_arrows, draw_values
from tdgammon.chapter.interaction import Table, acting_on, path, seeded
from tdgammon.chapter.lab import Lab
from tdgammon.chapter.tasks import grids, walks

ROOMS = [(1, 0), (0, 0), (0, 1), (0, 2), (0, 3), (1, 2), (2, 2), (2, 3), (2, 4), (3, 3)]


def maze(lab: Lab, gamma: float = 0.9) -> None:
    """Value and policy iteration on the 10-state maze."""
    env = walks.maze()
    mdp = MDP.of(env, gamma)
    swept = list(sweeps(mdp))
    v, iterated = swept[-1], [values for _, values in policy_iteration(mdp, lab.seed)]
    best = path(env, acting_on(mdp.q(v), 0, seeded(env, lab.seed)))
    lab.same("V*", v, [53.1441, 59.049, 65.61, 72.9, 65.61, 81, 90, 100, 90, 0])
    lab.exact("sweeps of value iteration", len(swept), 7)
    lab.exact("steps on the best path", len(best), 7)
    lab.exact("Q*(2, S)", mdp.q(v)[1, 2], 47.82969)
    lab.exact("V(1) of the uniform policy", iterated[0][0], 1.218689, 1e-6)
    lab.same("policy iteration and value iteration", iterated[-1], v)

    misprint = MDP.of(walks.maze(walks.MAZE | {"S": (1, 2, *walks.MAZE["S"][2:])}), gamma)
    lab.exact("Q*(2, S) as misprinted", misprint.q(value_iteration(misprint))[1, 2], 53.1441)
    uniform = evaluate_policy(misprint, misprint.uniform_policy)
    lab.exact("uniform V(1) as misprinted", uniform[0], 1.615875, 1e-6)

    plan, spread = lab.panels("Optimal values and moves", "Value spreads one room a sweep")
    shades = np.full((4, 5), np.nan)
    shades[tuple(np.transpose(ROOMS))] = v
    labels = {ROOMS[x]: f"Room {x + 1}\n{v[x]:.1f}\n{best_arrows(mdp.q(v)[x])}" for x in range(9)}
    draw_values(plan, shades, labels | {ROOMS[9]: "Room 10\nGoal"})
    for room in (8, 6, 3, 1):
        spread.plot([0, *(values[room - 1] for values in swept)], "o-", label=f"Room {room}")
    spread.set(xlabel="Sweep", ylabel="V")
    spread.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))


def gridworld(lab: Lab, gamma: float = 1) -> None:
    """Evaluate the uniform policy on a 4×4 grid, and improve it once."""
    mdp = MDP.of(grids.gridworld(), gamma)
    uniform, improved, *_ = (v for _, v in policy_iteration(mdp, lab.seed))
    expected = [0, -14, -20, -22, -14, -18, -20, -20, -20, -20, -18, -14, -22, -20, -14, 0]
    lab.same("V of the uniform policy", uniform, expected)
    lab.same("one improvement and V*", improved, value_iteration(mdp))
    titles = "V of the uniform policy, and its greedy moves", "V of those moves: already optimal"
    for axes, v in zip(lab.panels(*titles, size=(4.8, 4.6)), (uniform, improved), strict=True):
        _draw_grid_values(axes, v, mdp.q(uniform), ends={0: "Goal", 15: "Goal"}, digits=0)


def toy_text(lab: Lab, gamma: float = 0.99) -> None:
    """Plan on Gymnasium's FrozenLake and Taxi."""
    lake = MDP.of(gymnasium.make("FrozenLake-v1"), gamma)
    v = value_iteration(lake)
    iterated = [values for _, values in policy_iteration(lake, lab.seed)]
    errors = [np.abs(values - v).max() for values in (0 * v, *sweeps(lake, 1e-8))]
    lab.exact("FrozenLake: V*(start)", v[0], 0.542026, 1e-6)
    lab.same("FrozenLake: policy iteration and value iteration", iterated[-1], v)
    lab.about("largest fall in a value", -np.diff(iterated, axis=0).min(), 0, None, 1e-9)
    ratio = max(after / before for before, after in pairwise(errors))
    lab.about("most error left by a sweep", ratio, gamma, None, gamma + 1e-9)
    taxi: Any = gymnasium.make("Taxi-v4").unwrapped
    mean = taxi.initial_state_distrib @ value_iteration(MDP.of(taxi, 1))
    lab.exact("Taxi: mean V* of the starts", mean, 7.93, 1e-6)

    grid, decay = lab.panels("FrozenLake: V* and best moves", "Each sweep shrinks the error")
    ends = dict.fromkeys([5, 7, 11, 12], "Hole") | {15: "Goal"}
    _draw_grid_values(grid, v, lake.q(v)[:, ::-1], ends, digits=2)  # its actions are W, S, E, N
    decay.semilogy(errors, label="Value iteration")
    decay.semilogy(errors[0] * gamma ** np.arange(len(errors)), "--", label="The bound γⁿ")
    decay.set(xlabel="Sweep n", ylabel="max |V − V*|")
    decay.legend(frameon=False)


def large_grid(lab: Lab) -> None:
    """Value iteration on 100,489 states."""
    side = 317
    v = value_iteration(MDP.of(grids.gridworld(side), 1)).reshape(side, side)
    distance = np.add.outer(np.arange(side), np.arange(side))
    lab.same(
        "-V* and the distance to the nearer goal", -v, np.minimum(distance, distance[::-1, ::-1])
    )
    (axes,) = lab.panels(f"V* on a {side}×{side} grid with goals in two corners", size=(6, 4.8))
    lab.figure.colorbar(axes.imshow(v), label="V*")
    axes.set(xlabel="Column", ylabel="Row")


def _draw_grid_values(axes: Any, v: Table, q: Table, ends: dict[int, str], digits: int) -> None:
    labels = {x: f"{v[x]:.{digits}f}\n{best_arrows(q[x])}" for x in range(16)} | ends
    draw_values(axes, v.reshape(4, 4), {divmod(x, 4): label for x, label in labels.items()})
