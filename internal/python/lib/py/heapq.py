"""Lists whose first item is the smallest."""

from typing import Any, Callable, Iterable


def _rise(heap: list, at: int, top: int = 0) -> None:
    while at > top and heap[at] < heap[parent := (at - 1) // 2]:
        heap[at], heap[parent], at = heap[parent], heap[at], parent


def _sink(heap: list, top: int) -> None:
    """Takes an item down to a leaf and back up, which leaves equal items in the order that Python does."""
    at = top
    while (child := 2 * at + 1) < len(heap):
        if child + 1 < len(heap) and not heap[child] < heap[child + 1]:
            child += 1
        heap[at], heap[child], at = heap[child], heap[at], child
    _rise(heap, at, top)


def heapify(heap: list, /) -> None:
    for at in range(len(heap) // 2 - 1, -1, -1):
        _sink(heap, at)


def heappush(heap: list, item: Any, /) -> None:
    heap.append(item)
    _rise(heap, len(heap) - 1)


def heapreplace(heap: list, item: Any, /) -> Any:
    smallest, heap[0] = heap[0], item
    _sink(heap, 0)
    return smallest


def heappop(heap: list, /) -> Any:
    last = heap.pop()
    return heapreplace(heap, last) if heap else last


def heappushpop(heap: list, item: Any, /) -> Any:
    return heapreplace(heap, item) if heap and heap[0] < item else item


def _needed(n: int, iterable: Iterable) -> Iterable:
    items = iter(iterable)
    return items if n > 0 else ()


def nsmallest(n: int, iterable: Iterable, key: Callable | None = None) -> list:
    return sorted(_needed(n, iterable), key=key)[:n]


def nlargest(n: int, iterable: Iterable, key: Callable | None = None) -> list:
    return sorted(_needed(n, iterable), key=key, reverse=True)[:n]
