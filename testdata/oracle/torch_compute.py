"""Random PyTorch ops that make new values: elementwise, in place, reducing and joining."""

from collections.abc import Callable
from dataclasses import replace

from torch import Tensor

from .dice import Dice, Shape
from .indexing import advanced_index, advanced_subscript, basic_subscript, index_tensor
from .sources import arithmetic_dtype, operand
from .spelling import Op, call, code, expression, function, letter, method, pick, profiled, statement, torch_word
from .torch_layout import dtype_of, size_at

UNARY = (
    "abs neg sign floor ceil round trunc frac square reciprocal sqrt rsqrt exp exp2 expm1 log log2 log10 log1p "
    "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh sigmoid erf erfc erfinv relu nan_to_num "
    "bitwise_not logical_not"
)
PREDICATES = "isnan isinf isfinite"
BINARY = (
    "add sub mul div true_divide floor_divide remainder fmod pow eq ne lt le gt ge bitwise_and bitwise_or bitwise_xor"
)
TENSOR_BINARY = "maximum minimum atan2 logical_and logical_or logical_xor"
OPERATORS = "+ + + - * * * / / // % ** & | ^ << >>"
COMPARISONS = "== != < <= > >="


def like(dice: Dice, x: Tensor, shape: Shape, mixed: float = 0.3) -> str:
    """A second tensor, which has another dtype with the probability `mixed`."""
    dtype = arithmetic_dtype(dice, "torch") if dice.chance(mixed) else dtype_of(x)
    if "float16" in (dtype, dtype_of(x)) and "complex" in dtype + dtype_of(x) and not (shape and x.ndim):
        dtype = dtype_of(x)  # they would promote to complex32, which has few kernels
    return operand(dice, "torch", shape, dtype)


def broadcastable(dice: Dice, shape: Shape) -> Shape:
    return tuple(map(abs, dice.stretch(shape))) if dice.chance(0.2) else dice.shrink(shape)


def scalar(dice: Dice) -> int | float:
    return dice.choice((1, 2, 3, -1, 0.5, 2.0, 1.5, True))


def _other(dice: Dice, x: Tensor) -> str:
    return repr(scalar(dice)) if dice.chance(0.35) else like(dice, x, broadcastable(dice, x.shape))


def _fill_value(dice: Dice) -> int | float:
    return dice.choice((0, 1, 0.5, -1, 300, -1e4, -1e9))


def _mask(dice: Dice, shape: Shape) -> str:
    return operand(dice, "torch", shape, "float32" if dice.slips() else "bool")


def unary(dice: Dice, x: Tensor) -> Op:
    if dice.chance(0.1):
        return profiled(expression(dice.choice(("-$", "-$", "+$", "~$", "abs($)"))))
    if dice.chance(0.08):
        return call(dice, f"torch|{dice.choice(PREDICATES.split())}")
    return profiled(call(dice, f"torch|{dice.choice(UNARY.split())}"))


def binary(dice: Dice, x: Tensor) -> Op:
    if dice.chance(0.2):
        other = like(dice, x, broadcastable(dice, x.shape))
        return profiled(call(dice, f"torch|{dice.choice(TENSOR_BINARY.split())}", other=code(other)))
    name = dice.choice(BINARY.split())
    value = scalar(dice) if dice.chance(0.35) else code(like(dice, x, broadcastable(dice, x.shape)))
    if name == "div" and dice.chance(0.5):
        return profiled(method(dice, name, value, rounding_mode=letter(dice.choice(("floor", "trunc")))))
    op = method(dice, name, value) if dice.chance(0.6) else function(dice, f"torch.{name}", value)
    return op if name == "pow" else profiled(op)  # x ** 1 copies x into its output


def operator(dice: Dice, x: Tensor) -> Op:
    symbol = dice.choice((COMPARISONS if dice.chance(0.2) else OPERATORS).split())
    may_divide_by_zero = symbol in ("//", "%") and not x.is_floating_point()
    if dice.chance(0.35) and not may_divide_by_zero:
        op = expression(f"({_other(dice, x)}) {symbol} $")
    else:
        op = expression(f"$ {symbol} {_other(dice, x)}")
    return op if symbol in ("**", "/") else profiled(op)  # 2 / x is two ops


def clamp(dice: Dice, x: Tensor) -> Op:
    def bound() -> object:
        return code(like(dice, x, broadcastable(dice, x.shape))) if tensors else _fill_value(dice)

    tensors = dice.chance(0.2)
    if dice.chance(0.2):
        return method(dice, dice.choice(("clamp_min", "clamp_max")), bound())
    bounds = {name: bound() for name in dice.choice((("min",), ("max",), ("min", "max")))}
    return profiled(method(dice, dice.choice(("clamp", "clamp", "clip")), **bounds))


def select_by_mask(dice: Dice, x: Tensor) -> Op:
    mask = _mask(dice, broadcastable(dice, x.shape))
    if dice.chance(0.4):
        return call(dice, "torch|masked_fill", mask=code(mask), value=_fill_value(dice))
    if dice.chance(0.2):
        return method(dice, "where", code(mask), code(_other(dice, x)))
    branches = ["$", _other(dice, x)]
    dice.shuffle(branches)
    return profiled(expression(f"torch.where({mask}, {', '.join(branches)})"))


def in_place(dice: Dice, x: Tensor) -> Op:
    roll = dice.random()
    if roll < 0.15:
        return method(dice, f"{dice.choice(UNARY.split())}_")
    if roll < 0.3:
        overwrite = method(dice, dice.choice(("zero_", "zero_", "normal_", "uniform_", "bernoulli_")))
        return dice.choice(
            (overwrite, overwrite, method(dice, "fill_", _fill_value(dice)), method(dice, "clamp_", min=0))
        )
    if roll < 0.4:
        return method(dice, "masked_fill_", code(_mask(dice, dice.shrink(x.shape))), 1)
    if roll < 0.55:
        return method(dice, "copy_", code(_written(dice, x, x.shape)))
    other = repr(scalar(dice)) if dice.chance(0.35) else like(dice, x, dice.shrink(x.shape))
    if roll < 0.7:
        return method(dice, f"{dice.choice(BINARY.split())}_", code(other))
    if roll < 0.85:
        return statement(f"$ {dice.choice(OPERATORS.split())}= {other}")
    return method(dice, dice.choice(("add_", "mul_")), code(_written(dice, x, x.shape)))


def _written(dice: Dice, x: Tensor, shape: Shape) -> str:
    """What a write reads: another tensor, or a view of the same one, which may overlap the target."""
    if x.ndim and dice.chance(0.4):
        return dice.choice(("$", "$[:1]", "$[-1:]", "$[..., :1]", "$.transpose(0, -1)", "$[:]"))
    return like(dice, x, dice.shrink(shape))


def assign(dice: Dice, x: Tensor) -> Op:
    subscript = (advanced_subscript if dice.chance(0.3) else basic_subscript)(dice, x.shape, "torch")
    if dice.chance(0.1):
        return statement(f"$[{operand(dice, 'torch', dice.shrink(x.shape[: dice.randint(1, 3)]), 'bool')}] = 1")
    if x.ndim and dice.chance(0.1):
        return statement(dice.choice(("$[1:] = $[:-1]", "$[:1] = $[-1:]", "$[..., 1:] += $[..., :-1]")))
    try:
        shape = tuple(eval(f"x{subscript}", {"x": x}).shape) if "(" not in subscript else ()
    except (IndexError, ValueError, RuntimeError):
        shape = ()
    value = (
        repr(_fill_value(dice))
        if dice.chance(0.4)
        else like(dice, x, (1,) * dice.chance(0.1) + dice.shrink(shape), mixed=0.1)
    )
    return statement(f"${subscript} {dice.choice(('=', '=', '=', '+=', '*='))} {value}")


def reduction(dice: Dice, x: Tensor) -> Op:
    name = dice.choice("sum sum sum mean mean amax amin any all var std logsumexp norm prod argmax argmin".split())
    keywords: dict[str, object] = {}
    if dice.chance(0.85) or name == "logsumexp":
        several = name not in ("prod", "argmax", "argmin") and dice.chance(0.35)
        keywords["dim"] = dice.dims(x.ndim) if several else dice.dim(x.ndim)
        if dice.chance(0.5):
            keywords["keepdim"] = dice.chance(0.8)
    if name in ("sum", "mean", "prod") and dice.chance(0.15):
        keywords["dtype"] = torch_word(arithmetic_dtype(dice, "torch"))
    positional = [keywords.pop("dim")] if "dim" in keywords and name != "norm" and dice.chance(0.5) else []
    op = (
        function(dice, f"torch.{name}", *positional, **keywords)
        if dice.chance(0.3)
        else method(dice, name, *positional, **keywords)
    )
    # These convert their results too, and a sum of 16-bit floats sometimes goes through a float32 copy.
    converts = name in ("mean", "logsumexp") or (name == "sum" and ("dtype" in keywords or x.element_size() == 2))
    return op if converts else profiled(op)


def linalg_norm(dice: Dice, x: Tensor) -> Op:
    order = dice.choice((0, 1, 2, 3, 0.5) if x.numel() == 0 else (0, 1, 2, 3, 0.5, -1))
    dim, keepdim = dice.choice((None, dice.dim(x.ndim), dice.dims(x.ndim))), dice.chance(0.5)
    if dice.chance(0.5):
        return profiled(call(dice, "torch.linalg.vector_norm", required=0, ord=order, dim=dim, keepdim=keepdim))
    of_matrix = (x.ndim if dim is None else 1 if isinstance(dim, int) else len(dim)) == 2
    plain = of_matrix or dice.chance(0.5)  # tlayout has no rule for the other norms of a matrix
    op = call(dice, "torch.linalg.norm", ord=None if plain else order, dim=dim, keepdim=keepdim)
    return replace(op, chain=None, profiled=True)  # in a chain, norm is the method


def meshgrid(dice: Dice, x: Tensor) -> Op:
    if x.ndim > 1 and not dice.slips():
        return unary(dice, x)
    vectors = ["$", *(like(dice, x, dice.shape(dice.choice((0, 1, 1))), mixed=0.03) for _ in range(dice.randint(0, 2)))]
    dice.shuffle(vectors)
    listed = dice.choice(("{}", "[{}]")).format(", ".join(vectors))
    indexing = dice.choice(("", ", indexing='ij'", ", indexing='xy'"))
    return pick(expression(f"torch.meshgrid({listed}{indexing})"), dice.between(-len(vectors), len(vectors) - 1))


def extremes(dice: Dice, x: Tensor) -> Op:
    name = dice.choice(("max", "min"))
    if dice.chance(0.2):
        return profiled(call(dice, f"torch|{name}"))
    if dice.chance(0.2):
        return call(dice, f"torch|{name}", other=code(like(dice, x, broadcastable(dice, x.shape))))
    op = call(dice, f"torch|{name}", required=1, dim=dice.dim(x.ndim), keepdim=dice.chance(0.5))
    return pick(op, dice.randint(0, 1))


def along_a_dim(dice: Dice, x: Tensor) -> Op:
    dim = dice.dim(x.ndim)
    roll = dice.random()
    if roll < 0.4:
        return profiled(call(dice, f"torch|{dice.choice(('cumsum', 'cumprod'))}", dim=dim))
    if roll < 0.65:
        return pick(call(dice, "torch|topk", k=dice.between(0, size_at(x, dim)), dim=dim), dice.randint(0, 1))
    if roll < 0.85:
        return pick(call(dice, "torch|sort", required=0, dim=dim), dice.randint(0, 1))
    return call(dice, "torch|argsort", required=0, dim=dim)


def triangle(dice: Dice, x: Tensor) -> Op:
    name = dice.choice(("tril", "triu"))
    return profiled(call(dice, f"torch|{name}", required=0, diagonal=dice.randint(-1, 1)))


def join(dice: Dice, x: Tensor) -> Op:
    stack = dice.chance(0.4)
    dim = dice.dim(x.ndim + stack)
    tensors = ["$"]
    for _ in range(dice.choice((0, 1, 1, 1, 2))):
        shape = [dice.size() if dice.chance(0.01) else size for size in x.shape]
        if not stack and -x.ndim <= dim < x.ndim:
            shape[dim] = dice.size()
        other = like(dice, x, (0,) if dice.chance(0.03) else tuple(shape), mixed=0.15)
        tensors.insert(dice.randint(0, len(tensors)), "$" if dice.chance(0.35) else other)
    if dice.chance(0.1):
        return expression(f"torch.{dice.choice(('hstack', 'vstack'))}([{', '.join(tensors)}])")
    name = "stack" if stack else dice.choice(("cat", "cat", "concat", "concatenate"))
    return expression(f"torch.{name}([{', '.join(tensors)}], {dice.choice(('', 'dim='))}{dim})")


def roll(dice: Dice, x: Tensor) -> Op:
    if dice.chance(0.6):
        return call(dice, "torch|roll", required=1, shifts=dice.randint(-3, 3), dims=dice.dim(x.ndim))
    dims = dice.dims(x.ndim)
    shifts = tuple(dice.randint(-3, 3) for _ in range(max(1, dice.near(len(dims)))))
    return call(dice, "torch|roll", shifts=shifts, dims=dims)


def pad(dice: Dice, x: Tensor) -> Op:
    if dice.chance(0.6) or x.numel() == 0:
        count = max(0, dice.near(2 * dice.randint(min(1, x.ndim), x.ndim)))
        amounts = tuple(dice.choice((0, 0, 0, 1, 1, 2, -1)) for _ in range(count))
        return call(dice, "F.pad", required=1, pad=amounts, mode="constant", value=_fill_value(dice))
    count = max(2, dice.near(2 * (x.ndim - dice.randint(1, 2))))
    mode = dice.choice(("reflect", "replicate", "circular"))
    return call(dice, "F.pad", pad=tuple(dice.choice((0, 0, 1, 1, 2)) for _ in range(count)), mode=mode)


def repeat_interleave(dice: Dice, x: Tensor) -> Op:
    return call(dice, "torch|repeat_interleave", required=1, repeats=dice.between(0, 3), dim=dice.dim(x.ndim))


def gather(dice: Dice, x: Tensor) -> Op:
    dim = dice.dim(x.ndim)
    if dice.chance(0.5):
        shape = dice.shape(2 if dice.slips() else dice.choice((0, 1, 1, 1)))
        return call(dice, "torch|index_select", dim=dim, index=code(index_tensor(dice, shape, "torch")))
    shape = tuple(max(0, dice.between(1, size)) for size in x.shape)
    return call(dice, "torch|gather", dim=dim, index=code(index_tensor(dice, shape, "torch")))


def scatter(dice: Dice, x: Tensor) -> Op:
    dim, suffix = dice.dim(x.ndim), dice.choice(("", "_"))
    if dice.chance(0.4) and x.ndim and x.numel():
        count = dice.size()
        shape = tuple(count if axis == dim % x.ndim else max(1, dice.near(size)) for axis, size in enumerate(x.shape))
        arguments = code(index_tensor(dice, (count,), "torch")), code(like(dice, x, shape, mixed=0.05))
        return method(dice, dice.choice(("index_add", "index_copy")) + suffix, dim, *arguments)
    indices = code(index_tensor(dice, tuple(max(0, dice.between(1, size)) for size in x.shape), "torch"))
    if dice.chance(0.3):
        return method(dice, "scatter" + suffix, dim, indices, 1)
    return method(
        dice, dice.choice(("scatter", "scatter_add")) + suffix, dim, indices, code(like(dice, x, x.shape, mixed=0.05))
    )


def from_several(dice: Dice, x: Tensor) -> Op:
    first, second = (like(dice, x, broadcastable(dice, x.shape), mixed=0.1) for _ in range(2))
    if x.element_size() > 2 and dice.chance(0.5):
        return expression(f"torch.{dice.choice(('polar', 'complex'))}($, {first})")
    return method(dice, "addcmul", code(first), code(second))


def index(dice: Dice, x: Tensor) -> Op:
    return advanced_index(dice, x.shape, "torch")


OPS: tuple[Callable[[Dice, Tensor], Op], ...] = (
    *(operator, index) * 4,
    *(unary, binary, in_place, reduction, join) * 3,
    *(assign, select_by_mask, pad) * 2,
    *(clamp, extremes, along_a_dim, triangle, roll, repeat_interleave, gather, scatter, from_several),
    *(linalg_norm, meshgrid),
)


def random_op(dice: Dice, x: Tensor) -> Op:
    op = dice.choice(OPS)(dice, x)
    return replace(op, profiled=False) if x.is_complex() else op  # complex kernels also copy their own results
