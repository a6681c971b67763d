"""Random PyTorch ops that view or copy a tensor."""

import math
from collections.abc import Callable

from torch import Tensor

from .dice import Dice
from .indexing import basic_index
from .sources import any_dtype
from .spelling import Op, Word, attribute, call, function, method, pick, splat, torch_word


def dtype_of(x: Tensor) -> str:
    return str(x.dtype).removeprefix("torch.")


def size_at(x: Tensor, dim: int) -> int:
    """The size of a dim that may be out of range."""
    return x.shape[dim] if -x.ndim <= dim < x.ndim else 1


def transpose(dice: Dice, x: Tensor) -> Op:
    first, second = dice.dim(x.ndim), dice.dim(x.ndim)
    if dice.chance(0.25):
        return call(dice, "torch|swapaxes", axis0=first, axis1=second)
    return call(dice, "torch|transpose", dim0=first, dim1=second)


def matrix_transpose(dice: Dice, x: Tensor) -> Op:
    if (x.ndim <= 2 and dice.chance(0.4)) or dice.slips():
        return call(dice, "torch|t")
    return attribute("mT" if (x.ndim >= 2 and dice.chance(0.5)) or dice.slips() else "T")


def permute(dice: Dice, x: Tensor) -> Op:
    dims = dice.permutation(x.ndim)
    return call(dice, "torch|permute", dims=dims) if dice.chance(0.2) else splat(dice, "permute", dims)


def movedim(dice: Dice, x: Tensor) -> Op:
    if dice.chance(0.5):
        return call(dice, "torch|movedim", source=dice.dim(x.ndim), destination=dice.dim(x.ndim))
    moved = dice.dims(x.ndim)
    return call(dice, "torch|movedim", source=moved, destination=dice.dims(x.ndim, max(1, dice.near(len(moved)))))


def view(dice: Dice, x: Tensor) -> Op:
    return splat(dice, "view", dice.regroup(x.shape))


def reshape(dice: Dice, x: Tensor) -> Op:
    shape = dice.regroup(x.shape)
    return call(dice, "torch|reshape", shape=shape) if dice.chance(0.2) else splat(dice, "reshape", shape)


def flatten(dice: Dice, x: Tensor) -> Op:
    if dice.chance(0.25):
        return call(dice, "torch|ravel")
    dims = [dice.dim(x.ndim), dice.dim(x.ndim)]
    if not dice.slips():
        dims.sort(key=lambda dim: dim % max(x.ndim, 1))
    return call(dice, "torch|flatten", required=0, start_dim=dims[0], end_dim=dims[1])


def unflatten(dice: Dice, x: Tensor) -> Op:
    dim = dice.dim(x.ndim)
    sizes = dice.spoil(dice.factors(size_at(x, dim), dice.randint(1, 3)))
    return call(dice, "torch|unflatten", dim=dim, sizes=() if dice.chance(0.01) else sizes)


def squeeze(dice: Dice, x: Tensor) -> Op:
    return call(dice, "torch|squeeze", required=0, dim=dice.dims(x.ndim) if dice.chance(0.4) else dice.dim(x.ndim))


def unsqueeze(dice: Dice, x: Tensor) -> Op:
    return call(dice, "torch|unsqueeze", dim=dice.dim(x.ndim + 1))


def expand(dice: Dice, x: Tensor) -> Op:
    sizes = list(dice.stretch(x.shape))
    for dim in range(max(0, len(sizes) - x.ndim), len(sizes)):
        if dice.chance(0.25):
            sizes[dim] = -1
    if x.ndim == 0:  # PyTorch does not check these sizes: expand(-1, 0) gives a tensor of shape (-1, 0)
        sizes = [abs(size) for size in sizes]
    if 0 in sizes or x.numel() == 0:  # nor, when the result is empty, sizes below -1
        sizes = [max(size, -1) for size in sizes]
    return call(dice, "torch|broadcast_to", size=tuple(sizes)) if dice.chance(0.3) else splat(dice, "expand", sizes)


def index(dice: Dice, x: Tensor) -> Op:
    return basic_index(dice, x.shape, "torch")


def narrow(dice: Dice, x: Tensor) -> Op:
    dim = dice.dim(x.ndim)
    size = size_at(x, dim)
    start = dice.between(-size, size)
    room = size - start if start >= 0 else -start
    return call(dice, "torch|narrow", dim=dim, start=start, length=dice.between(min(1, room), room))


def select(dice: Dice, x: Tensor) -> Op:
    dim = dice.dim(x.ndim)
    return call(dice, "torch|select", dim=dim, index=dice.between(-size_at(x, dim), size_at(x, dim) - 1))


def diagonal(dice: Dice, x: Tensor) -> Op:
    first, second = dice.dims(x.ndim, 2)
    offset = dice.choice((0, 0, 0, 1, -1, 2, -2, 4, -5))
    return call(dice, "torch|diagonal", required=0, offset=offset, dim1=first, dim2=second)


def unfold(dice: Dice, x: Tensor) -> Op:
    dim = dice.dim(x.ndim)
    size = dice.between(0 if dice.chance(0.2) else 1, size_at(x, dim))
    return call(dice, "unfold", dimension=dim, size=size, step=dice.between(1, 3))


def as_strided(dice: Dice, x: Tensor) -> Op:
    room = x.untyped_storage().nbytes() // x.element_size()
    size = dice.shape(dice.randint(0, 3))
    while math.prod(size) > room and dice.chance(0.9):
        size = dice.shape(dice.randint(0, 3))
    stride = tuple(-1 if dice.chance(0.01) else step for step in dice.strides(size))
    if dice.chance(0.02):
        stride += (1,)
    return call(dice, "torch|as_strided", required=2, size=size, stride=stride, storage_offset=dice.between(0, 3))


def split(dice: Dice, x: Tensor) -> Op:
    dim = dice.dim(x.ndim)
    size = size_at(x, dim)
    sections: int | list[int]
    if dice.chance(0.4):
        cuts = sorted(dice.randint(0, size) for _ in range(dice.randint(0, 2)))
        sections = [dice.near(end - start) for start, end in zip([0, *cuts], [*cuts, size], strict=True)]
        count = len(sections)
    else:
        sections = dice.between(1, size + 1)
        count = math.ceil(size / max(sections, 1))
    spell = dice.choice((method, method, function))
    name = "split" if spell is method else "torch.split"
    op = spell(dice, name, sections, dim) if dice.chance(0.5) else spell(dice, name, sections, dim=dim)
    return pick(op, _output(dice, count))


def chunk(dice: Dice, x: Tensor) -> Op:
    dim, chunks = dice.dim(x.ndim), dice.between(1, 4)
    size = size_at(x, dim)
    count = math.ceil(size / math.ceil(size / chunks)) if size and chunks else chunks
    return pick(call(dice, "torch|chunk", chunks=chunks, dim=dim), _output(dice, count))


def tensor_split(dice: Dice, x: Tensor) -> Op:
    sections, output = dice.sections()
    if dice.chance(0.3):
        return pick(method(dice, f"{dice.choice('hvd')}split", sections), output)
    return pick(method(dice, "tensor_split", sections, dim=dice.dim(x.ndim)), output)


def at_least(dice: Dice, x: Tensor) -> Op:
    return function(dice, f"torch.atleast_{dice.randint(1, 3)}d")


def conjugate(dice: Dice, x: Tensor) -> Op:
    if x.is_complex():  # tlayout has no rule for the conjugate flag
        return attribute("real")
    return attribute("mH") if dice.chance(0.3) else call(dice, dice.choice(("torch|adjoint", "torch|conj")))


def unbind(dice: Dice, x: Tensor) -> Op:
    dim = dice.dim(x.ndim)
    return pick(call(dice, "torch|unbind", dim=dim), _output(dice, size_at(x, dim)))


def _output(dice: Dice, count: int) -> int:
    return count if dice.slips() else dice.randrange(max(count, 1))


def _memory_format(dice: Dice, x: Tensor) -> Word:
    names = ["contiguous_format", "preserve_format"]
    if x.ndim == 4 or dice.slips():
        names += ["channels_last"] * 4
    if x.ndim == 5 or dice.slips():
        names += ["channels_last_3d"] * 4
    return torch_word(dice.choice(names))


def _with_format(dice: Dice, x: Tensor, name: str) -> Op:
    memory_format = _memory_format(dice, x)
    op = method(dice, name, memory_format=memory_format)
    return Op(f"{name} {memory_format.chain}", op.python) if dice.chance(0.6) else op


def contiguous(dice: Dice, x: Tensor) -> Op:
    return method(dice, "contiguous") if dice.chance(0.5) else _with_format(dice, x, "contiguous")


def clone(dice: Dice, x: Tensor) -> Op:
    return call(dice, "torch|clone") if dice.chance(0.5) else _with_format(dice, x, "clone")


def to(dice: Dice, x: Tensor) -> Op:
    if dice.chance(0.3):
        return _with_format(dice, x, "to")
    keywords: dict[str, object] = {}
    if dice.chance(0.25):
        keywords["copy"] = dice.chance(0.7)
    if dice.chance(0.4):
        keywords["memory_format"] = _memory_format(dice, x)
    dtype = torch_word(dtype_of(x) if dice.chance(0.3) else any_dtype(dice, "torch"))
    return method(dice, "to", dtype, **keywords) if dice.chance(0.8) else method(dice, "to", dtype=dtype, **keywords)


def view_dtype(dice: Dice, x: Tensor) -> Op:
    return method(dice, "view", torch_word(any_dtype(dice, "torch")))


def complex_view(dice: Dice, x: Tensor) -> Op:
    if x.is_complex() or dice.chance(0.1):
        return dice.choice((attribute("real"), attribute("imag"), function(dice, "torch.view_as_real")))
    if (x.shape[-1:] == (2,) and x.is_floating_point()) or dice.chance(0.05):
        return function(dice, "torch.view_as_complex")
    return call(dice, "torch|detach")


def flip(dice: Dice, x: Tensor) -> Op:
    dims = () if dice.chance(0.03) else dice.dims(x.ndim)
    return call(dice, "torch|flip", dims=dims) if dice.chance(0.3) else splat(dice, "flip", dims)


def repeat(dice: Dice, x: Tensor) -> Op:
    tile = dice.chance(0.5)
    count = dice.randint(0, x.ndim + 1) if tile else max(0, dice.near(x.ndim + dice.choice((0, 0, 1))))
    counts = [dice.choice((-1, 0, 0)) if dice.chance(0.02) else dice.choice((1, 1, 2, 3)) for _ in range(count)]
    return splat(dice, "tile" if tile else "repeat", counts)


OPS: tuple[Callable[[Dice, Tensor], Op], ...] = (
    *(transpose, permute, view, reshape, index) * 3,
    *(matrix_transpose, flatten, expand, contiguous, to, complex_view) * 2,
    *(movedim, unflatten, squeeze, unsqueeze, narrow, select, diagonal, unfold, as_strided, split, chunk, unbind),
    *(clone, view_dtype, flip, repeat, tensor_split, at_least, conjugate),
)
NEED_TWO_DIMS = (diagonal,)
NEED_ONE_DIM = (unflatten, narrow, select, split, chunk, unbind, tensor_split)


def random_op(dice: Dice, x: Tensor) -> Op:
    while True:
        make = dice.choice(OPS)
        hopeless = (x.ndim < 2 and make in NEED_TWO_DIMS) or (x.ndim < 1 and make in NEED_ONE_DIM)
        if not hopeless or dice.chance(0.2):
            return make(dice, x)
