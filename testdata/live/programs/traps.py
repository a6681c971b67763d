"""Copies that are easy to miss or to misplace, and things that only look like copies. Tests find lines by comment."""

import einops
import torch
from torch import Tensor
from torch.nn import functional
from torch.utils.checkpoint import checkpoint
from torch.utils.flop_counter import FlopCounterMode


def hidden_in_kernels() -> None:
    x = torch.randn(2, 8, 6).transpose(1, 2)
    functional.layer_norm(x, (8,))  # layer_norm
    x.softmax(-1)  # softmax
    torch.nn.Linear(8, 3)(x)  # linear
    image = torch.randn(2, 3, 8, 6).transpose(2, 3)
    functional.conv2d(image, torch.randn(4, 3, 3, 3))  # conv2d
    q = torch.randn(2, 5, 8, 4).permute(0, 3, 1, 2)
    functional.scaled_dot_product_attention(q, q, q)  # attention
    torch.mm(torch.randn(8, 12)[::2, ::2], torch.randn(6, 2))  # mm


def no_layout_copies() -> None:
    x = torch.randn(4, 6, requires_grad=True).t()
    x.masked_fill(x > 0, 0)  # none
    x.masked_scatter(torch.ones(6, 4, dtype=torch.bool), torch.zeros(24))  # none
    functional.pad(x, (0, 0))  # none
    functional.pad(x, (1, 1))  # none
    x.repeat_interleave(2, 0)  # none
    x.clone()  # none
    x.t().clone(memory_format=torch.contiguous_format)  # none
    shuffled = functional.pixel_shuffle(torch.randn(1, 4, 2, 3, requires_grad=True), 2)  # none
    torch.autograd.backward(shuffled, torch.ones(1, 1, 4, 6))
    x.to(torch.float64, memory_format=torch.contiguous_format)  # none
    x.t().contiguous().reshape(24)  # none
    torch.empty(0, 6).t().reshape(-1)  # none
    torch.empty(4, 6, device="meta").t().reshape(24)  # none
    torch.eye(3).to_sparse().t().clone()  # none
    written = torch.ones(4, 6, requires_grad=True) * 2
    written[:, :3] *= 2  # none
    torch.autograd.backward(written.sum())  # none


def split_heads(x: Tensor) -> Tensor:
    return x.view(2, 5, 3, 4).transpose(1, 2)  # split heads


def views_and_causes() -> None:
    q, k, _ = torch.randn(2, 5, 36).chunk(3, dim=-1)
    heads = split_heads(q)
    split_heads(k)
    heads.detach().reshape(6, 5, 4)  # across functions
    with torch.inference_mode():
        torch.randn(4, 6)[1:, 2:].T.reshape(-1)  # inference
    turned = torch.randn(4, 6)[:, :4]
    turned.t_()
    turned.contiguous()  # changed in place
    einops.rearrange(torch.randn(2, 3, 4), "a b c -> b (a c)")  # einops
    for inference in (False, True):
        with torch.inference_mode(inference):
            torch.randn(2, 3, 4, 5).to(memory_format=torch.channels_last)  # to
    torch.randn(4, 6).t().clone(memory_format=torch.contiguous_format)  # clone
    pointwise = torch.randn(3, 4, 1, 1).to(memory_format=torch.channels_last)
    functional.conv2d(torch.randn(2, 4, 4, 5), pointwise)  # 1x1
    for length in (2, 3, 3):
        torch.randn(length, 4).t().flatten()  # two layouts


class Transposing(torch.autograd.Function):
    @staticmethod
    def forward(ctx: object, x: Tensor) -> Tensor:
        return x + 1

    @staticmethod
    def backward(ctx: object, *gradients: Tensor) -> Tensor:
        return torch.ones(6, 4).t().contiguous()  # custom backward


def recomputed(x: Tensor) -> Tensor:
    return x.t().reshape(24).sin()  # checkpointed


def backward() -> None:
    x = torch.randn(24, requires_grad=True)
    grid = x.view(4, 6)  # view with a costly gradient
    (grid.t() * torch.randn(6, 4)).backward(torch.ones(6, 4))  # type: ignore[no-untyped-call]
    weight = torch.randn(4, 6, requires_grad=True)
    turned = weight.t()  # parameter
    (turned * 2).backward(torch.ones(6, 4))  # type: ignore[no-untyped-call]
    Transposing.apply(weight).sum().backward()  # type: ignore[no-untyped-call]
    checkpoint(recomputed, weight, use_reentrant=False).sum().backward()


def other_modes() -> None:
    torch.compile(lambda x: x.t().reshape(24))(torch.randn(4, 6))  # compiled
    with torch.device("cpu"), FlopCounterMode(display=False):
        (torch.randn(4, 6) * 2).t().reshape(24)  # under other modes
    with torch.autograd.profiler.profile():
        torch.randn(4, 6).t().reshape(24)  # under the profiler
    torch.vmap(lambda x: (x * 2).t().reshape(24))(torch.randn(3, 4, 6))  # vmap


if __name__ == "__main__":
    hidden_in_kernels()
    no_layout_copies()
    views_and_causes()
    backward()
    other_modes()
