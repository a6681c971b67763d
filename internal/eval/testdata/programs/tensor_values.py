import math

import numpy as np
import torch

x = torch.arange(6).view(2, 3)
print(x.T.reshape(-1), x.T.tolist(), x[1, 2].item(), int(x.sum()), float(x[0, 1]), bool(x[0, 0]))
column = x[:, 1]
column += 10
x.T.reshape(-1)[0] = 99
print(x, repr(x[0]), [x[0], (x[1, 1],)], f"{x[0, 1]} {x[0, 1]:4d} {x[0]}")
print(x[x > 4], x[[1, 0], [2, 2]], x.nonzero().shape, x[x[0, 0]], x[:, : x[0, 2]].shape, x.view(x[1, 0], -1).shape)
print([row.tolist() for row in x], [int(v) for v in x[0]], len(x), 11 in x, 7 in x, sum(x), max(x[1]))
print(torch.equal(x, x.T.T), torch.equal(x, x + 1), torch.equal(x, x.T), list(range(x[0, 2])), "ab" * x[0, 2].item())
if x.max() > 10 and not (x < 0).any():
    print("the branch is known")

a = np.arange(6).reshape(2, 3)
b = a.T
b[0] = -1
print(a, b.ravel("K"), a.sum(), a[0, 1], repr(a[0, 1]), repr(b), a + [1, 2, 3], a.T.tolist())
print(np.sqrt(16), np.prod((2, 3)), int(np.ceil(7 / 2)), np.prod((2, 3)) // 4, -np.sqrt(4), np.float32(0.5), np.int32(3) + 1)
print(isinstance(a[0, 0], np.integer), isinstance(a[0, 0], int), isinstance(np.sqrt(2), float), isinstance(a, np.ndarray), np.shape([[1, 2]]))

print(x.dtype, x.float().dtype, a.dtype, repr(a.dtype), a.dtype == "int64", a.dtype == np.int64, x.dtype == torch.long, x.dtype is torch.int64)
print(a.dtype in (np.float32, int), a.dtype.name, a.dtype.kind, np.dtype("f4").itemsize, torch.half.itemsize, {torch.int64: "long"}[x.dtype])
print(x.device, repr(x.device), x.device == torch.device("cpu"), x.device == "cpu", x.device.type, torch.device("cuda", 1), x.is_cuda)
print(x.shape, x.shape[::-1], x.shape + (1,), x.shape == (2, 3), x.shape != torch.Size([2, 3]), x.shape.numel(), x.shape.index(3), [*x.shape])
print(isinstance(x.shape, tuple), isinstance(x, torch.Tensor), torch.is_tensor(a), type(x).__name__, math.prod(x.shape), {x.shape: 1}[2, 3])
print(torch.finfo(torch.half).max, torch.finfo().eps, torch.finfo(torch.bfloat16).tiny, torch.iinfo(torch.int8).min, np.iinfo(np.uint16).max)
print(torch.Tensor(x.shape).shape, torch.Tensor((2, 3)).shape, torch.Tensor.view(x, -1).shape, list(map(torch.Tensor.dim, [x, x[0]])))

parts = torch.arange(6).split(2)
first, *others = parts
print(len(parts), parts[-1], parts[1:], others, isinstance(parts, tuple), torch.cat(parts[::-1]), x.max(1).indices)

for attempt in (
    lambda: x.T.view(-1), lambda: x[5], lambda: x.transpose(0, 4), lambda: x + x.T, lambda: bool(x), lambda: len(x[0, 0]),
    lambda: a.reshape(4), lambda: a[5], lambda: a.sum(4), lambda: bool(a), lambda: torch.from_numpy(a[::-1]), lambda: parts[3],
):
    try:
        attempt()
    except Exception as error:
        print(type(error).__name__, isinstance(error, (IndexError, ValueError)))

print(x.type(), x.type(torch.FloatTensor).dtype, x.type(x.half().type()).dtype, x.type(torch.Tensor).dtype, x.type(torch.LongTensor) is x)
print(isinstance(x, torch.LongTensor), isinstance(x, (torch.FloatTensor, list)), isinstance(a[0, 0], np.int64), torch.channels_last)
print(torch.tensor([x[0, 0], 2]), torch.tensor([np.sqrt(4), 1]), torch.tensor(np.sqrt(4)).dtype, torch.tensor([a.mean()]).dtype, torch.zeros(x[0, 2]))
print(np.cumsum([1, 2, 3]), np.add((1, 2), [3, 4]), np.transpose([[1, 2]]).shape, int(np.rint(np.log2(8))), np.zeros(a[0, 2]), 2 * a[0], [1, 1, 1] - a[0])
print(reversed(x), list(reversed(a)), round(np.sqrt(2)), round(a.sum()))
