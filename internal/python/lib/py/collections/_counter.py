"""A dict of counts."""

from typing import Any, Callable, Iterator


class Counter(dict):
    def __init__(self, iterable: Any = None, /, **counts: Any) -> None:
        self.update(iterable, **counts)

    def __missing__(self, key: Any) -> int:
        return 0

    def __delitem__(self, key: Any) -> None:
        self.pop(key, None)

    def update(self, iterable: Any = None, /, **counts: Any) -> None:
        for key, count in _pairs(iterable, counts):
            self[key] += count

    def subtract(self, iterable: Any = None, /, **counts: Any) -> None:
        for key, count in _pairs(iterable, counts):
            self[key] -= count

    def most_common(self, n: int | None = None) -> list:
        return sorted(self.items(), key=lambda pair: pair[1], reverse=True)[: n and max(n, 0)]

    def elements(self) -> Iterator:
        return (key for key, count in self.items() for _ in range(count))

    def total(self) -> Any:
        return sum(self.values())

    def copy(self) -> Counter:
        return type(self)(self)

    def _combined(self, other: Any, combine: Callable) -> Any:
        if not isinstance(other, Counter):
            return NotImplemented
        counts = {key: combine(self[key], other[key]) for key in (*self, *other)}
        return Counter({key: count for key, count in counts.items() if count > 0})

    def _become(self, counts: Counter) -> Counter:
        self.clear()
        self.update(counts)
        return self

    def __add__(self, other: Any) -> Any:
        return self._combined(other, lambda a, b: a + b)

    def __sub__(self, other: Any) -> Any:
        return self._combined(other, lambda a, b: a - b)

    def __or__(self, other: Any) -> Any:
        return self._combined(other, max)

    def __and__(self, other: Any) -> Any:
        return self._combined(other, min)

    def __iadd__(self, other: Any) -> Any:
        return self._become(self + Counter(other))

    def __isub__(self, other: Any) -> Any:
        return self._become(self - Counter(other))

    def __ior__(self, other: Any) -> Any:
        return self._become(self | Counter(other))

    def __iand__(self, other: Any) -> Any:
        return self._become(self & Counter(other))

    def __pos__(self) -> Any:
        return self + Counter()

    def __neg__(self) -> Any:
        return Counter() - self

    def __eq__(self, other: Any) -> Any:
        return self <= other <= self if isinstance(other, Counter) else dict(self) == other

    def __le__(self, other: Any) -> Any:
        return not self - other if isinstance(other, Counter) else NotImplemented

    def __lt__(self, other: Any) -> Any:
        return self <= other and self != other

    def __repr__(self) -> str:
        return f"{type(self).__name__}({dict(self.most_common()) or ''})"


def _pairs(source: Any, counts: dict) -> list:
    if hasattr(source, "items"):
        return [*source.items(), *counts.items()]
    return [*[(key, 1) for key in (() if source is None else source)], *counts.items()]
