import numpy as np
import torch
from torch.utils.dlpack import from_dlpack, to_dlpack

x = torch.arange(6.0).reshape(2, 3).T

out = torch.empty(0)
alias = out
print(torch.add(x, 1, out=out) is out, tuple(alias.shape), alias.stride())

kept = torch.zeros(3, 2)
print(torch.mul(x, 2, out=kept) is kept, kept.stride(), torch.exp(x, out=None).stride())

values, indices = torch.empty(0), torch.empty(0, dtype=torch.long)
pair = torch.max(x, 1, out=(values, indices))
print(pair.values is values, pair[1] is indices, tuple(values.shape), tuple(indices.shape))

try:
    torch.add(x.clone().requires_grad_(), 1, out=kept)
except RuntimeError:
    print("autograd")
try:
    torch.div(x, 2, out=torch.empty(3, 2, dtype=torch.long))
except RuntimeError:
    print("dtype")

a = np.zeros((2, 3), order="F")
print(np.add(np.ones(3), 1, a) is a, np.sqrt(a, out=a) is a, a.strides)
total = np.empty(3)
print(a.sum(axis=0, out=total) is total)

y = x.clone()
print(y.resize_(2, 2) is y, y.stride(), y.tolist(), y.untyped_storage().nbytes())
print(y.resize_(4, 5).stride(), tuple(y.shape), y.untyped_storage().nbytes())
print(y.set_(x) is y, y.stride(), y.data_ptr() == x.data_ptr())

shared = from_dlpack(to_dlpack(x[1:]))
print(shared.stride(), shared.storage_offset(), shared.data_ptr() == x[1:].data_ptr(), shared.tolist())
print(torch.from_dlpack(a).stride(), x.dim_order(), x.frexp().exponent.dtype)
print(x.add(2, x).tolist(), torch.fill(x, 2).tolist(), torch.hann_window(4).untyped_storage().nbytes())
