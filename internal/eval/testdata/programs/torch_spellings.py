import warnings

import torch
import torch.nn.functional as F
from torch import nn
from torch.nn.utils import rnn

warnings.simplefilter("ignore")
x, image, layer = torch.ones(4, 3, 2).transpose(0, 2), torch.ones(2, 3, 4, 4).mT, nn.Linear(2, 3)
padded = torch.ones(4, 2, 3)
results = [
    torch.einsum("abc,cd,de->eab", x, torch.ones(4, 5), torch.ones(5, 6)),
    torch.batch_norm(x[:1, :, :1], None, None, None, None, True, 0.1, 1e-5, False),
    torch.group_norm(image, 3),
    torch.constant_pad_nd(x, (1, 1)),
    torch.conv_tbc(x.contiguous(), torch.ones(1, 4, 5), torch.ones(5), 1),
    torch.embedding(x[0], torch.tensor([[0, 1]])),
    torch.grid_sampler(image, torch.zeros(2, 5, 5, 2), 0, 0, False),
    torch.histogramdd(x[0].T, 2).bin_edges[1],
    torch.repeat_interleave(torch.tensor([1, 0, 2])),
    torch.selu_(x),
    torch.dropout_(x, 0.0, True),
    *x.tensor_split(torch.tensor([1, 3]), 2),
    x.resize(6, 4),
    F.mse_loss(x, torch.ones(2, 3, 4).double(), reduction="none"),
    F.max_pool2d(image.int(), 2),
    F.interpolate(image.byte(), 3),
    F.normalize(x, out=torch.empty_like(x)),
    *rnn.unpad_sequence(padded, torch.tensor([4, 2])),
    padded,
    nn.utils.clip_grad_norm_(layer.parameters(), 1.0),
]
for result in results:
    print(result.dtype, tuple(result.shape), result.stride())
layer.weight.grad = torch.ones(3, 2)
print(nn.utils.clip_grad_value_(layer.weight, 1.0), layer.weight.grad.stride())
print(torch.result_type(x.long(), 1.0), torch.promote_types(torch.uint8, torch.int8), torch.get_default_device())
print(image.equal(image), torch.is_same_size(x, image), x.is_signed(), x.byte().is_signed(), x.get_device())
try:
    F.soft_margin_loss(layer.bias, layer.bias)
except RuntimeError:
    print("the target requires grad")
for dtype, limit in ((torch.int8, 127), (torch.uint16, 65535), (torch.int64, 2.0**63)):
    for number in (limit, limit * 1.001, 1e30):
        for fill in (torch.zeros(2, dtype=dtype).fill_, lambda v, dtype=dtype: torch.full((2,), v, dtype=dtype)):
            try:
                print(fill(number).dtype)
            except RuntimeError:
                print(number, "does not fit")
print(torch.Tensor(size=(2, 3)).shape, torch.LongTensor(size=[], device="cpu").shape)
print(torch.Tensor((2, 3), device="cpu").shape, torch.ones(1).new(size=(2, 3)).shape)
print(torch.ones(2, 3).T.to(tensor=torch.ones(1).double()).dtype)
print(type(torch.histogramdd(torch.ones(3, 2), 2)))
