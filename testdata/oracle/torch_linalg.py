"""Random calls to torch.fft, torch.linalg, and the older forms of their ops."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import torch
from torch import Tensor

from .dice import Dice, Shape
from .sources import arithmetic_dtype, operand, source
from .spelling import Op, code, expression, function, letter, pick, profiled, torch_word
from .torch_layout import dtype_of

INFINITY = (code("float('inf')"), code("-float('inf')"))
MATRIX_ORDERS = ("fro", "nuc", 1, -1, 2, -2, *INFINITY)
DTYPES = ("float32", "float32", "float64", "complex64")
FLAG = (False, True)
# For each op on one batch of matrices: how many outputs it has, and the choices for its keywords.
Table = dict[str, tuple[int, dict[str, tuple[object, ...]]]]
MATRIX_OPS: Table = {
    "torch|qr": (2, {"some": FLAG}),
    "torch|geqrf": (2, {}),
    "torch|svd": (3, {"some": FLAG, "compute_uv": FLAG}),
    "torch|lu": (2, {"get_infos": FLAG}),
    "torch|det": (1, {}),
    "torch|logdet": (1, {}),
    "torch|slogdet": (2, {}),
    "torch|pinverse": (1, {}),
    "torch|matrix_exp": (1, {}),
    "cholesky_ex": (2, {"upper": FLAG}),
    "qr": (2, {"mode": tuple(map(letter, ("reduced", "complete", "r", "r", "full")))}),
    "svd": (3, {"full_matrices": FLAG}),
    "svdvals": (1, {}),
    "eig": (2, {}),
    "eigvals": (1, {}),
    "eigh": (2, {"UPLO": (letter("U"), letter("L"))}),
    "eigvalsh": (1, {}),
    "lu": (3, {}),
    "lu_factor_ex": (3, {}),
    "ldl_factor_ex": (3, {}),
    "inv_ex": (2, {}),
    "pinv": (1, {"hermitian": FLAG, "rtol": (None, 0.1)}),
    "matrix_rank": (1, {"hermitian": FLAG, "atol": (None, 0.1)}),
    "det": (1, {}),
    "slogdet": (2, {}),
    "diagonal": (1, {"offset": (-1, 1, 2)}),
    "vander": (1, {"N": (1, 2, 3, 4)}),
}
# These raise for a singular matrix.
INVERTING_OPS: Table = {
    "torch|cholesky": (1, {"upper": FLAG}),
    "torch|cholesky_inverse": (1, {"upper": FLAG}),
    "torch|inverse": (1, {}),
    "cholesky": (1, {"upper": FLAG}),
    "inv": (1, {}),
    "lu_factor": (2, {}),
    "ldl_factor": (2, {}),
}
# The profiler cannot tell these ops' copies from their own output, or from casts of their intermediate values.
UNPROFILED = (
    "det logdet slogdet pinv pinverse matrix_rank matrix_exp matrix_power cond lstsq torch|cholesky cholesky_solve"
).split()
# Over a batch, the others cast LAPACK's error codes to check them.
UNCHECKED = "qr geqrf lu vander diagonal solve_triangular triangular_solve lu_solve ldl_solve lu_unpack".split()


def _dtype(dice: Dice, shape: Shape) -> str:
    if 0 not in shape and dice.slips():
        return arithmetic_dtype(dice, "torch")
    return dice.choice(DTYPES)


def _is_identity(x: Tensor) -> bool:
    return x.ndim > 1 and bool((x == torch.eye(*x.shape[-2:])).all())


def first(dice: Dice) -> Op:
    """Any tensor of ones, or a batch of identity matrices."""
    if dice.chance(0.45):
        shape = dice.shape()
        return replace(op := source(dice, "torch", shape, _dtype(dice, shape)), python=_filled(op.python))
    side = dice.size()
    shape = (*dice.shape(dice.choice((0, 0, 0, 1, 1, 2))), side, side if dice.chance(0.8) else dice.size())
    while True:
        op = source(dice, "torch", shape, _dtype(dice, shape))
        python = f"{op.python}.copy_(torch.eye{shape[-2:]})"
        try:
            if _is_identity(eval(python)):
                return replace(op, python=python)
        except RuntimeError:  # its elements overlap
            continue


def _filled(python: str) -> str:
    return f"{python}.fill_(1)" if python.startswith("torch.empty") else python


def _like(dice: Dice, x: Tensor, *shape: int) -> object:
    mixed = x.numel() and 0 not in shape and x.element_size() > 2 and dice.chance(0.02)
    return code(operand(dice, "torch", shape, "complex128" if mixed else dtype_of(x)))


def _side(dice: Dice, x: Tensor, dim: int) -> int:
    return max(dice.near(x.shape[dim]), 0) if -x.ndim <= dim < x.ndim else 2


def _call(dice: Dice, x: Tensor, path: str, outputs: int, *positional: object, **keywords: object) -> Op:
    """A call to torch.linalg, or with the prefix `torch|` to a method or a function of torch."""
    name = path.removeprefix("torch|")
    if name == path:
        op = function(dice, f"torch.linalg.{name}", *positional, **keywords)
        op = replace(op, chain=None) if hasattr(torch, name) else op  # a chain means the older form
    else:
        op = function(dice, f"torch.{name}", *positional, **keywords)
        op = replace(op, python=op.python.replace(f"torch.{name}($, ", f"$.{name}(")) if dice.chance(0.5) else op
    op = pick(op, dice.randrange(outputs)) if outputs > 1 else op
    unchecked = name in UNCHECKED or name.endswith("_ex") or x.ndim <= 2
    return profiled(op) if unchecked and name not in UNPROFILED and path not in UNPROFILED else op


def _some(dice: Dice, **choices: tuple[object, ...]) -> dict[str, object]:
    return {key: dice.choice(values) for key, values in choices.items() if dice.chance(0.5)}


def on_matrices(dice: Dice, x: Tensor) -> Op:
    table = MATRIX_OPS | INVERTING_OPS if _is_identity(x) else MATRIX_OPS
    path, (outputs, choices) = dice.choice(list(table.items()))
    return _call(dice, x, path, outputs, **_some(dice, **choices))


def solve(dice: Dice, x: Tensor) -> Op:
    left = dice.chance(0.7)
    batch = tuple(map(abs, dice.stretch(x.shape[:-2]))) if dice.chance(0.3) else dice.shrink(x.shape[:-2])
    b = _like(dice, x, *batch, *(_side(dice, x, -1), dice.size())[:: 1 if left else -1])
    # PyTorch reads out of bounds if contiguous pivots have an odd stride on a dim of size 1.
    pivots = code(f"torch.ones({(*x.shape[:-2], min(x.shape[-2:]), dice.randint(1, 2))}, dtype=torch.int32)[..., 0]")
    vector = _like(dice, x, *dice.choice((x.shape[:-1], x.shape[-1:])))
    roll = dice.randrange(9)
    if roll < 2:
        name = dice.choice(("solve", "solve_ex"))
        return _call(dice, x, name, 1 + (name != "solve"), dice.choice((b, b, vector)), left=left)
    if roll == 2 and "complex128" not in repr(b):
        return _call(dice, x, "solve_triangular", 1, b, upper=dice.choice(FLAG), left=left)
    if roll == 3:
        return _call(dice, x, "lu_solve", 1, pivots, b, left=left)
    if roll == 4 and x.stride(-1):  # PyTorch can crash if these factors are broadcast
        return _call(dice, x, "ldl_solve", 1, pivots, _like(dice, x, *x.shape[:-1], dice.size()))
    if roll == 5:
        flags = _some(dice, unpack_data=FLAG, unpack_pivots=FLAG)
        return profiled(pick(function(dice, "torch.lu_unpack", pivots, **flags), dice.randrange(3)))
    if roll == 6:
        a = _like(dice, x, *batch, x.shape[-2], x.shape[-2])
        name = dice.choice(("triangular_solve", "cholesky_solve"))
        return _call(dice, x, f"torch|{name}", 1 + (name == "triangular_solve"), a)
    if roll == 7:
        return function(dice, "torch.lu_solve", _like(dice, x, *x.shape[:-1], x.shape[-2]), pivots)
    power = dice.randint(-3, 7)
    op = _call(dice, x, dice.choice(("torch|matrix_power", "matrix_power")), 1, power)
    return profiled(op) if power > 1 else op


def reflect(dice: Dice, x: Tensor) -> Op:
    batch, rows = x.shape[:-2], _side(dice, x, -2)
    tau = _like(dice, x, *batch, min(x.shape[-2:]) if dice.chance(0.7) else dice.size())
    if dice.chance(0.4):
        return _call(dice, x, dice.choice(("householder_product", "torch|orgqr")), 1, tau)
    left = dice.chance(0.5)
    other = _like(dice, x, *batch, *(rows, dice.size())[:: 1 if left else -1])
    return _call(dice, x, "torch|ormqr", 1, tau, other, left=left)


def fit(dice: Dice, x: Tensor) -> Op:
    if not x.numel():
        return on_matrices(dice, x)
    if dice.chance(0.2):
        return _call(dice, x, "cond", 1, **_some(dice, p=MATRIX_ORDERS))
    if dice.chance(0.2) and x.dtype == torch.float32:
        tolerance = code(operand(dice, "torch", tuple(map(abs, dice.stretch(x.shape[:-2]))), "float32"))
        return _call(dice, x, dice.choice(("pinv", "matrix_rank")), 1, **{dice.choice(("atol", "rtol")): tolerance})
    vectors = dice.chance(0.3)
    shape = (
        x.shape[:-1] if vectors else (*(dice.choice((size, 1)) for size in x.shape[:-2]), _side(dice, x, -2) or 1, 2)
    )
    driver = dice.choice((None, "gels", "gelsy", "gelsd", "gelss"))
    op = function(dice, "torch.linalg.lstsq", _like(dice, x, *shape), driver=driver)
    return pick(op, dice.choice((0, 2, 3) if driver in ("gelsd", "gelss") else range(4)))


def as_matrix(dice: Dice, x: Tensor) -> Op:
    """The ops that read several dims as rows or as columns."""
    if x.ndim > 2 or not x.numel():
        return norm(dice, x)
    rows, columns = (tuple(dice.factors(size, dice.randint(1, 2))) for size in x.shape)
    tensor = f"$.view{(*rows, *columns)}"
    if dice.chance(0.5):
        op = expression(f"torch.linalg.tensorinv({tensor}, {dice.near(len(rows))})")
        return op if len(rows + columns) > 2 else profiled(op)  # the result may be a clone
    return expression(f"torch.linalg.tensorsolve({tensor}, {operand(dice, 'torch', rows, dtype_of(x))})")


def norm(dice: Dice, x: Tensor) -> Op:
    options = _some(dice, keepdim=FLAG) | ({"dtype": torch_word("float64")} if dice.chance(0.1) else {})
    if dice.chance(0.5):
        name = dice.choice(("norm", "matrix_norm"))
        return _call(dice, x, name, 1, dice.choice(MATRIX_ORDERS), dice.dims(x.ndim, 2), **options)
    name = dice.choice(("norm", "vector_norm"))
    dims = _some(dice, dim=(dice.dim(x.ndim), dice.dims(x.ndim)))
    return _call(dice, x, name, 1, dice.choice((0, 1, 2, 3, -1, *INFINITY)), **dims, **options)


def product(dice: Dice, x: Tensor) -> Op:
    rows, columns, inner, count = _side(dice, x, -2), _side(dice, x, -1), dice.size(), dice.size()
    factors = {
        "addmv": ((columns, inner), (inner,)),
        "addr": ((rows,), (columns,)),
        "addbmm": ((count, rows, inner), (count, inner, columns)),
    }
    other = _like(dice, x, *dice.shrink(x.shape))
    roll = dice.randrange(8)
    if roll < 2 and x.ndim <= 2:
        name = dice.choice(list(factors))
        return profiled(function(dice, f"torch.{name}", *(_like(dice, x, *shape) for shape in factors[name])))
    if roll == 2 and 1 <= x.ndim <= 3 and 0 not in x.stride() and (rows, columns) == (rows, *x.shape)[-2:]:
        factors |= {"addmm": ((rows, inner), (inner, columns))}
        factors |= {"baddbmm": ((len(x), rows, inner), (len(x), inner, columns))}
        name = ("addmv", dice.choice(("addr", "addmm", "addbmm")), "baddbmm")[x.ndim - 1]
        operands = (operand(dice, "torch", shape, dtype_of(x)) for shape in factors[name])
        op = expression(f"$.{name}_({', '.join(operands)})")
        return profiled(op) if x.is_contiguous() else op
    if roll == 3 and 3 in x.shape:
        dim = _some(dice, dim=(x.shape.index(3), dice.dim(x.ndim)))
        return _call(dice, x, dice.choice(("cross", "torch|cross")), 1, other, **dim)
    if roll == 4 and x.element_size() > 2:
        other = _like(dice, x, *dice.shrink(x.shape[:-2]), dice.choice((1, 3, 30)), columns)
        return profiled(function(dice, "torch.cdist", other, dice.choice((0, 1.5, 2.0, *INFINITY))))
    if roll == 5 and x.ndim <= 2:
        shapes = ((columns, inner), (inner, count), (count,))[: dice.randint(1, 3)]
        operands = (operand(dice, "torch", shape, dtype_of(x)) for shape in shapes)
        spelling = dice.choice(("torch.linalg.multi_dot([$, {}])", "torch.chain_matmul($, {})"))
        op = expression(spelling.format(", ".join(operands)))
        return profiled(op) if x.numel() and inner and count else op
    if roll == 6:
        return profiled(_call(dice, x, "torch|vdot" if x.ndim == 1 else "torch|dist", 1, other))
    return profiled(_call(dice, x, "vecdot", 1, other, **_some(dice, dim=(dice.dim(x.ndim),))))


def transform(dice: Dice, x: Tensor) -> Op:
    if dice.chance(0.02):
        return expression(f"torch.fft.{dice.choice(('fftfreq', 'rfftfreq'))}({dice.randint(0, 9)}, 0.5)")
    if dice.chance(0.1):
        name = dice.choice(("fftshift", "ifftshift"))
        return function(dice, f"torch.fft.{name}", **_some(dice, dim=(dice.dim(x.ndim), dice.dims(x.ndim))))
    kind = dice.choice(("fft", "ifft", "irfft", "hfft", *("rfft", "ihfft") * (not x.is_complex() or dice.slips())))
    suffix = dice.choice(("", "2", "n"))
    dims = dice.dims(x.ndim, {"": 1, "2": 2, "n": None}[suffix])
    arguments = _some(dice, dim=(dims if suffix else dims[0],), norm=(letter("ortho"),))
    if dice.chance(0.3):
        sizes = tuple(dice.choice((-1, 1, 2, 3, 4, 6)) for _ in dims)
        arguments |= {"s": sizes} if suffix else {"n": sizes[0]}
    op = function(dice, f"torch.fft.{kind}{suffix}", **arguments)
    return op if arguments.keys() & {"s", "n"} else profiled(op)  # the profiler does not see padding as a copy


def short_time(dice: Dice, x: Tensor) -> Op:
    if x.is_complex() and x.ndim > 1 and x.shape[-1] > 1 and dice.chance(0.7):
        size = dice.choice((x.shape[-2], 2 * x.shape[-2] - 1))
        options = _some(dice, center=FLAG, onesided=FLAG, length=(1, 2, 9, 30), return_complex=FLAG)
        return function(dice, "torch.istft", size, dice.between(1, 2), dice.choice((None, size - 1, 2)), **options)
    if not x.numel():
        return transform(dice, x)
    size = dice.between(1, max(_side(dice, x, -1), 1))
    window = dice.randint(1, max(size, 1)) if dice.chance(0.3) else size
    options = _some(dice, window=(_like(dice, x, window),), center=FLAG, onesided=FLAG, pad_mode=(letter("constant"),))
    op = function(dice, "torch.stft", size, dice.between(1, 3), window, return_complex=dice.chance(0.8), **options)
    return op if options.get("center", True) else profiled(op)


def random_op(dice: Dice, x: Tensor) -> Op:
    makers: Sequence[Callable[[Dice, Tensor], Op]] = [transform] * 4 + [product] * 2 + [norm, on_matrices]
    if _is_identity(x):
        makers = [on_matrices] * 6 + [solve] * 4 + [reflect, fit, as_matrix, product]
    while True:
        op = dice.choice([*makers, *[short_time] * (0 < x.ndim < 3)])(dice, x)
        # Only some kernels check the dtype of an empty operand, and tlayout does not know which.
        if dtype_of(x) in DTYPES or not re.search(r"ones\((\([^)]*)?\b0\b", op.python):
            return op
