"""DLPack. A capsule is good only for from_dlpack, so the tensor itself stands for it."""

import torch
from torch._support import Tensor

from_dlpack = torch.from_dlpack


def to_dlpack(tensor: Tensor) -> Tensor:
    return tensor.detach() if tensor.requires_grad else tensor
