"""NumPy's functions that call back into the program, or that are a few lines over its ops."""

import itertools
from typing import Any, Callable

import _tlayout
from _tlayout import one_step

import numpy

np: Any = numpy


def _array(a: Any) -> Any:
    return a if isinstance(a, np.ndarray) else np.asarray(a)


def _unless_unknown(function: Any) -> Callable[..., Any]:
    """Makes a call with an unknown argument unknown, where a branch on that argument would stop the run."""

    def guarded(*args: Any, **kwargs: Any) -> Any:
        given = (*args, *kwargs.values())
        if any(map(_tlayout.is_unknown, given)):
            return _tlayout.unknown("tlayout does not know an argument of this call", *given)
        return function(*args, **kwargs)

    return guarded


def _axis(axis: int, rank: int) -> int:
    if not -rank <= axis < rank:
        raise np.exceptions.AxisError(f"there is no axis {axis} among {rank}")
    return axis % rank


@_unless_unknown
def ndindex(*shape: Any) -> Any:
    return itertools.product(*map(range, shape[0] if len(shape) == 1 and isinstance(shape[0], tuple) else shape))


@_unless_unknown
def ndenumerate(arr: Any) -> Any:
    array = _array(arr)
    return ((index, array[index]) for index in ndindex(array.shape))


@one_step
def apply_along_axis(func1d: Any, axis: int, arr: Any, *args: Any, **kwargs: Any) -> Any:
    """Call a function on each vector along an axis. The axes of its results are innermost in memory."""
    array = _array(arr)
    axis = _axis(axis, array.ndim)
    vectors = np.moveaxis(array, axis, -1)
    outer = vectors.shape[:-1]
    if any(size == 0 for size in outer):
        raise ValueError("apply_along_axis has no vector to call the function on")
    _tlayout.assume("the function of apply_along_axis is followed for the first vector only")
    first = func1d(vectors[(0,) * len(outer) + (...,)], *args, **kwargs)
    if _tlayout.is_unknown(first):
        return first
    result = _array(first)
    gathered = np.empty_like(result, order="C", shape=outer + result.shape)
    _tlayout.may_copy_inside("apply_along_axis", gathered)
    order = list(range(gathered.ndim))
    return gathered.transpose(order[:axis] + order[len(outer) :] + order[axis : len(outer)])


@_unless_unknown
def apply_over_axes(func: Any, a: Any, axes: Any) -> Any:
    value = _array(a)
    for given in [axes] if isinstance(axes, int) else axes:
        axis = given + a.ndim if given < 0 else given
        result = func(value, axis)
        if result.ndim not in (value.ndim, value.ndim - 1):
            raise ValueError("the function may drop one axis at most")
        value = result if result.ndim == value.ndim else np.expand_dims(result, axis)
    return value


class vectorize:
    """The function is taken to have no effects, so only the call that decides the dtype is made."""

    def __init__(self, pyfunc: Any, otypes: Any = None, **options: Any) -> None:
        self.pyfunc, self.otypes, self.options = pyfunc, otypes, options

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self.options or kwargs or len(args) not in (1, 2) or self.otypes is not None and len(self.otypes) != 1:
            return _tlayout.unknown("tlayout has no rule for vectorize with these arguments", *args)
        return _vectorized(self.pyfunc, self.otypes, [_array(a) for a in args])


@one_step
def _vectorized(function: Any, otypes: Any, arrays: Any) -> Any:
    if otypes is not None:
        dtype = np.dtype(otypes[0])
    elif any(a.size == 0 for a in arrays):
        raise ValueError("vectorize needs otypes for an empty array")
    else:
        first = _tlayout.without_steps(lambda: function(*(a[(0,) * a.ndim] for a in arrays)))
        if _tlayout.is_unknown(first) or not isinstance(first, (int, float, np.generic)):
            return _tlayout.unknown("tlayout does not know the dtype that this vectorized function gives", *arrays)
        dtype = _tlayout.without_steps(_array, first).dtype
    why = "vectorize converts to Python objects, and back"
    objects = [_tlayout.because(why, a.astype("u8")) for a in arrays]  # a pointer is as wide
    results = np.invert(objects[0]) if len(arrays) == 1 else np.add(*objects)
    converted = _tlayout.because(why, np.array(results, dtype))
    return _tlayout.may_copy_inside("vectorize", _tlayout.overwrite(converted))


@one_step
def piecewise(x: Any, condlist: Any, funclist: Any, *args: Any, **kw: Any) -> Any:
    """Apply a function to each part of an array, keeping the order of the strides."""
    array = _array(x)
    is_listed = isinstance(condlist, (list, tuple)) and isinstance(funclist, (list, tuple)) and len(condlist) > 0
    if not is_listed or array.ndim == 0 or any(np.shape(condition) != array.shape for condition in condlist):
        return _tlayout.unknown("tlayout has a rule for piecewise only with a list of conditions of x's shape", x)
    if len(funclist) - len(condlist) not in (0, 1):
        raise ValueError("piecewise takes a function for each condition, and perhaps one more")
    return _tlayout.may_copy_inside("piecewise", np.empty_like(array))


def fromfunction(function: Any, shape: Any, *, dtype: Any = float, **kwargs: Any) -> Any:
    return function(*np.indices(shape, dtype), **kwargs)


@_unless_unknown
def fromiter(iter: Any, dtype: Any, count: int = -1) -> Any:
    items = list(iter if count < 0 else itertools.islice(iter, count))
    if len(items) < count:
        raise ValueError(f"the iterator has fewer than {count} items")
    if not items or not all(np.isscalar(item) for item in items):
        return _tlayout.unknown("tlayout has a rule for fromiter only over one number or more", *items)
    return np.array(items, dtype)


def diag_indices(n: Any, ndim: int = 2) -> Any:
    return (np.arange(n),) * ndim


@_unless_unknown
def diag_indices_from(arr: Any) -> Any:
    if arr.ndim < 2 or any(size != arr.shape[0] for size in arr.shape):
        raise ValueError("a diagonal needs at least two axes, all of one size")
    return diag_indices(arr.shape[0], arr.ndim)


@_unless_unknown
def put_along_axis(arr: Any, indices: Any, values: Any, axis: Any) -> Any:
    if axis is None:
        return _tlayout.unknown("tlayout has no rule for put_along_axis without an axis", arr, indices, values)
    axis = _axis(axis, arr.ndim)
    if indices.dtype.kind not in "iu":
        raise IndexError("the indices must be integers")
    if indices.ndim != arr.ndim:
        raise ValueError("the indices must have as many axes as the array")
    arr[tuple(indices if d == axis else along for d, along in enumerate(np.ix_(*map(range, arr.shape))))] = values
    return None


@one_step
def polyval(p: Any, x: Any) -> Any:
    """A polynomial's value at each element, keeping the order of the strides."""
    points = _array(x)
    value = np.zeros_like(points)
    for coefficient in _array(p):
        value = value * points + coefficient
    return value


@one_step
def polyfit(x: Any, y: Any, deg: int, **options: Any) -> Any:
    """The coefficients of the polynomial that fits two vectors best."""
    points, values = _array(x), _array(y)
    if options or values.ndim != 1 or any(a.dtype.kind != "i" and a.dtype != float for a in (points, values)):
        return _tlayout.unknown("tlayout has a rule for polyfit only of two vectors of float64 or integers", x, y)
    if deg < 0:
        raise ValueError("the degree cannot be negative")
    if points.shape != values.shape or points.size == 0:
        raise TypeError("polyfit takes two vectors of one length, which is not 0")
    return _tlayout.may_copy_inside("polyfit", np.empty_like(values, float, shape=deg + 1)).T  # NumPy gives a view


def _stand_in(a: Any) -> Any:
    """Something of no size that promotes as an array, a number or a dtype does."""
    if isinstance(a, (np.ndarray, np.generic)):
        return np.empty(0, a.dtype)
    return type(a)() if isinstance(a, (int, float)) else np.empty(0, a)


def result_type(*arrays_and_dtypes: Any) -> Any:
    if len(arrays_and_dtypes) not in (1, 2):  # promotion is not associative
        return _tlayout.unknown("tlayout has a rule for result_type only of one or two arguments")
    first, last = arrays_and_dtypes[0], arrays_and_dtypes[-1]
    return _tlayout.without_steps(lambda: np.add(_stand_in(first), _stand_in(last)).dtype)


def promote_types(first: Any, second: Any, /) -> Any:
    return result_type(np.dtype(first), np.dtype(second))


def can_cast(from_: Any, to: Any) -> Any:
    source = from_.dtype if isinstance(from_, (np.ndarray, np.generic)) else from_
    return promote_types(source, to) == promote_types(to, to)


def issubdtype(arg1: Any, arg2: Any) -> Any:
    families = {"generic": "buifcSUVMm", "number": "uifcm", "integer": "uim", "signedinteger": "im"}
    families |= {"unsignedinteger": "u", "inexact": "fc", "floating": "f", "complexfloating": "c"}
    dtype = np.dtype(arg1)
    for name, kinds in families.items():
        if arg2 is getattr(np, name):
            return dtype.kind in kinds
    return dtype.type is np.dtype(arg2).type


def iscomplexobj(x: Any) -> Any:
    return _tlayout.without_steps(_array, x).dtype.kind == "c"


def isrealobj(x: Any) -> Any:
    return not iscomplexobj(x)
