"""DataLoader, in one process. Items in a random order are read in their own order, and their values are forgotten."""

import _tlayout
import numpy  # type: ignore[import-not-found]
from _tlayout import is_unknown, one_step

import torch
from torch._support import Any, Callable, Iterator, Tensor, uncast
from torch.utils.data.dataset import IterableDataset, Subset, TensorDataset, is_number
from torch.utils.data.sampler import BatchSampler, RandomSampler, SequentialSampler

MOST_COMPARED = 4096  # items; more would use up the limit on operations
_workers = [0]  # of each loader that is making a batch


def get_worker_info() -> Any:
    return _tlayout.unknown("tlayout does not know which worker this is") if _workers[-1] else None


def _is_named(value: Any) -> bool:
    return isinstance(value, tuple) and hasattr(type(value), "_fields")


@one_step
@uncast
def collate(items: Any) -> Tensor:
    first = items[0]
    if isinstance(first, (Tensor, numpy.ndarray)):
        tensors = [torch.as_tensor(item) for item in items] if isinstance(first, numpy.ndarray) else items
        if tensors[0].dim() in (3, 4) and _workers[-1]:  # a worker stacks into shared memory, which is row-major
            return torch.stack(tensors, out=tensors[0].new_empty((len(tensors), *tensors[0].shape)))
        return torch.stack(tensors)
    if isinstance(first, numpy.generic):
        return torch.as_tensor(numpy.array(items))
    return torch.tensor(items, dtype=torch.float64 if isinstance(first, float) else None)


def default_collate(batch: Any) -> Any:
    if is_unknown(batch) or any(map(is_unknown, batch)):
        return _tlayout.unknown("tlayout does not know an item of this batch", batch)
    first = batch[0]
    if isinstance(first, (Tensor, numpy.ndarray, numpy.generic, int, float)):
        return collate(batch)
    if isinstance(first, str):
        return batch
    if type(first) is dict:
        return {key: default_collate([item[key] for item in batch]) for key in first}
    if _is_named(first):
        return type(first)(*map(default_collate, zip(*batch)))
    if type(first) in (tuple, list):
        if any(len(item) != len(first) for item in batch):
            raise RuntimeError("the items of a batch have different lengths")
        return list(map(default_collate, zip(*batch)))
    return _tlayout.unknown(f"tlayout has no rule for a batch of {type(first).__name__}", batch)


def _mapped(function: Callable[[Any], Any], value: Any) -> Any:
    """Applies a function to what tuples, lists and dicts hold."""
    if is_unknown(value):
        return value
    if type(value) is dict:
        return {key: _mapped(function, item) for key, item in value.items()}
    if _is_named(value):
        return type(value)(*[_mapped(function, item) for item in value])
    if type(value) in (tuple, list):
        return type(value)([_mapped(function, item) for item in value])
    return function(value)


def _forgotten(value: Any) -> Any:
    if isinstance(value, (Tensor, numpy.ndarray)):
        return _tlayout.overwrite(value)
    if value is None:
        return None
    if type(value) is float:
        return _tlayout.unknown_float()
    if type(value) in (bool, int, str):
        return _tlayout.data()
    return _tlayout.unknown("tlayout cannot know which item is drawn", value)


def _form(value: Any) -> Any:
    if isinstance(value, Tensor):
        return value.shape, value.stride(), value.dtype, value.device, value.requires_grad
    return (value.shape, value.strides, value.dtype) if isinstance(value, numpy.ndarray) else type(value)


def _are_alike(dataset: Any) -> bool:
    """Tells whether all items have the same layouts, so that any can stand for one that is drawn."""
    count = len(dataset)
    return count <= MOST_COMPARED and len({repr(_mapped(_form, _items(dataset, [i]))) for i in range(count)}) == 1


def _items(dataset: Any, indices: list[Any]) -> Any:
    return dataset.__getitems__(indices) if hasattr(type(dataset), "__getitems__") else [dataset[i] for i in indices]


@one_step
@uncast
def collate_rows(rows: Tensor) -> Tensor:
    batch = rows.clone(memory_format=torch.contiguous_format)
    return _tlayout.because("a loader stacks the items of a batch", batch)


def _stacks_row_major(tensor: Any) -> bool:
    return type(tensor) is Tensor and tensor.is_contiguous() and (tensor.dim() < 4 or tensor.stride(1) > 1)


class DataLoader:
    def __class_getitem__(cls, item: object) -> Any:
        return cls

    def __new__(cls, *args: Any, **options: Any) -> Any:
        needed = [*args[:5], *map(options.get, "dataset batch_size shuffle sampler batch_sampler drop_last".split())]
        if cls is DataLoader and any(map(is_unknown, needed)):
            return _tlayout.unknown("DataLoader is given an unknown value", *needed)
        return super().__new__(cls)

    def __init__(
        self, dataset: Any, batch_size: Any = 1, shuffle: Any = None, sampler: Any = None, batch_sampler: Any = None,
        num_workers: int = 0, collate_fn: Any = None, pin_memory: bool = False, drop_last: bool = False,
        timeout: float = 0, worker_init_fn: Any = None, multiprocessing_context: Any = None, generator: Any = None, *,
        prefetch_factor: Any = None, persistent_workers: bool = False, pin_memory_device: str = "",
        in_order: bool = True,
    ) -> None:
        if not any(map(is_unknown, (num_workers, prefetch_factor, persistent_workers))):
            if num_workers < 0 or not num_workers and (persistent_workers or prefetch_factor is not None):
                raise ValueError(f"these settings cannot be had with {num_workers} workers")
        self._iterates = isinstance(dataset, IterableDataset)
        ordered = sampler is not None or batch_sampler is not None
        if shuffle and ordered or self._iterates and (shuffle or ordered):
            raise ValueError("only one of shuffle, a sampler and an IterableDataset can decide the order")
        if batch_sampler is not None and (batch_size != 1 or sampler is not None or drop_last):
            raise ValueError("a batch_sampler leaves no use for batch_size, sampler or drop_last")
        if sampler is None:
            sampler = dataset if self._iterates else (RandomSampler if shuffle else SequentialSampler)(dataset)
        if batch_sampler is not None:
            batch_size = None
        elif batch_size is not None:
            batch_sampler = BatchSampler(sampler, batch_size, drop_last)
        self.dataset, self.sampler, self.batch_sampler = dataset, sampler, batch_sampler
        self.batch_size, self.num_workers, self.pin_memory = batch_size, num_workers, pin_memory
        _tlayout.keep(self, "drop_last timeout worker_init_fn generator persistent_workers pin_memory_device in_order")
        self.prefetch_factor = 2 if prefetch_factor is None and num_workers else prefetch_factor
        self.collate_fn = default_collate if collate_fn is None else collate_fn

    def __len__(self) -> int:
        return len(self.sampler if self.batch_sampler is None else self.batch_sampler)

    def __iter__(self) -> Any:
        if self.batch_sampler is None or self._iterates and self.num_workers:
            return _tlayout.unknown("tlayout does not follow a loader without batches, or workers that iterate", self)
        order = self.batch_sampler if self.batch_size is None else self.sampler
        if not self._iterates and hasattr(type(order), "__len__") and not is_number(len(order)):
            return _tlayout.unknown("tlayout does not know how many batches this loader has", self)
        if not is_unknown(self.pin_memory) and self.pin_memory:
            _tlayout.assume("there is taken to be no GPU, so pin_memory does nothing")
        return _Batches(self)


class _Batches:
    """One pass of a loader."""

    def __init__(self, loader: DataLoader) -> None:
        self._loader, self._indices = loader, iter(loader.batch_sampler)
        self._are_alike: Any = None

    def __len__(self) -> int:
        return len(self._loader)

    def __iter__(self) -> Iterator[Any]:
        return self

    def __next__(self) -> Any:
        loader, indices = self._loader, next(self._indices)
        if loader._iterates:
            return loader.collate_fn(indices)  # which are the items themselves
        dataset = loader.dataset
        while type(dataset) is Subset and not is_unknown(dataset.dataset):
            dataset, indices = dataset.dataset, [dataset.indices[index] for index in indices]
        is_drawn = any(map(is_unknown, indices))
        if not is_drawn and not is_unknown(loader.num_workers) and not loader.num_workers:
            return _fetch(dataset, indices, loader.collate_fn, False)
        _workers.append(loader.num_workers)
        try:
            if is_drawn:
                if self._are_alike is None:
                    self._are_alike = type(dataset) is TensorDataset or _tlayout.probe(_are_alike, dataset)
                if not self._are_alike:
                    message = f"a random order is followed only for up to {MOST_COMPARED} items of one known layout"
                    return _tlayout.unknown(message, loader)
                _tlayout.assume("items are drawn at random, and the first ones are shown in their place")
                indices = [position % len(dataset) for position in range(len(indices))]
            return _tlayout.apart(_fetch, dataset, indices, loader.collate_fn, is_drawn)
        finally:
            _workers.pop()
            _tlayout.hand_over(getattr(dataset, "__getitem__", None), loader.collate_fn)


def _fetch(dataset: Any, indices: list[Any], collate_fn: Any, is_drawn: bool) -> Any:
    is_default = not is_unknown(collate_fn) and collate_fn is default_collate
    if is_default and type(dataset) is TensorDataset and _is_run(indices, dataset):  # an op for each item is slow
        batch = [collate_rows(tensor[indices[0] : indices[-1] + 1]) for tensor in dataset.tensors]
    else:
        items = _items(dataset, indices)
        if not is_default:
            return collate_fn(_mapped(_forgotten, items) if is_drawn else items)
        batch = default_collate(items)
    return _mapped(_forgotten, batch) if is_drawn else batch


def _is_run(indices: list[Any], dataset: TensorDataset) -> bool:
    """Tells whether a batch is a copy of neighbouring rows."""
    if not indices or type(indices[0]) is not int or not all(map(_stacks_row_major, dataset.tensors)):
        return False
    return indices[0] >= 0 and indices == list(range(indices[0], min(indices[0] + len(indices), len(dataset))))
