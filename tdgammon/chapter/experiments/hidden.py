"""Hidden state."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import islice, product
from typing import Any

import numpy as np
from gymnasium.wrappers import TimeLimit

from tdgammon.chapter import lion as percepts
from tdgammon.chapter.control import q_learning
from tdgammon.chapter.dynamic_programming import MDP, value_iteration
from tdgammon.chapter.experiments.drawing import draw_scores, draw_values
from tdgammon.chapter.interaction import Env, Table, acting_on, greedy, path, seeded
from tdgammon.chapter.lab import Lab
from tdgammon.chapter.memory import Memory, remembered_episode, update_belief
from tdgammon.chapter.nearest_sequence import nearest_sequence_memory
from tdgammon.chapter.tasks import blocks
from tdgammon.chapter.tasks.hidden_mazes import HiddenMaze, cheese_maze, hallway
from tdgammon.chapter.utile_distinction import utile_distinction_memory
from tdgammon.chapter.utile_suffix import utile_suffix_memory

CAP = 100
OPTIMA = {"cheese": 4.3, "hallway": 5}
MAZES = {"cheese": cheese_maze, "hallway": hallway}


def belief(lab: Lab) -> None:
    """A belief tracks where the agent may be, and no policy without memory will do."""
    cheese = cheese_maze()
    lab.exact("cheese: fewest steps", _fewest_steps(cheese), 4.3)
    lab.exact("hallway: fewest steps", _fewest_steps(hallway()), 5)
    q = (mdp := MDP.of(cheese, 0.9)).q(value_iteration(mdp))
    seeing = [_walk(cheese, lambda x: int(q[x].argmax()), start) for start in cheese.starts]
    lab.exact("cheese: fewest steps, seeing the cell", float(np.mean(seeing)), 3.9)
    lab.exact("cheese: most starts solved without memory", _memoryless(cheese), 4)
    lab.exact("hallway: most starts solved without memory", _memoryless(hallway()), 1)

    cells, walls = np.eye(len(cheese.cells)), np.array(cheese.walls)
    beliefs = [update_belief(cells[cheese.starts].mean(axis=0), cells, 1.0 * (walls == 5))]
    beliefs.append(update_belief(beliefs[0], cells[_moves(cheese)[:, 2]], 1.0 * (walls == 7)))
    beliefs.append(update_belief(beliefs[1], cells[_moves(cheese)[:, 0]], 1.0 * (walls == 5)))
    beliefs.append(update_belief(beliefs[2], cells[_moves(cheese)[:, 0]], 1.0 * (walls == 9)))
    middle_row = [(row == 1) / 3 for row, _ in cheese.cells]
    lab.same("belief after seeing 5, and a third on each middle cell", beliefs[0], middle_row)
    titles = "Sees walls E, W", "Goes S; sees E, S, W", "Goes N; sees E, W", "Goes N; sees N, W"
    for axes, b in zip(lab.panels(*titles, size=(3, 2.5)), beliefs, strict=True):
        shades = np.full((3, 5), np.nan)
        shades[tuple(np.transpose(cheese.cells))] = b
        labels = {cell: f"{p:.2f}" for cell, p in zip(cheese.cells, b, strict=True) if p}
        draw_values(axes, shades, labels | {cheese.cells[cheese.goal]: "Goal"})
    lab.figure.suptitle("The belief, step by step, in the cheese maze")


def _moves(maze: HiddenMaze) -> Any:
    return np.array([[outcomes[0][1] for outcomes in moves.values()] for moves in maze.P.values()])


def _walk(maze: HiddenMaze, policy: Callable[[int], int], x: int) -> int:
    return 0 if x == maze.goal else 1 + _walk(maze, policy, _moves(maze)[x, policy(x)])


def _fewest_steps(maze: HiddenMaze) -> float:
    """The best mean, by search over the sets of cells that look alike so far."""
    moves = _moves(maze).tolist()

    def total(cells: Sequence[int], horizon: int) -> float:
        alike = defaultdict(list)
        for x in sorted(cells):
            alike[maze.walls[x]].append(x)
        return sum(acting(tuple(group), horizon) for group in alike.values())

    @cache
    def acting(cells: tuple[int, ...], horizon: int) -> float:
        if cells[0] == maze.goal or horizon == 0:
            return 0 if cells[0] == maze.goal else np.inf
        return len(cells) + min(total([moves[x][u] for x in cells], horizon - 1) for u in range(4))

    return total(maze.starts, 12) / len(maze.starts)


def _memoryless(maze: HiddenMaze) -> int:
    """Try every fixed choice of an action for each observation."""
    policies = np.array([(*actions, 0) for actions in product(range(4), repeat=len(maze.sums) - 1)])
    seen = np.array([maze.observe(x) for x in range(len(maze.cells))])
    cells, moves = np.tile(maze.starts, (len(policies), 1)), _moves(maze)
    for _ in maze.cells:
        cells = moves[cells, np.take_along_axis(policies, seen[cells], axis=1)]
    return int((cells == maze.goal).sum(axis=1).max())


def lion(lab: Lab, episodes: int = 2000, epsilon: float = 0.1, gamma: float = 0.9) -> None:
    """Lion learns which view of the blocks to trust."""

    def longest(env: Env, policy: Callable[[Any], int], starts: Sequence[int]) -> int:
        return max(len(path(env, policy, start, CAP)) for start in starts)

    def on_percepts(rule: percepts.Rule, seed: int) -> int:
        env = TimeLimit(blocks.Blocks(), CAP)
        learned, rng = percepts.lion(env, episodes, epsilon, gamma, rule, seed), seeded(env, seed)
        return longest(env, lambda views: greedy(learned.values(views), rng), blocks.DEEPEST)

    def on_one_view(task: Env, episodes: int, starts: Sequence[int], seed: int) -> int:
        env = TimeLimit(task, CAP)
        q, _ = q_learning(env, episodes, 0.5, epsilon, gamma, seed)
        return longest(env, acting_on(q, 0, seeded(env, seed)), starts)

    lions = [on_percepts(percepts.lion_rule, seed) for seed in lab.seeds(8, 50)]
    lab.about("Lion: share of runs with 7 actions", lions.count(7) / len(lions), 1, 47 / 50, None)
    plain = [on_percepts(percepts.q_learning_rule, seed) for seed in lab.seeds(25, 50)]
    share = plain.count(7) / len(plain)
    lab.about("Q-learning on every view: share with 7", share, 32 / 50, None, 44 / 50)
    half = max(episodes // 2, 1)
    blind = [on_one_view(blocks.HandOnly(), half, blocks.DEEPEST, s) for s in lab.seeds(5, 40)]
    share = blind.count(CAP) / len(blind)
    lab.about("Q-learning on the hand: share unfinished", share, 1, 36 / 40, None)
    starts = [len(blocks.STATES) * view + x for view in range(3) for x in blocks.DEEPEST]
    looking = [on_one_view(blocks.LookingBlocks(), episodes, starts, s) for s in lab.seeds(5, 50)]

    (axes,) = lab.panels("Digging out the green block", size=(8, 4.2))
    names = (
        "Lion",
        "Q-learning on\nevery view",
        "Q-learning on\nthe hand alone",
        "Q-learning, with\nviews as actions",
    )
    draw_scores(axes, dict(zip(names, (lions, plain, blind, looking), strict=True)), [7, 7, 7, 8])


def nsm(
    lab: Lab, steps: int = 5000, eta: float = 0.2, epsilon: float = 0.1, gamma: float = 0.9
) -> None:
    """Nearest Sequence Memory in the cheese maze and the hallway."""
    learn = partial(nearest_sequence_memory, steps=steps, eta=eta, epsilon=epsilon, gamma=gamma)
    _in_mazes(lab, "Nearest Sequence Memory", learn, {"cheese": 4.7, "hallway": 6}, 11, 11)


def udm(
    lab: Lab, steps: int = 2000, eta: float = 0.1, epsilon: float = 0.1, gamma: float = 0.9
) -> None:
    """Utile Distinction Memory in the cheese maze."""
    learn = partial(utile_distinction_memory, steps=steps, eta=eta, epsilon=epsilon, gamma=gamma)
    _in_mazes(lab, "Utile Distinction Memory", learn, {"cheese": 4.7}, 7, 11)


def usm(lab: Lab, steps: int = 10_000, epsilon: float = 0.3, gamma: float = 0.9) -> None:
    """Utile Suffix Memory in the cheese maze and the hallway."""
    learn = partial(utile_suffix_memory, steps=steps, epsilon=epsilon, gamma=gamma)
    _in_mazes(lab, "Utile Suffix Memory", learn, {"cheese": 4.7, "hallway": 5.5}, 5, 5)


def maze_score(maze: HiddenMaze, memory: Memory, seed: int) -> float:
    """The mean greedy steps from every start, with learning frozen."""
    rng = seeded(maze, seed)
    episodes = (remembered_episode(maze, memory, 0, rng, start) for start in maze.starts)
    return float(np.mean([len(list(islice(steps, CAP))) for steps in episodes]))


def _in_mazes(
    lab: Lab, title: str, learn: Callable[..., Memory], bounds: dict[str, float], *runs: int
) -> None:
    scores, optima = {}, []
    for name, bound in bounds.items():
        maze, seeds = MAZES[name](), list(lab.seeds(*runs))
        found = [maze_score(maze, learn(maze, seed=seed), seed) for seed in lab.progress(seeds)]
        lab.about(f"{name}: median steps", float(np.median(found)), OPTIMA[name], None, bound)
        scores[f"{name.title()},\nwith memory"] = found
        scores[f"{name.title()},\nQ-learning alone"] = [_forgetful(maze, seed) for seed in seeds]
        optima += 2 * [OPTIMA[name]]
    draw_scores(lab.panels(title, size=(7, 4.2))[0], scores, optima)


def _forgetful(maze: HiddenMaze, seed: int) -> float:
    q: Table = q_learning(TimeLimit(maze, CAP), 100, seed=seed).q
    policy = acting_on(q, 0, seeded(maze, seed))
    return float(np.mean([len(path(maze, policy, start, CAP)) for start in maze.starts]))
