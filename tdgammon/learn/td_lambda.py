"""TD(λ) in its gradient form, by autograd. This is the definition, for any torch module.

e ← γλe + ∇V(x)          one trace for each parameter and output
δ = r + γV(x') - V(x)
w ← w + αδe              summed over the outputs
"""

import torch
from torch import Tensor, nn


class TDLambda:
    def __init__(self, network: nn.Module, alpha: float, lam: float, gamma: float = 1.0) -> None:
        self.weights = [weight for weight in network.parameters() if weight.requires_grad]
        self.alpha, self.lam, self.gamma = alpha, lam, gamma
        self.start_episode()

    def start_episode(self) -> None:
        self.traces = [weight.new_zeros(()) for weight in self.weights]

    def step(self, value: Tensor, next_value: Tensor | float, reward: Tensor | float = 0.0) -> None:
        """Learn from one transition. `value` is V(x) with its graph, shaped (outputs,).

        `next_value` is V(x') under the same weights, or 0 where the episode ends.
        """
        each_output = torch.eye(len(value), dtype=value.dtype, device=value.device)
        gradients = torch.autograd.grad(value, self.weights, each_output, is_grads_batched=True)
        with torch.no_grad():
            self.traces = [
                self.gamma * self.lam * trace + gradient
                for trace, gradient in zip(self.traces, gradients, strict=True)
            ]
            delta = reward + self.gamma * next_value - value
            for weight, trace in zip(self.weights, self.traces, strict=True):
                weight.add_(self.alpha * torch.tensordot(delta, trace, dims=1))
