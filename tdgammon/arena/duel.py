"""Games or matches between two players, and what they say about strength.

They come in pairs: the same dice, with the seats swapped.
"""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Self

import numpy as np

from board.dice import check_seed, roll_all
from board.games import new_games
from board.layout import AWAY, JACOBY, MAX_LENGTH, MAY_DOUBLE, Ints
from board.match import Rules
from tdgammon.engine.judge import Judge
from tdgammon.engine.playout import Player, play_out
from tdgammon.engine.sampling import Samples, in_parallel, margin_of

MAX_GAMES = 10**8
MIN_PRECISION = 0.0005
_MIN_GAMES = 200  # before the interval is trusted to stop a duel


@dataclass(frozen=True)
class Score:
    """From the first player's side. The counts are cumulative and never adjusted.

    A match counts as one game, worth a point.
    """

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
    def of(cls, games: Samples) -> Self:
        """Each row is a game's points, its kind (±1, 2 or 3) and its luck."""
        points, kinds, luck = games.T
        mean, margin = float(np.mean(points - luck)), min(margin_of(points - luck, group=2), 6)
        wins, gammons, backgammons = (int((kinds >= n).sum()) for n in (1, 2, 3))
        return cls(
            len(games),
            wins,
            gammons,
            backgammons,
            gammons_lost=int((kinds <= -2).sum()),
            backgammons_lost=int((kinds <= -3).sum()),
            win_rate=wins / len(games),
            raw_points_per_game=float(points.mean()),
            points_per_game=mean,
            interval=(mean - margin, mean + margin),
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
    rules: Rules | None = None,
    luck_judge: Judge | None = None,
    report: Callable[[Score], None] = lambda _: None,
) -> Score:
    """Play `games`, or else until the interval is within ±`precision`.

    Without `rules` there is no cube. With a `luck_judge`, luck is taken out of the estimate.
    """
    check_seed(seed)
    if games is not None and not 1 <= games <= MAX_GAMES:
        raise ValueError(f"games must be from 1 to {MAX_GAMES:,}, not {games:,}")
    if not MIN_PRECISION <= precision <= 1:
        raise ValueError(f"precision must be from {MIN_PRECISION} to 1, not {precision}")
    cost = player.cost + opponent.cost + (200 if luck_judge else 0)
    batches = _batches(games or MAX_GAMES, cost)
    play = partial(_play_contests, (player, opponent), seed, rules, luck_judge)
    with closing(in_parallel(play, batches)) as results:
        for score in map(Score.of, results):
            report(score)
            if games is None and score.games >= _MIN_GAMES and score.margin <= precision:
                break
    return score


def _batches(games: int, cost: int) -> Iterator[Ints]:
    """Brief enough to report on, and enough of them to share out. The cores must not matter here,
    or a seed would give other games on another machine."""
    size = 2 * min(1 + 8000 // cost, max(games // 16, 128), 2048)
    for start in range(0, games, size):
        yield np.arange(start, min(start + size, games))


def _play_contests(
    players: tuple[Player, Player],
    seed: int,
    rules: Rules | None,
    judge: Judge | None,
    numbers: Ints,
) -> Samples:
    """Single games, or matches. The first player is White in the even ones."""
    is_white, length = numbers % 2 == 0, rules.length if rules else 0
    stakes = np.zeros((len(numbers), 2, JACOBY + 1 - AWAY), np.int8)  # board columns, from AWAY
    away, may_double = stakes[:, :, 0], stakes[:, :, MAY_DOUBLE - AWAY]
    away[:], may_double[:], stakes[:, :, -1] = length, bool(rules), bool(rules and rules.jacoby)
    if not length:
        return _play_games(players, seed, judge, numbers // 2, is_white, stakes)

    outcomes, rows = np.zeros((len(numbers), 3)), np.arange(len(numbers))
    for game in count():
        dealt = numbers[rows] // 2 * 2 * MAX_LENGTH + game
        points, _, luck = _play_games(players, seed, judge, dealt, is_white[rows], stakes[rows]).T
        was_one_away = (away[rows] == 1).any(axis=1)
        away[rows] = np.maximum(away[rows] - np.maximum(np.outer(points, [1, -1]), 0), 0)
        is_crawford = (away[rows] == 1).any(axis=1) & ~was_one_away
        may_double[rows] = ~is_crawford[:, np.newaxis]
        outcomes[rows, 0] = outcomes[rows, 1] = np.sign(points)  # the last game decides the match
        outcomes[rows, 2] += luck
        if not len(rows := rows[away[rows].all(axis=1)]):
            break
    return outcomes


def _play_games(
    players: tuple[Player, Player],
    seed: int,
    judge: Judge | None,
    games: Ints,
    is_white: np.ndarray,
    stakes: np.ndarray,
) -> Samples:
    """The games that each player starts are played as one batch."""
    white_die, black_die = roll_all(seed, games, 0 * games).T
    first_starts = (white_die > black_die) == is_white
    outcomes = np.empty((len(games), 3))
    for sign, group in ((1, first_starts), (-1, ~first_starts)):
        boards = new_games(seed, games[group])
        boards[:, :, AWAY : JACOBY + 1] = stakes[group][:, ::sign]
        dice_of = partial(_dice, seed, games[group])
        seats = players if sign > 0 else (players[1], players[0])
        points, kinds, _, luck = play_out(boards, seats, dice_of, judge, opening=True)
        outcomes[group] = sign * np.column_stack([points, kinds, luck[:, -1]])
    return outcomes


def _dice(seed: int, games: Ints, rows: Ints, ply: int) -> Ints:
    return roll_all(seed, games[rows], np.full(len(rows), ply))
