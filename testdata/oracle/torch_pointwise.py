"""Random calls of PyTorch's rarer elementwise ops, its random ops and constructors, and of out= in both frameworks."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from .dice import Dice
from .sources import arithmetic_dtype, operand, source
from .spelling import Op, code, expression, function, method, pick, profiled, torch_word
from .torch_compute import broadcastable, like, scalar
from .torch_layout import dtype_of

UNARY = (
    "arcsin arccos arctan arcsinh arccosh arctanh sinc lgamma digamma i0 logit deg2rad rad2deg sgn fix angle signbit "
    "isposinf isneginf isreal positive conj_physical resolve_conj resolve_neg abs erf erfinv exp relu nan_to_num"
)
OF_TENSORS = "hypot nextafter igamma igammac gcd lcm heaviside ldexp isclose fmax fmin logaddexp logaddexp2 arctan2"
OF_OPERANDS = "copysign xlogy float_power rsub not_equal"
SPECIAL_PAIRS = ("zeta", "xlogy", "xlog1py", *(name for name in torch.special.__all__ if "polynomial" in name))
SPECIAL_OTHERS = ("gammainc", "gammaincc", "polygamma", "multigammaln", "softmax", "log_softmax", "logsumexp")
SPECIAL_UNARY = tuple(name for name in torch.special.__all__ if name not in SPECIAL_PAIRS + SPECIAL_OTHERS)
FILLS = {
    **{"normal_": (0, 1), "uniform_": (0, 1), "bernoulli_": (0.5,), "exponential_": (2,), "log_normal_": (0, 1)},
    **{"cauchy_": (0, 1), "geometric_": (0.5,), "random_": (0, 2)},
}
WINDOWS = {
    **dict.fromkeys(("hann", "hamming", "bartlett", "blackman", "cosine", "nuttall"), ""),
    **{"exponential": "tau", "gaussian": "std", "kaiser": "beta", "general_hamming": "alpha"},
}
# Ops with out=, by the arguments that follow the input. Y is a tensor that broadcasts with it.
LOOPS_WITH_OUT = {
    "": "exp sin sigmoid tanh sqrt reciprocal erf lgamma i0 sinc neg sign sgn floor ceil trunc round frac bitwise_not "
    "logical_not signbit isposinf special.expit special.entr special.ndtri",
    "Y": "add sub mul div floor_divide remainder fmod atan2 eq ne lt ge maximum fmin logical_and bitwise_or copysign "
    "xlogy hypot gcd logaddexp nextafter special.zeta bitwise_left_shift",
    "2": "add sub mul div remainder eq lt copysign",
    "Y, Y": "addcmul addcdiv",
}
OTHERS_WITH_OUT = {
    "": "abs angle nan_to_num square deg2rad logit special.ndtr",
    "0": "sum mean prod amax argmax any logsumexp cumsum cumprod softmax log_softmax clamp_min",
    "2": "pow float_power mvlgamma clamp",
    "$.mT": "mm bmm",
    "-1": "sort max min",
    "$, 0.5": "lerp",
}


def first(dice: Dice) -> Op:
    op = source(dice, "torch", dice.shape(), arithmetic_dtype(dice, "torch"))
    # The random ops check their input's values.
    return replace(op, python=f"{op.python}.fill_(1)") if op.python.startswith("torch.empty") else op


def _tensor(dice: Dice, x: Tensor, mixed: float = 0.3) -> object:
    return code(like(dice, x, broadcastable(dice, x.shape), mixed))


def _operand(dice: Dice, x: Tensor) -> object:
    return scalar(dice) if dice.chance(0.35) else _tensor(dice, x)


def _any_form(dice: Dice, name: str, /, *positional: object, **keywords: object) -> Op:
    """The op as a function or a method, in place or not, in whichever of those it exists."""
    forms = [(owner, full) for owner in (torch, Tensor) for full in (name, name, f"{name}_") if hasattr(owner, full)]
    owner, full = dice.choice(forms)
    spell, path = (function, f"torch.{full}") if owner is torch else (method, full)
    op = spell(dice, path, *positional, **keywords)
    return op if full.endswith("_") else profiled(op)


def _python_only(op: Op) -> Op:
    return replace(op, chain=None)


def _dtype(dice: Dice, *dtypes: str) -> str:
    return f", dtype=torch.{dice.choice(dtypes)}" if dice.chance(0.5) else ""


def unary(dice: Dice, x: Tensor) -> Op:
    return _any_form(dice, dice.choice(UNARY.split()))


def binary(dice: Dice, x: Tensor) -> Op:
    if dice.chance(0.65):
        return _any_form(dice, dice.choice(OF_TENSORS.split()), _tensor(dice, x))
    name = dice.choice(OF_OPERANDS.split())
    op = _any_form(dice, name, _operand(dice, x))
    return replace(op, profiled=False) if name == "float_power" else op  # x ** 1 copies x into its output


def with_settings(dice: Dice, x: Tensor) -> Op:
    n = dice.between(1, 3)
    return dice.choice(
        (
            _any_form(dice, "round", decimals=dice.randint(-1, 2)),
            _any_form(dice, "logit", 0.1),
            _any_form(dice, "mvlgamma", n),
            _any_form(dice, "fill", dice.choice((0, 1.5, 300))),
            _any_form(dice, "lerp", _tensor(dice, x, 0.1), 0.5 if dice.chance(0.4) else _tensor(dice, x, 0.1)),
            _any_form(dice, "addcdiv", _tensor(dice, x), _tensor(dice, x), value=2),
            _any_form(dice, "isclose", _tensor(dice, x, 0), rtol=0.0, atol=dice.choice((0.0, 0.1))),
            profiled(method(dice, dice.choice(("polygamma", "polygamma_")), n - 1)),
            profiled(expression(f"{dice.choice(('torch', 'torch.special'))}.polygamma({n - 1}, $)")),
            pick(method(dice, "frexp"), dice.randrange(2)),
            method(dice, dice.choice(("add", "add_", "sub")), 2, _tensor(dice, x)),
            method(dice, dice.choice(("addcmul", "addcdiv_")), 2, _tensor(dice, x), _tensor(dice, x)),
        )
    )


def special(dice: Dice, x: Tensor) -> Op:
    roll = dice.random()
    if roll < 0.5:
        op = function(dice, f"torch.special.{dice.choice(SPECIAL_UNARY)}")
    elif roll < 0.8:
        op = function(dice, f"torch.special.{dice.choice(SPECIAL_PAIRS)}", _operand(dice, x))
    elif roll < 0.9:
        op = function(dice, f"torch.special.{dice.choice(SPECIAL_OTHERS[:2])}", _tensor(dice, x))
    else:
        return _python_only(function(dice, f"torch.special.{dice.choice(SPECIAL_OTHERS[3:])}", dice.randint(0, 1)))
    return profiled(_python_only(op))  # in a chain, some of these names mean torch's own function


def random_values(dice: Dice, x: Tensor) -> Op:
    name, settings = dice.choice(list(FILLS.items()))
    if dice.slips():
        settings = (*settings[:-1], -1)
    choices = [
        *[method(dice, name, *settings)] * 4,
        method(dice, "bernoulli_", code(operand(dice, "torch", dice.shrink(x.shape), "float32"))),
        function(dice, "torch.bernoulli", *dice.choice(((), (0.5,)))),
        function(dice, "torch.poisson"),
        function(dice, "torch.randint_like", *dice.choice(((2,), (0, 2), (1, 1)))),
    ]
    if x.is_floating_point():
        std = like(dice, x, broadcastable(dice, x.shape), 0)
        arguments = dice.choice(("$", "$, 2.0", f"$, {std}", f"0.5, {std}", f"0, 1, {dice.shape()}"))
        choices += [profiled(expression(f"torch.normal({arguments})"))] * 2
    return dice.choice(choices)


def constructor(dice: Dice, x: Tensor) -> Op:
    shape, length = dice.shape(), dice.between(0, 5)
    floats = _dtype(dice, "float64", "float16", "bfloat16", "int64")
    bound = dice.choice(("0", "0.5", "torch.ones(())", "torch.tensor(2)", "torch.ones(1)"))
    window, setting = dice.choice(list(WINDOWS.items()))
    setting = setting and f", {setting}={dice.between(1, 2)}"
    spectral = dice.choice(("hann", "hamming", "bartlett", "blackman", "kaiser"))
    order = tuple(dice.sample(range(len(shape)), len(shape))) if not dice.slips() else dice.permutation(len(shape))
    calls = (
        f"{dice.choice(('linspace', 'logspace'))}({bound}, 1, {length}{_dtype(dice, 'float64', 'int32', 'bool')})",
        f"scalar_tensor({dice.choice((1, 2.5, True, 300))}{_dtype(dice, 'int8', 'float16', 'bool')})",
        f"tri{dice.choice('lu')}_indices({length}, {dice.size()}, {dice.randint(-6, 6)}{_dtype(dice, 'int32')})",
        f"{spectral}_window({length}, {dice.chance(0.5)}{floats})",
        f"signal.windows.{window}({length}, sym={dice.chance(0.5)}{setting}{floats})",
        f"range({dice.choice((0, 0.5, 2))}, {length}, {dice.choice((1, 2, 0.5, -1))}{_dtype(dice, 'float64')})",
        f"empty_permuted({shape}, {order}{floats})",
    )
    if dice.chance(0.15):
        return method(dice, "new_empty_strided", shape, dice.strides(shape))
    return expression(f"torch.{dice.choice(calls)}")


def storage(dice: Dice, x: Tensor) -> Op:
    shape = tuple(x.shape) if dice.chance(0.2) else dice.shape()
    other = like(dice, x, shape, 0)
    formats = ("contiguous_format", "channels_last", "preserve_format")
    option = f", memory_format=torch.{dice.choice(formats)}" if dice.chance(0.3) else ""
    flags = (dice.chance(0.5), dice.chance(0.5))
    return dice.choice(
        (
            # A storage that grows is the same object in PyTorch, and so would count as shared with the source.
            Op(None, "y", statement=f"y = $.clone(); y.resize_({shape}{option})"),
            Op(None, "y", statement=f"y = $.clone(); y.resize_as_({other}{option})"),
            method(dice, "resize_", (min(x.numel(), 1), 1)),
            Op(None, "y", statement=f"y = {other}; y.set_({dice.choice(('$', '$', ''))})"),
            expression("torch.empty($.dim_order()[:4])"),
            expression("torch.from_dlpack($).detach().clone()"),
            method(dice, "to", code(like(dice, x, shape)), *flags),
            method(dice, "to", torch_word("float64"), *flags),
        )
    )


def _call_from(dice: Dice, x: Tensor, table: dict[str, str]) -> str:
    """A call without its closing parenthesis."""
    arguments, name = dice.choice([(arguments, name) for arguments, names in table.items() for name in names.split()])
    while "Y" in arguments:
        arguments = arguments.replace("Y", like(dice, x, broadcastable(dice, x.shape), 0.15), 1)
    return f"torch.{name}({', '.join(filter(None, ('$', arguments)))}"


def _without_out(call: str, x: Tensor) -> Any:
    """The result of a call, or None if it is rejected."""
    try:
        return eval(call.replace("$", "x") + ")", {"torch": torch, "x": x})
    except (RuntimeError, IndexError):
        return None


def loop_into_out(dice: Dice, x: Tensor) -> Op:
    call = _call_from(dice, x, LOOPS_WITH_OUT)
    if _without_out(call, x) is None:  # of two mistakes, either may be reported
        return expression(f"{call})")
    out = dice.choice((like(dice, x, x.shape), like(dice, x, x.shape), like(dice, x, (0,)), "$"))
    if dice.chance(0.15):
        out = f"{like(dice, x, dice.shape())}.clone()"
    if ".as_strided" in out:  # its base would have to follow it into a larger storage
        out = out.replace("torch.ones(", "torch.ones(32768 + ", 1)
    return Op(None, "y", statement=f"y = {out}; {call}, out=y)")


def _fitting_out(dice: Dice, result: Tensor) -> str:
    """A packed out of the result's dtype, which needs resizing only if the result is row-major."""
    dtype = f"dtype=torch.{dtype_of(result)}"
    if result.numel() and result.stride() == torch.empty(result.shape).stride() and dice.chance(0.5):
        return f"torch.empty(0, {dtype})"
    return f"torch.empty_permuted({tuple(result.shape)}, {dice.sample(range(result.ndim), result.ndim)}, {dtype})"


def other_into_out(dice: Dice, x: Tensor) -> Op:
    call = _call_from(dice, x, OTHERS_WITH_OUT)
    if dice.chance(0.25):
        shape = dice.shape()
        call = "torch." + dice.choice(("cat([$, $]", "stack([$, $]", f"zeros({shape}", f"randn({shape}", "arange(5"))
    if (result := _without_out(call, x)) is None:
        return unary(dice, x)
    if isinstance(result, Tensor):
        return Op(None, "y", statement=f"y = {_fitting_out(dice, result)}; {call}, out=y)")
    outs = ", ".join(_fitting_out(dice, output) for output in result)
    return Op(None, dice.choice("yz"), statement=f"y, z = {outs}; {call}, out=(y, z))")


def numpy_into_out(dice: Dice, x: Tensor) -> Op:
    shape = tuple(max(size, 1) for size in x.shape)
    a, b = (operand(dice, "numpy", sizes, arithmetic_dtype(dice, "numpy")) for sizes in (shape, shape[1:]))
    out_shape = tuple(max(size, 1) for size in dice.choice((shape, shape, dice.stretch(shape), dice.shrink(shape))))
    out = operand(dice, "numpy", out_shape, arithmetic_dtype(dice, "numpy"))
    call = dice.choice(
        (
            f"np.{dice.choice(('exp', 'abs', 'isnan', 'square', 'sqrt'))}({a}",
            f"np.{dice.choice(('add', 'multiply', 'divide', 'maximum', 'less', 'logical_or'))}({a}, {b}",
        )
    )
    written = f"{call}, {dice.choice(('out=y', 'out=y', 'out=(y,)', 'y'))})"
    return Op(None, "y", statement=f"y = {out}; y = {written}")


GENERATORS: tuple[Callable[[Dice, Tensor], Op], ...] = (
    *(unary, unary, binary, binary, binary, with_settings, with_settings, special, special, random_values),
    *(constructor, storage, loop_into_out, loop_into_out, other_into_out, numpy_into_out),
)


def random_op(dice: Dice, x: Tensor) -> Op:
    return dice.choice(GENERATORS)(dice, x)
