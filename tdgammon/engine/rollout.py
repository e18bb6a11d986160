"""Rollouts: play a position out many times, and take the luck out of the results."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from itertools import batched
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from board.dice import Dice, check_seed, roll_all
from board.games import turn_cubes
from board.layout import AWAY, MOVER, OPPONENT, Board, Ints
from board.match import Cube, State
from board.moves import all_results
from board.position import Position
from tdgammon.engine.cube import scales
from tdgammon.engine.engine import Engine, Probabilities
from tdgammon.engine.playout import play_out
from tdgammon.engine.sampling import in_parallel, margin_of
from tdgammon.engine.stakes import match_equities, worth
from tdgammon.network.outputs import OUTPUTS, flip

MAX_TRIALS = 10**7
_PAIRS = np.array([(first, second) for first in range(1, 7) for second in range(1, 7)])

type Trials = NDArray[np.float64]  # (trial, 6): the five chances, then normalised equity


class Line(NamedTuple):
    """Something to roll out."""

    name: str
    board: Board
    after_play: bool = False  # the opponent is on roll
    may_double_first: bool = True


@dataclass(frozen=True)
class Estimate:
    name: str
    trials: int
    equity: float
    interval: tuple[float, float]  # 95%
    probabilities: Probabilities

    @classmethod
    def of(cls, name: str, trials: Trials) -> Self:
        *chances, equity = trials.mean(axis=0).tolist()
        margin = margin_of(trials[:, -1])
        probabilities = Probabilities(*np.clip(chances, 0, 1).tolist())
        return cls(name, len(trials), equity, (equity - margin, equity + margin), probabilities)

    @property
    def margin(self) -> float:
        return self.interval[1] - self.equity


def position_lines(position: Position | State) -> list[Line]:
    """The cube decision if there is one, and else the position as it stands."""
    if isinstance(position, Position):
        position.check_in_play()
    elif (position.may_double or position.doubled) and not position.position.is_over:
        doubled = position.board[np.newaxis]
        turn_cubes(doubled, np.array([0]))
        return [
            Line("no double", position.board, may_double_first=False),
            Line(f"{Cube.DOUBLE.value}, {Cube.TAKE.value}", doubled[0]),
        ]
    else:
        position.position.check_in_play()
    return [Line("position", position.board)]


def play_lines(engine: Engine, position: Position | State, dice: Dice, top: int) -> list[Line]:
    """The plays that the engine likes best."""
    results, _ = all_results(position.board[np.newaxis], np.array([dice]))
    boards = {Position.from_board(result): result for result in results}
    best = engine.hint(position, dice)[:top]
    return [Line(str(hint.play), boards[hint.play.result], after_play=True) for hint in best]


def roll_out(
    engine: Engine, root: Board, lines: Sequence[Line], trials: int, seed: int = 0
) -> Generator[list[Estimate]]:
    """Yield the estimates so far, in `root`'s terms. Every line meets the same dice."""
    check_seed(seed)
    if not 2 <= trials <= MAX_TRIALS:
        raise ValueError(f"trials must be from 2 to {MAX_TRIALS:,}, not {trials:,}")
    middle, half = scales(root[np.newaxis])[:, 0]

    def run(numbers: tuple[int, ...]) -> Trials:
        found = np.array([_trials(engine, line, np.array(numbers), seed) for line in lines])
        found[..., -1] = (found[..., -1] - middle) / half
        return found.swapaxes(0, 1)

    for so_far in in_parallel(
        run, batched(range(trials), 36 if engine.plies < 2 else 2, strict=False)
    ):
        yield [Estimate.of(line.name, so_far[:, n]) for n, line in enumerate(lines)]


def stratified_dice(seed: int, trials: Ints, ply: int) -> Ints:
    """Each 36 trials meet every first roll and every reply once, and each 1,296 every pairing."""
    if ply >= 2:
        return roll_all(seed, trials, np.full(len(trials), ply))
    order = np.random.default_rng([seed, ply]).permutation(36)
    return _PAIRS[order[(trials + ply * (trials // 36)) % 36]]


def _trials(engine: Engine, line: Line, numbers: Ints, seed: int) -> Trials:
    outcomes = play_out(
        line.board[np.newaxis].repeat(len(numbers), axis=0),
        (engine, engine),
        lambda rows, ply: stratified_dice(seed, numbers[rows], ply),
        engine.judge,
        may_double_first=line.may_double_first,
    )
    a, b = line.board[[MOVER, OPPONENT], AWAY].tolist()
    worths = [worth(match_equities(), a, b, points) for points in outcomes.points.tolist()]
    fair = np.column_stack([outcomes.chances, worths]) - outcomes.luck
    return np.column_stack([flip(fair[:, :OUTPUTS]), -fair[:, -1]]) if line.after_play else fair
