"""Random changes to a module's members, with and without a __getattr__ of its own."""

import torch
from torch import nn


class Plain(nn.Module):
    shared = 1

    def forward(self, x, scale=1):
        return x.T if scale == 1 else x


class Custom(Plain):
    def __getattr__(self, name):
        return super().__getattr__(name)


state = 1


def pick(options):
    global state
    state = (state * 1103 + 12345) % 65521
    return options[state // 7 % len(options)]


def value():
    return pick([None, 2, "s", (1,), [1], {}, torch.ones(1), nn.Parameter(torch.ones(1)), nn.ReLU(), Plain()])


CHANGES = [setattr] * 4 + [
    nn.Module.register_parameter,
    nn.Module.register_buffer,
    nn.Module.add_module,
    lambda module, name, _: delattr(module, name),
]

for kind in [Plain, Custom] * 20:
    module, outcomes = kind(), []
    for _ in range(12):
        name = pick(["a", "a", "b", "b", "c", "shared", "d.e", ""])
        try:
            pick(CHANGES)(module, name, value())
            outcomes.append(type(getattr(module, name, None)).__name__)
        except (AttributeError, KeyError, TypeError) as error:
            outcomes.append(type(error).__name__)
    plain = [name for name in vars(module) if not name.startswith("_")]
    print(*outcomes, list(module._parameters), list(module._buffers), list(module._modules), plain)

for kind in Plain, Custom:
    module, x = kind(), torch.zeros(2, 3)
    module.child = nn.ReLU()
    print(module(x).shape, module(x, scale=2).shape, module(x=x).shape)
    module.register_forward_hook(lambda _, inputs, output: output[0])
    print(module(x).shape)
    nn.Module.__init__(module.eval())
    print(module(x).shape, module.training, list(module.children()))
