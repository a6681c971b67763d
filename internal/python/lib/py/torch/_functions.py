"""Functions of torch that are built from other ops."""

import _tlayout
from _tlayout import because, one_step

import torch
from torch._support import CASTS_INSIDE, TO_FLOAT32, TO_LOW, Any, Tensor, autocasts, check_rank, need_floats, rejection


def is_floating_point(input: Tensor) -> Any:
    return input.is_floating_point()


def is_complex(input: Tensor) -> Any:
    return input.is_complex()


def broadcast_shapes(*shapes: Any) -> Any:
    lists = [(shape,) if isinstance(shape, int) else tuple(shape) for shape in shapes]
    joint = [1] * max([len(sizes) for sizes in lists], default=0)
    for sizes in lists:
        for d, size in enumerate(sizes, len(joint) - len(sizes)):
            if size < 0:
                raise ValueError(f"a size cannot be negative, and {size} is")
            if size != 1:
                if joint[d] != 1 and joint[d] != size:
                    raise RuntimeError(f"sizes {joint[d]} and {size} do not broadcast")
                joint[d] = size
    return torch.Size(joint)


@one_step
@autocasts(CASTS_INSIDE, TO_LOW)
def mv(input: Tensor, vec: Tensor) -> Tensor:
    """The product of a matrix and a vector."""
    check_rank(input, 2)
    check_rank(vec, 1)
    return input @ vec


@one_step
def ger(input: Tensor, vec2: Tensor) -> Tensor:
    """As outer."""
    return torch.outer(input, vec2)


@one_step
@autocasts(CASTS_INSIDE, TO_FLOAT32)
def cosine_similarity(x1: Tensor, x2: Tensor, dim: int = 1, eps: float = 1e-8) -> Tensor:
    """The cosine of the angle between vectors along a dim; row-major."""
    need_floats("cosine_similarity", x1, x2)
    product = x1 * x2
    for x in (x1, x2):
        because(
            "each norm is cloned before it is kept from zero",
            torch.linalg.vector_norm(x.expand(product.shape), 2, dim, True).clone(),
        )
    return _tlayout.overwrite(product.sum(dim))


@one_step
def pairwise_distance(x1: Tensor, x2: Tensor, p: float = 2.0, eps: float = 1e-6, keepdim: bool = False) -> Tensor:
    """The distance between vectors along the last dim; row-major."""
    return torch.linalg.vector_norm(x1 - x2 + eps, p, -1, keepdim)


@one_step
def _count_points(input: Tensor, bins: list[int]) -> list[Tensor]:
    counts = _tlayout.may_copy_inside("histogramdd", input.new_empty(bins))
    return [counts, *(input.new_empty(count + 1) for count in bins)]


def histogramdd(input: Tensor, bins: Any, range: Any = None, weight: Any = None, density: bool = False) -> Any:
    """How many points fall in each cell of a grid, and the edges along each dim; row-major."""
    from collections import namedtuple

    if input.dim() < 2:
        raise rejection(RuntimeError, "wrong-rank", f"the points need at least 2 dims, and have {input.dim()}")
    counts = [bins] * input.size(-1) if isinstance(bins, int) else list(bins)
    plain = input.dtype in (torch.float32, torch.float64) and input.is_cpu and not input.requires_grad
    if not plain or not counts or weight is not None or not all(isinstance(count, int) for count in counts):
        _tlayout.refuse("tlayout follows histogramdd only for floats on the CPU, with counts of bins and no weight")
    if len(counts) != input.size(-1) or min(counts) < 1 or range is not None and len(range) != 2 * len(counts):
        raise rejection(RuntimeError, "bad-argument", "each coordinate needs at least one bin, and two bounds or none")
    hist, *edges = _count_points(input, counts)
    outputs = namedtuple("histogramdd", "hist bin_edges", module="torch.return_types")  # type: ignore[name-match]
    return outputs(hist, tuple(edges))


def _assert(condition: Any, message: str) -> None:
    assert condition, message
