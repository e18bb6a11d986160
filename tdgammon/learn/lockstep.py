"""Self-play in lockstep: many games advance together, and leave positions with their targets.

Beside each game runs its *rival*: the result of another play that was in the running at the last
turn. It is given the same roll, so the two targets share most of their luck, and their difference
says which play was better far more clearly than either says alone.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from board.dice import roll_all
from board.games import are_over, new_games, replace_games
from board.layout import BAR, HOME, Boards, Floats, Ints
from board.layouts import backgame, late_contact, primes, scattered
from tdgammon.engine.judge import Judge
from tdgammon.engine.pruning import KEEP_ALL, Filter
from tdgammon.engine.search import Candidates, Filters, look_ahead, search
from tdgammon.files import Arrays
from tdgammon.network.outputs import equity, flip

# The share of games that start from each.
LAYOUTS = {scattered: 0.04, backgame: 0.03, primes: 0.08, late_contact: 0.15}
STRAY = 0.05  # the chance that a game goes on from its rival

type Mask = NDArray[np.bool]


class Searcher(Protocol):
    def choose(self, boards: Boards, dice: Ints) -> Candidates:
        """The plays in the running, judged at 0-ply."""

    def expect(self, boards: Boards) -> Floats:
        """The mean, over all 21 rolls, of the best play's value. It holds no luck."""


class CpuSearcher(NamedTuple):
    judge: Judge
    pruning: Filter = KEEP_ALL

    def choose(self, boards: Boards, dice: Ints) -> Candidates:
        return search(self.judge, boards, dice, 0, Filters.at_0_ply(self.pruning))

    def expect(self, boards: Boards) -> Floats:
        return look_ahead(self.judge, boards, 1, Filters.at_0_ply(self.pruning))


class Samples(NamedTuple):
    """Positions two by two. Where `rivals` holds, the two were given the same roll."""

    boards: Boards  # (n, 2, ...)
    returns: Floats  # λ-returns
    backups: Floats  # one-step targets
    rivals: Mask

    def batches(self, count: int) -> Iterator[Samples]:
        # Few distinct sizes, since the matrix library compiles code for each.
        size = len(self.rivals) // count // 32 * 32
        for rows in (slice(n * size, (n + 1) * size) for n in range(count)):
            yield self.take(rows)

    def take(self, rows: slice | Ints) -> Samples:
        return Samples._make(column[rows] for column in self)

    def followed_by(self, later: Samples) -> Samples:
        columns: Iterator[Any] = zip(self, later, strict=True)
        return Samples._make(map(np.concatenate, columns))


class Ply(NamedTuple):
    """The games' boards, followed by their rivals."""

    boards: Boards
    values: Floats  # after the best play of the roll that came
    backups: Floats  # those values, or their mean over all rolls
    has_rival: Mask
    greedy: Mask  # the game went on from the best play
    ended: int  # how many games


@dataclass
class Games:
    boards: Boards
    rivals: Boards
    has_rival: Mask
    numbers: Ints  # they fix the dice
    plies: Ints

    @classmethod
    def start(cls, seed: int, numbers: Ints) -> Self:
        boards = new_games(seed, numbers)
        return cls(boards, boards.copy(), np.zeros(len(boards), np.bool), numbers, 0 * numbers)

    def arrays(self) -> Arrays:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def first(self, count: int) -> Games:
        return Games(*(array[:count] for array in self.arrays().values()))

    def advance(
        self, searcher: Searcher, seed: int, stride: int, generator: np.random.Generator
    ) -> Ply:
        """Play one ply of every game, and replace those that end."""
        size, had_rival = len(self.boards), self.has_rival
        dice = roll_all(seed, self.numbers, self.plies)
        boards = np.concatenate([self.boards, self.rivals[had_rival]])
        found = searcher.choose(boards, np.concatenate([dice, dice[had_rival]]))

        best, first, choices = found.best[:size], found.starts[:size], np.diff(found.starts)[:size]
        other = first + (best - first + generator.integers(1, np.maximum(choices, 2))) % choices
        strays = generator.random(size) < STRAY
        played, rival = np.where(strays, other, best), np.where(strays, best, other)
        self.boards, self.rivals = found.results[played], found.results[rival]
        ended = _are_known(self.boards)
        self.has_rival = (choices > 1) & ~ended & ~_are_known(self.rivals)
        self.plies += 1

        replace_games(ended, self.boards, self.numbers, self.plies, seed, stride)
        for layout, share in LAYOUTS.items():
            for row in np.flatnonzero(ended & (generator.random(size) < share)):
                self.boards[row], self.plies[row] = layout(generator), 1
        greedy = (played == best) & ~ended
        values = found.values[found.best]
        return Ply(boards, values, values, had_rival, greedy, int(ended.sum()))

    def pruning_loss(self, judge: Judge, pruning: Filter, seed: int) -> float:
        """1000 times the equity that pruning gives up, on some games' next decisions."""
        some = self.first(1024)
        boards, dice = some.boards, roll_all(seed, some.numbers, some.plies)
        full, pruned = (CpuSearcher(judge, by).choose(boards, dice) for by in (KEEP_ALL, pruning))
        loss = equity(full.values[full.best]) - equity(pruned.values[pruned.best])
        return 1000 * float(loss.mean())


def samples(plies: list[Ply], lam: float, generator: np.random.Generator) -> Samples:
    """Work the λ-returns backwards, G = backup + λ (G' - V(x')), and shuffle."""
    size = len(plies[0].greedy)
    returns = [ply.backups.copy() for ply in plies]
    for t in reversed(range(len(plies) - 1)):
        gain = flip(returns[t + 1][:size]) - plies[t].values[:size]
        returns[t][:size] += lam * plies[t].greedy[:, np.newaxis] * gain

    offsets = np.cumsum([0] + [len(ply.boards) for ply in plies])
    pairs, singles = [], []
    for offset, ply in zip(offsets, plies, strict=False):
        games = np.flatnonzero(ply.has_rival)
        pairs.append(offset + np.stack([games, size + np.arange(len(games))], axis=1))
        singles.append(offset + np.flatnonzero(~ply.has_rival))
    paired, single = np.concatenate(pairs), np.concatenate(singles)
    rows = np.concatenate([paired, single[len(single) % 2 :].reshape(-1, 2)])
    order = generator.permutation(len(rows))
    taken = rows[order]
    return Samples(
        boards=np.concatenate([ply.boards for ply in plies])[taken],
        returns=np.concatenate(returns)[taken],
        backups=np.concatenate([ply.backups for ply in plies])[taken],
        rivals=order < len(paired),
    )


def _are_known(boards: Boards) -> Mask:
    """Over, or in the bear-off database: there is nothing more to learn."""
    return are_over(boards) | ~boards[:, :, HOME + 1 : BAR + 1].any(axis=(1, 2))
