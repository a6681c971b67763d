"""The operators as functions."""

from typing import Any, Callable

_OPERATORS: dict[str, Callable] = {
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "mul": lambda a, b: a * b,
    "matmul": lambda a, b: a @ b,
    "truediv": lambda a, b: a / b,
    "floordiv": lambda a, b: a // b,
    "mod": lambda a, b: a % b,
    "pow": lambda a, b: a**b,
    "lshift": lambda a, b: a << b,
    "rshift": lambda a, b: a >> b,
    "and_": lambda a, b: a & b,
    "or_": lambda a, b: a | b,
    "xor": lambda a, b: a ^ b,
    "concat": lambda a, b: a + b,
    "lt": lambda a, b: a < b,
    "le": lambda a, b: a <= b,
    "eq": lambda a, b: a == b,
    "ne": lambda a, b: a != b,
    "ge": lambda a, b: a >= b,
    "gt": lambda a, b: a > b,
    "is_": lambda a, b: a is b,
    "is_not": lambda a, b: a is not b,
    "neg": lambda a: -a,
    "pos": lambda a: +a,
    "invert": lambda a: ~a,
    "inv": lambda a: ~a,
    "not_": lambda a: not a,
    "truth": bool,
    "abs": abs,
    "contains": lambda a, b: b in a,
    "countOf": lambda a, b: list(a).count(b),
    "getitem": lambda a, b: a[b],
    "call": lambda function, /, *args, **options: function(*args, **options),
}
globals().update(_OPERATORS)


def index(a: Any) -> int:
    return range(a).stop


def indexOf(a: Any, b: Any) -> int:
    for position, item in enumerate(a):
        if item in (b,):  # the same object, or an equal one
            return position
    raise ValueError("the value is not among the items")


def setitem(a: Any, b: Any, c: Any) -> None:
    a[b] = c


def delitem(a: Any, b: Any) -> None:
    del a[b]


def iadd(a: Any, b: Any) -> Any:
    a += b
    return a


def isub(a: Any, b: Any) -> Any:
    a -= b
    return a


def imul(a: Any, b: Any) -> Any:
    a *= b
    return a


def itruediv(a: Any, b: Any) -> Any:
    a /= b
    return a


def ifloordiv(a: Any, b: Any) -> Any:
    a //= b
    return a


def iand(a: Any, b: Any) -> Any:
    a &= b
    return a


def ior(a: Any, b: Any) -> Any:
    a |= b
    return a


iconcat = iadd


class itemgetter:
    def __init__(self, item: Any, /, *items: Any) -> None:
        self._keys = (item, *items)

    def _get(self, obj: Any, key: Any) -> Any:
        return obj[key]

    def __call__(self, obj: Any) -> Any:
        found = tuple([self._get(obj, key) for key in self._keys])
        return found if len(found) > 1 else found[0]


class attrgetter(itemgetter):
    def _get(self, obj: Any, key: str) -> Any:
        for name in key.split("."):
            obj = getattr(obj, name)
        return obj


class methodcaller:
    def __init__(self, name: str, /, *args: Any, **options: Any) -> None:
        self._name, self._args, self._options = name, args, options

    def __call__(self, obj: Any) -> Any:
        return getattr(obj, self._name)(*self._args, **self._options)
