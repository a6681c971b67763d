"""A patch embedding whose transpose makes every later layer copy."""

import torch
from torch import nn


class Mixer(nn.Module):
    def __init__(self, width: int = 512, depth: int = 8) -> None:
        super().__init__()
        self.embed = nn.Conv2d(3, width, 16, stride=16)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(depth))

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        x = self.embed(image).flatten(2).transpose(1, 2)
        for norm in self.norms:
            x = x + norm(x)
        return x.mean(1)


# tlayout: call Mixer()(torch.empty(8, 3, 224, 224))
