"""Random sizes, dims and shapes, a few of them deliberately invalid."""

import math
import random
from collections.abc import Sequence

Shape = tuple[int, ...]

SLIP_RATE = 0.04  # per argument, which makes about one op in ten invalid


class Dice(random.Random):
    """A seeded source of the arguments that ops take."""

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def slips(self) -> bool:
        """Whether the next argument should be drawn without regard to validity."""
        return self.chance(SLIP_RATE)

    def size(self) -> int:
        return 0 if self.chance(0.04) else self.choice((1, 1, 1, 2, 2, 2, 3, 3, 4, 4, 5, 6, 8))

    def shape(self, rank: int | None = None) -> Shape:
        if rank is None:
            rank = self.choice((0, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 5, 5))
        while True:
            shape = tuple(self.size() for _ in range(rank))
            if math.prod(shape) <= 1024:
                return shape

    def dim(self, rank: int) -> int:
        """A dim of either sign. A 0-d tensor gets 0 or -1, which some ops accept."""
        if self.slips():
            return self.choice((rank, rank + 1, -rank - 1, -rank - 2))
        return self.randrange(-max(rank, 1), max(rank, 1))

    def dims(self, rank: int, count: int | None = None) -> Shape:
        """Distinct dims in any order, by default at least one."""
        if count is None:
            count = self.randint(1, max(rank, 1))
        if count > rank or self.slips():
            return tuple(self.dim(rank) for _ in range(count))
        return tuple(dim - rank if self.chance(0.25) else dim for dim in self.sample(range(rank), count))

    def permutation(self, rank: int) -> Shape:
        return self.dims(rank, max(0, self.near(rank)))

    def near(self, valid: int) -> int:
        """The given number, unless the dice slip."""
        return valid + self.choice((-2, -1, 1, 2)) if self.slips() else valid

    def between(self, low: int, high: int) -> int:
        """A number from low to high, or just outside if the dice slip."""
        if self.slips():
            return self.choice((low - 1, high + 1))
        return self.randint(low, max(low, high))

    def sections(self) -> tuple[int | list[int], int]:
        """A count of sections or the indices to cut at, and which piece to take."""
        if self.chance(0.5):
            count = self.between(1, 3)
            return count, self.randrange(max(count, 1))
        indices = [self.randint(-3, 6) for _ in range(self.randint(1, 3))]
        return indices, self.between(0, len(indices))

    def factors(self, product: int, count: int) -> list[int]:
        """The given count of sizes, at least one, with the given product."""
        sizes = []
        for _ in range(count - 1):
            divisors = [d for d in range(1, min(product, 64) + 1) if product % d == 0]
            sizes.append(self.choice(divisors) if product else self.size())
            product //= sizes[-1] or 1
        sizes.append(product)
        self.shuffle(sizes)
        return sizes

    def regroup(self, shape: Sequence[int]) -> Shape:
        """A target for reshape. Most merge and split neighbours, since only those can be views."""
        if self.chance(0.25):
            return self.spoil(self.factors(math.prod(shape), self.randint(1, 4)))
        sizes: list[int] = []
        for size in shape:
            roll = self.random()
            if roll < 0.3 and sizes:
                sizes[-1] *= size
            elif roll < 0.5:
                sizes += self.factors(size, 2)
            elif size != 1 or roll < 0.8:
                sizes.append(size)
        if self.chance(0.2):
            sizes.insert(self.randint(0, len(sizes)), 1)
        return self.spoil(sizes)

    def spoil(self, sizes: list[int]) -> Shape:
        """Sometimes leaves a size to be inferred, and sometimes gets one wrong."""
        if sizes and self.chance(0.35):
            sizes[self.randrange(len(sizes))] = -1
        if sizes and self.slips():
            sizes[self.randrange(len(sizes))] = self.choice((-2, -1, 0, 2, 7))
        return tuple(sizes)

    def stretch(self, shape: Sequence[int]) -> Shape:
        """A shape that the given one broadcasts to."""
        leading = [self.size() for _ in range(self.choice((0, 0, 1, 1, 2)))]
        sizes = leading + [self.size() if size == 1 else size for size in shape]
        if sizes and self.slips():
            sizes[self.randrange(len(sizes))] = self.choice((-2, -1, 0, 1, 7))
        return tuple(sizes[1:] if self.slips() else sizes)

    def shrink(self, shape: Sequence[int]) -> Shape:
        """A shape that broadcasts to the given one, most often the same."""
        sizes = list(shape)
        if self.chance(0.45):
            sizes = [1 if self.chance(0.3) else size for size in sizes[self.randint(0, len(sizes)) // 2 :]]
        if sizes and self.slips():
            sizes[self.randrange(len(sizes))] = self.choice((0, 2, 7))
        return tuple(sizes)

    def strides(self, shape: Sequence[int]) -> Shape:
        """Strides in elements: any order of dims, with gaps, overlaps and arbitrary strides on size 1."""
        if self.chance(0.25):
            return tuple(self.choice((0, 1, 1, 2, 3, 4, 6, 8, 12)) for _ in shape)
        order = list(reversed(range(len(shape))))
        if self.chance(0.3) and len(shape) >= 3:
            order = [1, *order[:-2], 0]
        elif self.chance(0.6):
            self.shuffle(order)
        strides = [0] * len(shape)
        step = 1
        for dim in order:
            if self.chance(0.15):
                step = self.choice((step * 2, step + 1))
            strides[dim] = self.randint(0, 9) if shape[dim] == 1 and self.chance(0.4) else step
            step *= max(shape[dim], 1)
        return tuple(strides)
