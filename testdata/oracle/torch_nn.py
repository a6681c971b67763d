"""Random PyTorch layers and matrix products, on floating tensors."""

import re
from collections.abc import Callable
from dataclasses import replace

from torch import Tensor

from .dice import Dice, Shape
from .indexing import index_tensor
from .sources import operand
from .spelling import Op, call, code, expression, function, letter, module, profiled, torch_word
from .torch_compute import broadcastable, like
from .torch_layout import dtype_of

ACTIVATIONS = "relu relu6 gelu silu mish elu selu celu leaky_relu softplus hardtanh hardswish hardsigmoid logsigmoid"
ACTIVATION_MODULES = (
    "ReLU ReLU6 GELU SiLU Mish ELU LeakyReLU Softplus Hardswish Hardsigmoid Sigmoid Tanh Identity Flatten"
)


def _parameter(dice: Dice, x: Tensor, shape: Shape) -> str:
    shape = tuple(size + dice.chance(0.01) for size in shape)
    python = like(dice, x, shape, mixed=0.02 if x.numel() and 0 not in shape else 0)  # empty products skip some checks
    return _requiring_grad(python) if dice.chance(0.25) and ("dtype" not in python or "float" in python) else python


def _requiring_grad(python: str) -> str:
    return re.sub(r"^torch\.ones\((\(.*?\)|\d+)", r"\g<0>, requires_grad=True", python)


def _optional(dice: Dice, x: Tensor, shape: Shape) -> object:
    return code(_parameter(dice, x, shape)) if dice.chance(0.6) else None


def _module(x: Tensor, name: str, /, *positional: object, **keywords: object) -> Op:
    """A module with parameters, of the tensor's dtype."""
    if dtype_of(x) != "float32":
        keywords["dtype"] = x.dtype
    return module(name, *positional, **keywords)


def _last(x: Tensor, position: int = 1) -> int:
    return x.shape[-position] if x.ndim >= position else 1


def _columns(dice: Dice) -> int:
    """Sometimes large, since small products do without BLAS."""
    return 64 if dice.chance(0.2) else dice.size()


def activation(dice: Dice, x: Tensor) -> Op:
    if dice.chance(0.25):
        return module(dice.choice(ACTIVATION_MODULES.split()))
    if dice.chance(0.1):
        return call(dice, "F.glu", required=0, dim=dice.dim(x.ndim))
    name = dice.choice(ACTIVATIONS.split())
    if name in ("relu", "silu", "leaky_relu", "hardswish") and dice.chance(0.3):
        return expression(f"F.{name}($, inplace=True)")
    return profiled(function(dice, f"F.{name}"))


def softmax(dice: Dice, x: Tensor) -> Op:
    name = dice.choice(("softmax", "softmax", "log_softmax"))
    if dice.chance(0.1):
        return profiled(module("Softmax", dim=dice.dim(x.ndim)))
    if dice.chance(0.2):
        dtype = torch_word(dice.choice(("float32", "float64", "bfloat16")))
        return profiled(function(dice, f"F.{name}", dim=dice.dim(x.ndim), dtype=dtype))
    return profiled(call(dice, dice.choice((f"torch|{name}", f"F.{name}")), dim=dice.dim(x.ndim)))


def dropout(dice: Dice, x: Tensor) -> Op:
    probability = 1.5 if dice.slips() else dice.choice((0.0, 0.1, 0.1, 0.5, 1.0))
    if dice.chance(0.25):
        return module("Dropout", probability)
    return call(dice, "F.dropout", required=0, p=probability, training=dice.chance(0.6), inplace=dice.chance(0.2))


def layer_norm(dice: Dice, x: Tensor) -> Op:
    shape = tuple(size + dice.chance(0.02) for size in x.shape[-dice.choice((1, 1, 2)) :])
    if dice.chance(0.25):
        if dice.chance(0.3):
            return profiled(_module(x, "RMSNorm", shape))
        return profiled(call(dice, "F.rms_norm", required=1, normalized_shape=shape, weight=_optional(dice, x, shape)))
    if dice.chance(0.25):
        return profiled(_module(x, "LayerNorm", shape[0] if len(shape) == 1 else shape))
    weight, bias = _optional(dice, x, shape), _optional(dice, x, shape)
    return profiled(call(dice, "F.layer_norm", required=1, normalized_shape=shape, weight=weight, bias=bias))


def channel_norm(dice: Dice, x: Tensor) -> Op:
    if x.ndim < 2 or x.numel() == 0 or dice.chance(0.25):
        return function(dice, "F.normalize", dim=dice.dim(x.ndim))
    channels = x.shape[1]
    groups = dice.factors(channels, 2)[0] + dice.slips()
    if dice.chance(0.4):
        return _module(x, f"BatchNorm{dice.choice((1, 2)) if dice.slips() else max(1, min(3, x.ndim - 2))}d", channels)
    if dice.chance(0.5):
        return profiled(_module(x, "GroupNorm", groups, channels))
    return profiled(call(dice, "F.group_norm", num_groups=groups))


def matmul(dice: Dice, x: Tensor) -> Op:
    batch = () if dice.chance(0.35) else broadcastable(dice, x.shape[:-2])
    vector = dice.chance(0.1)
    if dice.chance(0.3):
        inner = _last(x, min(2, max(1, x.ndim)))
        return profiled(expression(f"{_parameter(dice, x, (inner,) if vector else (*batch, dice.size(), inner))} @ $"))
    other = _parameter(dice, x, (_last(x),) if vector else (*batch, _last(x), _columns(dice)))
    return profiled(expression(f"$ @ {other}") if dice.chance(0.6) else call(dice, "torch|matmul", other=code(other)))


def computed_weight(dice: Dice, x: Tensor) -> Op:
    """A product whose small operand requires grad, or not, through the ops that made it."""
    weight = _requiring_grad(like(dice, x, (_last(x), _last(x)), mixed=0))
    forms = ("w.T", "w.clone()", "w.detach()", "(w * 2)", "w.detach().add_(w)", "torch.ones_like(w)", "w.T.add_(1)")
    return replace(expression("$ @ w"), statement=f"w = {weight}; w = {dice.choice(forms)}", profiled=True)


def fixed_rank_product(dice: Dice, x: Tensor) -> Op:
    if x.ndim == 1:
        return call(dice, "torch|outer", vec2=code(like(dice, x, dice.shape(1))))
    columns = _columns(dice)
    other = _parameter(dice, x, (*x.shape[:-2], _last(x), columns))
    if dice.chance(0.25):
        added = _parameter(dice, x, dice.shrink((*x.shape[:-1], columns)))
        return profiled(expression(f"torch.{'addmm' if x.ndim == 2 else 'baddbmm'}({added}, $, {other})"))
    return profiled(call(dice, "torch|mm" if x.ndim == 2 else "torch|bmm", mat2=code(other)))


def linear(dice: Dice, x: Tensor) -> Op:
    features = _columns(dice)
    if dice.chance(0.4):
        return profiled(_module(x, "Linear", _last(x) + dice.slips(), features, bias=dice.chance(0.6)))
    weight = code(_parameter(dice, x, (features, _last(x))))
    return profiled(call(dice, "F.linear", required=1, weight=weight, bias=_optional(dice, x, (features,))))


def einsum(dice: Dice, x: Tensor) -> Op:
    own = list("abcdefgh"[: x.ndim])
    sizes = {**dict(zip(own, x.shape, strict=True)), "y": dice.size(), "z": dice.size()}
    other = [name for name in sizes if dice.chance(0.6)] if dice.chance(0.85) else None
    if other:
        dice.shuffle(other)
    output = [name for name in dict.fromkeys(own + (other or [])) if dice.chance(0.7)]
    if dice.chance(0.5):
        dice.shuffle(output)
    terms = ["".join(term) for term in (own, other) if term is not None]
    equation = ",".join(terms) + ("" if dice.chance(0.1) else f"->{''.join(output)}")
    if equation.count("ab") == len(terms) + 1 and dice.chance(0.7):
        equation = equation.replace("ab", "...")
    second = "" if other is None else ", " + like(dice, x, tuple(sizes[name] for name in other), mixed=0)
    return profiled(expression(f"torch.einsum({equation!r}, ${second})"))


def attention(dice: Dice, x: Tensor) -> Op:
    if x.ndim < 2 or x.numel() == 0:
        return softmax(dice, x)
    length = dice.randint(1, 5)
    batch = tuple(max(1, size) for size in dice.shrink(x.shape[:-2])) if dice.chance(0.1) else tuple(x.shape[:-2])
    keywords: dict[str, object] = {}
    if x.ndim == 4 and dice.chance(0.15):
        batch = (x.shape[0], dice.factors(x.shape[1], 2)[0])
        keywords["enable_gqa"] = True
    if dice.chance(0.25):
        keywords["is_causal"] = True
    elif dice.chance(0.3):
        shape = dice.shrink((*x.shape[:-1], length))
        mask = operand(dice, "torch", shape, dice.choice(("bool", dtype_of(x))))
        keywords["attn_mask"] = code(_requiring_grad(mask) if dice.chance(0.1) and "bool" not in mask else mask)
    if dice.chance(0.1):
        keywords["dropout_p"] = 0.1
    # The fused kernel does not check that the key and the value have one length, and would read past the end.
    key = like(dice, x, (*batch, length, _last(x) + dice.slips()), mixed=0.02)
    value = like(dice, x, (*batch, length, dice.randint(1, 4) if dice.chance(0.1) else _last(x)), mixed=0.02)
    return profiled(function(dice, "F.scaled_dot_product_attention", code(key), code(value), **keywords))


def convolution(dice: Dice, x: Tensor) -> Op:
    spatial = max(1, min(3, x.ndim - dice.choice((2, 2, 2, 1))))
    channels = _last(x, spatial + 1)
    if x.numel() == 0:
        return activation(dice, x)
    groups = dice.factors(channels, 2)[0] if dice.chance(0.25) else 1
    features = groups * dice.randint(1, 3)
    kernel = tuple(dice.randint(1, min(4, _last(x, spatial - dim) + dice.slips())) for dim in range(spatial))
    keywords: dict[str, object] = {"groups": groups} if groups > 1 else {}
    # oneDNN can crash on a window that covers nothing but padding, so padding is small and never dilated over.
    spacing = ("dilation", 2) if dice.chance(0.25) else ("padding", dice.randint(0, min(kernel) - 1))
    for name, value in (("stride", dice.randint(1, 2)), spacing):
        if dice.chance(0.5):
            keywords[name] = value if dice.chance(0.7) else (value,) * spatial
    if worded := dice.chance(0.1):
        keywords["padding"] = letter(dice.choice(("same", "valid")))
    if dice.chance(0.4):
        op = _module(x, f"Conv{spatial}d", channels + dice.slips(), features, kernel, **keywords)
    else:
        # Only some kernels object to a bias of another dtype than the weight, so with a bias the dtypes agree.
        bias = code(like(dice, x, (features + dice.slips(),), mixed=0)) if dice.chance(0.6) else None
        shape = (features, channels // groups, *kernel)
        weight = like(dice, x, shape, mixed=0) if bias else _parameter(dice, x, shape)
        op = function(dice, f"F.conv{spatial}d", code(weight), bias, **keywords)
    # Uneven padding copies without a clone, and oneDNN may clone the result of a grouped 3-D convolution.
    return op if worded or (spatial == 3 and groups > 1) else profiled(op)


def patches(dice: Dice, x: Tensor) -> Op:
    if x.numel() == 0 or (x.ndim not in (3, 4) and not dice.slips()):
        return activation(dice, x)
    sizes = {"kernel_size": (1, 2), "dilation": (1, 2), "padding": (0, 1), "stride": (1, 2)}
    settings = {
        name: (dice.between(*span), dice.between(*span)) if dice.chance(0.3) else dice.between(*span)
        for name, span in sizes.items()
    }
    op = call(dice, "F.unfold", required=1, **settings)
    return replace(op, chain=None, profiled=True)  # in a chain, unfold is the method


def pixel_shuffle(dice: Dice, x: Tensor) -> Op:
    factor = dice.between(1, 2)
    if x.numel() == 0 or dice.chance(0.5):
        name, layer = "pixel_shuffle", "PixelShuffle"
        factor = factor if _last(x, 3) % 4 == 0 or dice.slips() else 1
    else:
        name, layer = "pixel_unshuffle", "PixelUnshuffle"
        factor = factor if _last(x) % 2 == _last(x, 2) % 2 == 0 or dice.slips() else 1
    return module(layer, factor) if dice.chance(0.2) else function(dice, f"F.{name}", factor)


def resample(dice: Dice, x: Tensor) -> Op:
    if x.ndim not in (3, 4) or x.numel() == 0:
        return pixel_shuffle(dice, x)
    roll = dice.random()
    if roll < 0.25:
        return function(dice, "F.adaptive_avg_pool2d", dice.choice((1, (1, 1), 2, (2, 3))))
    if roll < 0.65:
        keywords = {"stride": dice.randint(1, 2), "padding": dice.randint(0, 1), "ceil_mode": True}
        chosen = {name: value for name, value in keywords.items() if dice.chance(0.4)}
        if dice.chance(0.3):
            return profiled(module(dice.choice(("MaxPool2d", "AvgPool2d")), dice.randint(1, 3), **chosen))
        return profiled(function(dice, dice.choice(("F.max_pool2d", "F.avg_pool2d")), dice.randint(1, 3), **chosen))
    mode = letter(dice.choice(("nearest", "bilinear", "bicubic") if x.ndim == 4 else ("nearest", "linear")))
    if dice.chance(0.5):
        return profiled(function(dice, "F.interpolate", scale_factor=dice.choice((2, 2.0, 1.5, 0.5)), mode=mode))
    return profiled(function(dice, "F.interpolate", size=tuple(dice.randint(1, 5) for _ in x.shape[2:]), mode=mode))


def embedding(dice: Dice, x: Tensor) -> Op:
    indices = index_tensor(dice, dice.shape(dice.randint(0, 3)), "torch")
    if x.ndim == 2 and x.shape[0]:
        return profiled(expression(f"F.embedding({indices}, $)"))
    if dice.chance(0.5):
        return profiled(expression(f"F.one_hot({indices}, {dice.randint(0, 4)})"))
    return profiled(expression(f"nn.Embedding(3, {dice.size()}, max_norm={dice.choice((None, 1.0))})({indices})"))


def pool_sequence(dice: Dice, x: Tensor) -> Op:
    if x.numel() == 0 or not x.is_floating_point() or (x.ndim not in (2, 3) and not dice.slips()):
        return activation(dice, x)
    if dice.chance(0.3):
        op = function(dice, "F.adaptive_avg_pool1d", dice.randint(1, 3))
        return profiled(op) if x.element_size() > 2 else op  # a 16-bit mean converts its result too
    name = dice.choice(("F.max_pool1d", "F.avg_pool1d"))
    window = (dice.randint(1, 3), dice.randint(1, 2), dice.choice((0, 0, 1)))
    return profiled(function(dice, name, *window, ceil_mode=dice.chance(0.3)))


OPS: tuple[Callable[[Dice, Tensor], Op], ...] = (
    *(matmul,) * 4,
    *(linear, attention, convolution, layer_norm, einsum) * 2,
    *(activation, softmax, dropout, channel_norm, fixed_rank_product, pixel_shuffle, resample, embedding),
    *(computed_weight, pool_sequence, patches),
)
PRODUCTS = (matmul, computed_weight, fixed_rank_product, linear, einsum, attention, convolution)


def random_op(dice: Dice, x: Tensor) -> Op:
    make = dice.choice(OPS)
    if x.element_size() > 2:
        return make(dice, x)
    # Which kernel multiplies 16-bit floats depends on the CPU's instructions.
    if make is convolution:
        return activation(dice, x)
    op = make(dice, x)
    return replace(op, profiled=op.profiled and make not in PRODUCTS)
