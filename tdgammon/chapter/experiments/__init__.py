"""The experiments, in the order of the tour. Each takes a `Lab`, and its parameters by name."""

from collections.abc import Callable

from tdgammon.chapter.experiments import hidden, learning, planning, reductions

_TOUR: list[Callable[..., None]] = [
    planning.maze,
    planning.gridworld,
    planning.toy_text,
    planning.large_grid,
    learning.maze_learning,
    learning.cliff,
    learning.windy,
    learning.pole,
    learning.random_walk,
    reductions.td_reductions,
    learning.dqn,
    reductions.dqn_reduction,
    learning.teacher,
    hidden.belief,
    hidden.lion,
    hidden.nsm,
    hidden.udm,
    hidden.usm,
    reductions.bearoff,
]
EXPERIMENTS = {experiment.__name__.replace("_", "-"): experiment for experiment in _TOUR}
