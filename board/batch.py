"""Thousands of cubeless games, stepped together."""

import numpy as np
from numpy.typing import ArrayLike

from board.dice import check_seed, roll_all
from board.encoding import encode_boards
from board.games import new_games, replace_games, results_of
from board.layout import COLOUR, MOVER, Floats, Ints
from board.moves import best_of, list_plays, results_of_plays
from board.position import Position

MAX_GAMES = 2**20


class Batch:
    """Every game is rolled, and waits for its play. One that ends is replaced by a new one.

    The plays of game i are numbered from 0 to counts[i] - 1, as `Position.plays` orders them.
    Arrays over all the plays have those of game i in the rows starts[i]:starts[i + 1].
    """

    def __init__(self, games: int, seed: int = 0) -> None:
        check_seed(seed)
        if games not in range(1, MAX_GAMES + 1):
            raise ValueError(f"a batch has 1 to {MAX_GAMES:,} games, not {games!r}")
        self._seed, self._numbers = seed, np.arange(int(games))
        self._boards, self._plies = new_games(seed, self._numbers), 0 * self._numbers
        self._roll()

    def __len__(self) -> int:
        return len(self._boards)

    @property
    def counts(self) -> Ints:
        """How many plays each game has. With no move there is one, the empty play."""
        return np.diff(self.starts)

    @property
    def turns(self) -> Ints:
        """The colour on roll: 0 for White, 1 for Black."""
        return self._boards[:, MOVER, COLOUR].astype(np.int64)

    def position(self, game: int) -> Position:
        return Position.from_board(self._boards[game])

    def states(self) -> Floats:
        """The 198 units of each game, with the player on roll in White's place."""
        return encode_boards(self._boards, fixed_colours=False)

    def afterstates(self) -> tuple[Floats, Ints]:
        """For every play: the units that `states` would give next, and the points that it wins."""
        results = results_of_plays(self._boards, self._plays, self.starts)
        return encode_boards(results, fixed_colours=False), results_of(results)

    def best(self, scores: ArrayLike) -> Ints:
        """Each game's first play with the highest score, given a score for every play."""
        scores = np.asarray(scores)
        if scores.shape != self._plays.shape or np.isnan(scores).any():
            raise ValueError(f"there must be {len(self._plays):,} scores in a row, and none NaN")
        return best_of(scores, self.starts) - self.starts[:-1]

    def step(self, plays: ArrayLike) -> Ints:
        """Make a play in each game. Return the points that its mover won: 0 if it goes on."""
        plays = np.asarray(plays)
        if plays.shape != (len(self),) or not np.issubdtype(plays.dtype, np.integer):
            raise ValueError(f"step takes a whole number for each of the {len(self):,} games")
        if len(wrong := np.flatnonzero((plays < 0) | (plays >= self.counts))):
            raise ValueError(f"game {wrong[0]} has no play {plays[wrong[0]]}")
        chosen = self._plays[self.starts[:-1] + plays.astype(np.int64)]
        self._boards = results_of_plays(self._boards, chosen, np.arange(len(self) + 1))
        points = results_of(self._boards)
        self._plies += 1
        replace_games(points > 0, self._boards, self._numbers, self._plies, self._seed, len(self))
        self._roll()
        return points

    def _roll(self) -> None:
        self.dice = roll_all(self._seed, self._numbers, self._plies)
        self._plays, self.starts = list_plays(self._boards, self.dice)
