"""Random uses of the rarer losses, pools and layers, and of the rarer forms of the common ones."""

import math
from collections.abc import Callable
from dataclasses import replace

from torch import Tensor
from torch.nn import attention  # noqa: F401 (the cases reach it through nn)

from .dice import Dice, Shape
from .sources import operand, source
from .spelling import Op, Word, code, expression, function, letter, module, pick, profiled
from .torch_compute import like
from .torch_layout import dtype_of

ONLY_IN_PYTHON = ("gumbel_softmax", "local_response_norm", "lp_pool")


def first(dice: Dice) -> Op:
    rank = dice.choice((0, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5))
    shape = [dice.choice((1, 1, 2, 2, 3, 4, 5, 6, 12 if rank < 4 else 4)) for _ in range(rank)]
    return source(dice, "torch", tuple(shape), dice.choice(("float32", "float32", "float64")))


def _some(dice: Dice, **keywords: object) -> dict[str, object]:
    return {name: value for name, value in keywords.items() if dice.chance(0.4)}


def _near(dice: Dice, shape: Shape) -> Shape:
    return tuple(size + dice.chance(0.01) for size in shape)


def _floats(dice: Dice, x: Tensor, shape: Shape) -> Word:
    return code(like(dice, x, _near(dice, shape), mixed=0))


def _indices(dice: Dice, shape: Shape, dtype: str = "int64") -> Word:
    return code(operand(dice, "torch", _near(dice, shape), dtype).replace("ones", "zeros"))


def _reduction(dice: Dice) -> Word:
    return letter("all" if dice.chance(0.02) else dice.choice(("none", "none", "none", "mean", "sum")))


def _spatial(dice: Dice, x: Tensor, least: int = 1) -> int:
    return max(least, min(3, x.ndim - dice.choice((2, 2, 1))))


def _per_dim(dice: Dice, spatial: int, low: int, high: int) -> int | Shape:
    return dice.randint(low, high) if dice.chance(0.5) else tuple(dice.randint(low, high) for _ in range(spatial))


def _built(path: str, /, *positional: object, **keywords: object) -> str:
    return module("", *positional, **keywords).python.replace("nn.", path, 1).removesuffix("($)")


def _use(dice: Dice, name: str, layer: str, *inputs: Word, **settings: object) -> Op:
    """A function of F, or the layer that takes the same settings."""
    if not layer or dice.chance(0.7):
        op = profiled(function(dice, f"F.{name}", *inputs, **settings))
        return replace(op, chain=None) if name.startswith(ONLY_IN_PYTHON) else op
    built = _built(f"nn.{layer}", **settings)
    return profiled(expression(f"{built}({', '.join(['$', *(word.python for word in inputs)])})"))


def elementwise_loss(dice: Dice, x: Tensor) -> Op:
    def other() -> Word:
        return _floats(dice, x, tuple(x.shape) if dice.chance(0.8) else dice.shrink(x.shape))

    variance = dice.choice((other(), _floats(dice, x, x.shape[:-1]), code("0.5")))
    name, layer, inputs, settings = dice.choice(
        (
            ("soft_margin_loss", "SoftMarginLoss", [other()], {}),
            ("multilabel_soft_margin_loss", "MultiLabelSoftMarginLoss", [other()], _some(dice, weight=other())),
            (dice.choice(("l1_loss", "mse_loss", "huber_loss")), "", [other()], {"weight": other()}),
            ("hinge_embedding_loss", "HingeEmbeddingLoss", [other()], {}),
            ("margin_ranking_loss", "MarginRankingLoss", [other(), other()], {}),
            ("cosine_embedding_loss", "CosineEmbeddingLoss", [other(), _floats(dice, x, x.shape[:-1])], {}),
            ("triplet_margin_loss", "TripletMarginLoss", [other(), other()], _some(dice, swap=True, p=1)),
            ("triplet_margin_with_distance_loss", "TripletMarginWithDistanceLoss", [other(), other()], {}),
            ("poisson_nll_loss", "PoissonNLLLoss", [other()], _some(dice, log_input=False, full=True)),
            ("gaussian_nll_loss", "GaussianNLLLoss", [other(), variance], _some(dice, full=True)),
        )
    )
    return _use(dice, name, layer, *inputs, reduction=_reduction(dice), **settings)


def class_loss(dice: Dice, x: Tensor) -> Op:
    reduction = _reduction(dice)
    if x.ndim and dice.chance(0.3):
        scores = (3, *dice.choice(((), (), (2,), (2, 3))))
        target = _indices(dice, (*x.shape[:-1], *scores[1:]))
        options = _some(dice, linear_bias=_floats(dice, x, scores))
        weight = _floats(dice, x, (*scores, x.shape[-1]))
        return _use(dice, "linear_cross_entropy", "", weight, target, reduction=reduction, **options)
    if dice.chance(0.5):
        return _use(
            dice, "multilabel_margin_loss", "MultiLabelMarginLoss", _indices(dice, x.shape), reduction=reduction
        )
    target = _indices(dice, x.shape[:-1] if x.ndim > 1 else dice.choice(((), (1,))))
    options = _some(dice, p=dice.between(1, 2), weight=_floats(dice, x, x.shape[-1:]))
    return _use(dice, "multi_margin_loss", "MultiMarginLoss", target, reduction=reduction, **options)


def ctc(dice: Dice, x: Tensor) -> Op:
    batch = tuple(x.shape[1:-1])
    count = math.prod(batch)
    targets = _indices(dice, (count, 2) if dice.chance(0.6) else (count,), dice.choice(("int64", "int32")))
    lengths = [repr((dice.near(1),) * (count + dice.slips())) for _ in range(2)]
    if dice.chance(0.6):
        lengths = [operand(dice, "torch", batch, dice.choice(("int64", "int32"))) for _ in range(2)]
    options = _some(dice, zero_infinity=True, blank=dice.near(0))
    return _use(dice, "ctc_loss", "CTCLoss", targets, *map(code, lengths), reduction=_reduction(dice), **options)


def power_pool(dice: Dice, x: Tensor) -> Op:
    if x.ndim == 4 and dice.chance(0.2):  # a single volume, whose channels may be innermost
        return profiled(expression("F.max_pool3d($.permute(3, 0, 1, 2), 1)"))
    if dice.chance(0.4):
        return _use(dice, "local_response_norm", "LocalResponseNorm", size=dice.randint(1, 3))
    spatial, power = _spatial(dice, x), dice.choice((1, 2, 1.5, code("float('inf')")))
    size = _per_dim(dice, spatial, 1, 2)
    options = _some(dice, stride=1, ceil_mode=True)
    return _use(dice, f"lp_pool{spatial}d", f"LPPool{spatial}d", norm_type=power, kernel_size=size, **options)


def fractional_pool(dice: Dice, x: Tensor) -> Op:
    spatial = _spatial(dice, x, 2)
    sizes = {"output_size": _per_dim(dice, spatial, 1, 2)} if dice.chance(0.6) else {"output_ratio": (0.5,) * spatial}
    name, indices = f"fractional_max_pool{spatial}d", dice.chance(0.3)
    size = dice.choice((1, _per_dim(dice, spatial, 1, 2)))
    op = _use(dice, name, f"FractionalMaxPool{spatial}d", kernel_size=size, return_indices=indices, **sizes)
    return replace(pick(op, dice.randint(0, 1)), profiled=op.chain is not None) if indices else op


def adaptive_pool(dice: Dice, x: Tensor) -> Op:
    spatial, kind = _spatial(dice, x, 2), dice.choice(("Avg", "Max"))
    sizes = tuple(dice.choice((None, None, 1, 2)) for _ in range(spatial))
    return _use(dice, f"adaptive_{kind.lower()}_pool{spatial}d", f"Adaptive{kind}Pool{spatial}d", output_size=sizes)


def unpool(dice: Dice, x: Tensor) -> Op:
    spatial = _spatial(dice, x)
    indices = _indices(dice, x.shape, "int32" if dice.slips() else "int64")
    if dice.chance(0.3):
        sizes = tuple(2 * size + dice.between(-1, 1) for size in x.shape[-spatial:])
        sizes = tuple(max(size, 1) for size in sizes)
        return _use(dice, f"max_unpool{spatial}d", "", indices, kernel_size=2, output_size=sizes)
    options = _some(dice, stride=_per_dim(dice, spatial, 1, 2), padding=1)
    size = _per_dim(dice, spatial, 3, 4)
    return _use(dice, f"max_unpool{spatial}d", f"MaxUnpool{spatial}d", indices, kernel_size=size, **options)


def small(dice: Dice, x: Tensor) -> Op:
    training = _some(dice, training=True, inplace=True)
    if dice.chance(0.2):
        plain = ("selu($)", "celu($, 2)", "hardshrink($)", "threshold($, 1, 2)", "rms_norm($, $.shape[-1:])")
        slope = _floats(dice, x, (1,)).python
        return profiled(
            expression("torch." + dice.choice((*plain, "layer_norm($, $.shape[-1:])", f"prelu($, {slope})")))
        )
    if dice.chance(0.2):  # its result is a copy, which the profiler does not count
        groups = dice.near(dice.factors(x.shape[1], 2)[0]) if x.ndim > 1 else 1
        return replace(_use(dice, "channel_shuffle", "ChannelShuffle", groups=groups), profiled=False)
    uses: list[tuple[str, str, dict[str, object]]] = [
        ("rrelu", "", training | _some(dice, lower=dice.choice((0.1, 0.1, 0.9)))),
        ("alpha_dropout", "", training | _some(dice, p=dice.choice((0.0, 0.2, 1.0)))),
        ("feature_alpha_dropout", "", training | _some(dice, p=dice.choice((0.0, 0.2, 1.0)))),
        ("gumbel_softmax", "", _some(dice, hard=True, dim=dice.dim(x.ndim))),
    ]
    name, layer, settings = dice.choice(uses)
    return _use(dice, name, layer, **settings)


def matrix(dice: Dice, x: Tensor) -> Op:
    if x.ndim == 3:
        spatial = dice.randint(2, 3)
        theta = _floats(dice, x, (2, spatial, spatial + 1))
        size = (dice.near(2), 3, *(dice.choice((1, 2, 9)) for _ in range(spatial)))
        return profiled(expression(f"F.affine_grid({theta.python}, {size}, False)"))
    return _use(dice, "pdist", "", p=dice.between(0, 3))


def bilinear(dice: Dice, x: Tensor) -> Op:
    features, outputs = dice.choice((1, 2, 3, 40)), dice.randint(1, 3)
    other, weight = _floats(dice, x, (*x.shape[:-1], features)), _floats(dice, x, (outputs, x.shape[-1], features))
    return _use(dice, "bilinear", "", other, weight, **_some(dice, bias=_floats(dice, x, (outputs,))))


def bag(dice: Dice, x: Tensor) -> Op:
    shape = tuple(dice.randint(1, 4) for _ in range(dice.randint(1, 2)))
    mode = dice.choice(("sum", "sum", "mean", "max"))
    options = _some(dice, padding_idx=dice.near(0), include_last_offset=True) | {"mode": letter(mode)}
    if len(shape) == 1:
        options["offsets"] = _indices(dice, (dice.randint(2, 3),), dice.choice(("int64", "int64", "int32")))
    if dice.chance(0.5 if mode == "sum" else 0.03):
        options["per_sample_weights"] = _floats(dice, x, shape)
    python = _built("F.embedding_bag", _indices(dice, shape), code("$"), **options)
    return profiled(expression(python))


def resample(dice: Dice, x: Tensor) -> Op:
    spatial = x.ndim - 2
    linear = ("linear", "bilinear", "trilinear")[spatial - 1]
    mode = dice.choice(("nearest", "nearest-exact", linear, linear, "bicubic" if spatial == 2 else linear))
    options = _some(dice, antialias=True) if spatial == 2 and "nearest" not in mode else {}
    sizes = (
        {"size": _per_dim(dice, spatial, *dice.choice(((1, 6), (63, 66) if spatial < 3 else (1, 2))))}
        if dice.chance(0.6)
        else {"scale_factor": dice.choice((1, 2, 1.5))}
    )
    return _use(dice, "interpolate", "", mode=Word(repr(mode), repr(mode)), **sizes, **options)


def crop(dice: Dice, x: Tensor) -> Op:
    spatial = _spatial(dice, x)
    amounts = [dice.choice((0, 1, -1 if size > 2 else 0)) for size in x.shape[::-1][:spatial] for _ in range(2)]
    return _use(dice, "pad", "", pad=tuple(amounts), mode=letter(dice.choice(("reflect", "replicate", "circular"))))


def padded_output(dice: Dice, x: Tensor) -> Op:
    spatial = _spatial(dice, x)
    weight = _floats(dice, x, (x.shape[-spatial - 1], 2, *(dice.randint(1, 4) for _ in range(spatial))))
    options = {"stride": dice.randint(1, 2), "output_padding": dice.near(1) % 4, "dilation": dice.randint(2, 3)}
    op = function(dice, f"F.conv_transpose{spatial}d", weight, **options)
    return op if dtype_of(x) == "float32" else profiled(op)  # oneDNN may clone its result


def empty_batch(dice: Dice, x: Tensor) -> Op:
    spatial, vector = x.ndim - 2, _floats(dice, x, ()).python + f".expand({x.shape[1]})"
    uses = [
        f"{name}_pool{spatial}d($, {dice.randint(1, 2)})" for name in ("max", "avg", "adaptive_max", "adaptive_avg")
    ]
    uses += [f"pad($, {(0, 1) * spatial}, {dice.choice(('reflect', 'replicate', 'circular'))!r})", "interpolate($, 2)"]
    uses += [f"batch_norm($, None, None, {dice.choice((vector, None))}, {dice.choice((vector, None))}, True)"]
    uses += [f"bilinear($, $, torch.ones(2, {x.shape[-1]}, {x.shape[-1]}, dtype={x.dtype}))"]
    uses += ["unfold($, 1)", "interpolate($, 2, mode='area')"] * (spatial == 2)
    return profiled(expression("F." + dice.choice(uses).replace("$", "$[:0]")))


def projected(dice: Dice, x: Tensor) -> Op:
    settings = _some(dice, batch_first=True, bidirectional=True, bias=False) | {"proj_size": dice.between(1, 2)}
    layer = _built("nn.LSTM", x.shape[-1], 3, dice.randint(1, 2), dtype=code(str(x.dtype)), **settings)
    output = dice.choice(("[0]", "[0]", "[1][0]", "[1][1]"))
    return replace(expression(f"{layer}($){output}"), profiled=output == "[0]")


def packed(dice: Dice, x: Tensor) -> Op:
    utils, batch_first, is_sorted = "nn.utils.rnn", dice.chance(0.5), dice.chance(0.5)
    if dice.chance(0.25):
        other = _floats(dice, x, (dice.randint(1, 4), *x.shape[1:])).python
        return profiled(expression(f"{utils}.pad_sequence([$, {other}], {batch_first})"))
    batch, longest = x.shape[:2] if batch_first else x.shape[1::-1]
    lengths = [dice.randint(0 if dice.chance(0.01) else 1, longest) for _ in range(batch)]
    if is_sorted and not dice.slips():
        lengths.sort(reverse=True)
    written = f"torch.tensor({lengths})" if dice.chance(0.5) else lengths
    python = f"{utils}.pack_padded_sequence($, {written}, {batch_first}, {is_sorted})"
    if x.ndim == 3 and dice.chance(0.6):
        settings = _some(dice, bidirectional=True, num_layers=2)
        layer = _built(f"nn.{dice.choice(('RNN', 'GRU', 'LSTM'))}", x.shape[2], 3, dtype=code(str(x.dtype)), **settings)
        if dice.chance(0.3):
            return expression(f"{layer}({python})[1][0]")
        python = f"{layer}({python})[0]"
    if dice.chance(0.3):
        return expression(f"{python}[{dice.choice((0, 0, 1))}]")
    total = dice.choice((None, None, longest))
    return expression(f"{utils}.pad_packed_sequence({python}, {dice.chance(0.5)}, 0.0, {total})[{dice.choice('001')}]")


def derived_weight(dice: Dice, x: Tensor) -> Op:
    layer = f"nn.{dice.choice(('Conv2d', 'ConvTranspose2d'))}({x.shape[-3]}, 2, {dice.randint(1, 2)}, dtype={x.dtype})"
    layer += dice.choice(("", ".to(memory_format=torch.channels_last)"))
    if dice.chance(0.2):
        layer = f"nn.utils.convert_conv2d_weight_memory_format({layer}, torch.channels_last)"
    if dice.chance(0.1):
        return expression(f"nn.utils.parameters_to_vector({layer}.parameters())")
    name = dice.choice(("", "parametrizations.")) + dice.choice(("weight_norm", "spectral_norm"))
    layer = _built(f"nn.utils.{name}", code(layer), **_some(dice, dim=dice.choice((None, 0, 1, 3))))
    if "parametrizations" in name and dice.chance(0.2):
        layer = f"nn.utils.parametrize.remove_parametrizations({layer}, 'weight')"
    return expression(f"{layer}.weight[:]" if dice.chance(0.4) else f"{layer}($)")


def lazy(dice: Dice, x: Tensor) -> Op:
    spatial = max(x.ndim - 2, 1)
    names = ("Linear(3, ", f"Conv{spatial}d(2, 1, ", f"ConvTranspose{spatial}d(2, 2, ", f"BatchNorm{spatial}d(")
    return expression(f"nn.Lazy{dice.choice((*names, f'InstanceNorm{spatial}d(')[: x.ndim + 2])}dtype={x.dtype})($)")


def adaptive_softmax(dice: Dice, x: Tensor) -> Op:
    layer = f"nn.AdaptiveLogSoftmaxWithLoss({x.shape[1]}, 9, [3, {dice.between(4, 8)}], 1.0, dtype={x.dtype})"
    uses = (".log_prob($)", ".predict($)", f"($, {_indices(dice, x.shape[:1]).python})[{dice.randint(0, 1)}]")
    return expression(layer + dice.choice(uses))


def chosen_kernel(dice: Dice, x: Tensor) -> Op:
    names = dice.sample(("MATH", "FLASH_ATTENTION", "EFFICIENT_ATTENTION"), dice.randint(1, 2))
    backends = ", ".join(f"nn.attention.SDPBackend.{name}" for name in names)
    return profiled(expression(f"nn.attention.sdpa_kernel([{backends}])(F.scaled_dot_product_attention)($, $, $)"))


def einops_function(dice: Dice, x: Tensor) -> Op:
    names = [f"d{d}" for d in range(x.ndim)]
    start = dice.randint(0, x.ndim - 1)
    end = dice.randint(start, x.ndim)
    kept = dice.sample([*names, "out"], dice.randint(1, x.ndim + 1))
    halves = [dice.factors(x.shape[start] // 2 or 1, 2), (dice.choice((-1, -1, x.shape[start] - x.shape[start] // 2)),)]
    other = _floats(dice, x, (*x.shape[:start], 2, *x.shape[end:])).python
    weight = _floats(dice, x, (3, x.shape[start])).python
    mixed = " ".join(dice.sample([*names[:start], *names[start + 1 :], "out"], x.ndim))
    mixed = f"({mixed})" if dice.chance(0.3) else mixed
    lengths = f"out=3, {names[start]}={x.shape[start]}"
    uses = (
        f"pack([$, {other}], '{' '.join([*names[:start], '*', *names[end:]])}')[0]",
        f"unpack($, {halves}, '{' '.join([*names[:start], '*', *names[start + 1 :]])}')[{dice.randint(0, 1)}]",
        f"einsum($, {weight}, '{' '.join(names)}, out {names[start]} -> {' '.join(kept)}')",
        f"layers.torch.EinMix('{' '.join(names)} -> {mixed}', '{names[start]} out', 'out', {lengths}).to({x.dtype})($)",
    )
    return Op(None, "einops." + dice.choice(uses), statement="import einops.layers.torch")


def raw_norm(dice: Dice, x: Tensor) -> Op:
    def vector() -> Word | None:
        return _floats(dice, x, x.shape[1:2]) if dice.chance(0.7) else None

    name = dice.choice(("batch_norm", "instance_norm", "group_norm"))
    statistics = [vector(), vector(), dice.chance(0.5), 0.1, 1e-5, False]
    before, after = ([dice.randint(1, 3)], []) if name == "group_norm" else ([], statistics)
    if after and (after[0] is None or after[1] is None):
        after[:2] = None, None
    return replace(profiled(function(dice, f"torch.{name}", *before, vector(), vector(), *after)), chain=None)


def raw_function(dice: Dice, x: Tensor) -> Op:
    counts = [dice.randint(0, 3) for _ in range(dice.randint(1, 3))]
    weight = _floats(dice, x, (dice.randint(1, x.shape[0]), x.shape[-1], 2)).python
    uses = (
        f"torch.constant_pad_nd($, {counts * 2})",
        f"torch.conv_tbc($.contiguous(), {weight}, {_floats(dice, x, (2,)).python}, {counts[0]})",
        f"torch.histogramdd($, {dice.choice((2, counts))})[{dice.choice(('0', '1][0'))}]",
        f"torch.repeat_interleave(torch.tensor({counts}, dtype=torch.{dice.choice(('int32', 'int64'))}))",
        f"$.tensor_split(torch.tensor({dice.choice((counts, counts[0]))}), {dice.randint(-1, 1)})[-1]",
        f"$.resize(*{_near(dice, x.shape[::-1])})",
    )
    return expression(dice.choice(uses))


def long_einsum(dice: Dice, x: Tensor) -> Op:
    own = "abcde"[: x.ndim]
    sizes = {**dict(zip(own, x.shape, strict=True)), "y": dice.randint(1, 3), "z": dice.randint(1, 3)}
    terms = ["".join(dice.sample(list(sizes), dice.randint(0, min(4, len(sizes))))) for _ in range(dice.randint(2, 3))]
    used = sorted(set(own + "".join(terms)))
    output = "".join(dice.sample(used, dice.randint(0, len(used))))
    others = ", ".join(_floats(dice, x, tuple(sizes[name] for name in term)).python for term in terms)
    return profiled(expression(f"torch.einsum('{own},{','.join(terms)}->{output}', $, {others})"))


def other_dtype(dice: Dice, x: Tensor) -> Op:
    spatial, target = x.ndim - 2, operand(dice, "torch", tuple(x.shape), dice.choice(("float16", "float64", "int64")))
    uses = (
        f"F.{dice.choice(('mse', 'l1', 'smooth_l1'))}_loss($, {target}, reduction={_reduction(dice).python})",
        f"F.max_pool{max(spatial, 2)}d($.to(torch.{dice.choice(('uint8', 'int32'))}), 2, padding=1)",
        f"F.avg_pool{spatial}d($.long(), 1)",
        f"F.interpolate($.byte(), {dice.randint(1, 4)}, mode='{dice.choice(('nearest', 'nearest-exact'))}')",
    )
    return expression(dice.choice(uses))


# Each with the ranks that suit it.
OPS: dict[Callable[[Dice, Tensor], Op], range] = {
    elementwise_loss: range(6),
    small: range(6),
    class_loss: range(3),
    ctc: range(2, 4),
    matrix: range(2, 4),
    bag: range(2, 3),
    bilinear: range(1, 5),
    power_pool: range(2, 6),
    unpool: range(2, 6),
    crop: range(2, 6),
    padded_output: range(2, 6),
    fractional_pool: range(3, 6),
    adaptive_pool: range(3, 6),
    resample: range(3, 6),
    empty_batch: range(3, 6),
    projected: range(2, 4),
    packed: range(2, 5),
    derived_weight: range(3, 5),
    lazy: range(2, 6),
    adaptive_softmax: range(2, 3),
    chosen_kernel: range(3, 5),
    einops_function: range(1, 5),
    raw_norm: range(2, 6),
    raw_function: range(1, 4),
    long_einsum: range(5),
    other_dtype: range(3, 6),
}


def random_op(dice: Dice, x: Tensor) -> Op:
    return dice.choice([draw for draw, ranks in OPS.items() if x.ndim in ranks])(dice, x)
