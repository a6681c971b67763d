"""A softmax over many classes, of which the rare ones are grouped in clusters."""

from collections import namedtuple

from _tlayout import may_copy_inside, one_step

import torch
from torch._support import Any, Sequence, Tensor, check_rank, computed, keep, rejection
from torch.nn.modules.container import ModuleList, Sequential
from torch.nn.modules.linear import Linear
from torch.nn.modules.module import Module

_ASMoutput = namedtuple("_ASMoutput", "output loss", module=__name__)


class AdaptiveLogSoftmaxWithLoss(Module):
    """The log probability of each target, and their mean. Which clusters run depends on the targets."""

    def __init__(
        self,
        in_features: int,
        n_classes: int,
        cutoffs: Sequence[int],
        div_value: float = 4.0,
        head_bias: bool = False,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        self.cutoffs = ends = [*cutoffs, n_classes]
        if len(ends) < 2 or any(start >= end for start, end in zip([0, *ends], ends)):
            raise rejection(ValueError, "bad-argument", "the cutoffs must ascend, from above 0 to below n_classes")
        keep(self, "in_features n_classes div_value head_bias")
        self.shortlist_size, self.n_clusters = ends[0], len(ends) - 1
        self.head_size = self.shortlist_size + self.n_clusters
        self.head = Linear(in_features, self.head_size, head_bias, device, dtype)
        self.tail = ModuleList()
        for i in range(1, len(ends)):
            width = int(in_features // div_value**i)
            sizes = (in_features, width), (width, ends[i] - ends[i - 1])
            self.tail.append(Sequential(*(Linear(*pair, False, device, dtype) for pair in sizes)))

    @one_step
    def _result(self, input: Tensor, *shapes: Sequence[int]) -> list[Tensor]:
        head = self.head(input)
        return [may_copy_inside("an adaptive softmax", computed(shape, head)) for shape in shapes]

    def forward(self, input_: Tensor, target_: Tensor) -> Any:
        check_rank(target_, 0, 1)
        if input_.dim() == 0 or input_.shape[:-1] != target_.shape:
            raise rejection(RuntimeError, "shape-mismatch", "the input must have one row for each target")
        return _ASMoutput(*self._result(input_, target_.shape, ()))

    def log_prob(self, input: Tensor) -> Tensor:
        check_rank(input, 2, error=IndexError)
        return self._result(input, (len(input), self.n_classes))[0]

    @one_step
    def predict(self, input: Tensor) -> Tensor:
        return torch.argmax(self.log_prob(input), 1)
