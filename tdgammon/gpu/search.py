"""0-ply search, and its mean over the 21 rolls, for tens of thousands of boards at a time."""

from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from board.dice import CHANCES, ROLLS
from board.encoding import UNITS
from board.layout import COLUMNS, Boards, Floats, Ints
from tdgammon.engine.bearoff import database
from tdgammon.engine.pruning import KEEP_BEST, Filter
from tdgammon.engine.search import Candidates
from tdgammon.gpu import rows
from tdgammon.gpu.threads import launch
from tdgammon.network.module import Network
from tdgammon.network.outputs import OUTPUTS


class Layers(NamedTuple):
    linears: list[tuple[Tensor, Tensor]]
    squared: bool


_EXPANDED, _JUDGED = 2**14, 2**19  # boards at a time, which bounds memory
_ALIGNED = 8  # matrix units are fast only on rows of a multiple of this


class GpuSearcher:
    """Chooses as `lockstep.CpuSearcher` does, for ReLU nets with the mover's view, in float16."""

    def __init__(self, network: Network, pruner: Network, by: Filter) -> None:
        self.network, self.pruner, self.by = _pack(network), _pack(pruner), by
        self.device = next(network.parameters()).device

    def choose(self, boards: Boards, dice: Ints) -> Candidates:
        found = self._search(self._tensor(boards), self._tensor(dice))
        results, values, starts, best = (part.contiguous().numpy(force=True) for part in found)
        return Candidates(results, values, np.zeros(len(values), np.int64), starts, best)

    def expect(self, boards: Boards) -> Floats:
        rolls, chances, means = self._tensor(ROLLS), self._tensor(CHANCES), []
        for batch in torch.split(self._tensor(boards), _EXPANDED):
            # Roll by roll, so that neighbouring threads have much the same work.
            dice = rolls.repeat_interleave(len(batch), dim=0)
            _, values, _, best = self._search(batch.repeat(len(ROLLS), 1, 1), dice)
            means.append(chances @ values[best].double().view(len(ROLLS), -1))
        return torch.cat(means).float().view(-1, OUTPUTS).numpy(force=True)

    def _search(self, boards: Tensor, dice: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        parents, plays, starts = _list_plays(boards, dice)
        _, _, equities = _judge(self.pruner, boards, parents, plays)
        kept, starts = _survivors(equities, starts, self.by)
        results, values, equities = _judge(self.network, boards, parents[kept], plays[kept])
        return results, values, starts, _survivors(equities, starts, KEEP_BEST)[0]

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)


def encode(boards: Tensor, width: int, dtype: torch.dtype = torch.float32) -> Tensor:
    """The boards' inputs, with features if `width` has room for them."""
    inputs = boards.new_zeros(width, len(boards) + -len(boards) % _ALIGNED, dtype=dtype).T
    launch(rows.encode_units, len(boards), boards, inputs)
    if width > UNITS:
        launch(rows.encode_features, len(boards), boards, inputs)
    return inputs[: len(boards)]


def _list_plays(boards: Tensor, dice: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Every legal play with the row of its board, and where each board's begin."""
    counts = dice.new_empty(len(boards))
    launch(rows.count_plays, len(boards), boards, dice, counts)
    starts = _starts(counts)
    parents, plays = dice.new_empty(2, int(starts[-1]))
    launch(rows.write_plays, len(boards), boards, dice, starts, parents, plays)
    return parents, plays, starts


def _judge(
    layers: Layers, boards: Tensor, parents: Tensor, plays: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """The plays' results, and their chances and equities for the player who makes them."""
    count = len(plays)
    results = boards.new_empty(COLUMNS, 2, count).permute(2, 1, 0)  # threads read side by side
    launch(rows.make_plays, count, boards, parents, plays, results)
    outputs = torch.cat([_predict(layers, part) for part in torch.split(results, _JUDGED)])
    values, equities = torch.empty_like(outputs), outputs.new_empty(count)
    launch(rows.value, count, results, _bearoff(boards.device), outputs, values, equities)
    return results, values, equities


def _survivors(equities: Tensor, starts: Tensor, by: Filter) -> tuple[Tensor, Tensor]:
    groups = len(starts) - 1
    ranks, counts = starts.new_empty(groups, by.keep), starts.new_empty(groups)
    launch(rows.rank, groups, equities, starts, by.keep, by.margin, ranks, counts)
    passed = torch.arange(by.keep, device=starts.device) < counts[:, None]
    return (ranks + starts[:-1, None])[passed], _starts(counts)


def _starts(counts: Tensor) -> Tensor:
    return pad(counts.cumsum(dim=0), (1, 0))


def _pack(network: Network) -> Layers:
    layers = []
    for layer in network.linears:
        weight, bias = layer.weight.detach().half(), layer.bias.detach().half()
        spare = 0, -len(bias) % _ALIGNED
        layers.append((pad(weight.T, spare).contiguous(), pad(bias, spare)))
    return Layers(layers, network.architecture.activation == "squared")


def _predict(layers: Layers, boards: Tensor) -> Tensor:
    *hidden, (head, head_bias) = layers.linears
    activity = encode(boards, len(hidden[0][0]), torch.float16)
    for depth, (weight, bias) in enumerate(hidden):
        activity = torch._addmm_activation(bias, activity[:, : len(weight)], weight)  # with ReLU
        if layers.squared and depth == 0:
            activity.square_()
    return torch.addmm(head_bias, activity[:, : len(head)], head)[:, :OUTPUTS].float().sigmoid()


@cache
def _bearoff(device: torch.device) -> Tensor:
    return torch.from_numpy(database()).to(device)
