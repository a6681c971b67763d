"""What belongs to a tensor as a Python object: requires_grad, its attributes and its class."""

import numpy as np
import torch

w = torch.ones(3, requires_grad=True)
a, b, c = torch.zeros(3), torch.zeros(3), torch.zeros(3)
part = b[:2]
a[0] = w[0]
b.add_(w)
c[:2].copy_(w[:2])
print(a.requires_grad, b.requires_grad, part.requires_grad, (part * 2).requires_grad, c.requires_grad, c.is_leaf)
with torch.no_grad():
    quiet = torch.zeros(3)
    quiet.add_(w)
print(quiet.requires_grad)

x = torch.zeros(2)
same = x.contiguous()
x.requires_grad = True
print(same.requires_grad)
same.requires_grad_(False)
print(x.requires_grad)

x = torch.zeros(2, 3)
torch.Tensor.t_(x)
print(x.shape, x.stride())

array = np.zeros((2, 3))
print(hasattr(array, "detach"), getattr(array, "is_cuda", None), hasattr(x, "astype"), hasattr(x, "detach"))
try:
    x.astype(float)
except AttributeError:
    print("no astype")
print(type(x), type(x.shape), type(array), type(array[0, 0]), type(torch.nn.Parameter(x)))
print(hasattr(x.split(1), "values"), isinstance(np.split(array, 2), list), isinstance(x.split(1), tuple))
print(np.zeros(np.array(array.shape) + 1).shape)

for several in (torch.zeros(3), np.zeros(3), np.zeros(1)):
    for convert in (int, float):
        try:
            convert(several)
        except (TypeError, ValueError) as error:
            print(type(error).__name__)
