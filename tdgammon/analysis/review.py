"""Judge every decision and every roll of a match. Equities are cubeful and normalised."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from board.layout import WHITE, empty_boards
from board.match import Action, Cube, Match, Roll, State
from board.position import Play, Position
from tdgammon.engine.cube import CubefulJudge, scales
from tdgammon.engine.engine import Engine
from tdgammon.engine.search import luck

SEVERITIES = {"very bad": 0.12, "bad": 0.06, "doubtful": 0.03}
CLOSE_CUBE, OBVIOUS_CUBE, TRIVIAL_PLAY = 0.16, 0.2, 0.001


class Moment(NamedTuple):
    game: int
    move: int  # the rolls so far in that game
    state: State
    action: Action


@dataclass(frozen=True)
class Verdict:
    kind: str  # play, cube, or illegal
    chosen: str
    best: str
    loss: float
    counts: bool = True  # towards the error rate
    counts_for_pr: bool = True

    @property
    def severity(self) -> str | None:
        return next((name for name, least in SEVERITIES.items() if self.loss >= least), None)


@dataclass(frozen=True)
class Performance:
    name: str
    total_error: float = 0
    decisions: int = 0  # unforced plays, and cube decisions that were close or taken
    pr_decisions: int = 0
    luck: float = 0

    def __add__(self, other: Self) -> Performance:
        return Performance(
            self.name,
            self.total_error + other.total_error,
            self.decisions + other.decisions,
            self.pr_decisions + other.pr_decisions,
            self.luck + other.luck,
        )

    @property
    def error_rate(self) -> float:
        return 1000 * self.total_error / max(self.decisions, 1)

    @property
    def pr(self) -> float:
        return 500 * self.total_error / max(self.pr_decisions, 1)


@dataclass(frozen=True)
class Review:
    match: Match
    verdicts: list[tuple[Moment, Verdict]]
    rolls: list[Moment]
    lucks: list[float]
    standing: list[float]  # before each roll: White's match winning chance, or lead in points

    @property
    def errors(self) -> list[tuple[Moment, Verdict]]:
        """Worst first."""
        errors = (pair for pair in self.verdicts if pair[1].severity)
        return sorted(errors, key=lambda pair: -pair[1].loss)

    @property
    def illegal_plays(self) -> list[tuple[Moment, Verdict]]:
        return [pair for pair in self.verdicts if pair[1].kind == "illegal"]

    @property
    def performances(self) -> list[Performance]:
        players = [Performance(name) for name in self.match.names]
        for moment, verdict in self.verdicts:
            counted = Performance("", verdict.loss, verdict.counts, verdict.counts_for_pr)
            players[moment.state.decider] += counted
        for moment, gained in zip(self.rolls, self.lucks, strict=True):
            players[moment.state.turn] += Performance("", luck=gained)
        return players


def totals(reviews: Iterable[Review]) -> list[Performance]:
    """By name, the most active player first."""
    players: dict[str, Performance] = {}
    for player in (player for review in reviews for player in review.performances):
        players[player.name] = players.get(player.name, Performance(player.name)) + player
    return sorted(players.values(), key=lambda player: -player.decisions)


def review(engine: Engine, match: Match, tick: Callable[[int], object] = lambda _: None) -> Review:
    """`tick` is given the rolls as they are done."""
    moments = []
    for number, game in enumerate(match.games, 1):
        move = 0
        for state, action in game.history():
            move += isinstance(action, Roll)
            moments.append(Moment(number, move, state, action))
    verdicts = []
    pool = ThreadPoolExecutor(os.process_cpu_count())
    try:
        cubeless = not match.has_cube
        judged = pool.map(
            lambda m: None if _opens(m) else judge(engine, m.state, m.action, cubeless), moments
        )
        for moment, verdict in zip(moments, judged, strict=True):
            tick(isinstance(moment.action, Roll))
            if verdict:
                verdicts.append((moment, verdict))
    finally:
        pool.shutdown(cancel_futures=True)
    rolls = [moment for moment in moments if isinstance(moment.action, Roll)]
    return Review(match, verdicts, rolls, *_weigh_rolls(engine, rolls, match.has_cube))


def judge(engine: Engine, state: State, action: Action, cubeless: bool = False) -> Verdict | None:
    """None where there was nothing to decide."""
    match action:
        case Play() if state.dice:
            plays = state.position.plays(state.dice)
            is_legal = any(play.result == action.result for play in plays)
            if is_legal and len(plays) == 1:
                return None
            hints = engine.hint(state.position if cubeless else state, state.dice, action)
            best = hints[0]
            if not is_legal:
                return Verdict("illegal", str(action), str(best.play), 0, False, False)
            chosen = next(hint for hint in hints if hint.play.result == action.result)
            matters = best.equity - hints[-1].equity > TRIVIAL_PLAY
            loss = best.equity - chosen.equity
            return Verdict("play", str(chosen.play), str(best.play), loss, counts_for_pr=matters)
        case Cube.TAKE | Cube.PASS | Cube.BEAVER:
            cube = engine.cube(state)
            loss = cube.answers[action] - cube.answers[cube.answer]
            return Verdict("cube", action.value, cube.answer.value, loss)
        case Cube.DOUBLE if not state.cube_is_dead:
            cube = engine.cube(state)
            return Verdict("cube", action.value, cube.action, max(-cube.doubling_gain, 0))
        case Roll() if state.may_double and not state.cube_is_dead and not cubeless:
            cube = engine.cube(state)
            gain = cube.doubling_gain
            counts = gain > -CLOSE_CUBE, gain > -OBVIOUS_CUBE
            return Verdict("cube", "no double", cube.action, max(gain, 0), *counts)
    return None


def objection(engine: Engine, state: State, action: Action, cube: bool) -> Verdict | None:
    """The tutor's: a verdict of bad or worse."""
    verdict = judge(engine, state, action, not cube)
    return verdict if verdict and verdict.loss >= SEVERITIES["bad"] else None


def _opens(moment: Moment) -> bool:
    """The opening roll, which is no double and which nobody may double before."""
    is_start = moment.state.position == Position.start(moment.state.turn)
    return isinstance(moment.action, Roll) and moment.move == 1 and is_start


def _weigh_rolls(
    engine: Engine, rolls: Sequence[Moment], cube: bool
) -> tuple[list[float], list[float]]:
    """Each roll's luck, and the standing before it, at 0-ply."""
    cubeful, boards = CubefulJudge.upon(engine.judge), empty_boards(len(rolls))
    dice, lucks = np.empty((len(rolls), 2), np.int64), np.empty(len(rolls))
    for row, (_, _, state, action) in enumerate(rolls):
        assert isinstance(action, Roll)
        boards[row], dice[row] = (state if cube else state.position).board, action.dice
    opening = np.array([_opens(moment) for moment in rolls], np.bool)
    for is_opening, rows in ((True, opening), (False, ~opening)):
        lucks[rows] = luck(cubeful, boards[rows], dice[rows], is_opening)[:, -1]

    middle, half = scales(boards)
    worths = middle + half * cubeful.equity(cubeful.evaluate(boards))
    standing = []
    for (_, _, state, _), worth in zip(rolls, worths.tolist(), strict=True):
        white = worth if state.turn == WHITE else -worth
        lead = state.score[0] - state.score[1]
        standing.append((1 + white) / 2 if state.rules.length else lead + white)
    return lucks.tolist(), standing
