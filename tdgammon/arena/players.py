"""Players without a cube: random, Tesauro's pubeval, and a user's own."""

import json
import math
import threading
from collections.abc import Callable
from pathlib import Path

import numpy as np

from board.dice import Dice, batch_generator
from board.jit import inline, kernel
from board.layout import (
    BAR,
    CHECKERS,
    OFF,
    OPPONENT,
    Board,
    Boards,
    Floats,
    Ints,
    empty_boards,
    has_contact,
    pass_turn,
)
from board.moves import STEP_BITS, all_results, first_step, legal_plays, make_play, play_buffer
from board.position import Play, Position
from tdgammon.engine.judge import Judge
from tdgammon.engine.playout import Mask
from tdgammon.engine.search import STANDARD, check_plies, search

type Chooser = Callable[[Position, Dice, list[Play]], Play]


class _Cubeless:
    """Never doubles, and always takes."""

    cost = 1

    def doubles(self, boards: Boards) -> Mask:
        return np.zeros(len(boards), np.bool)

    def takes(self, boards: Boards) -> Mask:
        return np.ones(len(boards), np.bool)


class RandomPlayer(_Cubeless):
    """Every distinct legal play is equally likely."""

    def choose(self, boards: Boards, dice: Ints) -> Boards:
        results, starts = all_results(boards, dice)
        return results[batch_generator(boards, dice).integers(starts[:-1], starts[1:])]


class FunctionPlayer(_Cubeless):
    """A function picks among the legal plays. It is called by one thread at a time."""

    cost = 100

    def __init__(self, chooser: Chooser) -> None:
        self.chooser, self.lock = chooser, threading.Lock()

    def choose(self, boards: Boards, dice: Ints) -> Boards:
        results, starts = all_results(boards, dice)
        with self.lock:
            chosen = list(map(self._index, boards, map(tuple, dice.tolist()), strict=True))
        return results[starts[:-1] + np.array(chosen, np.int64)]

    def _index(self, board: Board, roll: Dice) -> int:
        position = Position.from_board(board)
        plays = position.plays(roll)
        play = self.chooser(position, roll, plays.copy())
        if play not in plays:
            raise ValueError(f"{play!r} is not one of the plays of {roll} in {position.id}")
        return plays.index(play)


class JudgePlayer(_Cubeless):
    """Our search, on any judge."""

    def __init__(self, judge: Judge, plies: int) -> None:
        self.judge, self.plies = judge, check_plies(plies)
        self.cost = 10 * int(20**plies)

    def choose(self, boards: Boards, dice: Ints) -> Boards:
        found = search(self.judge, boards, dice, self.plies, STANDARD, valued=False)
        return found.results[found.best]


class Pubeval(_Cubeless):
    """The linear benchmark player that Gerald Tesauro published."""

    def __init__(self) -> None:
        published = json.loads(Path(__file__).with_name("pubeval.json").read_bytes())
        weights = np.array([published["race"], published["contact"]], np.float32)
        points = weights[:, :120].reshape(2, 24, 5)[:, ::-1]  # published from the 24 point down
        n = np.arange(CHECKERS + 1)
        worth = np.zeros((2, BAR + 1, CHECKERS + 1), np.float32)  # of n checkers on each place
        worth[:, 1:BAR] = points @ [0 * n, n == 1, n >= 2, n == 3, np.maximum(n - 3, 0) / 2]
        worth[:, OFF] = np.outer(weights[:, 121], n / CHECKERS)
        self.gains = np.diff(worth)  # from one more
        self.hits = np.zeros((2, BAR), np.float32)  # a blot leaves each place for the bar
        self.hits[:, 1:] = weights[:, 120:121] / 2 - points[:, :, 0]

    def choose(self, boards: Boards, dice: Ints) -> Boards:
        results = empty_boards(len(boards))
        _choose(self.gains, self.hits, boards, dice, play_buffer(), results)
        return results


@kernel
def _choose(
    gains: Floats, hits: Floats, boards: Boards, dice: Ints, plays: Ints, results: Boards
) -> None:
    for row in range(len(boards)):
        board, result = boards[row], results[row]
        contact, best, top = int(has_contact(board)), 0, -math.inf
        for play in plays[: legal_plays(board, dice[row, 0], dice[row, 1], plays)]:
            pass_turn(board, result)
            gain = _gain(gains[contact], hits[contact], play, result[OPPONENT])
            best, top = (play, gain) if gain > top else (best, top)
        make_play(board, best, result)


@inline
def _gain(gains: Floats, hits: Floats, play: int, stacks: Board) -> float:
    """The score is a sum over places, so only those that a play touches count."""
    gain = 0.0
    while play:
        source, target, hit = first_step(play)
        stacks[source] -= 1
        gain += gains[target, stacks[target]] - gains[source, stacks[source]] + hit * hits[target]
        stacks[target] += 1
        play >>= STEP_BITS
    return 1e9 if stacks[OFF] == CHECKERS else gain
