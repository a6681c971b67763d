"""Searching sorted lists."""

from typing import Any, Callable


def _first_where(holds: Callable, a: Any, lo: int, hi: int | None, key: Callable | None) -> int:
    if lo < 0:
        raise ValueError("lo cannot be negative")
    end = len(a) if hi is None else hi
    while lo < end:
        middle = (lo + end) // 2
        lo, end = (lo, middle) if holds(a[middle] if key is None else key(a[middle])) else (middle + 1, end)
    return lo


def bisect_left(a: Any, x: Any, lo: int = 0, hi: int | None = None, *, key: Callable | None = None) -> int:
    return _first_where(lambda item: not item < x, a, lo, hi, key)


def bisect_right(a: Any, x: Any, lo: int = 0, hi: int | None = None, *, key: Callable | None = None) -> int:
    return _first_where(lambda item: x < item, a, lo, hi, key)


def insort_left(a: Any, x: Any, lo: int = 0, hi: int | None = None, *, key: Callable | None = None) -> None:
    a.insert(bisect_left(a, x if key is None else key(x), lo, hi, key=key), x)


def insort_right(a: Any, x: Any, lo: int = 0, hi: int | None = None, *, key: Callable | None = None) -> None:
    a.insert(bisect_right(a, x if key is None else key(x), lo, hi, key=key), x)


bisect, insort = bisect_right, insort_right
