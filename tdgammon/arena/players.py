"""Players without a cube: random, Tesauro's pubeval, and a user's own."""

import json
import threading
from collections.abc import Callable
from pathlib import Path

import numpy as np

from board.dice import Dice, batch_generator
from board.jit import kernel
from board.layout import (
    BAR,
    CHECKERS,
    MOVER,
    OFF,
    OPPONENT,
    Board,
    Boards,
    Floats,
    Ints,
    has_contact,
    points_lost,
)
from board.moves import all_results, best_of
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
        weights = np.array([published["race"], published["contact"]])
        # What n checkers add at each place, for the player who moved and for the other.
        n = np.arange(CHECKERS + 1)
        own = np.array([0 * n, n == 1, n >= 2, n == 3, np.maximum(n - 3, 0) / 2])
        points = weights[:, :120].reshape(2, 24, 5)  # from the 24 point down
        self.worth = np.zeros((2, 2, BAR + 1, CHECKERS + 1), np.float32)
        self.worth[:, OPPONENT, 1:BAR] = points[:, ::-1] @ own
        self.worth[:, OPPONENT, OFF] = np.outer(weights[:, 121], n / CHECKERS)
        self.worth[:, MOVER, 1:BAR, 1] = points[:, :, 0]
        self.worth[:, MOVER, BAR] = np.outer(weights[:, 120], n / 2)

    def choose(self, boards: Boards, dice: Ints) -> Boards:
        results, starts = all_results(boards, dice)
        scores = np.empty(len(results), np.float32)
        _score(self.worth, boards, results, starts, scores)
        return results[best_of(scores, starts)]


@kernel
def _score(worth: Floats, boards: Boards, results: Boards, starts: Ints, scores: Floats) -> None:
    for row in range(len(boards)):
        table = worth[int(has_contact(boards[row]))]
        for index in range(starts[row], starts[row + 1]):
            result, score = results[index], np.float32(0)
            for place in range(BAR + 1):
                score += table[MOVER, place, np.uint8(result[MOVER, place])]
                score += table[OPPONENT, place, np.uint8(result[OPPONENT, place])]
            scores[index] = 1e9 if points_lost(result) else score
