"""Random PyTorch layers on batches, sequences, images and volumes, whose shapes are drawn to suit them."""

from collections.abc import Callable

from torch import Tensor

from .dice import Dice, Shape
from .sources import operand
from .spelling import Op, code, function, letter, pick, profiled
from .torch_compute import like
from .torch_layout import dtype_of


def shape(dice: Dice) -> Shape:
    return tuple(dice.choice((1, 1, 2, 2, 3, 4, 5)) for _ in range(dice.choice((2, 3, 3, 4, 4, 4, 5, 5))))


def _spatial(dice: Dice, x: Tensor) -> int:
    """How many dims follow the channels, in a batch or in a single sample."""
    return max(1, min(3, x.ndim - dice.choice((2, 2, 2, 1))))


def _per_dim(dice: Dice, spatial: int, low: int, high: int) -> int | Shape:
    if dice.chance(0.6):
        return dice.between(low, high)
    return tuple(dice.randint(low, high) for _ in range(spatial))


def _some(dice: Dice, **keywords: object) -> dict[str, object]:
    return {name: value for name, value in keywords.items() if dice.chance(0.4)}


def _vector(dice: Dice, x: Tensor, size: int) -> object:
    return code(like(dice, x, (size + dice.chance(0.01),), mixed=0))


def channel_norm(dice: Dice, x: Tensor) -> Op:
    statistics: list[object] = [_vector(dice, x, x.shape[1]) for _ in range(2)] if dice.chance(0.7) else [None, None]
    affine = [_vector(dice, x, x.shape[1]) if dice.chance(0.6) else None for _ in range(2)]
    if dice.chance(0.2):
        return profiled(function(dice, "F.group_norm", dice.factors(x.shape[1], 2)[0], *affine))
    if dice.chance(0.6):
        return profiled(function(dice, "F.batch_norm", *statistics, *affine, dice.chance(0.7)))
    if statistics[0]:  # these are written to, so they may not overlap
        statistics = [code(f"torch.ones({x.shape[1]}, dtype={x.dtype})")] * 2
    return profiled(function(dice, "F.instance_norm", *statistics, *affine, dice.chance(0.8)))


def transposed_convolution(dice: Dice, x: Tensor) -> Op:
    spatial = _spatial(dice, x)
    channels = x.shape[-spatial - 1]
    groups = dice.factors(channels, 2)[0] if dice.chance(0.3) else 1
    features = dice.randint(1, 3)
    kernel = tuple(dice.randint(1, 4) for _ in range(spatial))
    weight = like(dice, x, (channels + groups * dice.chance(0.02), features, *kernel), mixed=0)
    bias = _vector(dice, x, features * groups) if dice.chance(0.6) else None
    stride = dice.randint(1, 3)
    settings = stride, dice.randint(0, (min(kernel) - 1) // 2), dice.randrange(stride), groups, dice.choice((1, 1, 2))
    op = function(dice, f"F.conv_transpose{spatial}d", code(weight), bias, *settings)
    return op if dtype_of(x) == "float32" else profiled(op)  # oneDNN may clone its result


def pool(dice: Dice, x: Tensor) -> Op:
    spatial = _spatial(dice, x)
    name = dice.choice(("max", "avg", "adaptive_max", "adaptive_avg"))
    keywords = {}
    if "adaptive" not in name:
        keywords = _some(dice, stride=_per_dim(dice, spatial, 1, 2), padding=dice.choice((0, 0, 1)), ceil_mode=True)
    if name == "avg" and spatial > 1:
        keywords |= _some(dice, divisor_override=dice.between(1, 2))
    if "max" in name:
        keywords |= _some(dice, return_indices=True)
    op = profiled(function(dice, f"F.{name}_pool{spatial}d", _per_dim(dice, spatial, 1, 2), **keywords))
    return pick(op, dice.randint(0, 1)) if "return_indices" in keywords else op


def resample(dice: Dice, x: Tensor) -> Op:
    spatial = x.ndim - 2
    if spatial > 1 and dice.chance(0.5):
        sizes = (x.shape[0] + dice.slips(), *(dice.randint(1, 3) for _ in range(spatial)), dice.near(spatial))
        mode = letter(dice.choice(("bilinear", "nearest", "bicubic")))
        return profiled(function(dice, "F.grid_sample", code(like(dice, x, sizes, mixed=0.02)), mode))
    if x.ndim > 3 or spatial and dice.chance(0.5):
        return profiled(function(dice, "F.interpolate", _per_dim(dice, spatial, 1, 2), mode=letter("area")))
    kernel, counts = dice.factors(x.shape[-2], 3)[:2], dice.factors(x.shape[-1], 2)
    sizes = tuple(size + count - 1 + dice.slips() for size, count in zip(kernel, counts, strict=True))
    return profiled(function(dice, "F.fold", sizes, tuple(kernel)))


def pad(dice: Dice, x: Tensor) -> Op:
    amounts = tuple(dice.choice((0, 0, 1)) for _ in range(2 * _spatial(dice, x)))
    return profiled(function(dice, "F.pad", amounts, letter(dice.choice(("reflect", "replicate", "circular")))))


def activation(dice: Dice, x: Tensor) -> Op:
    if dice.chance(0.5):
        return profiled(function(dice, "F.prelu", _vector(dice, x, dice.choice((1, x.shape[1])))))
    if dice.chance(0.5):
        return profiled(function(dice, "F.threshold", 0.5, 1, dice.chance(0.3)))
    return profiled(function(dice, dice.choice(("F.hardshrink", "F.softshrink")), dice.between(0, 1)))


def dropout(dice: Dice, x: Tensor) -> Op:
    settings = dice.choice((0.0, 0.1, 0.5, 1.0)), dice.chance(0.8), dice.chance(0.2)
    return profiled(function(dice, f"F.dropout{dice.randint(1, 3)}d", *settings))


def loss(dice: Dice, x: Tensor) -> Op:
    name = dice.choice(("nll_loss", "cross_entropy"))
    keywords = _some(dice, weight=_vector(dice, x, x.shape[1]), reduction=letter(dice.choice(("none", "none", "sum"))))
    if name == "cross_entropy":
        keywords |= _some(dice, label_smoothing=0.1)
    if name == "cross_entropy" and dice.chance(0.3):
        target = operand(dice, "torch", tuple(x.shape), dtype_of(x))
    else:
        sizes = tuple(size + dice.chance(0.01) for size in (x.shape[0], *x.shape[2:]))
        target = operand(dice, "torch", sizes, "int32" if dice.slips() else "int64").replace("ones", "zeros")
    return profiled(function(dice, f"F.{name}", code(target), **keywords))


def multinomial(dice: Dice, x: Tensor) -> Op:
    op = function(dice, "torch.multinomial", dice.between(1, x.shape[-1]), dice.chance(0.5))
    return profiled(op) if x.ndim == 2 else loss(dice, x)


OPS: tuple[Callable[[Dice, Tensor], Op], ...] = (
    *(pool, transposed_convolution) * 3,
    *(channel_norm, resample, loss) * 2,
    *(pad, activation, dropout, multinomial),
)


def random_op(dice: Dice, x: Tensor) -> Op:
    return dice.choice(OPS)(dice, x)
