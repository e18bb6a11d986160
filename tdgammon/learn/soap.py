"""SOAP (Vyas and others, 2024): Adam, in the axes along which a layer's gradients are uncorrelated.

A board's inputs are strongly correlated, which is what slows plain Adam down.
"""

import math
from collections.abc import Iterable
from typing import cast

import torch
from torch import Tensor, nn

MOMENTUM, MEMORY = 0.85, 0.99  # Adam's β1 and β2
WEIGHT_DECAY = 0.01


class Soap(nn.Module):
    """An optimiser for linear layers. It is a module so that its state saves and moves as one."""

    steps: Tensor

    def __init__(self, layers: Iterable[nn.Linear]) -> None:
        super().__init__()
        self.steps = nn.Buffer(torch.tensor(0))
        self.layers = list(layers)
        self.moments = nn.ModuleList(_Moments(*layer.weight.shape) for layer in self.layers)

    @torch.no_grad()
    def step(self, gradients: Iterable[Tensor], rate: Tensor) -> None:
        """Each gradient is a layer's, with the biases' as a last column."""
        steps = self.steps.add_(1)
        unbiased = rate * (1 - MEMORY**steps).sqrt() / (1 - MOMENTUM**steps)
        decay = 1 - rate * WEIGHT_DECAY
        for layer, moments, gradient in zip(self.layers, self.moments, gradients, strict=True):
            change = unbiased * moments(gradient)
            layer.weight.mul_(decay).sub_(change[:, :-1])
            layer.bias.sub_(change[:, -1])

    def turn_if_due(self, step: int) -> None:
        """Bring the axes up to date: ever more seldom, since it is slow and they settle."""
        if math.isqrt(step) ** 2 == step:
            for moments in self.moments:
                cast(_Moments, moments).turn(is_first=step == 1)


class _Moments(nn.Module):
    def __init__(self, above: int, below: int) -> None:
        super().__init__()
        rows, columns = above, below + 1
        self.mean = nn.Buffer(torch.zeros(rows, columns))  # these two are in the turned axes
        self.square = nn.Buffer(torch.zeros(rows, columns))
        self.row_covariance = nn.Buffer(torch.zeros(rows, rows))
        self.column_covariance = nn.Buffer(torch.zeros(columns, columns))
        self.row_axes = nn.Buffer(torch.eye(rows))
        self.column_axes = nn.Buffer(torch.eye(columns))

    def forward(self, gradient: Tensor) -> Tensor:
        self.row_covariance.lerp_((gradient @ gradient.T).float(), 1 - MEMORY)
        self.column_covariance.lerp_((gradient.T @ gradient).float(), 1 - MEMORY)
        turned = (self.row_axes.T @ gradient @ self.column_axes).float()
        self.mean.lerp_(turned, 1 - MOMENTUM)
        self.square.lerp_(turned.square_(), 1 - MEMORY)
        return self.row_axes @ (self.mean / self.square.sqrt().add_(1e-9)) @ self.column_axes.T

    def turn(self, is_first: bool) -> None:
        """Take the covariances' eigenvectors as the axes, and carry the moments over to them."""
        rows, columns = _eigenvectors(self.row_covariance), _eigenvectors(self.column_covariance)
        left, right = rows.T @ self.row_axes, self.column_axes.T @ columns
        self.mean.copy_(left @ self.mean @ right)
        self.square.copy_(left.square() @ self.square @ right.square())
        if is_first:  # the starting axes smear the largest gradient over every direction
            self.mean.zero_()
            self.square.zero_()
        self.row_axes.copy_(rows)
        self.column_axes.copy_(columns)


def _eigenvectors(covariance: Tensor) -> Tensor:
    if not covariance.isfinite().all():
        raise FloatingPointError("the gradients are no longer finite")
    # Dead units leave many equal eigenvalues, on which the float32 solver can fail to converge.
    vectors: Tensor = torch.linalg.eigh(covariance.double()).eigenvectors.float()
    return vectors
