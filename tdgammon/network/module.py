"""The network as a torch module: the definition that the kernels are tested against."""

from itertools import pairwise
from typing import Self, cast

import numpy as np
import torch
from torch import Tensor, nn

from board.encoding import encode_boards
from board.features import encode_with_features
from board.layout import BLACK, COLOUR, MOVER, Boards
from tdgammon.files import Arrays
from tdgammon.network.model import Architecture, Model, check_growth
from tdgammon.network.outputs import FLIP_OFFSET, FLIP_ORDER, FLIP_SIGN


class Network(nn.Module):
    """A multilayer perceptron with five sigmoid outputs."""

    def __init__(self, architecture: Architecture, seed: int = 0) -> None:
        super().__init__()
        self.architecture = architecture
        self.activate = torch.sigmoid if architecture.activation == "sigmoid" else torch.relu_
        self.layers = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(architecture.widths))
        self.assign(Model.untrained(architecture, seed).weights)

    @property
    def linears(self) -> list[nn.Linear]:
        return cast(list[nn.Linear], list(self.layers))

    def hidden(self, inputs: Tensor) -> list[Tensor]:
        """Each hidden layer's activity, before any squaring."""
        activity = [inputs]
        for below, layer in enumerate(self.linears[:-1], -1):
            activity.append(self.activate(layer(self._passed_on(activity[-1], below))))
        return activity[1:]

    def head(self, activity: Tensor) -> Tensor:
        """The logits, in float32: less would round away the differences between close plays."""
        with torch.autocast(activity.device.type, enabled=False):
            logits: Tensor = self.linears[-1](
                self._passed_on(activity.float(), len(self.layers) - 2)
            )
        return logits

    def forward(self, inputs: Tensor) -> Tensor:  # (n, inputs) -> (n, 5)
        return self.head([inputs, *self.hidden(inputs)][-1]).sigmoid()

    def _passed_on(self, activity: Tensor, depth: int) -> Tensor:
        is_squared = depth == 0 and self.architecture.activation == "squared"
        return activity.square() if is_squared else activity

    def encode(self, boards: Boards) -> Tensor:
        encoder = encode_with_features if self.architecture.has_features else encode_boards
        inputs = torch.from_numpy(encoder(boards, self.architecture.fixed_colours))
        return inputs.to(next(self.parameters()).device)

    def for_white(self, boards: Boards) -> Tensor:
        """White's chances, whichever view the network takes."""
        outputs = self.forward(self.encode(boards))
        if self.architecture.fixed_colours:
            return outputs
        flipped = torch.tensor(FLIP_OFFSET) + torch.tensor(FLIP_SIGN) * outputs[:, FLIP_ORDER]
        return flipped.where(torch.tensor(boards[:, MOVER, COLOUR, None] == BLACK), outputs)

    @classmethod
    def from_model(cls, model: Model) -> Self:
        network = cls(model.architecture)
        network.assign(model.weights)
        return network

    @torch.no_grad()
    def inherit(self, model: Model, boards: Boards | None = None) -> None:
        """Take on a model's function. Spare places go to copies of its hidden units.

        Copies share out their unit's outgoing weights at random, and so learn apart; fresh units
        would die unheard. A unit that is dead on all the `boards` gives up its place too.
        """
        check_growth(model.architecture, self.architecture)
        while len(model.architecture.hidden) < len(self.architecture.hidden):
            model = model.deepened()
        old, generator = Network.from_model(model), torch.Generator().manual_seed(0)
        alive = [torch.ones(width, dtype=torch.bool) for width in model.architecture.widths]
        if boards is not None:
            parts = (old.hidden(old.encode(part)) for part in np.array_split(boards, 32))
            peaks = zip(*([layer.amax(dim=0) for layer in part] for part in parts), strict=True)
            alive[1:-1] = [torch.stack(layer).amax(dim=0) > 0 for layer in peaks]
            alive = [mask | ~mask.any() for mask in alive]
        originals = [
            mask.nonzero()[torch.arange(width) % mask.sum(), 0]
            for mask, width in zip(alive, self.architecture.widths, strict=True)
        ]
        layers = zip(self.linears, old.linears, pairwise(originals), strict=True)
        for new, was, (below, above) in layers:
            shares = 0.01 + torch.rand(new.weight.shape, generator=generator)
            shares /= torch.zeros(len(above), was.in_features).index_add(1, below, shares)[:, below]
            new.weight.copy_(was.weight[above][:, below] * shares)
            new.bias.copy_(was.bias[above])

    def arrays(self) -> Arrays:
        """A copy of the weights."""
        return {name: value.numpy(force=True).copy() for name, value in self.state_dict().items()}

    def assign(self, arrays: Arrays) -> None:
        self.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
