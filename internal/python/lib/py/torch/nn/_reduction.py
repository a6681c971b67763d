"""The reductions of losses, and the two older arguments that stand for them."""

from torch._support import rejection


def get_enum(reduction: str) -> int:
    if reduction not in ("none", "mean", "sum", "elementwise_mean"):
        raise rejection(ValueError, "bad-argument", f'reduction is "none", "mean" or "sum", not {reduction!r}')
    return {"none": 0, "sum": 2}.get(reduction, 1)


def resolve(size_average: bool | None, reduce: bool | None, reduction: str) -> str:
    if size_average is None and reduce is None:
        return reduction
    if reduce is not None and not reduce:
        return "none"
    return "mean" if size_average is None or size_average else "sum"
