"""Random numbers, which are not known, with or without a seed."""

from typing import Any

import _tlayout


def _any_of(items: Any) -> Any:
    if _tlayout.is_unknown(items):
        return items[0]
    if not len(items):
        raise IndexError("there is nothing to choose from")
    if isinstance(items, range):
        return items[0] if len(items) == 1 else _tlayout.data()
    items = list(items)
    if len({id(item) for item in items}) == 1:
        return items[0]
    if all(map(_is_plain, items)):
        return _tlayout.data()
    return _tlayout.unknown("tlayout cannot know which item is chosen at random")


def _is_plain(item: Any) -> bool:
    if _tlayout.is_unknown(item):
        return False
    return all(map(_is_plain, item)) if type(item) is tuple else item is None or type(item) in (bool, int, float, str)


class Random:
    def seed(self, *args: object, **options: object) -> None:
        pass

    def random(self, *args: object, **options: object) -> float:
        return _tlayout.unknown_float()

    def randint(self, *args: object, **options: object) -> Any:
        return _tlayout.data()

    __init__ = setstate = seed
    uniform = gauss = normalvariate = betavariate = expovariate = triangular = random
    randrange = getrandbits = getstate = randint

    def choice(self, seq: Any) -> Any:
        return _any_of(seq)

    def choices(self, population: Any, weights: Any = None, *, cum_weights: Any = None, k: int = 1) -> list:
        return [_any_of(population) for _ in range(k)]

    def sample(self, population: Any, k: int) -> list:
        if not 0 <= k <= len(population):
            raise ValueError("a sample cannot be larger than its population")
        return self.choices(population, k=k)

    def shuffle(self, x: Any) -> None:
        if _tlayout.is_unknown(x) or not isinstance(x, list):
            _tlayout.unknown("tlayout follows shuffle only for a list")
        elif x:
            x[:] = [_any_of(x)] * len(x)


_shared = Random()


def __getattr__(name: str) -> Any:
    return getattr(_shared, name)
