"""Shallow and deep copies."""

from typing import Any, Callable

import _tlayout


class Error(Exception):
    pass


_METHOD: Any = type((lambda self: None).__get__(0))
_SHARED = {type(None), bool, int, float, str, bytes, range, type, property, type(lambda: 0), type(len), type(...)}


def copy(x: Any) -> Any:
    if _tlayout.is_unknown(x):
        return x
    cls = type(x)
    if cls in _SHARED or cls in (tuple, frozenset, slice, _METHOD) or isinstance(x, type):
        return x
    if cls in (list, dict, set):
        return x.copy()
    hook: Any = getattr(x, "__copy__", None)
    return hook() if _tlayout.is_unknown(hook) or hook is not None else _rebuild(x, lambda part: part, {})


def deepcopy(x: Any, memo: dict | None = None) -> Any:
    copies = {} if memo is None else memo

    def clone(x: Any) -> Any:
        if _tlayout.is_unknown(x):
            return x
        cls = type(x)
        if cls in _SHARED:
            return x
        key = id(x)
        if key in copies:
            return copies[key]
        made: Any
        hook: Any
        if cls is dict:
            made = copies[key] = {}
            for name, value in x.items():
                made[name if type(name) is str else clone(name)] = clone(value)
            return made
        if cls is list:
            made = copies[key] = []
            made.extend([clone(item) for item in x])
        elif cls is tuple:
            made = tuple([clone(item) for item in x])
            if all([id(old) == id(new) for old, new in zip(x, made)]):
                return x
        elif cls is set or cls is frozenset:
            made = cls([clone(item) for item in x])
        elif cls is _METHOD:
            made = _METHOD(x.__func__, clone(x.__self__))
        elif isinstance(x, type):
            return x
        elif _tlayout.is_unknown(hook := getattr(x, "__deepcopy__", None)) or hook is not None:
            made = copies[key] = hook(copies)
        else:
            made = _rebuild(x, clone, copies)
        return copies.setdefault(key, made)

    return clone(x)


def _rebuild(x: Any, clone: Callable, copies: dict) -> Any:
    """Makes an instance like x without calling __init__, from what clone gives for each of its parts."""
    cls: Any = type(x)
    if not hasattr(x, "__dict__"):
        return _copy_builtin(x)
    hooks = _hooks(cls)
    if "__reduce__" in hooks or "__reduce_ex__" in hooks:
        _tlayout.refuse(f"tlayout cannot copy a {cls.__name__}, which has its own __reduce__")
    if isinstance(x, tuple):
        made = tuple.__new__(cls, [clone(item) for item in x])
    elif isinstance(x, (int, float, str, frozenset)):
        made = cls.__new__(cls, x)
    else:
        made = cls.__new__(cls)
    copies[id(x)] = made
    state = x.__getstate__() if "__getstate__" in hooks else x.__dict__ or None
    if state is not None and "__setstate__" in hooks:
        made.__setstate__(clone(state))
    elif state is not None:
        made.__dict__.update(clone(state))
    if isinstance(x, dict):
        for key, value in x.items():
            made[clone(key)] = clone(value)
    elif isinstance(x, list):
        made.extend([clone(item) for item in x])
    elif isinstance(x, set):
        made.update([clone(item) for item in x])
    return made


def _copy_builtin(x: Any) -> Any:
    import numpy
    import torch

    if isinstance(x, numpy.ndarray):
        return x.copy(order="K")
    if isinstance(x, torch.nn.Parameter):
        return torch.nn.Parameter(x, x.requires_grad)
    if isinstance(x, torch.Tensor):  # a shallow copy shares the storage
        return x.detach().requires_grad_(x.requires_grad)
    if hasattr(x, "__next__"):
        _tlayout.refuse("tlayout cannot copy an iterator")
    return x  # such as a dtype, which never changes


def _hooks(cls: type) -> list[str]:
    names = ("__reduce__", "__reduce_ex__", "__getstate__", "__setstate__")
    return [name for name in names if getattr(cls, name, None) is not getattr(object, name, None)]


def replace(obj: Any, /, **changes: Any) -> Any:
    if not hasattr(type(obj), "__replace__"):
        raise TypeError(f"a {type(obj).__name__} has no __replace__")
    return obj.__replace__(**changes)
