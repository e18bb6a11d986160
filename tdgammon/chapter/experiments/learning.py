"""Learning from samples, alone and with a teacher."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

import gymnasium
import numpy as np
from gymnasium.wrappers import TimeLimit
lazy import torch

from tdgammon.chapter.actor_critic import actor_critic
from tdgammon.chapter.control import Learned, monte_carlo, q_learning, sarsa
from tdgammon.chapter.dynamic_programming import MDP, value_iteration
from tdgammon.chapter.experiments.drawing import draw_curves, draw_paths
from tdgammon.chapter.interaction import (
    Env,
    Step,
    Table,
    acting_on,
    check_positive,
    episode,
    greedy,
    new_table,
    path,
    seeded,
)
from tdgammon.chapter.lab import Lab
from tdgammon.chapter.prediction import Episode, backward_view, n_step_td
from tdgammon.chapter.tasks import grids, walks
from tdgammon.chapter.tasks.pole import Pole
from tdgammon.chapter.teacher import learn_by_watching, learn_with_critic
lazy from tdgammon.chapter.dqn import DQN, deep_q_learning

PASS_MARK = 475
LONG_EPISODE = 10_000  # a limit that only senseless settings meet


class CountingSteps(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Records the length of each episode that ends."""

    def __init__(self, env: Env) -> None:
        super().__init__(gymnasium.wrappers.RecordEpisodeStatistics(env, buffer_length=10**9))

    @property
    def lengths(self) -> list[int]:
        return list(self.env.get_wrapper_attr("length_queue"))


def greedy_path(env: Env, q: Table, seed: int) -> list[Step]:
    return path(env, acting_on(q, 0, seeded(env, seed)))


def share_with_path(lab: Lab, env: Env, runs: Sequence[Learned], steps: int) -> float:
    return float(np.mean([len(greedy_path(env, q, lab.seed)) == steps for q, _ in runs]))


def maze_learning(
    lab: Lab, episodes: int = 500, eta: float = 0.1, epsilon: float = 0.1, gamma: float = 0.9
) -> None:
    """Q-learning, Sarsa and Monte Carlo find the maze's best path."""
    mdp = MDP.of(walks.maze(), gamma)
    random = [q_learning(walks.maze(), 200, 1, 1, gamma, seed).q for seed in lab.seeds(10, 100)]
    lab.same("Q-learning from random play and Q*", random, mdp.q(value_iteration(mdp)))
    learners: dict[str, Callable[[Env, int], Learned]] = {
        "Q-learning": lambda env, seed: q_learning(env, episodes, eta, epsilon, gamma, seed),
        "Sarsa": lambda env, seed: sarsa(env, episodes, eta, epsilon, gamma, seed),
        "Monte Carlo": lambda env, seed: monte_carlo(
            env, episodes, min(2 * epsilon, 1), gamma, seed
        ),
    }
    curves = {}
    for name, learn in learners.items():
        env = CountingSteps(TimeLimit(walks.maze(), LONG_EPISODE))
        runs = [learn(env, seed) for seed in lab.seeds(20, 100)]
        lab.exact(
            f"{name}: share of greedy paths with 7 steps",
            share_with_path(lab, walks.maze(), runs, 7),
            1,
        )
        curves[name] = np.reshape(env.lengths, (-1, episodes))[:, :25]
    (axes,) = lab.panels("Learning the maze", size=(7, 4.2))
    axes.axhline(7, color="0.4", linestyle=":", label="The best path")
    draw_curves(axes, curves, "Steps", smooth=1)
    axes.set_yscale("log")


def cliff(
    lab: Lab, episodes: int = 500, eta: float = 0.5, epsilon: float = 0.1, gamma: float = 1
) -> None:
    """Q-learning learns the best path, and Sarsa the safer one for an explorer."""
    grid = grids.cliff()
    runs = _compare_on(lab, grid, episodes, eta, epsilon, gamma, floor=-100)
    late = {name: np.mean([r[len(r) // 5 :] for _, r in runs[name]]) for name in runs}
    lab.exact("optimal return", value_iteration(MDP.of(grid, 1))[grid.starts[0]], -13)
    lab.about("Q-learning: mean return", late["Q-learning"], -49.8, -55, -45)
    lab.about("Sarsa: mean return", late["Sarsa"], -27.5, -32, -23)
    shortest = share_with_path(lab, grid, runs["Q-learning"], 13)
    lab.exact("Q-learning: share of greedy paths with 13 steps", shortest, 1)


def windy(
    lab: Lab, episodes: int = 500, eta: float = 0.5, epsilon: float = 0.1, gamma: float = 1
) -> None:
    """Cross a grid in which the wind pushes north."""
    grid = grids.windy_grid()
    runs = _compare_on(lab, grid, episodes, eta, epsilon, gamma, floor=-100)
    lab.exact("fewest steps", -value_iteration(MDP.of(grid, 1))[grid.starts[0]], 15)
    steps = -np.mean([returns[-100:] for _, returns in runs["Sarsa"]])
    lab.about("Sarsa: mean steps at the end", float(steps), 20.8, None, 23)
    shortest = share_with_path(lab, grid, runs["Q-learning"], 15)
    lab.exact("Q-learning: share of greedy paths with 15 steps", shortest, 1)


def _compare_on(
    lab: Lab, grid: grids.Grid, *settings: Any, floor: float
) -> dict[str, list[Learned]]:
    env = TimeLimit(grid, LONG_EPISODE)
    runs = {
        name: [learn(env, *settings, seed=seed) for seed in lab.seeds(20, 20)]  # type: ignore[misc]
        for name, learn in (("Q-learning", q_learning), ("Sarsa", sarsa))
    }
    curves, paths = lab.panels("Return while exploring", "Each method's best greedy path")
    draw_curves(curves, {name: np.array([r for _, r in runs[name]]) for name in runs}, "Return")
    curves.set_ylim(floor, 0)
    best = {n: min((greedy_path(grid, q, lab.seed) for q, _ in runs[n]), key=len) for n in runs}
    draw_paths(paths, grid, best)
    return runs


def pole(lab: Lab, steps: int = 100_000, gamma: float = 0.95) -> None:
    """The actor-critic balances a pole, told only when it has failed."""
    check_positive(steps=steps)
    (axes,) = lab.panels("Learning to balance the pole", size=(7, 4.2))
    failures = []
    for seed in lab.seeds(7, 21):
        lengths = []
        for length, failed in islice(
            actor_critic(TimeLimit(Pole(), steps), gamma=gamma, seed=seed), 500
        ):
            lengths.append(length)
            if not failed:
                break
        failures.append(len(lengths) - (not failed))
        axes.semilogy(
            np.arange(len(lengths)) + 1, np.maximum.accumulate(lengths), drawstyle="steps-post"
        )
    lab.about("median failures before success", float(np.median(failures)), 74, None, 160)
    axes.set(xlabel="Trial", ylabel="Longest trial so far, in steps (a line for each run)")


def record_walks(episodes: int, seed: int) -> list[list[Step]]:
    env = walks.random_walk()
    policy = acting_on(new_table(env), 1, seeded(env, seed))
    return [list(episode(env, policy)) for _ in range(episodes)]


def random_walk(lab: Lab, episodes: int = 10, lam: float = 0.8, eta: float = 0.3) -> None:
    """Between TD and Monte Carlo lies a better learner than either."""
    check_positive(episodes=episodes)
    runs = [record_walks(episodes, seed) for seed in lab.seeds(100, 100)]
    truth = (np.arange(1, 20) - 10) / 10

    def error(
        learn: Callable[[Episode, Table, Any, float], Table], *how: Any, count: int | None = None
    ) -> float:
        errors = []
        for run in runs[:count]:
            v = np.zeros(21)
            for steps in run:
                v = learn(steps, v, *how)
                errors.append(min(np.sqrt(np.mean((v[1:20] - truth) ** 2)), 10))
        return float(np.mean(errors))

    for name, measured, expected in (
        ("TD(0), η = 0.8", error(backward_view, 0, 0.8), 0.347),
        (f"TD({lam}), η = {eta}", error(backward_view, lam, eta), 0.265),
        ("4-step TD, η = 0.4", error(n_step_td, 4, 0.4), 0.266),
    ):
        lab.about(f"RMS error of {name}", measured, expected, expected - 0.025, expected + 0.025)

    etas = np.array([0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8, 1])
    families: tuple[Any, Any] = (
        (n_step_td, "n", (1, 4, 16, 64)),
        (backward_view, "λ", (0, 0.4, 0.8, 0.95)),
    )
    for axes, (learn, symbol, values) in zip(
        lab.panels("n-step TD", "TD(λ)"), families, strict=True
    ):
        for value in values:
            stable = etas[etas * value < 0.5] if symbol == "λ" else etas
            errors = [error(learn, value, rate, count=20) for rate in stable]
            axes.plot(stable, errors, "o-", markersize=3, label=f"{symbol} = {value}")
        axes.set(
            xlabel="Step size η", ylabel=f"RMS error over {episodes} episodes", ylim=(0.2, 0.6)
        )
        axes.legend(frameon=False, ncols=4, loc="lower center", columnspacing=1)


def dqn(
    lab: Lab, steps: int = 50_000, eta: float = 2.3e-3, epsilon: float = 0.04, gamma: float = 0.99
) -> None:
    """DQN passes CartPole, in one of up to three runs."""
    torch.set_num_threads(1)  # the net is too small to gain from more
    (axes,) = lab.panels("DQN on CartPole", size=(7, 4.2))
    best = 0.0
    for number, seed in enumerate(lab.seeds(3, 3), 1):
        scores, test = {}, gymnasium.make("CartPole-v1")
        rng = seeded(test, seed + 1)
        learning = deep_q_learning(gymnasium.make("CartPole-v1"), steps, eta, epsilon, gamma, seed)
        for t, learner in enumerate(learning, 1):
            if t % 1024 == 0:
                scores[t] = _greedy_score(learner, test, 10, rng)
                if scores[t] >= PASS_MARK:
                    best = max(best, _greedy_score(learner, test, 100, rng))
                if best >= PASS_MARK:
                    break
        axes.plot(list(scores), list(scores.values()), "o-", label=f"Run {number}")
        if best >= PASS_MARK:
            break
    lab.widening = 1
    lab.about("greedy score on 100 fresh episodes", best, 500, PASS_MARK, None)
    axes.axhline(PASS_MARK, color="0.4", linestyle=":", label="Pass mark")
    axes.set(
        xlabel="Steps of experience", ylabel="Greedy score, mean of 10 episodes", ylim=(0, 520)
    )
    axes.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))


def _greedy_score(learner: DQN, env: Env, episodes: int, rng: np.random.Generator) -> float:
    def policy(x: Any) -> int:
        return greedy(learner.values(x), rng)

    return sum(step.r for _ in range(episodes) for step in episode(env, policy)) / episodes


def teacher(lab: Lab, eta: float = 0.5, gamma: float = 0.9) -> None:
    """A teacher turns a search that is exponential in the depth into a linear one."""

    def alone(env: Env, _: walks.TeachingWalk, seed: int) -> None:
        q_learning(env, 1, eta, 0, gamma, seed)

    def criticised(env: Env, walk: walks.TeachingWalk, seed: int) -> None:
        learn_with_critic(env, walk.critic, 1, eta, 0, gamma, seed)

    def shown(env: Env, walk: walks.TeachingWalk, seed: int) -> None:
        greedy_path(env, learn_by_watching(walk, walk.teacher, 1, eta, gamma, seed), seed)

    def first_episodes(student: Callable[..., None], k: int, quick: int) -> list[int]:
        lengths = []
        for seed in lab.seeds(quick, 1000):
            student(env := CountingSteps(walk := walks.TeachingWalk(k, seed)), walk, seed)
            lengths += env.lengths
        return lengths

    (axes,) = lab.panels("Steps in the student's first episode", size=(7, 4.2))
    depths = np.arange(1, 12)
    for name, student, formula, tolerance, quick in (
        ("Unguided", alone, 3 * (2 ** (depths + 1) - depths - 2), 0.15, 150),
        ("With a critic", criticised, 3 * depths - 1, 0.05, 1000),
        ("After watching once", shown, depths, 0, 100),
    ):
        means = {}
        for k in (5, 10):
            lengths, mean = first_episodes(student, k, quick), int(formula[k - 1])
            means[k] = float(np.mean(lengths))
            bounds = mean * (1 - tolerance), mean * (1 + tolerance)
            lab.about(f"{name}, depth {k}: mean steps", means[k], mean, *bounds)
            if student is criticised:
                lab.about(
                    f"{name}, depth {k}: most steps", max(lengths), 5 * k - 2, None, 5 * k - 2
                )
        (line,) = axes.semilogy(depths, formula, label=name)
        axes.plot(list(means), list(means.values()), "o", color=line.get_color())
    axes.set(xlabel="Depth k", ylabel="Mean steps (lines: formulas; dots: measured)")
    axes.legend(frameon=False)
