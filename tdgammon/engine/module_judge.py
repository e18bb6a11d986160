"""A user's own torch module as a judge."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn

from board.encoding import encode_boards
from board.layout import Boards, Floats, Ints
from tdgammon.engine.bearoff import database
from tdgammon.engine.judge import Judge
from tdgammon.network.outputs import OUTPUTS


def outputs_of(module: nn.Module, boards: Boards) -> Tensor:
    """The chances of the player on roll: all five, or that of a win alone."""
    inputs = torch.from_numpy(encode_boards(boards, fixed_colours=False))
    outputs: Tensor = module(inputs.to(next(module.parameters(), inputs)))
    if outputs.shape not in [(len(boards), *width) for width in ((), (1,), (OUTPUTS,))]:
        raise ValueError(f"a module gives 1 or 5 chances a position, not {list(outputs.shape)}")
    if not ((outputs >= 0) & (outputs <= 1)).all():
        raise ValueError("a module's outputs are chances, from 0 to 1: end it with a sigmoid")
    return outputs.reshape(len(boards), -1).float()


@contextmanager
def judging(module: nn.Module) -> Iterator[Judge]:
    """The module is in eval mode meanwhile. It sees every play, as it has no pruning net."""

    @torch.no_grad()
    def predict(boards: Boards, wanted: Ints, chances: Floats) -> None:
        if len(wanted):
            outputs = outputs_of(module, boards[wanted]).numpy(force=True)
            chances[wanted] = 0
            chances[wanted, : outputs.shape[1]] = outputs

    was_training = module.training
    module.eval()
    try:
        yield Judge(predict, None, database())
    finally:
        module.train(was_training)
