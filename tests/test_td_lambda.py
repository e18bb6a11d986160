from itertools import count

import numpy as np
import pytest
import torch

from board.dice import roll, starter
from board.layout import points_lost
from board.moves import all_results
from tdgammon import Position
from tdgammon.learn import fused, self_play
from tdgammon.learn.td_lambda import TDLambda
from tdgammon.network.forward import pack, unpack
from tdgammon.network.model import Architecture, Model
from tdgammon.network.module import Network
from tdgammon.network.outputs import equity


def test_two_steps_by_hand():
    network = torch.nn.Linear(2, 1, bias=False)
    network.weight.data = torch.tensor([[0.2, 0.4]])
    first, second = torch.eye(2)
    learner = TDLambda(network, alpha=0.5, lam=0.5, gamma=0.9)
    learner.step(network(first), network(second))  # δ = 0.16
    learner.step(network(second), 0, reward=1)  # δ = 0.6, e = (0.45, 1)
    assert network.weight[0].tolist() == pytest.approx([0.2 + 0.08 + 0.135, 0.4 + 0.3])


@pytest.mark.parametrize(("hidden", "view"), [((80,), "mover"), ((40,), "white"), ((), "white")])
@pytest.mark.parametrize("lam", [0.0, 0.7, 1.0])
def test_the_kernel_learns_ten_games_as_the_definition_does(hidden, view, lam):
    torch.set_num_threads(1)
    network = Network(Architecture(hidden, view=view), seed=1)
    before = network.arrays()
    net = pack(Model(network.architecture, before))
    work, learner = fused.new_workspace(net), TDLambda(network, 0.1, lam)
    for game in range(10):
        board = Position.start(starter(roll(3, game, 0))).board
        learner.start_episode()
        for ply in count():
            dice, after = roll(3, game, ply), board.copy()
            fused.play_ply(net, work, board, dice, after, 0.1, lam)
            # Rounding may break a tie the other way, but the kernel's play must be as good.
            assert (all_results(board[None], np.array([dice]))[0] == after).all(axis=(1, 2)).any()
            both = np.stack([after, self_play.best_result(network, board, dice)])
            assert np.ptp(equity(network.for_white(both).detach().numpy())) < 1e-4
            self_play.learn_ply(network, learner, board, after)
            if points_lost(after):
                break
            board = after
    for name, weights in unpack(net, network.architecture).items():
        np.testing.assert_allclose(weights, network.arrays()[name], atol=1e-4, rtol=0)
        assert np.abs(weights - before[name]).max() > 1e-3
