"""Stochastic depth, and helpers for settings and weights."""

from _tlayout import one_step
from torch._support import Tensor
from torch.nn import init
from torch.nn.modules import utils
from torch.nn.modules.module import Module

to_2tuple, to_3tuple, to_4tuple, to_ntuple = utils._pair, utils._triple, utils._quadruple, utils._ntuple
trunc_normal_ = init.trunc_normal_


@one_step
def drop_path(x: Tensor, drop_prob: float = 0.0, training: bool = False, scale_by_keep: bool = True) -> Tensor:
    if not training or drop_prob == 0:
        return x
    return x * x.new_empty(x.shape[:1] + (1,) * (x.dim() - 1))


class DropPath(Module):
    def __init__(self, drop_prob: float = 0.0, scale_by_keep: bool = True) -> None:
        super().__init__()
        self.drop_prob = drop_prob
        self.scale_by_keep = scale_by_keep

    def forward(self, x: Tensor) -> Tensor:
        return drop_path(x, self.drop_prob, self.training, self.scale_by_keep)

    def extra_repr(self) -> str:
        return f"drop_prob={self.drop_prob:.3f}"
