import warnings

import torch
import torch.nn.functional as F
from torch import nn

warnings.simplefilter("ignore")
layer, attention, x = nn.Linear(4, 8), nn.MultiheadAttention(8, 2), torch.ones(3, 2, 4).transpose(0, 1)


@torch.autocast("cpu", dtype=torch.float16)
def product(a):
    return a @ a.mT


with torch.autocast("cpu"):
    y = layer(x)
    results = [
        y,
        y + x.sum(),
        y.softmax(-1),
        F.mse_loss(y, y),
        torch.cat([y, x], -1),
        attention(y, y, y)[0],
        product(x),
        F.pad(y, (1, 1), "reflect"),
        F.pad(y, (1, 1), "circular"),
        F.interpolate(y, 4),
        F.max_pool3d(y[None], 2),
        F.max_pool3d(y[None], 2, return_indices=True)[0],
        F.soft_margin_loss(y, y.detach()),
        F.softsign(y),
        torch.fft.rfft(y),
        torch.linalg.svdvals(y),
        torch.linalg.vecdot(x, x),
        y.median(),
    ]
    with torch.autocast("cpu", enabled=False):
        results.append(layer(x))
    print(torch.is_autocast_enabled("cpu"), torch.is_autocast_enabled(), torch.get_autocast_dtype("cpu"))
with torch.amp.autocast("cuda"):
    results.append(layer(x))
for result in [*results, layer(x)]:
    print(result.dtype, result.stride())
