"""Layers that change the shape."""

from _tlayout import one_step

from torch._support import Sequence, Tensor, rejection
from torch.nn.modules.module import Module


class Flatten(Module):
    """A module that applies flatten."""

    _in_repr = "start_dim end_dim"

    def __init__(self, start_dim: int = 1, end_dim: int = -1) -> None:
        super().__init__()
        self.start_dim = start_dim
        self.end_dim = end_dim

    @one_step
    def forward(self, input: Tensor) -> Tensor:
        return input.flatten(self.start_dim, self.end_dim)


class Unflatten(Module):
    """A module that applies unflatten."""

    _in_repr = "dim unflattened_size"

    def __init__(self, dim: int, unflattened_size: Sequence[int]) -> None:
        super().__init__()
        if not isinstance(unflattened_size, (tuple, list)) or not all(isinstance(n, int) for n in unflattened_size):
            raise rejection(TypeError, "bad-argument", "Unflatten takes its sizes as a tuple of integers")
        self.dim = dim
        self.unflattened_size = unflattened_size

    @one_step
    def forward(self, input: Tensor) -> Tensor:
        return input.unflatten(self.dim, self.unflattened_size)
