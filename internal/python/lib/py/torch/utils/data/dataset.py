"""Datasets."""

import _tlayout

from torch._support import Any, Sequence, Tensor


class Dataset:
    def __class_getitem__(cls, item: object) -> Any:
        return cls

    def __getitem__(self, index: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} has no __getitem__ of its own")

    def __add__(self, other: Any) -> Any:
        return _tlayout.unknown("tlayout does not follow a sum of datasets", self, other)


class IterableDataset(Dataset):
    """A dataset that a loader iterates over, and does not index."""


class TensorDataset(Dataset):
    def __init__(self, *tensors: Tensor) -> None:
        self.tensors = tensors
        lengths = [t.size(0) for t in tensors if not _tlayout.is_unknown(t.shape)]
        if any(length != lengths[0] for length in lengths):
            raise AssertionError("the tensors of a dataset must have one length")

    def __getitem__(self, index: Any) -> Any:
        return tuple([t[index] for t in self.tensors])

    def __len__(self) -> Any:
        return self.tensors[0].size(0)


class Subset(Dataset):
    def __init__(self, dataset: Any, indices: Any) -> None:
        self.dataset, self.indices = dataset, indices

    def __getitem__(self, idx: Any) -> Any:
        many = not _tlayout.is_unknown(idx) and isinstance(idx, list)
        return self.dataset[[self.indices[i] for i in idx] if many else self.indices[idx]]

    def __len__(self) -> int:
        return len(self.indices)


def is_number(count: Any) -> bool:
    """Tells whether a length is neither unknown nor a named size."""
    return _tlayout.probe(lambda: next(iter(range(count)), 0) == 0)


def random_split(dataset: Any, lengths: Sequence[Any], generator: Any = None) -> list[Any]:
    total, counts = len(dataset), list(lengths)
    if not is_number(total) or total > 1_000_000 or any(map(_tlayout.is_unknown, counts)):  # a list has a limit
        return [_tlayout.unknown("this split has too many items, or an unknown number", dataset)] * len(counts)
    if 1 - 1e-9 <= sum(counts) <= 1:  # shares are rounded down, and the first parts get what is left
        counts = [int(total * share) for share in counts]
        for i in range(total - sum(counts)):
            counts[i % len(counts)] += 1
    if sum(counts) != total or min(counts) < 0:
        raise ValueError(f"parts of {counts} items do not make up a dataset of {total}")
    return [Subset(dataset, [_tlayout.data()] * count) for count in counts]
