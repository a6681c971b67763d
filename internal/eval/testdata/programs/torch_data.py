from collections import namedtuple

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import (
    BatchSampler,
    DataLoader,
    Dataset,
    IterableDataset,
    Sampler,
    Subset,
    SubsetRandomSampler,
    TensorDataset,
    WeightedRandomSampler,
    default_collate,
    get_worker_info,
    random_split,
)

Point = namedtuple("Point", "x y")


def layouts(batch):
    if isinstance(batch, torch.Tensor):
        return tuple(batch.shape), batch.stride(), batch.dtype
    if isinstance(batch, dict):
        return {key: layouts(value) for key, value in batch.items()}
    return (type(batch).__name__, [layouts(item) for item in batch]) if isinstance(batch, (tuple, list)) else batch


class Images(Dataset[dict]):
    def __len__(self):
        return 5

    def __getitem__(self, i):
        image = np.zeros((4, 6, 3), np.float32).transpose(2, 0, 1)
        return {
            "image": image,
            "label": i,
            "more": (i / 2, i > 1, np.int16(i), np.float64(i), Point(torch.ones(2, 3).T, [i, i])),
        }


class Stream(IterableDataset):
    def __iter__(self):
        return ((torch.full((2,), i), f"item {i}") for i in range(5))


class Backwards(Sampler):
    def __iter__(self):
        return iter([2, 1, 0])


class Noisy(Images):
    reads = 0

    def count(self):
        self.reads += 1

    def __getitem__(self, i):
        self.count()
        print("read", get_worker_info())
        return torch.ones(2), i


noisy = Noisy()
loader = DataLoader(noisy, 2, True, collate_fn=lambda items: next(zip(*items, strict=True)))
print(layouts(next(iter(loader))), noisy.reads)
print([batch for batch in DataLoader(range(3), 2, sampler=Backwards())], DataLoader(noisy, timeout=1).timeout)

pairs = TensorDataset(torch.arange(10).view(5, 2), torch.arange(5))
print(len(pairs), pairs[1], pairs[1:3][1], Subset(pairs, [4, 0])[0])
for options in (
    {},
    {"batch_size": 2},
    {"batch_size": 2, "drop_last": True},
    {"batch_size": 2, "sampler": [4, 1, -1]},
    {"batch_sampler": [[1, 2], [0]]},
):
    loader = DataLoader(pairs, **options)
    print(len(loader), len(iter(loader)), loader.batch_size, [[t.tolist() for t in batch] for batch in loader])
print(list(DataLoader(Stream(), 2)), list(BatchSampler(range(5), 2, True)), list(DataLoader(range(3), 2)))

last = torch.ones(5, 3, 4, 6).contiguous(memory_format=torch.channels_last)
for dataset in (
    Images(),
    TensorDataset(last, torch.ones(5, 3, 1, 1), torch.ones(3, 5).T),
    [(last[0], 1)] * 3,
    *random_split(Images(), [0.5, 0.5]),
):
    for options in (
        {},
        {"shuffle": True},
        {"sampler": SubsetRandomSampler([1, 0])},
        {"sampler": WeightedRandomSampler([1, 2], 3)},
    ):
        print([layouts(batch) for batch in DataLoader(dataset, 2, **options)])
print(
    [len(part) for part in random_split(range(11), [0.3, 0.3, 0.4])],
    [len(part) for part in random_split(range(3), [1, 2])],
)
print(layouts(next(iter(DataLoader(Images(), 3, num_workers=1, multiprocessing_context="fork")))))

print([layouts(batch) for batch in DataLoader([torch.ones(n, 2) for n in (1, 3, 2)], 2, collate_fn=pad_sequence)])
print([layouts(batch) for batch in DataLoader(pairs, 3, True, collate_fn=lambda items: default_collate(items)[0].T)])
print(default_collate(["a", "b"]), default_collate([{"a": 1}, {"a": 2}]), default_collate([1, 2.5]).dtype)
for fails in (
    lambda: DataLoader(pairs, 0),
    lambda: DataLoader(pairs, persistent_workers=True),
    lambda: DataLoader(pairs, shuffle=True, sampler=[0]),
    lambda: DataLoader(pairs, 2, batch_sampler=[[0]]),
    lambda: DataLoader(Stream(), shuffle=True),
    lambda: DataLoader([], shuffle=True),
    lambda: list(DataLoader(pairs, sampler=[5])),
    lambda: TensorDataset(torch.ones(2), torch.ones(3)),
    lambda: random_split(pairs, [2, 2]),
    lambda: default_collate([torch.ones(2), torch.ones(3)]),
    lambda: default_collate([[1], [1, 2]]),
):
    try:
        fails()
    except (AssertionError, IndexError, RuntimeError, ValueError) as error:
        print(type(error).__name__)
