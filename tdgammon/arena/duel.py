"""Cubeless games between two players, and what they say about strength.

Games come in pairs: the same dice, with the seats swapped.
"""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from board.dice import check_seed, roll_all
from board.games import are_over, new_games, results_of
from board.layout import Ints
from tdgammon.arena.players import Player
from tdgammon.engine.judge import Judge
from tdgammon.engine.search import luck

MAX_GAMES = 10**8
MIN_PRECISION = 0.0005
_MIN_GAMES = 200  # before the interval is trusted to stop a duel
_WORST = 3.0

type Games = NDArray[np.float64]  # (n, 2): the points that the first player won, and its luck


@dataclass(frozen=True)
class Score:
    """From the first player's side. The counts are cumulative and never adjusted."""

    games: int
    wins: int
    gammons: int
    backgammons: int
    gammons_lost: int
    backgammons_lost: int
    win_rate: float
    raw_points_per_game: float
    points_per_game: float
    interval: tuple[float, float]  # 95%, for points_per_game
    luck_adjusted: bool

    @classmethod
    def of(cls, games: Games) -> Self:
        points, luck = games.T
        fair = points - luck
        mean, margin = float(fair.mean()), 2 * _WORST
        if len(games) > 2:
            # The two games of a pair are correlated, so pairs are the independent samples.
            pairs = np.add.reduceat(fair - mean, np.arange(0, len(games), 2))
            error = np.sqrt(pairs @ pairs * len(pairs) / (len(pairs) - 1)) / len(games)
            margin = float(stdtrit(len(pairs) - 1, 0.975) * error)
        wins, gammons, backgammons = (int((points >= n).sum()) for n in (1, 2, 3))
        return cls(
            len(games),
            wins,
            gammons,
            backgammons,
            gammons_lost=int((points <= -2).sum()),
            backgammons_lost=int((points <= -3).sum()),
            win_rate=wins / len(games),
            raw_points_per_game=float(points.mean()),
            points_per_game=mean,
            interval=(max(mean - margin, -_WORST), min(mean + margin, _WORST)),
            luck_adjusted=bool(luck.any()),
        )

    @property
    def margin(self) -> float:
        return (self.interval[1] - self.interval[0]) / 2

    @property
    def estimate(self) -> tuple[float, float, float]:
        return self.points_per_game, *self.interval

    def __str__(self) -> str:
        return f"{self.points_per_game:+.3f} ± {self.margin:.3f}"


def luck_pays(player: Player, opponent: Player) -> bool:
    """Weighing luck takes 21 rolls a ply, in which the quickest players could just play more."""
    return player.cost + opponent.cost > 2


def duel(
    player: Player,
    opponent: Player,
    games: int | None = None,
    *,
    precision: float = 0.01,
    seed: int = 0,
    luck_judge: Judge | None = None,
    report: Callable[[Score], None] = lambda _: None,
) -> Score:
    """Play `games`, or else until the interval is within ±`precision`.

    With a `luck_judge`, the luck of the dice is taken out of the estimate.
    """
    check_seed(seed)
    if games is not None and not 1 <= games <= MAX_GAMES:
        raise ValueError(f"games must be from 1 to {MAX_GAMES:,}, not {games:,}")
    if not MIN_PRECISION <= precision <= 1:
        raise ValueError(f"precision must be from {MIN_PRECISION} to 1, not {precision}")
    cost = player.cost + opponent.cost + (200 if luck_judge else 0)
    batches = _batches(games or MAX_GAMES, 2 * min(1 + 8000 // cost, 512))
    play = partial(_play_pairs, player, opponent, seed, luck_judge)
    played: list[Games] = []
    threads, next_look = os.process_cpu_count() or 1, 0.0
    pool = ThreadPoolExecutor(threads)
    try:
        for batch in pool.map(play, batches, buffersize=threads + 1):
            played.append(batch)
            if len(played) >= next_look:  # ever more rarely, as a look reads every game
                score, next_look = Score.of(np.concatenate(played)), 1.01 * len(played)
                report(score)
                if games is None and score.games >= _MIN_GAMES and score.margin <= precision:
                    break
    finally:
        pool.shutdown(cancel_futures=True)
    return Score.of(np.concatenate(played))


def _batches(games: int, size: int) -> Iterator[Ints]:
    for start in range(0, games, size):
        yield np.arange(start, min(start + size, games))


def _play_pairs(
    player: Player, opponent: Player, seed: int, judge: Judge | None, games: Ints
) -> Games:
    """The player is White in the even games and Black in the odd ones."""
    dealt = games // 2
    die1, die2 = roll_all(seed, dealt, 0 * dealt).T
    starts = (die1 > die2) == (games % 2 == 0)
    outcomes = np.empty((len(games), 2))
    outcomes[starts] = _play(player, opponent, seed, judge, dealt[starts])
    outcomes[~starts] = -_play(opponent, player, seed, judge, dealt[~starts])
    return outcomes


def _play(first: Player, second: Player, seed: int, judge: Judge | None, games: Ints) -> Games:
    outcomes = np.zeros((len(games), 2))
    boards, rows = new_games(seed, games), np.arange(len(games))
    for ply in count():
        if not len(rows):
            break
        mover, sign = (second, -1) if ply % 2 else (first, 1)
        dice = roll_all(seed, games[rows], np.full(len(rows), ply))
        if judge:
            outcomes[rows, 1] += sign * luck(judge, boards, dice, opening=ply == 0)
        boards = mover.choose(boards, dice)
        if (over := are_over(boards)).any():
            outcomes[rows[over], 0] = sign * results_of(boards[over])
            boards, rows = boards[~over], rows[~over]
    return outcomes
