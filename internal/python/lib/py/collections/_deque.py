"""A queue with two ends."""

from typing import Any, Iterable, Iterator


class deque:
    def __init__(self, iterable: Iterable = (), maxlen: int | None = None) -> None:
        if maxlen is not None and maxlen < 0:
            raise ValueError("maxlen cannot be negative")
        self._items: list = []
        self.maxlen = maxlen
        self.extend(iterable)

    def append(self, item: Any, /) -> None:
        self._items.append(item)
        if self.maxlen is not None and len(self._items) > self.maxlen:
            self._items.pop(0)

    def appendleft(self, item: Any, /) -> None:
        self._items.insert(0, item)
        if self.maxlen is not None and len(self._items) > self.maxlen:
            self._items.pop()

    def extend(self, iterable: Iterable, /) -> None:
        for item in list(self) if iterable is self else iterable:
            deque.append(self, item)

    def extendleft(self, iterable: Iterable, /) -> None:
        for item in list(self) if iterable is self else iterable:
            deque.appendleft(self, item)

    def insert(self, index: int, item: Any, /) -> None:
        if len(self._items) == self.maxlen:
            raise IndexError("the deque is full")
        self._items.insert(index, item)

    def pop(self) -> Any:
        return self._items.pop()

    def popleft(self) -> Any:
        return self._items.pop(0)

    def rotate(self, n: int = 1, /) -> None:
        if self._items:
            cut = -n % len(self._items)
            self._items[:] = self._items[cut:] + self._items[:cut]

    def copy(self) -> deque:
        return type(self)(self._items, self.maxlen)

    __copy__ = copy

    def __getattr__(self, name: str) -> Any:
        if name not in ("clear", "count", "index", "remove", "reverse"):
            raise AttributeError(name)
        return getattr(self._items, name)

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator:
        return iter(self._items)

    def __contains__(self, item: Any) -> bool:
        return item in self._items

    def __reversed__(self) -> Iterator:
        return reversed(self._items)

    def __getitem__(self, index: int) -> Any:
        if isinstance(index, slice):
            raise TypeError("a deque cannot be sliced")
        return self._items[index]

    def __setitem__(self, index: int, item: Any) -> None:
        self._items[index] = item

    def __delitem__(self, index: int) -> None:
        del self._items[index]

    def __eq__(self, other: Any) -> Any:
        return self._items == other._items if isinstance(other, deque) else NotImplemented

    def __add__(self, other: Any) -> Any:
        return type(self)(self._items + other._items, self.maxlen) if isinstance(other, deque) else NotImplemented

    def __iadd__(self, other: Any) -> Any:
        self.extend(other)
        return self

    def __repr__(self) -> str:
        limit = "" if self.maxlen is None else f", maxlen={self.maxlen}"
        return f"{type(self).__name__}({self._items}{limit})"
