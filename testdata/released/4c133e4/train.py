"""The program of baseline.json. Its lines may move, but their text must stay."""

import torch


def heads(x):
    return x.view(2, 8, 3, 4).transpose(1, 2)


weight = torch.ones(2, 8, 12, requires_grad=True)
for _ in range(3):
    merged = heads(weight * 2).reshape(6, 8, 4)
    merged.backward(torch.ones(6, 8, 4))
torch.ones(4, 6).t().contiguous()
