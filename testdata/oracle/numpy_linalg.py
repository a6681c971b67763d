"""NumPy's products, Fourier transforms and linear algebra, and the cases of numpy_records."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from . import numpy_records
from .dice import Dice, Shape
from .numpy_layout import Array
from .sources import SHARED_DTYPES, operand, source
from .spelling import INPUT, Op, Word, call, code, expression, function, numpy_word, pick

INF, MINUS_INF = code("np.inf"), code("-np.inf")


def _dtype(dice: Dice) -> str:
    return dice.choice(("float64", "float32", "complex64", "complex128") if dice.chance(0.7) else SHARED_DTYPES)


def first(dice: Dice) -> Op:
    if dice.chance(0.3):
        return numpy_records.first(dice)
    shape = dice.shape()
    if len(shape) > 1 and dice.chance(0.6):
        shape = (*shape[:-1], shape[-2])
    return source(dice, "numpy", shape, _dtype(dice))


def _other(dice: Dice, shape: Shape) -> Word:
    return code(operand(dice, "numpy", tuple(max(dice.near(size), 0) for size in shape), _dtype(dice)))


def _transform(dice: Dice, x: Array) -> Op:
    norm = "both" if dice.slips() else dice.choice((None, "ortho", "forward"))
    name = dice.choice(("fft", "ifft", "rfft", "irfft", "hfft", "ihfft"))
    length = dice.choice((None, dice.between(1, 6)))
    if dice.chance(0.5) or x.ndim == 0:
        return call(dice, f"np.fft.{name}", required=0, n=length, axis=dice.dim(x.ndim), norm=norm)
    axes = dice.dims(x.ndim)
    if "h" in name:
        return call(dice, f"np.fft.{dice.choice(('fftshift', 'ifftshift'))}", required=0, axes=axes)
    lengths = dice.choice((None, tuple(dice.choice((-1, dice.between(1, 4))) for _ in axes)))
    return call(dice, f"np.fft.{name}{dice.choice('2n')}", required=0, s=lengths, axes=axes, norm=norm)


def _norm(dice: Dice, x: Array) -> Op:
    order = dice.choice((None, None, 0, 1, -1, 2, -2, 3, INF, MINUS_INF, "fro", "nuc"))
    axis = dice.choice((None, dice.dim(x.ndim), dice.dims(x.ndim, 2)))
    keep = dice.chance(0.4)
    return dice.choice(
        (
            call(dice, "np.linalg.norm", required=0, ord=order, axis=axis, keepdims=keep),
            function(dice, "np.linalg.matrix_norm", ord=order, keepdims=keep),
            function(dice, "np.linalg.vector_norm", ord=order, axis=axis, keepdims=keep),
        )
    )


def _factorization(dice: Dice, x: Array) -> Op:
    def linalg(name: str, **arguments: object) -> Op:
        return call(dice, f"np.linalg.{name}", required=0, **arguments)

    rows = x.shape[-2:-1]
    return dice.choice(
        (
            linalg(dice.choice(("det", "eigvals", "eigvalsh", "svdvals", "matrix_transpose"))),
            pick(linalg(dice.choice(("slogdet", "eig", "eigh"))), dice.randrange(2)),
            pick(linalg("svd", full_matrices=dice.chance(0.5)), dice.randrange(3)),
            pick(linalg("qr", mode=dice.choice(("reduced", "complete", "raw"))), dice.randrange(2)),
            function(dice, "np.linalg.qr", mode="r"),
            function(dice, "np.linalg.svd", compute_uv=False),
            linalg("pinv", rcond=0.5, hermitian=x.ndim < 4 and dice.chance(0.3)),
            linalg("matrix_rank", tol=dice.choice((0.5, _other(dice, dice.shrink(x.shape[:-2])))))
            if rows
            else linalg("det"),
            linalg("cond", p=dice.choice((2, -2, 1, "fro", "nuc", INF)) if x.ndim < 4 else 2),
            function(dice, "np.linalg.matrix_power", dice.randint(0, 6)),
            replace(
                function(dice, f"np.linalg.{dice.choice(('diagonal', 'trace'))}", offset=dice.randint(-1, 1)),
                chain=None,
            ),
            pick(
                function(dice, "np.linalg.lstsq", _other(dice, rows + dice.shape(dice.randint(0, 1)))),
                dice.choice((0, 2, 3)),
            ),
        )
    )


def _inverse(dice: Dice, x: Array) -> Op:
    """These fail on singular matrices, so the array first gets identities, if its elements do not overlap."""
    identity = np.eye(*x.shape[-2:]) if x.ndim > 1 else np.zeros(0)
    if x.ndim > 1:
        x[...] = identity
    if x.ndim < 2 or not (x == identity).all():
        return _factorization(dice, x)
    b = dice.choice((x.shape[-1:], (*dice.shrink(x.shape[:-2]), x.shape[-1], dice.size())))
    choices = [
        function(dice, f"np.linalg.{dice.choice(('inv', 'cholesky'))}"),
        function(dice, "np.linalg.solve", _other(dice, b)),
        function(dice, "np.linalg.matrix_power", dice.randint(-3, -1)),
    ]
    if x.ndim == 2 and x.size:
        choices += [
            function(dice, "np.linalg.tensorinv", 1),
            function(dice, "np.linalg.tensorsolve", _other(dice, x.shape[:1])),
        ]
    return replace(dice.choice(choices), chain=None, statement=f"{INPUT}[...] = np.eye{x.shape[-2:]}")


def _product(dice: Dice, x: Array) -> Op:
    def with_other(name: str, shape: Shape, **keywords: object) -> Op:
        return function(dice, f"np.{name}", _other(dice, shape), **keywords)

    last, some, few = x.shape[-1:], dice.shape(dice.randint(0, 2)), dice.shape(dice.randint(0, 1))
    axis = dice.dim(x.ndim)
    paired = dice.dims(x.ndim, dice.randint(0, x.ndim))
    sizes = tuple(x.shape[d] if -x.ndim <= d < x.ndim else 1 for d in paired)
    vectors = _other(dice, (*dice.shape(dice.randint(0, 2)), 3)).python
    return dice.choice(
        (
            function(
                dice, f"np.{dice.choice(('dot', 'inner', 'kron', 'outer'))}", dice.choice((2, 0.5, _other(dice, ())))
            ),
            with_other("dot", (*some, *last, *few)),
            with_other("inner", (*some, *last)),
            with_other(dice.choice(("outer", "linalg.outer", "kron", "kron")), dice.shape(dice.randint(0, 3))),
            with_other("vdot", (math.prod(x.shape),)),
            with_other(dice.choice(("vecdot", "linalg.vecdot")), dice.shrink(x.shape), axis=axis),
            with_other("matvec", (*dice.shrink(x.shape[:-2]), *last)),
            with_other("vecmat", (*dice.shrink(x.shape[:-1]), *last, dice.size())),
            with_other("linalg.matmul", (*dice.shrink(x.shape[:-2]), *last, dice.size())),
            with_other("tensordot", (*sizes, *few), axes=(paired, list(range(len(paired))))),
            with_other("linalg.tensordot", (*last, *few), axes=1),
            with_other(
                dice.choice(("cross", "linalg.cross")), x.shape, axis=x.shape.index(3) if 3 in x.shape else axis
            ),
            expression(f"np.cross({vectors}, np.ones(3), axisc={dice.dim(2)})"),
            expression(f"np.linalg.multi_dot([{INPUT}, np.ones({(*last, 2)}), np.ones({(2, *few)})])")
            if x.ndim
            else with_other("dot", few),
        )
    )


def _of_samples(dice: Dice, x: Array) -> Op:
    second = dice.choice((None, _other(dice, x.shape)))
    return dice.choice(
        (
            function(dice, f"np.{dice.choice(('cov', 'corrcoef'))}", second, rowvar=dice.chance(0.5)),
            function(dice, "np.cov", dtype=numpy_word("float32")),
            call(
                dice,
                f"np.{dice.choice(('convolve', 'correlate'))}",
                required=1,
                v=_other(dice, dice.shape(1)),
                mode=dice.choice(("full", "same", "valid")),
            ),
            call(dice, "np.vander", required=0, N=dice.between(0, 3), increasing=dice.chance(0.5)),
        )
    )


def _einsum(dice: Dice, x: Array) -> Op:
    sizes = dict(zip(dice.sample("abcdEF", x.ndim), x.shape, strict=True))
    term = "".join(sizes)
    if x.ndim > 1 and x.shape[-1] == x.shape[-2] and dice.chance(0.3):
        term = term[:-1] + term[-2]
    hidden = dice.randint(0, x.ndim) if dice.chance(0.3) else None
    terms, operands = ["..." + term[hidden:] if hidden is not None else term], [INPUT]
    for _ in range(dice.choice((0, 1, 1, 2))):
        labels = dice.sample([*sizes, "y", "z"][-5:], dice.randint(0, min(3, x.ndim + 2)))
        terms.append("".join(labels))
        operands.append(_other(dice, tuple(sizes.setdefault(label, dice.size()) for label in labels)).python)
        sizes = {label: size for label, size in sizes.items() if label not in "yz"}
    letters = sorted(set("".join(terms)) - {"."})
    output = dice.sample(letters, dice.choice((len(letters), dice.randint(0, len(letters)))))
    if hidden is not None and not dice.slips():
        output.insert(dice.randint(0, len(output)), "...")
    equation = ",".join(terms) + ("->" + "".join(output) if dice.chance(0.8) else "")
    options = dice.choice(("", "", "", f", order={dice.choice('CFA')!r}", f", dtype=np.{_dtype(dice)}"))
    return expression(f"np.einsum({equation!r}, {', '.join(operands)}{options})")


def random_op(dice: Dice, x: Array) -> Op:
    if x.dtype.name not in SHARED_DTYPES or not x.dtype.isnative or dice.chance(0.1):
        return numpy_records.random_op(dice, x)
    families: list[Callable[[Dice, Array], Op]] = [_transform, _norm, _product, _product, _einsum]
    if x.ndim > 1 or dice.slips():
        families += [_factorization, _factorization, _inverse]
    if x.ndim < 3 or dice.slips():
        families.append(_of_samples)
    return dice.choice(families)(dice, x)
