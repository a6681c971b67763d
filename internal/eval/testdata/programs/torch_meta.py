import copy

import torch
import torch.nn.functional as F
from torch import nn


def show(*tensors):
    print(*[(tuple(t.shape), t.stride(), t.dtype, str(t.device), t.is_meta, t.requires_grad) for t in tensors])


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed, self.norm, self.qkv, self.head = (
            nn.Embedding(11, 8),
            nn.LayerNorm(8),
            nn.Linear(8, 24),
            nn.Linear(8, 11, bias=False),
        )
        self.head.weight = self.embed.weight
        self.register_buffer("mask", torch.ones(5, 5).tril())
        self.scale = nn.Parameter(torch.Tensor(8))
        nn.init.normal_(self.qkv.weight)

    def forward(self, ids):
        x = self.embed(ids)
        q, k, v = (t.view(2, 5, 2, 4).transpose(1, 2) for t in self.qkv(self.norm(x)).split(8, 2))
        y = F.scaled_dot_product_attention(q, k, v, is_causal=True)
        show(y, (q @ k.mT * 0.5).masked_fill(self.mask == 0, 0).softmax(-1))
        return self.head(x + F.gelu(y.transpose(1, 2).reshape(2, 5, 8)))


x = torch.empty(2, 3, device="meta")
show(
    x,
    x.T[1:],
    x.T.contiguous(),
    x.half(),
    x.new_zeros(2),
    torch.ones(3, 2).T.to("meta", torch.half),
    torch.ones(2).to(x),
    copy.deepcopy(x),
)
show(
    torch.zeros_like(torch.ones(2), device=x.device),
    torch.empty_like(x.T, device="cpu"),
    torch.tensor([1, 2], device="meta"),
)
print(x.to("meta") is x, x.device == torch.device("meta"), x.device.type, x.device.index, x.is_cpu, x.get_device())

with torch.device("meta") as device:
    model = Model()
    with torch.device("cpu"):
        show(torch.ones(1))
    show(torch.arange(3), torch.ones(1, device="cpu"), torch.ones(1, device=None))
    print(device, torch.get_default_device())
show(torch.ones(1), *model.parameters(), model.mask, model(torch.zeros(2, 5, dtype=torch.long, device="meta")))
print(sum(p.numel() for p in model.parameters()), model.head.weight is model.embed.weight)
show(*model.to_empty(device="cpu").parameters(), model.mask)
print(model.head.weight is model.embed.weight, Model().to("meta").head.weight.is_meta)

torch.set_default_device("meta")
net = nn.Sequential(
    nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten(), nn.Dropout(), nn.Linear(36, 2)
)
show(net(torch.randn(2, 3, 8, 8)))
torch.set_default_device(None)
net[6].load_state_dict(nn.Linear(36, 2).state_dict(), assign=True)
show(net[6].weight)
for fails in (
    lambda: setattr(x, "data", torch.ones(2)),
    lambda: nn.Conv2d(3, 4, 3).load_state_dict(net[0].state_dict()),
):
    try:
        fails()
    except RuntimeError:
        print("RuntimeError")

attention, tokens = nn.MultiheadAttention(4, 2, batch_first=True).eval(), torch.ones(2, 3, 4)
with torch.device("cpu"), torch.no_grad():
    show(attention(tokens, tokens, tokens)[0])
with torch.device("meta"):
    show(*nn.utils.rnn.pack_padded_sequence(tokens, [2, 2, 1])[:2])
