import collections.abc as kinds
import copy
import functools
import numbers
import operator
from dataclasses import dataclass

import numpy as np
import torch

x, a = torch.zeros(2, 3).t(), np.zeros((2, 3)).T
asked = (kinds.Iterable, kinds.Sized, kinds.Sequence, kinds.Hashable, kinds.Callable, numbers.Real, numbers.Integral)
for value in (x, a, x.shape, x.dtype, torch.nn.Parameter(x), np.int64(3), np.prod((2, 3)), np.float32(2), a.sum()):
    print([isinstance(value, kind) for kind in asked])

for value in (x, torch.nn.Parameter(x)):
    for made in (copy.copy(value), copy.deepcopy(value)):
        print(type(made).__name__, made.stride(), made is value, made.data_ptr() == value.data_ptr())
for made in (copy.copy(a), copy.deepcopy(a)):
    print(made.strides, np.shares_memory(made, a))
twins = copy.deepcopy([x, x, x.dtype, x.device, x.shape, torch.channels_last])
print(twins[0] is twins[1], twins[2:5], twins[5] == torch.channels_last, functools.reduce(operator.mul, x.shape))


@dataclass
class Config:
    start: torch.Tensor = x
    dtype: torch.dtype = torch.float16


print(Config().dtype, Config().start is x)
