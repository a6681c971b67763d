import copy

import numpy as np
import torch

x = torch.zeros(3, 4)
y, z = x.T, x.T.contiguous()
print(y.data_ptr() == x.data_ptr(), z.data_ptr() == x.data_ptr(), z.data_ptr() != x.data_ptr())
print(x[1].data_ptr() - x.data_ptr(), x[1:].data_ptr() == x.data_ptr() + 16, x[1].data_ptr() > x.data_ptr())
print(x.data_ptr() % 16, x[0, 1].data_ptr() % 16, x[:0].data_ptr(), len({t.data_ptr() for t in (x, y, z)}))
print(x[1].untyped_storage().data_ptr() == x.untyped_storage().data_ptr(), x[1].untyped_storage() is x.untyped_storage())
print(x[1].untyped_storage().nbytes(), x[1].untyped_storage().size(), x[1].storage().size(), len(x.storage()))
print(y._base is x, y[0]._base is x, x._base, z._base, x.detach()._base, y._is_view(), x._is_view())
print(x.contiguous() is x, x.view(3, 4) is x, x.add_(1) is x, x.to(torch.float32) is x, x.data is x)
print(x.is_set_to(x.view(3, 4)), x.is_set_to(y), x.is_set_to(x.clone()), x[1].is_set_to(x[2]))
print(id(x) == id(x.float()), id(x) == id(y), x in [x], {x: 1}[x], x is None, x == None)  # noqa: E711
print(torch.arange(4).flip(0)[1:].storage().tolist(), copy.deepcopy(y).stride(), copy.deepcopy(y).data_ptr() == x.data_ptr())

alias = x
x.t_()
x.unsqueeze_(0)
print(alias.shape, alias.stride(), y.shape)
x.data = torch.zeros(2, 5).T
x.label = "mine"
print(alias.stride(), alias.label, getattr(x, "label", None))

a = np.arange(12).reshape(3, 4)
b = a[:, ::2]
print(b.base is a.base, b.base is a, a.base.shape, a.base.base, a.copy().base, a.flags.owndata, a.copy().flags["OWNDATA"])
print(np.shares_memory(b, a[:, 1::2]), np.may_share_memory(b, a[:, 1::2]), np.shares_memory(a[0], a[:, 0]), np.may_share_memory(a[0], a[1]))
print(np.shares_memory(a, a.T.ravel()), np.shares_memory(a, a.T.ravel("K")), np.shares_memory(a.view(np.int8)[:, 3], a[:, 0]))
print(a[1].ctypes.data - a.ctypes.data, a.__array_interface__["data"][0] == b.__array_interface__["data"][0])
print(torch.from_numpy(a[1]).data_ptr() == a[1].ctypes.data, np.shares_memory(torch.from_numpy(a).numpy(), a))
print(a.T.flags)
same = a
a.shape = (2, 6)
print(same.shape, same.strides, b.shape)
for shape in (12,), (5,):
    try:
        a.T.shape = shape
    except (AttributeError, ValueError) as error:
        print(type(error).__name__)
a.flags.writeable = False
try:
    a[0] = 1
except ValueError:
    print("read-only", a[0].flags.writeable, b.flags.writeable)
