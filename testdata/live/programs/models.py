"""Small models that copy the way real ones do. `python models.py NAME` trains one for two steps."""

import sys
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional


class GptBlock(nn.Module):
    """Causal self-attention, written out, and an MLP."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.norm = nn.LayerNorm(width)
        self.qkv = nn.Linear(width, 3 * width)
        self.project = nn.Linear(width, width)
        self.mlp = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
        )

    def forward(self, x: Tensor) -> Tensor:
        batch, length, width = x.shape
        parts = self.qkv(self.norm(x)).chunk(3, dim=-1)
        q, k, v = (part.view(batch, length, self.heads, -1).transpose(1, 2) for part in parts)
        scores = q @ k.transpose(-2, -1) / k.size(-1) ** 0.5
        future = torch.ones(length, length, dtype=torch.bool).triu(1)
        attended = scores.masked_fill(future, float("-inf")).softmax(-1) @ v
        x = x + self.project(attended.transpose(1, 2).contiguous().view(batch, length, width))
        return x + torch.as_tensor(self.mlp(x))


class SwinStage(nn.Module):
    """A patch embedding, and attention within shifted windows."""

    def __init__(self, width: int, window: int) -> None:
        super().__init__()
        self.window = window
        self.embed = nn.Conv2d(3, width, 4, stride=4)
        self.norm = nn.LayerNorm(width)
        self.attention = nn.MultiheadAttention(width, 2, batch_first=True)

    def forward(self, image: Tensor) -> Tensor:
        x = self.norm(self.embed(image).permute(0, 2, 3, 1))
        x = functional.pad(torch.roll(x, (-2, -2), (1, 2)), (0, 0, 0, 1, 0, 1))
        batch, height, width, channels = x.shape
        size = self.window
        grid = x.view(batch, height // size, size, width // size, size, channels).permute(0, 1, 3, 2, 4, 5)
        windows = grid.reshape(-1, size * size, channels)
        attended: Tensor = self.attention(windows, windows, windows)[0]
        return attended.view(grid.shape).permute(0, 1, 3, 2, 4, 5).reshape(x.shape)


class ConvNet(nn.Module):
    """Runs channels_last, but its second convolution was left out of the conversion."""

    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Conv2d(3, 16, 3, padding=1)
        self.first.weight.data = self.first.weight.data.to(memory_format=torch.channels_last)
        self.norm = nn.BatchNorm2d(16)
        self.second = nn.Conv2d(16, 8, 3, padding=1)
        self.head = nn.Linear(8 * 8 * 8, 10)

    def forward(self, image: Tensor) -> Tensor:
        x = self.norm(self.first(image.to(memory_format=torch.channels_last))).relu()
        x = functional.max_pool2d(self.second(x), 2).softmax(1).contiguous(memory_format=torch.channels_last)
        return torch.as_tensor(self.head(x.flatten(1)))


def train(name: str) -> None:
    examples: dict[str, tuple[Callable[[], nn.Module], tuple[int, ...]]] = {
        "gpt": (lambda: GptBlock(64, 4), (2, 24, 64)),
        "swin": (lambda: SwinStage(16, 4), (2, 3, 28, 28)),
        "convnet": (ConvNet, (4, 3, 16, 16)),
    }
    build, shape = examples[name]
    torch.manual_seed(0)
    model = build()
    for _ in range(2):
        model.zero_grad()
        loss = model(torch.randn(shape)).square().mean()
        loss.backward()
        print(loss.item())


if __name__ == "__main__":
    train(sys.argv[1])
