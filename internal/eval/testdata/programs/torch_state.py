"""State dicts, grads and optimizers."""

import torch
from torch import nn
from torch.nn.modules.utils import consume_prefix_in_state_dict_if_present


def raises(function, *args):
    try:
        function(*args)
    except RuntimeError:
        return True
    return False


class WithoutBias(nn.Linear):
    def state_dict(self, *args, **kwargs):
        state = super().state_dict(*args, **kwargs)
        del state[kwargs.get("prefix", "") + "bias"]
        return state


class Transposed(nn.Linear):
    def _save_to_state_dict(self, destination, prefix, keep_vars):
        destination[prefix + "w"] = self.weight.t()


class WithExtra(nn.Linear):
    def get_extra_state(self):
        return 1


print(list(nn.Sequential(WithoutBias(3, 4), Transposed(3, 4), WithExtra(3, 4)).state_dict()))

layer = nn.Linear(3, 4)
saved = {"module." + name: tensor for name, tensor in layer.state_dict().items()}
print(layer.load_state_dict(saved, strict=False))
consume_prefix_in_state_dict_if_present(saved, "module.")
print(layer.load_state_dict(saved))
print(raises(layer.load_state_dict, {name: tensor.numpy() for name, tensor in saved.items()}))

norm = nn.BatchNorm2d(3)
print(norm.load_state_dict({**norm.state_dict(), "num_batches_tracked": torch.tensor([1])}))
holder = nn.Module()
holder.register_buffer("positions", torch.arange(3).expand(2, 3))
print(raises(holder.load_state_dict, {"positions": torch.zeros(2, 3).long()}))

conv = nn.Conv2d(3, 4, 3)
conv.weight.grad = torch.randn(4, 3, 3, 3)
conv.to(memory_format=torch.channels_last).double()
print(conv.weight.grad.stride(), conv.weight.grad.dtype, raises(setattr, conv.weight, "grad", torch.randn(4, 3)))
for optimizer in torch.optim.SGD(conv.parameters(), 0.1, 0.9), torch.optim.AdamW(conv.parameters(), eps=0.5):
    print(sorted((name, value) for name, value in optimizer.param_groups[0].items() if name != "params"))
    optimizer.zero_grad()
    print(conv.weight.grad)
print(raises(layer(torch.randn(2, 3)).backward), raises(layer(torch.randn(2, 3)).backward, torch.randn(4, 2)))

conv = nn.Conv2d(3, 4, 3)
conv.padding_mode, conv.padding = "circular", (1, 1)
print(conv(torch.randn(1, 3, 6, 6)).shape)
conv._reversed_padding_repeated_twice = [1, 1, 0, 0]
print(conv(torch.randn(1, 3, 6, 6)).shape)

lazy = nn.LazyLinear(4)
print(isinstance(lazy.weight, nn.UninitializedParameter), isinstance(layer.weight, nn.UninitializedParameter))
lazy(torch.ones(2))
print(isinstance(lazy.weight, nn.parameter.UninitializedParameter))

attention, x = nn.MultiheadAttention(8, 2, batch_first=True).eval(), torch.randn(2, 5, 8)
for fuses in False, True:
    torch.backends.mha.set_fastpath_enabled(fuses)
    with torch.no_grad():
        print(attention(x, x, x)[0].stride())

rows = torch.ones(3, 4)
print(torch.zeros(3, 3).addmm_(1, -2, rows, rows.t()).shape, torch.ones(3).addmv(2, rows, rows[0]).shape)
print(torch.distributed.is_available() and torch.distributed.is_initialized())

try:
    import json  # noqa: F401
except ImportError:
    print("no json")
