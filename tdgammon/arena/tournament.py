"""A round robin."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import combinations

from board.dice import MAX_SEED, check_seed
from tdgammon.arena.entrants import rate
from tdgammon.engine.playout import Player

MAX_ENTRANTS = 64


@dataclass(frozen=True)
class Result:
    points_per_game: float
    margin: float  # of the 95% interval
    games: int

    def __str__(self) -> str:
        return f"{self.points_per_game:+.3f} ± {self.margin:.3f}"


@dataclass(frozen=True)
class Standing:
    name: str
    overall: Result  # the mean over the other entrants
    against: dict[str, Result]


def round_robin(
    players: Mapping[str, Player], games: int, seed: int = 0, tick: Callable[[], object] = int
) -> list[Standing]:
    """Best first. Each pairing has dice of its own, so that their errors are independent."""
    check_seed(seed)
    if not 2 <= len(players) <= MAX_ENTRANTS:
        raise ValueError(f"a round robin has 2 to {MAX_ENTRANTS} entrants, not {len(players)}")
    results: dict[str, dict[str, Result]] = {name: {} for name in players}
    for number, (one, other) in enumerate(combinations(players, 2)):
        dice = (seed * MAX_ENTRANTS**2 + number) % MAX_SEED
        score = rate(players[one], players[other], games, seed=dice)
        results[one][other] = Result(score.points_per_game, score.margin, games)
        results[other][one] = Result(-score.points_per_game, score.margin, games)
        tick()
    standings = [Standing(name, _mean(list(row.values())), row) for name, row in results.items()]
    return sorted(standings, key=lambda standing: -standing.overall.points_per_game)


def _mean(results: list[Result]) -> Result:
    return Result(
        sum(result.points_per_game for result in results) / len(results),
        math.hypot(*(result.margin for result in results)) / len(results),
        sum(result.games for result in results),
    )
