"""Fitting a deep net to its targets, and its pruning net to it."""

from collections.abc import Callable
from itertools import batched

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from board.encoding import UNITS
from board.layout import Boards
from tdgammon.learn.lockstep import Samples
from tdgammon.learn.soap import Soap
from tdgammon.network.module import Network
lazy from tdgammon.gpu.graphs import Recorded
lazy from tdgammon.gpu.search import encode

# A cost on the units that are active for more than their share: the fewer, the faster the play.
SPARSITY, BUSY = 2e-5, 0.12
PRUNER_RATE = 6.0  # times the main net's, as its targets are free of noise


class Fitter:
    """Two nets on one device, with their optimisers."""

    def __init__(self, network: Network, pruner: Network, device: torch.device) -> None:
        self.network, self.pruner, self.device = network, pruner, device
        self.optimiser, self.pruner_optimiser = Soap(network.linears), Soap(pruner.linears)
        self.parts = nn.ModuleList([network, pruner, self.optimiser, self.pruner_optimiser])
        self.parts.to(device)
        self.mixed = torch.autocast("cpu", torch.bfloat16, _has_bf16())
        self.fit_network: Callable[..., Tensor] = self._fit_network
        self.fit_pruner: Callable[..., None] = self._fit_pruner
        if device.type == "cuda":
            self.fit_network = Recorded(self._fit_network)
            self.fit_pruner = Recorded(self._fit_pruner)

    @property
    def steps(self) -> int:
        return int(self.optimiser.steps)

    def fit(self, batch: Samples, step: int, rate: float, contrast: float) -> None:
        """`contrast` is the weight of an error in the difference between rivals."""
        inputs = self.encode(np.concatenate(batch.boards.swapaxes(0, 1)))
        returns, backups = (self._tensor(t.swapaxes(0, 1)) for t in (batch.returns, batch.backups))
        contrasts, alpha = self._tensor(contrast * batch.rivals), self._tensor(rate)
        chances = self.fit_network(inputs, returns, backups, contrasts, alpha)
        if step % 2 == 0:
            self.fit_pruner(inputs[:, :UNITS], chances, contrasts, PRUNER_RATE * alpha)
        self.optimiser.turn_if_due(step)
        self.pruner_optimiser.turn_if_due(step)

    def encode(self, boards: Boards) -> Tensor:
        if self.device.type == "cpu":
            return self.network.encode(boards)
        return encode(torch.from_numpy(boards).to(self.device), self.network.architecture.widths[0])

    def _fit_network(
        self, inputs: Tensor, returns: Tensor, backups: Tensor, contrasts: Tensor, rate: Tensor
    ) -> Tensor:
        with self.mixed:
            hidden = self.network.hidden(inputs)
        logits = self.network.head(hidden[-1]).view_as(returns)
        activity = sum(layer.sum(dim=0).float() @ _are_busy(layer) for layer in hidden)
        loss = _loss(logits, returns, backups, contrasts) + SPARSITY * activity
        self._step(self.optimiser, loss / len(contrasts), rate)
        return logits.detach().sigmoid()

    def _fit_pruner(self, inputs: Tensor, chances: Tensor, contrasts: Tensor, rate: Tensor) -> None:
        with self.mixed:
            hidden = self.pruner.hidden(inputs)
        loss = _loss(self.pruner.head(hidden[-1]).view_as(chances), chances, chances, contrasts)
        self._step(self.pruner_optimiser, loss / len(contrasts), rate)

    def _step(self, optimiser: Soap, loss: Tensor, rate: Tensor) -> None:
        weights = [weight for layer in optimiser.layers for weight in layer.parameters()]
        parts = torch.autograd.grad(loss, weights)
        with self.mixed:
            optimiser.step(map(torch.column_stack, batched(parts, 2, strict=True)), rate)

    def _tensor(self, values: np.ndarray | float) -> Tensor:
        return torch.from_numpy(np.array(values, np.float32, order="C")).to(self.device)


def _loss(logits: Tensor, returns: Tensor, backups: Tensor, contrasts: Tensor) -> Tensor:
    """Cross-entropy on tensors shaped (2, n, 5). Errors that rivals do not share count more."""
    errors = logits.detach().sigmoid() - backups
    targets = returns - contrasts[:, None] * (errors - errors.flip(0))
    return binary_cross_entropy_with_logits(logits, targets, reduction="sum")


def _are_busy(layer: Tensor) -> Tensor:
    return ((layer[:512] > 0).float().mean(dim=0) > BUSY).float()


def _has_bf16() -> bool:
    return any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
