import copy
from collections import OrderedDict

import torch
from torch import nn


def fails(action):
    try:
        action()
    except Exception as error:
        return type(error).__name__
    return "no error"


def names(pairs):
    return [name for name, _ in pairs]


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.scale = nn.Parameter(torch.ones(4))
        self.conv = nn.Conv2d(3, 4, 3, bias=False)
        self.norm = nn.BatchNorm2d(4)
        self.again = self.conv
        self.register_buffer("mask", torch.ones(2, 3).T)
        self.register_buffer("cache", torch.ones(2), persistent=False)
        self.register_parameter("absent", None)
        self.plain = torch.ones(2)

    def forward(self, x, shift=0):
        return self.norm(self.conv(x)) + shift


block = Block()
print(names(block.named_parameters()), names(block.named_parameters("p", recurse=False)))
print(names(block.named_parameters(remove_duplicate=False)))
print(names(block.named_buffers()), names(block.named_children()), names(block.named_modules()))
print(list(block.state_dict()), block.state_dict()["mask"].stride(), block.state_dict()["scale"].requires_grad)
print(sum(p.numel() for p in block.parameters()), block.absent, hasattr(block, "nothing"))
print(
    block.get_submodule("norm") is block.norm, block.get_parameter("conv.weight").shape, block.get_buffer("mask").shape
)

# Assignment
print(fails(lambda: setattr(block, "scale", torch.ones(4))), fails(lambda: setattr(block, "conv", 3)))
print(fails(lambda: setattr(block, "mask", 3)), fails(lambda: block.register_buffer("plain", torch.ones(1))))
print(
    fails(lambda: block.add_module("a.b", nn.ReLU())),
    fails(lambda: block.add_module("f", len)),
    fails(lambda: block.nothing),
)
block.plain = nn.Parameter(torch.ones(1))
block.mask = torch.ones(5)
block.again = None
del block.cache
print(names(block.named_parameters(recurse=False)), names(block.named_buffers(recurse=False)), list(block._modules))

# Modes and conversions
visited = []
block.apply(lambda module: visited.append(type(module).__name__))
print(visited, block.eval().norm.training, block.train().norm.training, fails(lambda: block.train("yes")))
weight = block.conv.weight
block.to(memory_format=torch.channels_last)
print(block.conv.weight is weight, weight.stride(), block(torch.ones(2, 3, 5, 5)).stride())
block.half()
print(weight.dtype, weight.stride(), weight.requires_grad, block.mask.dtype, block.norm.num_batches_tracked.dtype)
print(
    block.to("cpu", torch.float64).scale.dtype,
    block.to(torch.ones(1)).scale.dtype,
    fails(lambda: block.to(torch.int64)),
)
print(block(torch.ones(2, 3, 5, 5)).requires_grad, block.requires_grad_(False)(torch.ones(2, 3, 5, 5)).requires_grad)

# Copies and state
block.again = block.conv
twin = copy.deepcopy(block)
print(twin.again is twin.conv, twin.conv is block.conv, twin.conv.weight.stride(), isinstance(twin.scale, nn.Parameter))
linear = nn.Linear(2, 3)
state = {"weight": torch.ones(2, 3).T, "extra": torch.ones(1)}
print(
    fails(lambda: linear.load_state_dict(state)),
    tuple(linear.load_state_dict(state, strict=False)),
    linear.weight.stride(),
)
linear.load_state_dict(state, strict=False, assign=True)
print(linear.weight.stride(), fails(lambda: linear.load_state_dict({"weight": torch.ones(3), "bias": torch.ones(3)})))

# Hooks
calls = []
first = linear.register_forward_pre_hook(lambda module, args: args[0].T)
linear.register_forward_hook(lambda module, args, out: calls.append("appended"))
linear.register_forward_hook(
    lambda module, args, kwargs, out: calls.append("prepended") or out.T, prepend=True, with_kwargs=True
)
print(linear(torch.ones(2, 5)).stride(), calls)
first.remove()
print(linear(torch.ones(4, 2)).shape)

# Containers
chain = nn.Sequential(OrderedDict(a=nn.Linear(2, 3), b=nn.ReLU(), c=nn.Flatten(0)))
print(
    len(chain),
    chain[-1],
    names(chain[1:].named_children()),
    chain.b,
    chain(torch.ones(4, 2)).shape,
    fails(lambda: chain[3]),
)
layers = nn.ModuleList([nn.ReLU(), nn.ReLU()])
layers += [nn.Tanh()]
layers.insert(0, nn.GELU())
layers.append(nn.Sigmoid())
del layers[-1]
print(layers, layers[1:3], layers.pop(0), len(layers + layers), len(chain + chain), len(nn.Sequential(nn.ReLU()) * 3))
named = nn.ModuleDict({"z": nn.ReLU(), "a": nn.Tanh()})
named["m"] = nn.Identity()
print(list(named), "a" in named, named.z, named.pop("a"), len(named), named)
vectors = nn.ParameterList([torch.ones(2), nn.Parameter(torch.ones(3))])
print(
    [tuple(p.shape) for p in vectors.append(torch.ones(4))], names(vectors.named_parameters()), vectors[0].requires_grad
)
table = nn.ParameterDict({"z": torch.ones(1), "a": torch.ones(2)})
print(list(table.keys()), table["a"].shape, table.z.requires_grad)
print(block)

# Reparametrised weights
normed = nn.utils.weight_norm(nn.Conv1d(2, 4, 3))
print([(name, tuple(p.shape)) for name, p in normed.named_parameters()], normed(torch.ones(1, 2, 5)).shape)
print(names(nn.utils.remove_weight_norm(normed).named_parameters()))
normed = nn.utils.spectral_norm(nn.ConvTranspose1d(2, 4, 3))
print([(name, tuple(t.shape)) for name, t in normed.state_dict().items()], normed(torch.ones(1, 2, 5)).requires_grad)
print(list(nn.utils.remove_spectral_norm(normed).state_dict()))

holder = nn.Module()
holder.mask, holder.cache = nn.Buffer(torch.ones(2, 3).T), nn.Buffer(torch.ones(2), persistent=False)
holder.plain = torch.ones(2)
print([name for name, _ in holder.named_buffers()], list(holder.state_dict()), type(holder.mask).__name__)
print(isinstance(holder.mask, nn.Buffer), isinstance(holder.plain, nn.parameter.Buffer), nn.Buffer().shape)
print(holder.half().mask.dtype, holder.mask.stride(), holder.plain.dtype)
