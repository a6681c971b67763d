"""Samplers."""

from itertools import batched

import _tlayout

from torch._support import Any, Iterator


class Sampler:
    def __class_getitem__(cls, item: object) -> Any:
        return cls


class _Counted(Sampler):
    num_samples: Any = None
    data_source: Any

    def __iter__(self) -> Iterator[Any]:
        index = _tlayout.data()
        return (index for _ in range(len(self)))

    def __len__(self) -> Any:
        return len(self.data_source) if self.num_samples is None else self.num_samples


class SequentialSampler(_Counted):
    def __init__(self, data_source: Any) -> None:
        self.data_source = data_source

    def __iter__(self) -> Iterator[Any]:
        return iter(range(len(self)))


class RandomSampler(_Counted):
    def __init__(
        self, data_source: Any, replacement: bool = False, num_samples: Any = None, generator: Any = None
    ) -> None:
        self.data_source, self.replacement = data_source, replacement
        self.num_samples = positive("the number of samples", len(data_source) if num_samples is None else num_samples)


class SubsetRandomSampler(_Counted):
    def __init__(self, indices: Any, generator: Any = None) -> None:
        self.indices = self.data_source = indices


class WeightedRandomSampler(_Counted):
    def __init__(self, weights: Any, num_samples: int, replacement: bool = True, generator: Any = None) -> None:
        self.num_samples, self.replacement = positive("the number of samples", num_samples), replacement


class BatchSampler(Sampler):
    def __init__(self, sampler: Any, batch_size: int, drop_last: bool) -> None:
        self.sampler, self.batch_size, self.drop_last = sampler, positive("batch_size", batch_size), drop_last

    def __iter__(self) -> Iterator[list[Any]]:
        fewest = self.batch_size if self.drop_last else 1
        return (list(group) for group in batched(self.sampler, self.batch_size) if len(group) >= fewest)  # noqa: B911

    def __len__(self) -> int:
        return (len(self.sampler) + (0 if self.drop_last else self.batch_size - 1)) // self.batch_size


def positive(name: str, count: Any) -> Any:
    if not _tlayout.is_unknown(count) and (type(count) is not int or count < 1):
        raise ValueError(f"{name} must be an integer above 0, and is {count}")
    return count
