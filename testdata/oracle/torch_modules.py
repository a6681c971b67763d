"""Random uses of the layers and functions that tlayout has in Python, where they are built from other ops."""

from collections.abc import Callable

from torch import Tensor

from .dice import Dice, Shape
from .sources import operand
from .spelling import Op, code, expression, function, letter, profiled
from .torch_compute import like
from .torch_layout import dtype_of


def _some(dice: Dice, **keywords: object) -> dict[str, object]:
    return {name: value for name, value in keywords.items() if dice.chance(0.35)}


def _written(keywords: dict[str, object]) -> str:
    return "".join(f", {name}={value}" for name, value in keywords.items())


def _layer(x: Tensor, name: str, /, *settings: object, **keywords: object) -> str:
    return f"nn.{name}({', '.join(map(repr, settings))}{_written(keywords)}, dtype={x.dtype})"


def _other(dice: Dice, x: Tensor, shape: Shape) -> str:
    return like(dice, x, tuple(size + dice.chance(0.005) for size in shape), mixed=0)


def _output(dice: Dice, python: str, *others: str) -> Op:
    """One of a layer's results. The copies belong to the first."""
    return expression(python + dice.choice(others)) if dice.chance(0.3) else profiled(expression(python + "[0]"))


def _mask(dice: Dice, x: Tensor, shape: Shape) -> str:
    return operand(dice, "torch", shape, dice.choice(("bool", dtype_of(x)))).replace("ones", "zeros")


def _heads(dice: Dice, x: Tensor) -> int:
    """Often an even count, which the fused kernels need."""
    return 2 if x.shape[-1] % 2 == 0 and dice.chance(0.7) else dice.factors(x.shape[-1], 2)[0]


def attention(dice: Dice, x: Tensor) -> Op:
    if x.ndim > 3:
        return loss(dice, x)
    width, heads = x.shape[-1], _heads(dice, x)
    settings = _some(dice, bias=False, dropout=0.1) | {"batch_first": dice.chance(0.7)}
    if dice.chance(0.3):
        settings |= _some(dice, add_bias_kv=True, add_zero_attn=True)
    along = 1 if settings["batch_first"] and x.ndim == 3 else 0
    batch = (x.shape[1 - along],) if x.ndim == 3 else ()
    length = keys = x.shape[along]
    inputs = "$, $, $"
    if dice.chance(0.4):
        keys = dice.randint(1, 4)
        shape = (*x.shape[:along], keys, *x.shape[along + 1 :])
        inputs = f"$, *[{_other(dice, x, shape)}] * 2"
        if dice.chance(0.5):
            settings |= _some(dice, kdim=3)
            key = (*shape[:-1], 3 if "kdim" in settings else width)
            inputs = f"$, {_other(dice, x, key)}, {_other(dice, x, shape)}"
    options = _some(dice, need_weights=False, average_attn_weights=False)
    if dice.chance(0.7):
        per_head = (heads * (batch[0] if batch else 1),) * dice.chance(0.3)
        padding, mask = _mask(dice, x, (*batch, keys)), _mask(dice, x, (*per_head, length, keys))
        options |= _some(dice, key_padding_mask=padding, attn_mask=mask)
        options |= _some(dice, is_causal=True) if "attn_mask" in options else {}
    python = f"{_layer(x, 'MultiheadAttention', width, heads, **settings)}{_mode(dice)}({inputs}{_written(options)})"
    if settings.keys() & {"add_bias_kv", "add_zero_attn"}:  # these copy by cat, which the profiler's count leaves out
        return expression(python + "[0]")
    return _output(dice, python, "[0]" if "need_weights" in options else "[1]")


def _mode(dice: Dice) -> str:
    return dice.choice(("", ".eval()", ".eval().requires_grad_(False)", ".eval().requires_grad_(False)"))


def transformer(dice: Dice, x: Tensor) -> Op:
    if x.ndim > 3:
        return distance(dice, x)
    settings = _some(dice, norm_first=True, bias=False, activation="'gelu'") | {"batch_first": dice.chance(0.7)}
    sizes = x.shape[-1], _heads(dice, x), 3
    along = 1 if settings["batch_first"] and x.ndim == 3 else 0
    mask = _mask(dice, x, (x.shape[along],) * 2)
    if dice.chance(0.6):
        padding = _mask(dice, x, (*x.shape[1 - along : 2 - along][: x.ndim - 2], x.shape[along]))
        masks = _written(_some(dice, src_mask=mask, src_key_padding_mask=padding))
        return profiled(
            expression(f"{_layer(x, 'TransformerEncoderLayer', *sizes, **settings)}{_mode(dice)}(${masks})")
        )
    inputs = f"$, {_other(dice, x, x.shape)}{_written(_some(dice, tgt_mask=mask))}"
    return profiled(expression(f"{_layer(x, 'TransformerDecoderLayer', *sizes, **settings)}{_mode(dice)}({inputs})"))


def recurrent(dice: Dice, x: Tensor) -> Op:
    if x.ndim > 3:
        return convolution(dice, x)
    name, hidden, layers = dice.choice(("RNN", "GRU", "LSTM")), dice.randint(1, 3), dice.randint(1, 2)
    cell = x.ndim == 2 and dice.chance(0.6)
    settings = _some(dice, bias=False) if cell else _some(dice, bias=False, batch_first=True, bidirectional=True)
    batch = (x.shape["batch_first" not in settings],) if x.ndim == 3 else ()
    shape = (x.shape[0], hidden) if cell else (layers * (1 + ("bidirectional" in settings)), *batch, hidden)
    state = f"({_other(dice, x, shape)}, {_other(dice, x, shape)})" if name == "LSTM" else _other(dice, x, shape)
    inputs = f"($, {state})" if dice.chance(0.6) else "($)"
    # While training, autograd clones what a GRU overwrites, whatever the layouts are.
    mode = ".requires_grad_(False)" if name == "GRU" else _mode(dice)
    if not cell:
        python = _layer(x, name, x.shape[-1] + dice.slips(), hidden, layers, **settings) + mode + inputs
        return _output(dice, python, *(("[1][0]", "[1][1]") if name == "LSTM" else ("[1]",)))
    python = _layer(x, name + "Cell", x.shape[-1] + dice.slips(), hidden, **settings) + mode + inputs
    return _output(dice, python, "[1]") if name == "LSTM" else profiled(expression(python))


def loss(dice: Dice, x: Tensor) -> Op:
    name = dice.choice(("l1_loss", "mse_loss", "smooth_l1_loss", "huber_loss", "kl_div", "binary_cross_entropy"))
    keywords = _some(dice, log_target=True) if name == "kl_div" else {}
    shape = tuple(x.shape) if dice.chance(0.8) else dice.shrink(x.shape)
    if name == "binary_cross_entropy":  # it checks that its input is a probability, so that must have values
        keywords = _some(dice, weight=code(like(dice, x, (x.shape[-1],), mixed=0)))
        if dice.chance(0.4):
            return profiled(
                expression(f"F.{name}({_other(dice, x, shape)}, {_other(dice, x, shape)}, reduction='none')")
            )
        name += "_with_logits"
        keywords |= _some(dice, pos_weight=code(like(dice, x, (x.shape[-1],), mixed=0)))
    reduction = letter(dice.choice(("none", "none", "none", "mean", "sum")))
    return profiled(function(dice, f"F.{name}", code(_other(dice, x, shape)), reduction=reduction, **keywords))


def distance(dice: Dice, x: Tensor) -> Op:
    other = code(_other(dice, x, dice.shrink(x.shape)))
    if dice.chance(0.6):
        return profiled(function(dice, "F.cosine_similarity", other, dice.dim(x.ndim)))
    return profiled(function(dice, "F.pairwise_distance", other, keepdim=dice.chance(0.5)))


def convolution(dice: Dice, x: Tensor) -> Op:
    spatial = max(1, min(3, x.ndim - dice.choice((2, 2, 1))))
    channels = x.shape[-spatial - 1]
    if dice.chance(0.3):
        settings = _some(dice, affine=True, track_running_stats=True)
        return profiled(expression(f"{_layer(x, f'InstanceNorm{spatial}d', channels, **settings)}{_mode(dice)}($)"))
    mode = dice.choice(("reflect", "replicate", "circular"))
    padding = dice.choice((0, 1, "'same'"))
    layer = _layer(x, f"Conv{spatial}d", channels, 2, dice.randint(1, 2), padding=padding, padding_mode=repr(mode))
    if dice.chance(0.3):
        layer = f"nn.utils.{dice.choice(('weight_norm', 'spectral_norm'))}({layer})"
        return expression(f"{layer}($)")
    if spatial > 1 and dice.chance(0.3):
        return expression(f"{layer}.to(memory_format=torch.channels_last{'_3d' * (spatial == 3)})($)")
    return expression(f"{layer}($)")


def small(dice: Dice, x: Tensor) -> Op:
    uses = ["F.softsign($)", "F.tanhshrink($)", f"F.softmin($, {dice.dim(x.ndim)})", "torch.normal($, 1.0)"]
    uses.append(f"torch.normal($, {_other(dice, x, dice.shrink(x.shape) or (1,))})")
    if x.ndim == 2:
        uses += [f"$.mv({_other(dice, x, x.shape[1:])})", f"$.diag({dice.randint(-1, 1)})", "$[0].diag(1)"] * 2
    return profiled(expression(dice.choice(uses)))


OPS: tuple[Callable[[Dice, Tensor], Op], ...] = (
    *(attention, transformer, recurrent) * 3,
    *(loss, convolution, small),
)


def random_op(dice: Dice, x: Tensor) -> Op:
    return dice.choice(OPS)(dice, x)
