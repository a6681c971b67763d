"""The parts of NumPy that are not ops. __lazy__ lists, by module, the names that are loaded on first use."""

from typing import Any

import _tlayout

__version__ = "2.5.0"
__lazy__ = {
    "numpy._grids": "broadcast_arrays broadcast_shapes c_ index_exp ix_ meshgrid mgrid ogrid r_ s_",
    "numpy._functions": "apply_along_axis apply_over_axes can_cast diag_indices diag_indices_from fromfunction "
    "fromiter iscomplexobj isrealobj issubdtype ndenumerate ndindex piecewise polyfit polyval promote_types "
    "put_along_axis result_type vectorize",
}


class errstate:
    """How floating-point errors are reported changes no layout."""

    def __init__(self, **settings: object) -> None:
        pass

    def __enter__(self) -> None:
        pass

    def __exit__(self, *exception: object) -> None:
        pass


def _array(a: Any) -> Any:
    import numpy

    return a if _tlayout.is_unknown(a) or hasattr(a, "shape") else _tlayout.without_steps(numpy.asarray, a)


def shape(a: Any) -> Any:
    return _array(a).shape


def ndim(a: Any) -> Any:
    return _array(a).ndim


def size(a: Any, axis: Any = None) -> Any:
    if _tlayout.is_unknown(axis) or isinstance(axis, (tuple, list)):
        return _tlayout.unknown("tlayout has a rule for size only along one known axis")
    return _array(a).size if axis is None else _array(a).shape[axis]


def isscalar(element: object) -> bool:
    import numpy

    return isinstance(element, (int, float, str, bytes, numpy.generic))


def isfortran(a: Any) -> Any:
    return a.flags.fnc


def allclose(a: object, b: object, rtol: float = 1e-05, atol: float = 1e-08) -> Any:
    import numpy

    if all(not _tlayout.is_unknown(x) and isinstance(x, numpy.ndarray) for x in (a, b)):
        numpy.broadcast_shapes(shape(a), shape(b))
    return _tlayout.data()
