"""The functions of einops as modules."""

import torch
from _tlayout import one_step, refuse
from torch._support import Tensor, new_parameter, rejection
from torch.nn.modules.module import Module

import einops
from einops._functions import equation, plain_axes


class Rearrange(Module):
    """A module that applies rearrange."""

    def __init__(self, pattern: str, **axes_lengths: int) -> None:
        super().__init__()
        self.pattern = pattern
        self.axes_lengths = axes_lengths

    @one_step
    def forward(self, input: Tensor) -> Tensor:
        return einops.rearrange(input, self.pattern, **self.axes_lengths)

    def extra_repr(self) -> str:
        return ", ".join([repr(self.pattern), *(f"{name}={size}" for name, size in self.axes_lengths.items())])


class Reduce(Module):
    """A module that applies reduce."""

    def __init__(self, pattern: str, reduction: str, **axes_lengths: int) -> None:
        super().__init__()
        self.pattern = pattern
        self.reduction = reduction
        self.axes_lengths = axes_lengths

    @one_step
    def forward(self, input: Tensor) -> Tensor:
        if self.reduction == "repeat":
            return einops.repeat(input, self.pattern, **self.axes_lengths)
        return einops.reduce(input, self.pattern, self.reduction, **self.axes_lengths)

    def extra_repr(self) -> str:
        lengths = (f"{name}={size}" for name, size in self.axes_lengths.items())
        return ", ".join([repr(self.pattern), repr(self.reduction), *lengths])


class EinMix(Module):
    """An einsum of the input and a weight, between two rearrangements."""

    def __init__(self, pattern: str, weight_shape: str, bias_shape: str | None = None, **axes_lengths: int) -> None:
        super().__init__()
        self.pattern, self.weight_shape, self.bias_shape = pattern, weight_shape, bias_shape
        self.axes_lengths = axes_lengths
        left, right = pattern.split("->")
        inputs, outputs = (plain_axes(side.replace("(", " ").replace(")", " "), "...") for side in (left, right))
        weights, biases = plain_axes(weight_shape), plain_axes(bias_shape or "")
        for axes, among in (
            (outputs, inputs + weights),
            (weights, inputs + outputs),
            (biases, outputs),
            (weights + biases, axes_lengths),
            (axes_lengths, inputs + weights),
        ):
            if strays := sorted(set(axes) - set(among)):
                raise rejection(einops.EinopsError, "bad-argument", f"the axes {strays} lack a place or a length")
        if "..." in inputs and not right.lstrip().startswith("..."):
            refuse("tlayout follows an EinMix with ... only if its result starts with that")
        known = {axis: size for axis, size in axes_lengths.items() if axis in inputs}
        self.pre_rearrange = Rearrange(f"{left}-> {' '.join(inputs)}", **known) if "(" in left else None
        self.post_rearrange = Rearrange(f"{' '.join(outputs)} ->{right}") if "(" in right else None
        self.weight = new_parameter([axes_lengths[axis] for axis in weights])
        sizes = [axes_lengths[axis] if axis in biases else 1 for axis in outputs if axis != "..."]
        self.bias = None if bias_shape is None else new_parameter(sizes)
        self.einsum_pattern = equation([inputs, weights, outputs], sorted({*inputs, *weights} - {"..."}))

    @one_step
    def forward(self, input: Tensor) -> Tensor:
        input = input if self.pre_rearrange is None else self.pre_rearrange(input)
        result = torch.einsum(self.einsum_pattern, input, self.weight)
        if self.bias is not None:
            result += self.bias
        return result if self.post_rearrange is None else self.post_rearrange(result)

    def extra_repr(self) -> str:
        shapes = (repr(text) for text in (self.pattern, self.weight_shape, self.bias_shape) if text is not None)
        return ", ".join([*shapes, *(f"{name}={size}" for name, size in self.axes_lengths.items())])
