"""CUDA graphs. A learning step is some 200 small kernels, slower to launch than to run."""

from collections.abc import Callable

import torch
from torch import Tensor


class Recorded[T]:
    """Replays the kernels of a function's first call. Its tensors must keep their shapes."""

    def __init__(self, function: Callable[..., T]) -> None:
        self.function, self.graph = function, torch.cuda.CUDAGraph()
        self.inputs: list[Tensor] = []

    def __call__(self, *tensors: Tensor) -> T:
        if not self.inputs:
            return self._record(*tensors)
        for recorded, tensor in zip(self.inputs, tensors, strict=True):
            recorded.copy_(tensor)
        self.graph.replay()
        return self.output

    def _record(self, *tensors: Tensor) -> T:
        """Recording runs nothing, and must follow a real call on a stream of its own."""
        self.inputs, stream = [tensor.clone() for tensor in tensors], torch.cuda.Stream()
        torch.cuda.synchronize()
        with torch.cuda.stream(stream):
            output = self.function(*self.inputs)
        with torch.cuda.graph(self.graph, stream=stream):
            self.output = self.function(*self.inputs)
        return output
