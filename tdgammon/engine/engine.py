"""The engine that users call."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from board.dice import Dice, check_dice
from board.layout import Boards, Floats, Ints, empty_boards
from board.position import Play, Position
from tdgammon.engine import DEFAULT_PLIES
from tdgammon.engine.judge import Judge
from tdgammon.engine.pruning import Filter
from tdgammon.engine.search import NO_FILTERS, STANDARD, Filters, check_plies, look_ahead, search
from tdgammon.network.model import Model
from tdgammon.network.outputs import equity, flip
from tdgammon.weights import find_model

# A shallow net is its own pruning net, so a second look changes only what the judge corrects.
_SECOND_LOOK = Filter(4, 0.02)


class Probabilities(NamedTuple):
    """Cumulative: a backgammon counts as a gammon too, and a gammon as a win."""

    win: float
    win_gammon: float
    win_backgammon: float
    lose_gammon: float
    lose_backgammon: float


@dataclass(frozen=True)
class Hint:
    """A play, and its worth to the player who makes it."""

    play: Play
    equity: float
    probabilities: Probabilities
    plies: int  # clearly worse plays are judged less deeply


class Engine:
    """A network with search. `model` is a file, a run folder or the name of a shipped net."""

    def __init__(
        self,
        model: str | Path | Model | None = None,
        plies: int = DEFAULT_PLIES,
        *,
        filters: bool = True,
        bearoff: bool = True,
    ) -> None:
        self.plies = check_plies(plies)
        self.model = model if isinstance(model, Model) else Model.load(find_model(model))
        self.judge = Judge.of(self.model, bearoff)
        self.filters = STANDARD if filters else NO_FILTERS

    def hint(self, position: Position, dice: Dice) -> list[Hint]:
        """Every legal play, best first."""
        plays = position.plays(dice)
        boards, rolls = _boards([position]), np.array([check_dice(dice)])
        results, chances, depths, *_ = search(self.judge, boards, rolls, self.plies, self.filters)
        # A play that was filtered out may now look best, but only for want of depth.
        while depths[top := equity(chances).argmax()] < self.plies:
            chances[top], depths[top] = flip(self._look_ahead(results[[top]]))[0], self.plies
        judged = zip(
            plays, equity(chances).tolist(), chances.tolist(), depths.tolist(), strict=True
        )
        hints = [Hint(play, value, Probabilities(*p), depth) for play, value, p, depth in judged]
        return sorted(hints, key=lambda hint: -hint.equity)

    def evaluate(self, positions: Sequence[Position]) -> list[Probabilities]:
        """The chances of the player on roll in each position, before the roll."""
        return [Probabilities(*row) for row in self._look_ahead(_boards(positions)).tolist()]

    def best_results(self, positions: Sequence[Position], dice: Sequence[Dice]) -> list[Position]:
        """The position after the best play, for many positions and their rolls at once."""
        if len(positions) != len(dice):
            raise ValueError(f"{len(positions)} positions need as many rolls, not {len(dice)}")
        rolls = np.array([check_dice(roll) for roll in dice], np.int64).reshape(-1, 2)
        return [Position.from_board(board) for board in self.choose(_boards(positions), rolls)]

    def choose(self, boards: Boards, dice: Ints) -> Boards:
        """`best_results` on arrays, unchecked."""
        filters = self.filters
        if self.plies == 0 and self.model.architecture.is_shallow and filters != NO_FILTERS:
            filters = Filters.at_0_ply(_SECOND_LOOK)
        found = search(self.judge, boards, dice, self.plies, filters, valued=False)
        return found.results[found.best]

    @property
    def cost(self) -> int:
        return (1 if self.model.architecture.is_shallow else 10) * int(10**self.plies)

    def _look_ahead(self, boards: Boards) -> Floats:
        return look_ahead(self.judge, boards, self.plies, self.filters.replies or self.filters)


def _boards(positions: Sequence[Position]) -> Boards:
    boards = empty_boards(len(positions))
    for row, position in enumerate(positions):
        position.check_in_play()
        boards[row] = position.board
    return boards
