"""The experiments' checks hold most acceptance values. The rest are worked examples, here."""

from collections import Counter
from itertools import islice
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers import TimeLimit
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.stats import ks_2samp

from tdgammon.chapter import tour
from tdgammon.chapter.actor_critic import actor_critic
from tdgammon.chapter.control import monte_carlo, q_learning, sarsa
from tdgammon.chapter.dqn import DQN, deep_q_learning
from tdgammon.chapter.dynamic_programming import (
    MDP,
    evaluate_policy,
    policy_iteration,
    sweeps,
    value_iteration,
)
from tdgammon.chapter.experiments import EXPERIMENTS
from tdgammon.chapter.experiments.hidden import maze_score
from tdgammon.chapter.interaction import Step, acting_on, greedy, path, seeded
from tdgammon.chapter.lab import Lab
from tdgammon.chapter.lion import lion
from tdgammon.chapter.memory import lifetime
from tdgammon.chapter.nearest_sequence import NearestSequenceMemory, nearest_sequence_memory
from tdgammon.chapter.prediction import backward_view, forward_view, lambda_return, n_step_return
from tdgammon.chapter.tasks import blocks, grids, pole, walks
from tdgammon.chapter.tasks.bearoff import Bearoff
from tdgammon.chapter.tasks.hidden_mazes import cheese_maze, hallway
from tdgammon.chapter.tasks.tabular import TabularEnv, surely
from tdgammon.chapter.teacher import SILENT, YES, critic_update
from tdgammon.chapter.utile_distinction import utile_distinction_memory
from tdgammon.chapter.utile_suffix import kolmogorov_smirnov, utile_suffix_memory

SLOW = {"maze-learning", "pole", "dqn", "teacher", "lion", "nsm", "udm", "bearoff"}


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * (name in SLOW)) for name in EXPERIMENTS]
)
def test_acceptance_values(name, tmp_path):
    checks = tour.run(name, Lab(full=True), tmp_path)
    assert checks
    assert [check for check in checks if not check.holds] == []


@pytest.mark.parametrize(
    "task",
    [
        *(walks.maze, walks.random_walk, lambda: walks.TeachingWalk(5), pole.Pole),
        *(grids.gridworld, grids.cliff, grids.windy_grid, cheese_maze, hallway),
        *(blocks.Blocks, blocks.HandOnly, blocks.LookingBlocks, lambda: Bearoff(2)),
    ],
)
def test_tasks_are_gymnasium_environments(task):
    check_env(task(), skip_render_check=True)


def test_the_maze_s_best_path():
    env = walks.maze()
    q = (mdp := MDP.of(env, 0.9)).q(value_iteration(mdp))
    assert "".join("NESW"[s.u] for s in path(env, acting_on(q, 0, seeded(env, 0)))) == "NEESSES"


def test_the_misprint_leaves_the_maze_s_values_alone():
    misprinted = walks.maze(walks.MAZE | {"S": (1, 2, *walks.MAZE["S"][2:])})
    np.testing.assert_equal(*(value_iteration(MDP.of(e, 0.9)) for e in (misprinted, walks.maze())))


@settings(max_examples=30)
@given(st.integers(0, 10**6), st.floats(0, 0.95))
def test_planning_on_any_mdp(seed, gamma):
    rng = np.random.default_rng(seed)
    mdp = MDP(sparse.csr_array(rng.dirichlet([0.3] * 6, 18)), rng.normal(size=(6, 3)), gamma)
    iterated, best = [v for _, v in policy_iteration(mdp)], value_iteration(mdp)
    errors = np.array([np.abs(v - best).max() for v in sweeps(mdp)])
    assert (np.diff(iterated, axis=0) > -1e-9).all()
    np.testing.assert_allclose(iterated[-1], best, atol=1e-7)
    assert (errors[1:] <= gamma * errors[:-1] + 1e-9).all()


def test_a_policy_that_never_ends_has_no_undiscounted_value():
    with pytest.raises(ValueError, match="never end"):
        evaluate_policy(MDP.of(grids.gridworld(), 1), np.eye(4)[[0] * 16])


@pytest.mark.parametrize("learn", [q_learning, sarsa, monte_carlo])
def test_a_time_limit_is_not_terminal(learn):
    treadmill = TimeLimit(TabularEnv(1, 1, lambda x, u: surely(0, 1), [0]), 10)
    assert learn(treadmill, 300, gamma=0.9).q[0, 0] > 9.5  # of 10; cut short, it would be 6.5


def test_ties_are_broken_at_random():
    rng = np.random.default_rng(0)
    counts = Counter(greedy(np.array([1, 0, 1, 1.0]), rng) for _ in range(900))
    assert counts.keys() == {0, 2, 3}
    assert min(counts.values()) > 250


def test_learners_run_on_gymnasium_s_own_tasks():
    lake = gymnasium.make("FrozenLake-v1", is_slippery=False)
    q, _ = q_learning(lake, 1000, eta=1, epsilon=0.5)
    assert len(path(lake, acting_on(q, 0, seeded(lake, 0)))) == 6
    for learn in (nearest_sequence_memory, utile_suffix_memory, utile_distinction_memory):
        assert learn(lake, steps=600 if learn is utile_suffix_memory else 60).values().shape == (4,)
    assert len(list(deep_q_learning(lake, steps=20))) == 20


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: q_learning(gymnasium.make("CartPole-v1"), 1), "Discrete observations"),
        (lambda: MDP.of(gymnasium.make("CartPole-v1"), 1), "transition table"),
        (lambda: next(deep_q_learning(gymnasium.make("Pendulum-v1"))), "Discrete actions"),
        (lambda: next(actor_critic(walks.maze())), "two actions"),
        (lambda: lion(walks.maze()), "MultiDiscrete"),
        (lambda: sarsa(walks.maze(), 1, eta=0), "eta must"),
        (lambda: monte_carlo(walks.maze(), 1, gamma=2), "gamma must"),
        (lambda: nearest_sequence_memory(walks.maze(), k=0), "k must"),
    ],
)
def test_unsuitable_tasks_and_settings(attempt, cause):
    with pytest.raises(ValueError, match=cause):
        attempt()


def test_the_pole_s_physics():
    assert pole.simulate((0, 0, 0, 0), 10) == pytest.approx((0, 0.195122, 0, -0.292683), abs=1e-6)
    assert len(path(pole.Pole(), lambda _: 1)) == 9
    assert pole.box((0, 0, 0, 0)) == pole.box((0, 0, 1e-9, 0)) != pole.box((0, 0, -1e-9, 0))


def test_the_actor_critic_improves():
    lengths = [length for length, _ in islice(actor_critic(TimeLimit(pole.Pole(), 500)), 60)]
    assert np.mean(lengths[-10:]) > 3 * np.mean(lengths[:3])


def test_returns_of_a_three_step_episode():
    steps = [Step(0, 0, 0, 1, False), Step(1, 0, 0, 2, False), Step(2, 0, 1, 0, True)]
    v = np.array([0.2, 0.4, 0.6])
    assert [n_step_return(steps, v, 0, n) for n in (1, 2, 3, 9)] == [0.4, 0.6, 1, 1]
    assert [lambda_return(steps, v, 0, lam) for lam in (0, 0.5, 1)] == pytest.approx([0.4, 0.6, 1])


@settings(max_examples=50)
@given(st.integers(0, 10**6), st.floats(0, 1), st.floats(0, 1), st.booleans())
def test_the_views_agree_offline_and_differ_online(seed, lam, gamma, terminal):
    rng = np.random.default_rng(seed)
    states, v = [0, 0, *rng.integers(4, size=7)], rng.normal(size=4)
    steps = [Step(states[t], 0, rng.normal(), states[t + 1], terminal and t == 7) for t in range(8)]
    forward = forward_view(steps, v, lam, 0.3, gamma)
    np.testing.assert_allclose(forward, backward_view(steps, v, lam, 0.3, gamma, False), atol=1e-12)
    assert np.abs(forward - backward_view(steps, v, lam, 0.3, gamma)).max() > 1e-6


def test_a_dqn_step_reduces_the_error():
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Linear(10, 8), torch.nn.Tanh(), torch.nn.Linear(8, 4))
    learner = DQN(walks.maze(), network, torch.optim.SGD(network.parameters(), 0.01), 0.9)
    before = learner.values(7)[2]
    learner.learn([Step(7, 2, 100, 9, True)])
    assert before < learner.values(7)[2] < 100


@pytest.mark.parametrize(("remark", "reward", "learned"), [(YES, 0, 0.5), (SILENT, 1, -0.5)])
def test_a_value_that_contradicts_the_critic_is_reset(remark, reward, learned):
    q = np.array([[-2.0], [0.0]])
    critic_update(q, Step(0, 0, reward, 1, False), remark, 0.5, 0.9)
    assert q[0, 0] == learned


def test_seven_actions_dig_out_the_green_block():
    assert value_iteration(MDP.of(blocks.Blocks(), 0.9))[blocks.DEEPEST] == pytest.approx(0.9**6)


def test_nsm_s_voters_have_the_longest_matches():
    """Against the recursive definition of a match."""
    env, memory, past = cheese_maze(), NearestSequenceMemory(4, k=3), []

    def match(t, j):
        if past[t][0].x != past[j][0].x:
            return 0
        if past[t][1] or past[j][1]:  # it begins an episode
            return 1 + (past[t][1] and past[j][1])
        return 1 + (match(t - 1, j - 1) if past[t - 1][0][1:3] == past[j - 1][0][1:3] else 0)

    for t, step in enumerate(lifetime(env, memory, 300, 0.5, seeded(env, 0))):
        history, voters = memory.before
        memory.learn(step, 0.2, 0.9)
        stored = memory.root.children[history[0]].latest[step.u][0]
        past.append((step, t == 0 or past[-1][0].terminal, stored))
        earlier = [j for j in range(t) if past[j][0].u == step.u and match(t, j)]
        nearest = sorted(earlier, key=lambda j: (match(t, j), j), reverse=True)[:3]
        assert voters[step.u] == [past[j][2] for j in nearest]


def test_the_kolmogorov_smirnov_example():
    found = kolmogorov_smirnov(Counter([1, 2, 3, 4]), Counter([3, 4, 5, 6]))
    assert found == pytest.approx((0.5, 0.6994), abs=1e-4)


@settings(max_examples=50)
@given(*2 * [st.lists(st.integers(0, 5), min_size=3, max_size=20)])
def test_the_kolmogorov_smirnov_gap_is_scipy_s(one, other):
    gap, _ = kolmogorov_smirnov(Counter(one), Counter(other))
    assert gap == pytest.approx(ks_2samp(one, other, method="asymp").statistic, abs=1e-12)


def test_usm_needs_its_fringe():
    maze = cheese_maze()
    assert maze_score(maze, utile_suffix_memory(maze, fringe=0), 0) > 60


def test_the_command_lists_runs_and_draws(cli):
    assert all(name in cli("chapter").out for name in EXPERIMENTS)
    checks = cli("chapter", "gridworld", "--json", "--out", "here").json
    assert [check["holds"] for check in checks] == [True, True]
    assert Path("here/gridworld.png").exists()
    assert "NO" in cli("chapter", "maze", "--gamma", 0.5).out


@pytest.mark.parametrize("name", sorted(SLOW))
def test_slow_experiments_take_their_flags(cli, name):
    flag = next((f"--{p}" for p in ("episodes", "steps") if p in tour.parameters(name)), None)
    checks = cli(
        "chapter", name, "--runs", 1, *([flag, 30] if flag else ["--eta", 1]), "--json"
    ).json
    assert all(np.isfinite(check["measured"]) for check in checks)
    assert Path(f"figures/{name}.png").exists()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("nothing", "no experiment"),
        ("maze --all", "not both"),
        ("--all --eta 0.5", "one experiment"),
        ("maze --lambda 0.5", "no parameter lambda"),
        ("cliff --epsilon 2", "epsilon must"),
        ("cliff --episodes 0", "episodes must"),
        ("maze --seed -1", "seed"),
    ],
)
def test_senseless_flags(cli, flags, cause):
    assert cli("chapter", *flags.split()).fails_with(cause)
