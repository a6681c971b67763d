"""The builtins, as attributes of a module."""

_NAMED: list = [
    *(abs, all, any, bin, bool, bytes, callable, chr, classmethod, delattr, dict, divmod, enumerate, filter, float),
    *(format, frozenset, getattr, hasattr, hash, hex, id, int, isinstance, issubclass, iter, len, list, map, max, min),
    *(next, object, oct, ord, pow, print, property, range, repr, reversed, round, set, setattr, slice, sorted),
    *(staticmethod, str, sum, super, tuple, type, vars, zip),
    *(AssertionError, AttributeError, Exception, IndexError, KeyError, RuntimeError, TypeError, ValueError),
]
globals().update({_value.__name__: _value for _value in _NAMED})
