"""TD-Gammon, plainly: a network of any depth plays itself and learns at every ply."""

from itertools import count

import numpy as np
import torch

from board.dice import roll, starter
from board.layout import COLOUR, MOVER, WHITE, Board, points_lost
from board.moves import all_results
from board.position import Position
from tdgammon.learn.td_lambda import TDLambda
from tdgammon.network.module import Network
from tdgammon.network.outputs import LOST, equity, flip


def play_game(network: Network, learner: TDLambda, seed: int, game: int) -> None:
    board = Position.start(starter(roll(seed, game, 0))).board
    learner.start_episode()
    for ply in count():
        after = best_result(network, board, roll(seed, game, ply))
        learn_ply(network, learner, board, after)
        if points_lost(after):
            return
        board = after


@torch.no_grad()
def best_result(network: Network, board: Board, dice: tuple[int, int]) -> Board:
    """The board after the play that the network likes best. A win outranks any estimate."""
    results, _ = all_results(board[np.newaxis], np.array([dice]))
    equities = equity(network.for_white(results).numpy())
    if board[MOVER, COLOUR] != WHITE:
        equities = -equities
    best = max(range(len(results)), key=lambda i: (points_lost(results[i]), equities[i]))
    result: Board = results[best]
    return result


def learn_ply(network: Network, learner: TDLambda, board: Board, after: Board) -> None:
    """Values are White's chances. The only reward is the result of the game."""
    value, next_value = network.for_white(np.stack([board, after]))
    if lost := points_lost(after):
        result = LOST[lost] if after[MOVER, COLOUR] == WHITE else flip(LOST[lost])
        learner.step(value, next_value=0, reward=torch.tensor(result))
    else:
        learner.step(value, next_value)
