"""The parts of numpy.random that are not ops. No layout depends on a seed, and no drawn value is known."""

from typing import Any

import _tlayout
from _tlayout import one_step

import numpy

from ._functions import _unless_unknown

np: Any = numpy


def seed(seed: object = None) -> None:
    pass


@_unless_unknown
def _draw(size: Any, dtype: Any, *parameters: Any) -> Any:
    shape = np.broadcast_shapes(*map(np.shape, parameters))
    if size is None and not shape:
        return _tlayout.unknown_float() if dtype is float else _tlayout.data()
    drawn = np.empty(shape if size is None else size, dtype)
    if np.broadcast_shapes(shape, drawn.shape) != drawn.shape:
        raise ValueError("the parameters do not broadcast to the size")
    return drawn


def random_sample(size: Any = None) -> Any:
    return _draw(size, float)


def exponential(scale: Any = 1.0, size: Any = None) -> Any:
    return _draw(size, float, scale)


def beta(a: Any, b: Any, size: Any = None) -> Any:
    return _draw(size, float, a, b)


def gamma(shape: Any, scale: Any = 1.0, size: Any = None) -> Any:
    return _draw(size, float, shape, scale)


def laplace(loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
    return _draw(size, float, loc, scale)


def lognormal(mean: Any = 0.0, sigma: Any = 1.0, size: Any = None) -> Any:
    return _draw(size, float, mean, sigma)


def poisson(lam: Any = 1.0, size: Any = None) -> Any:
    return _draw(size, int, lam)


def binomial(n: Any, p: Any, size: Any = None) -> Any:
    return _draw(size, int, n, p)


@one_step
def permutation(x: Any) -> Any:
    if isinstance(x, (int, np.integer)):
        return np.empty(max(int(x), 0), int)
    array = np.asarray(x)
    return array[np.empty(array.shape[0], int)]


@_unless_unknown
def shuffle(x: Any) -> None:
    count = len(x)
    if isinstance(x, np.ndarray):
        x[...] = _tlayout.without_steps(np.empty_like, x)
    else:
        x[:] = [_tlayout.unknown("tlayout does not know the order that shuffle leaves", x)] * count


@one_step
def choice(a: Any, size: Any = None, replace: bool = True, p: Any = None) -> Any:
    is_count = isinstance(a, (int, np.integer))
    if not is_count and np.ndim(a) != 1:
        return _tlayout.unknown("tlayout has a rule for choice only from a count or a vector", a)
    count, positions = a if is_count else len(a), np.empty(() if size is None else size, int)
    if positions.size > 0 and count < (1 if replace else positions.size) or p is not None and np.shape(p) != (count,):
        raise ValueError("choice has too few items to draw from, or not one probability for each")
    if size == ():
        return _tlayout.unknown("tlayout has no rule for choice with the size ()", a)
    if is_count and size is not None and not replace and p is None:  # a part of a shuffled range
        return positions.view()
    if is_count:
        return _tlayout.data() if size is None else positions
    return np.asarray(a)[positions]


class RandomState:
    def __init__(self, seed: object = None) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        return getattr(np.random, name)


class Generator:
    def __init__(self, seed: object = None) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        if name not in "beta binomial exponential gamma laplace lognormal poisson".split():
            return _tlayout.unknown(f"tlayout does not know a Generator's {name}")
        return getattr(np.random, name)

    def random(self, size: Any = None, dtype: Any = float) -> Any:
        if np.dtype(dtype) not in (np.float32, np.float64):
            raise TypeError("a Generator draws float32 or float64")
        return _draw(size, float if size is None else dtype)

    standard_normal = random

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        return _draw(size, float, loc, scale)

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        return _draw(size, float, low, high)

    @_unless_unknown
    def integers(self, low: Any, high: Any = None, size: Any = None, dtype: Any = int, endpoint: bool = False) -> Any:
        low, high = (0, low) if high is None else (low, high)
        if size is None or np.ndim(low) or np.ndim(high):
            return _randint(low, high, size, dtype)
        return np.random.randint(low, high + int(endpoint), size, dtype)

    def choice(self, *args: Any, axis: int = 0, shuffle: bool = True, **options: Any) -> Any:
        return choice(*args, **options)

    def permutation(self, x: Any, axis: int = 0) -> Any:
        return permutation(x) if axis == 0 else _tlayout.unknown("tlayout has no rule for this axis", x)

    def shuffle(self, x: Any, axis: int = 0) -> None:
        shuffle(x)


def default_rng(seed: object = None) -> Generator:
    return seed if isinstance(seed, Generator) else Generator()


def _randint(low: Any, high: Any = None, size: Any = None, dtype: Any = int) -> Any:
    return _draw(size, np.dtype(dtype), low, 0 if high is None else high)


# These stand in for the ops of the same names where those have no rule: without a size, or with arrays as parameters.
_other_draws = {
    "normal": Generator().normal,
    "uniform": Generator().uniform,
    "random": random_sample,
    "standard_normal": random_sample,
    "randint": _randint,
}
