"""The base of the layers that are one call of a function."""

from _tlayout import one_step

import torch.nn.functional as F
from torch._support import Any, Tensor
from torch.nn.modules.module import Module


class Applies(Module):
    """Calls the function of F that _op names, with each of the _settings as a keyword argument."""

    _op: str
    _settings = ""

    def _apply_op(self, *inputs: Tensor) -> Any:
        return getattr(F, self._op)(*inputs, **{name: getattr(self, name) for name in self._settings.split()})

    @one_step
    def forward(self, input: Tensor) -> Any:
        return self._apply_op(input)
