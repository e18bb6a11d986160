"""The engine that users call."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from board.dice import Dice, batch_generator, check_dice
from board.layout import Boards, Floats, Ints, empty_boards
from board.match import Action, Cube, Result, State
from board.moves import best_of
from board.position import Play, Position
from tdgammon.engine import DEFAULT_PLIES, LEVELS
from tdgammon.engine.cube import AS_IT_IS, DOUBLED_AND_TAKEN, CubefulJudge, fitting
from tdgammon.engine.judge import Judge
from tdgammon.engine.playout import Mask
from tdgammon.engine.pruning import Filter
from tdgammon.engine.search import (
    NO_FILTERS,
    STANDARD,
    Filters,
    check_plies,
    look_ahead,
    search,
    value_results,
)
from tdgammon.network.model import Model
from tdgammon.network.outputs import OUTPUTS, equity
from tdgammon.weights import find_model

# A shallow net is its own pruning net, so a second look changes only what the judge corrects.
_SECOND_LOOK = Filters.at_0_ply(Filter(4, 0.02))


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

    def as_json(self) -> dict[str, Any]:
        fields = "equity", "probabilities", "plies"
        named = {"play": str(self.play), "result": self.play.result.id}
        return named | {field: getattr(self, field) for field in fields}


@dataclass(frozen=True)
class CubeHint:
    """Equities for the player on roll, for each unit of the present cube."""

    no_double: float
    double_take: float
    probabilities: Probabilities
    beavers: bool = False
    double_pass: float = 1.0

    @classmethod
    def of(cls, values: Floats, beavers: bool = False) -> Self:
        no_double, double_take = values[[AS_IT_IS, DOUBLED_AND_TAKEN]].tolist()
        return cls(no_double, double_take, Probabilities(*values[:OUTPUTS].tolist()), beavers)

    @property
    def answers(self) -> dict[Cube, float]:
        """The doubler's equity after each answer."""
        answers = {Cube.TAKE: self.double_take, Cube.PASS: self.double_pass}
        return answers | ({Cube.BEAVER: 2 * self.double_take} if self.beavers else {})

    @property
    def answer(self) -> Cube:
        return min(self.answers, key=self.answers.__getitem__)

    @property
    def doubling_gain(self) -> float:
        return self.answers[self.answer] - self.no_double

    @property
    def action(self) -> str:
        if self.doubling_gain > 0:
            return f"double, {self.answer.value}"
        return "too good, pass" if self.answer == Cube.PASS else f"no double, {self.answer.value}"

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"action": self.action}


class Engine:
    """A network with search. `model` is a file, a run folder or the name of a shipped net.

    A `Position` is judged without a cube. A `State` brings its cube and score, and its equities
    are normalised: +1 is a single win at the present cube.
    """

    def __init__(
        self,
        model: str | Path | Model | None = None,
        plies: int = DEFAULT_PLIES,
        *,
        filters: bool = True,
        bearoff: bool = True,
    ) -> None:
        self.plies, self.noise = check_plies(plies), 0.0
        self.model = model if isinstance(model, Model) else Model.load(find_model(model))
        self.judge = Judge.of(self.model, bearoff)
        self.filters = STANDARD if filters else NO_FILTERS

    @classmethod
    def at_level(cls, level: str, model: str | Path | Model | None = None) -> Self:
        """An opponent. The lower levels misjudge each play by a random amount."""
        if level.lower() not in LEVELS:
            raise ValueError(f"there is no level {level!r}: choose {', '.join(LEVELS)}")
        plies, noise = LEVELS[level.lower()]
        engine = cls(model, plies)
        engine.noise = noise
        return engine

    def hint(self, position: Position | State, dice: Dice, *deepen: Play) -> list[Hint]:
        """Every legal play, best first. Those in `deepen` are sure to be judged at full depth."""
        boards, rolls = _boards([position]), np.array([check_dice(dice)])
        plays, judge = _position(position).plays(dice), fitting(self.judge, boards)
        results, values, depths, *_ = search(judge, boards, rolls, self.plies, self.filters)
        forced = [n for n, play in enumerate(plays) if any(play.result == p.result for p in deepen)]
        # A play that was filtered out may now look best, but only for want of depth.
        while rows := [
            n for n in {*forced, int(judge.equity(values).argmax())} if depths[n] < self.plies
        ]:
            values[rows] = value_results(judge, results[rows], self.plies, self.filters)
            depths[rows] = self.plies
        columns = judge.equity(values).tolist(), values[:, :OUTPUTS].tolist(), depths.tolist()
        judged = zip(plays, *columns, strict=True)
        hints = [Hint(play, value, Probabilities(*p), depth) for play, value, p, depth in judged]
        return sorted(hints, key=lambda hint: -hint.equity)

    def cube(self, position: Position | State) -> CubeHint:
        """The cube action before the roll. A `Position` is taken as money play, cube centred."""
        state = position if isinstance(position, State) else State(position)
        if not state.doubled:
            state.after(Cube.DOUBLE)  # raises, with the reason, if there is no decision
        return CubeHint.of(self._cube_values(_boards([state]))[0], state.rules.beavers)

    def act(self, state: State, cubeless: bool = False) -> Action | None:
        """What the engine does when the decision is its own. None is to roll."""
        if state.dice:
            (result,) = self.best_results([state.position if cubeless else state], [state.dice])
            return next(play for play in state.position.plays(state.dice) if play.result == result)
        if state.doubled:
            return self.cube(state).answer
        may_double = state.may_double and not state.cube_is_dead and not cubeless
        return Cube.DOUBLE if may_double and self.cube(state).doubling_gain > 0 else None

    def resignation(self, state: State) -> Result:
        """The least that the player who must decide can give up: what they expect to lose."""
        if state.dice:
            gain = self.hint(state.position, state.dice)[0].equity
        else:
            gain = float(equity(np.array(self.evaluate([state.position])[0])))
        loss = gain if state.doubled else -gain
        return Result(1 - state.decider, state.points_for(max(math.ceil(loss - 0.01), 1)))

    def evaluate(self, positions: Sequence[Position]) -> list[Probabilities]:
        """The chances of the player on roll in each position, before the roll."""
        chances = look_ahead(self.judge, _boards(positions), self.plies, self.filters)
        return [Probabilities(*row) for row in chances.tolist()]

    def best_results(
        self, positions: Sequence[Position | State], dice: Sequence[Dice]
    ) -> list[Position]:
        """The position after the best play, for many positions and their rolls at once."""
        if len(positions) != len(dice):
            raise ValueError(f"{len(positions)} positions need as many rolls, not {len(dice)}")
        rolls = np.array([check_dice(roll) for roll in dice], np.int64).reshape(-1, 2)
        return [Position.from_board(board) for board in self.choose(_boards(positions), rolls)]

    # The rest makes an engine a `Player`, on arrays that are not checked.

    @property
    def cost(self) -> int:
        return (1 if self.model.architecture.is_shallow else 10) * int(10**self.plies)

    def choose(self, boards: Boards, dice: Ints) -> Boards:
        judge, filters = fitting(self.judge, boards), self.filters
        is_plain = judge is self.judge and filters != NO_FILTERS and not self.noise
        if self.plies == 0 and self.model.architecture.is_shallow and is_plain:
            filters = _SECOND_LOOK
        found = search(judge, boards, dice, self.plies, filters, valued=False)
        if not self.noise:
            return found.results[found.best]
        errors = self.noise * batch_generator(boards, dice).standard_normal(
            len(found.results), np.float32
        )
        return found.results[best_of(judge.equity(found.values) + errors, found.starts)]

    def doubles(self, boards: Boards) -> Mask:
        hints = map(CubeHint.of, self._cube_values(boards))
        return np.array([hint.doubling_gain > 0 for hint in hints], np.bool)

    def takes(self, boards: Boards) -> Mask:
        hints = map(CubeHint.of, self._cube_values(boards))
        return np.array([hint.answer == Cube.TAKE for hint in hints], np.bool)

    def _cube_values(self, boards: Boards) -> Floats:
        return look_ahead(CubefulJudge.upon(self.judge), boards, self.plies, self.filters)


def _position(position: Position | State) -> Position:
    return position.position if isinstance(position, State) else position


def _boards(positions: Sequence[Position | State]) -> Boards:
    boards = empty_boards(len(positions))
    for row, position in enumerate(positions):
        _position(position).check_in_play()
        boards[row] = position.board
    return boards
