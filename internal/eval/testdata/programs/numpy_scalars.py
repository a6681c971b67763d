"""NumPy's scalars, and its arrays where other code has plain numbers."""

import copy
from collections import Counter

import numpy as np
import torch
from numpy.lib.stride_tricks import as_strided

labels = np.array([0, 1, 0, 1])
print(np.eye(len(set(labels)))[labels].shape, np.int64(2) in {1, 2}, {2: "two"}[np.int64(2)], Counter(labels)[1])

x = np.zeros((6, 2), np.float32)
print([part.shape for part in np.split(x, np.cumsum([2, 4])[:-1])], np.split(x, np.array(3))[0].shape)
print([part.shape for part in np.array_split(x, np.cumsum([1, 2]))])
print(x.transpose(np.argsort([1, 0])).strides, np.tile(x, np.array([1, 2])).shape, x.reshape(np.array([3, 4])).shape)
print(as_strided(x, np.array([2, 3]), x.itemsize * np.array([6, 1])).strides, np.repeat(labels, labels + 1).shape)

for fill in (114, 114), np.float32(1), x[0], True:
    filled = np.full((4, 2), fill)
    print(filled.dtype, filled.strides)
print(np.full((2, 3), (1, 2, 3), np.uint8).tolist())

for drawn in np.random.rand(), np.random.randn(), np.random.random(), np.random.uniform(0, 1), np.random.normal():
    print((x * drawn).dtype, isinstance(drawn, float))
np.random.randint(0, 5)
print(np.random.normal(0, x.std(0), x.shape).strides, np.random.uniform([0, 0], [1, 1], (5, 2)).shape)
print(np.random.randint(0, [3, 4]).dtype, np.random.random(np.array([2, 3])).shape)

small = np.zeros(3, np.uint8)
for limits in np.finfo(float), np.finfo("f4"), np.finfo(np.float16), np.finfo(np.complex64):
    print(limits.bits, (small + limits.eps).dtype, (x + 2 * limits.tiny).dtype, (small * -limits.max).dtype)
print(float(np.finfo(np.float32).eps), (torch.ones(2) + np.finfo(np.float32).eps).dtype)
print(np.iinfo("int16").max, np.iinfo(small.dtype).min, torch.finfo(torch.half).max, torch.iinfo(torch.int8).min)

for value in x, np.float32(1), torch.ones(2):
    print([hasattr(value, name) for name in ("__array__", "__len__", "__iter__", "astype")])
print(hasattr(x, "logits"), hasattr(torch.ones(2), "logits"))
print(x.dtype is np.float32, x.dtype == np.float32, x.dtype.type is np.float32, type(x[0, 0]) is np.float32)
print(isinstance(np.float32, np.dtype), isinstance(np.float32, type), isinstance(x.dtype, torch.dtype))

t = torch.zeros(4, 6)
print(t[labels].shape, t[:, labels].stride(), t[labels == 0, 1].shape, np.stack([t, t]).strides)
print(t[list(np.arange(2))].shape, t[[np.int64(1)]].shape, x[:, torch.tensor([1])].strides, x[torch.arange(2)].shape)
print(torch.randint(0, np.int64(5), (3,)).shape, torch.randint(torch.tensor(5), (3,)).shape)
print(torch.full((2,), np.mean([1, 2])).dtype, torch.full((2,), torch.tensor(1, dtype=torch.int32)).dtype)
print(torch.Tensor(np.int64(4), 3).shape, torch.LongTensor(torch.tensor([3])).shape, torch.Tensor(t.T).stride())
bound = torch.tensor(0.5)
print(t.uniform_(-bound, bound).shape, t.normal_(0, bound).shape)
print(torch.addmm(1, t[:, :4], 2, t, t.T).shape)
print(torch.conv1d(torch.ones(1, 1, 4), torch.ones(1, 1, 1), padding=(torch.tensor(2),)).shape)
print(t.dtype == x.dtype, type(copy.deepcopy(x[0, 0])).__name__, f"{np.float32(0.1)}", t.to("cpu:0").device)
