"""Building blocks for loops."""

from typing import Any, Callable, Iterable, Iterator


def count(start: Any = 0, step: Any = 1) -> Iterator:
    while True:
        yield start
        start = start + step


def cycle(iterable: Iterable, /) -> Iterator:
    seen = []
    for item in iterable:
        seen.append(item)
        yield item
    while seen:
        yield from seen


def repeat(object: Any, times: int | None = None) -> Iterator:
    return map(lambda _: object, count() if times is None else range(times))


def accumulate(iterable: Iterable, func: Callable | None = None, *, initial: Any = None) -> Iterator:
    items = iter(iterable)
    for total in items if initial is None else (initial,):
        yield total
        for item in items:
            total = total + item if func is None else func(total, item)
            yield total
        return


class chain:
    def __init__(self, *iterables: Iterable) -> None:
        self._items = (item for iterable in iterables for item in iterable)

    @classmethod
    def from_iterable(cls, iterables: Iterable, /) -> chain:
        return cls(item for iterable in iterables for item in iterable)

    def __iter__(self) -> Iterator:
        return self._items

    def __next__(self) -> Any:
        return next(self._items)


def compress(data: Iterable, selectors: Iterable) -> Iterator:
    return (item for item, selected in zip(data, selectors) if selected)


def dropwhile(predicate: Callable, iterable: Iterable, /) -> Iterator:
    dropping = True
    for item in iterable:
        dropping = dropping and predicate(item)
        if not dropping:
            yield item


def takewhile(predicate: Callable, iterable: Iterable, /) -> Iterator:
    for item in iterable:
        if not predicate(item):
            return
        yield item


def filterfalse(predicate: Callable | None, iterable: Iterable, /) -> Iterator:
    return (item for item in iterable if not (predicate or bool)(item))


def starmap(function: Callable, iterable: Iterable, /) -> Iterator:
    return (function(*args) for args in iterable)


def islice(iterable: Iterable, /, *bounds: Any) -> Iterator:
    part = slice(*bounds)
    start, step = part.start or 0, 1 if part.step is None else part.step
    if start < 0 or step < 1 or part.stop is not None and part.stop < 0:
        raise ValueError("islice takes no negative bounds, and only a positive step")
    positions = count() if part.stop is None else range(max(start, part.stop))
    return (item for i, item in zip(positions, iterable) if i >= start and (i - start) % step == 0)


def batched(iterable: Iterable, n: int, *, strict: bool = False) -> Iterator:
    if n < 1:
        raise ValueError("a batch needs at least one item")
    items = iter(iterable)

    def batches() -> Iterator:
        while batch := tuple([item for _, item in zip(range(n), items)]):
            if strict and len(batch) < n:
                raise ValueError("the last batch is short")
            yield batch

    return batches()


def pairwise(iterable: Iterable, /) -> Iterator:
    items = iter(iterable)
    for previous in items:
        for item in items:
            yield previous, item
            previous = item


def groupby(iterable: Iterable, key: Callable | None = None) -> Iterator:
    keyed = ((item if key is None else key(item), item) for item in iterable)
    ahead: list = []  # the key and item that were read and not yet given out
    groups = 0

    def peek() -> bool:
        if not ahead:
            ahead.extend(next(keyed, ()))
        return bool(ahead)

    def group(label: Any, number: int) -> Iterator:
        while number == groups and peek() and ahead[0] == label:
            item = ahead[1]
            ahead.clear()
            yield item

    while peek():
        label = ahead[0]
        yield label, group(label, groups)
        groups += 1
        while peek() and ahead[0] == label:
            ahead.clear()


def tee(iterable: Iterable, n: int = 2, /) -> tuple:
    items = iter(iterable)
    seen: list = []

    def replay() -> Iterator:
        for i in count():
            if i == len(seen):
                seen.extend([item for _, item in zip((0,), items)])
            if i == len(seen):
                return
            yield seen[i]

    return tuple([replay() for _ in range(n)])


def zip_longest(*iterables: Iterable, fillvalue: Any = None) -> Iterator:
    sources = [zip(iterable) for iterable in iterables]
    while True:
        row = [next(source, ()) for source in sources]
        if not any(row):
            return
        yield tuple([cell[0] if cell else fillvalue for cell in row])


def product(*iterables: Iterable, repeat: int = 1) -> Iterator:
    rows: Iterator = iter([()])
    for pool in [tuple(iterable) for iterable in iterables] * repeat:
        rows = _extended(rows, pool)
    return rows


def _extended(rows: Iterator, pool: tuple) -> Iterator:
    return ((*row, item) for row in rows for item in pool)


def _selections(pool: tuple, r: int, following: Callable) -> Iterator:
    """Picks r items in every way. following gives the positions that may come after those picked so far."""
    if r < 0:
        raise ValueError("cannot pick a negative number of items")
    picks: Iterator = iter([()])
    for _ in range(r):
        picks = ((*picked, i) for picked in picks for i in following(picked))
    return (tuple([pool[i] for i in picked]) for picked in picks)


def permutations(iterable: Iterable, r: int | None = None) -> Iterator:
    pool = tuple(iterable)
    size = len(pool)
    return _selections(pool, size if r is None else r, lambda picked: [i for i in range(size) if i not in picked])


def combinations(iterable: Iterable, r: int) -> Iterator:
    pool = tuple(iterable)
    return _selections(pool, r, lambda picked: range(picked[-1] + 1 if picked else 0, len(pool) - r + len(picked) + 1))


def combinations_with_replacement(iterable: Iterable, r: int) -> Iterator:
    pool = tuple(iterable)
    return _selections(pool, r, lambda picked: range(picked[-1] if picked else 0, len(pool)))
