"""Layers that take a size from their first input, and then turn into the ordinary layer."""

import _tlayout

from torch._support import Any, Tensor
from torch.nn.modules.batchnorm import BatchNorm1d, BatchNorm2d, BatchNorm3d
from torch.nn.modules.conv import Conv1d, Conv2d, Conv3d, ConvTranspose1d, ConvTranspose2d, ConvTranspose3d
from torch.nn.modules.instancenorm import InstanceNorm1d, InstanceNorm2d, InstanceNorm3d
from torch.nn.modules.linear import Linear
from torch.nn.parameter import lazy_ids


def _lazy(plain: Any, size: str, dim: int, *switched_on: str) -> Any:
    """size names the plain layer's first argument, which a dim of the input gives.

    switched_on names its fourth and later arguments, if those are True by default only in the lazy layer.
    """

    def construct(self: Any, *args: Any, **kwargs: Any) -> None:
        kwargs = {**dict.fromkeys(switched_on[max(len(args) - 2, 0) :], True), **kwargs}
        plain.__init__(self, 0, *args, **kwargs)
        lazy_ids.update(map(id, self.parameters()))

        def finish(layer: Any, inputs: tuple[Tensor, ...], named: dict[str, Tensor]) -> None:
            known = (*inputs, *named.values())[0].shape[dim]
            if _tlayout.is_unknown(known):
                _tlayout.refuse(f"the first input of a Lazy{plain.__name__} is unknown")
            _tlayout.without_steps(_take_shapes, layer, plain(known, *args, **kwargs))
            setattr(layer, size, known)
            hooks = layer._forward_pre_hooks  # a copy of the layer has handles of its own
            del hooks[next(handle for handle, (hook, _) in hooks.items() if hook is finish)]
            if type(layer) is lazy:
                layer.__class__ = plain

        self.register_forward_pre_hook(finish, with_kwargs=True)

    lazy = type("Lazy" + plain.__name__, (plain,), {"__init__": construct})
    return lazy


def _take_shapes(layer: Any, model: Any) -> None:
    for name, weight in (*layer._parameters.items(), *layer._buffers.items()):
        if weight is not None:
            lazy_ids.discard(id(weight))
            weight.data = weight.new_empty(getattr(model, name).shape)


LazyLinear = _lazy(Linear, "in_features", -1)
LazyConv1d = _lazy(Conv1d, "in_channels", -2)
LazyConv2d = _lazy(Conv2d, "in_channels", -3)
LazyConv3d = _lazy(Conv3d, "in_channels", -4)
LazyConvTranspose1d = _lazy(ConvTranspose1d, "in_channels", -2)
LazyConvTranspose2d = _lazy(ConvTranspose2d, "in_channels", -3)
LazyConvTranspose3d = _lazy(ConvTranspose3d, "in_channels", -4)
LazyBatchNorm1d = _lazy(BatchNorm1d, "num_features", 1)
LazyBatchNorm2d = _lazy(BatchNorm2d, "num_features", 1)
LazyBatchNorm3d = _lazy(BatchNorm3d, "num_features", 1)
LazyInstanceNorm1d = _lazy(InstanceNorm1d, "num_features", 1, "affine", "track_running_stats")
LazyInstanceNorm2d = _lazy(InstanceNorm2d, "num_features", 1, "affine", "track_running_stats")
LazyInstanceNorm3d = _lazy(InstanceNorm3d, "num_features", 1, "affine", "track_running_stats")
