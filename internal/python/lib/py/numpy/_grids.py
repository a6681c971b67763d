"""NumPy's functions and index helpers that make grids of coordinates."""

from typing import Any

import _tlayout
from _tlayout import one_step

import numpy

from ._functions import _array

np: Any = numpy


def broadcast_shapes(*shapes: Any) -> Any:
    sizes: list[Any] = []
    for given in shapes:
        shape = list(given) if isinstance(given, (tuple, list)) else [given]
        sizes = [1] * (len(shape) - len(sizes)) + sizes
        for axis, size in enumerate(shape, len(sizes) - len(shape)):
            if size < 0 or size != sizes[axis] and size != 1 and sizes[axis] != 1:
                raise ValueError(f"the shapes {shapes} do not broadcast")
            if size != 1:
                sizes[axis] = size
    return tuple(sizes)


def _expanded(array: Any, shape: Any) -> Any:
    if array.shape == shape:
        return array
    strides = _tlayout.without_steps(np.broadcast_to, array, shape).strides
    return np.lib.stride_tricks.as_strided(array, shape, strides)  # unlike broadcast_to, it stays writeable


def broadcast_arrays(*args: Any, subok: bool = False) -> Any:
    arrays = [_array(a) for a in args]
    shape = broadcast_shapes(*(a.shape for a in arrays))
    return tuple(_expanded(a, shape) for a in arrays)


def _along(vector: Any, axis: int, rank: int) -> Any:
    return vector.reshape([-1 if d == axis else 1 for d in range(rank)])


@one_step
def meshgrid(*xi: Any, copy: bool = True, sparse: bool = False, indexing: str = "xy") -> Any:
    """For each vector, its values at every point of the grid; copies in C order unless told otherwise."""
    if indexing not in ("xy", "ij"):
        raise ValueError("indexing is 'xy' or 'ij'")
    swaps = indexing == "xy" and len(xi) > 1
    grids: Any = [_along(_array(x), 1 - i if swaps and i < 2 else i, len(xi)) for i, x in enumerate(xi)]
    if not sparse:
        shape = broadcast_shapes(*(grid.shape for grid in grids))
        grids = [np.broadcast_to(grid, shape) if copy else _expanded(grid, shape) for grid in grids]
    return tuple(grid.copy() if copy else grid for grid in grids)


def ix_(*args: Any) -> Any:
    vectors = []
    for given in args:
        vector = _array(given)
        if vector.ndim != 1:
            raise ValueError("ix_ takes vectors")
        if vector is not given and vector.size == 0:
            vector = vector.astype(int)
        vectors.append(np.flatnonzero(vector) if vector.dtype == bool else vector)
    return tuple(_along(vector, axis, len(args)) for axis, vector in enumerate(vectors))


def _steps(item: Any) -> Any:
    if not isinstance(item.step, (int, float, type(None))):
        return _tlayout.unknown("tlayout has no rule for a slice with this step")
    return np.arange(item.start or 0, item.stop, 1 if item.step is None else item.step)


class _Grid:
    def __init__(self, sparse: bool) -> None:
        self.sparse = sparse

    def __getitem__(self, key: Any) -> Any:
        return _grid(key, self.sparse)


@one_step
def _grid(key: Any, sparse: bool) -> Any:
    if isinstance(key, slice):
        return _steps(key)
    vectors = [_steps(item) for item in key]
    dtype = float if any(vector.dtype == float for vector in vectors) else int
    if sparse:
        axes = range(len(key))
        return tuple(
            np.empty(vectors[a].size, dtype)[tuple(slice(None) if d == a else None for d in axes)] for a in axes
        )
    for item, vector in zip(key, vectors):
        if vector.size == 0 and (item.stop - (item.start or 0)) / (item.step or 1) <= -1:
            raise ValueError("a slice of mgrid leads away from its end")
    return np.indices([vector.size for vector in vectors], dtype)


class _Join:
    def __init__(self, columns: bool) -> None:
        self.columns = columns

    def __getitem__(self, key: Any) -> Any:
        items = key if isinstance(key, tuple) else (key,)
        if any(isinstance(item, str) for item in items):
            return _tlayout.unknown("tlayout has no rule for r_ and c_ with a string", *items)
        arrays = [_steps(item) if isinstance(item, slice) else _array(item) for item in items]
        is_number = [isinstance(item, (int, float)) for item in items]
        if any(is_number) and any(a.dtype not in (int, float) for a in arrays):  # a number then promotes less
            return _tlayout.unknown("tlayout has no rule for r_ and c_ with numbers and these dtypes", *items)
        if self.columns:
            return np.concatenate([a.reshape(-1, 1) if a.ndim < 2 else a for a in arrays], -1)
        return np.concatenate([a.reshape(1) if a.ndim == 0 else a for a in arrays])


class _Index:
    def __init__(self, as_tuple: bool) -> None:
        self.as_tuple = as_tuple

    def __getitem__(self, key: Any) -> Any:
        return (key,) if self.as_tuple and not isinstance(key, tuple) else key


mgrid, ogrid = _Grid(sparse=False), _Grid(sparse=True)
r_, c_ = _Join(columns=False), _Join(columns=True)
s_, index_exp = _Index(as_tuple=False), _Index(as_tuple=True)
