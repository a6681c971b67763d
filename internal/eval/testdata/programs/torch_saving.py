import io

import torch
from torch import nn


def saved_and_loaded(value):
    buffer = io.BytesIO()
    torch.save(value, buffer)
    buffer.seek(0)
    return torch.load(buffer, weights_only=True)


def show(t):
    print(type(t).__name__, t.shape, t.stride(), t.storage_offset(), t.untyped_storage().nbytes(), t.requires_grad)


x = torch.zeros(10, 4, 3)
part = x[2:5, :, 1].T
loaded = saved_and_loaded({"part": part, "more": [x[0], part, (part.clone(), 7, "text")]})
for t in (loaded["part"], loaded["more"][0], loaded["more"][2][0]):
    show(t)
print(loaded["part"] is loaded["more"][1], loaded["part"]._base is None, loaded["more"][2][1:])
for other in (x, loaded["more"][0], loaded["more"][2][0]):
    print(loaded["part"].untyped_storage().data_ptr() == other.untyped_storage().data_ptr())

layer = nn.Conv2d(3, 4, 2).to(memory_format=torch.channels_last)
state = saved_and_loaded(layer.state_dict())
print(type(state).__name__, list(state))
for t in (state["weight"], saved_and_loaded(layer.weight), saved_and_loaded(layer.bias * 2)):
    show(t)
