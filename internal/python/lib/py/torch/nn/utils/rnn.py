"""Sequences of different lengths: padded into one tensor, or packed without the padding."""

from collections import namedtuple

import _tlayout
from _tlayout import because, one_step

import torch
from torch._support import Any, Tensor, computed, rejection

_Fields = namedtuple("_Fields", "data batch_sizes sorted_indices unsorted_indices", defaults=(None, None))
# The batch size of each tensor of batch_sizes, by its identity. Its values may depend on data, but this does not.
_batches: dict[int, tuple[Tensor, int]] = {}


class PackedSequence(_Fields):
    """The rows of all sequences, position by position, and how many sequences reach each position."""

    def to(self, *args: Any, **kwargs: Any) -> "PackedSequence":
        return self._replace(data=self.data.to(*args, **kwargs))


def batch_size_of(batch_sizes: Tensor) -> int:
    return _batches[id(batch_sizes)][1] if id(batch_sizes) in _batches else int(batch_sizes[0])


@one_step
def pad_sequence(
    sequences: Any, batch_first: bool = False, padding_value: float = 0.0, padding_side: str = "right"
) -> Tensor:
    """Stack sequences, padded to the longest; row-major."""
    sequences = list(sequences)
    if not sequences or padding_side not in ("left", "right"):
        raise rejection(RuntimeError, "bad-argument", 'pad_sequence needs a sequence, and a side "left" or "right"')
    sizes = len(sequences), max(x.size(0) for x in sequences)
    padded = sequences[0].new_full((*(sizes if batch_first else sizes[::-1]), *sequences[0].shape[1:]), padding_value)
    for i, x in enumerate(sequences):
        start = sizes[1] - len(x) if padding_side == "left" else 0
        padded.select(int(not batch_first), i).narrow(0, start, len(x)).copy_(x)
    return padded


def _known_lengths(lengths: Any) -> list[int] | None:
    values = lengths.tolist() if torch.is_tensor(lengths) else lengths
    return None if _tlayout.is_unknown(values) or any(map(_tlayout.is_unknown, values)) else list(values)


def _size_from_data(most: int) -> int:
    return len(torch.empty(most, dtype=torch.bool, device="cpu").nonzero())


@one_step
def _pack(input: Tensor, lengths: Any, known: list[int] | None, batch_first: bool, is_sorted: bool) -> Any:
    if input.dim() < 2 or input.numel() == 0 or torch.is_tensor(lengths) and (lengths.dim() != 1 or lengths.is_cuda):
        raise rejection(
            RuntimeError, "bad-argument", "packing needs a batch that is not empty, and a vector of lengths on the CPU"
        )
    count = lengths.size(0) if torch.is_tensor(lengths) else len(lengths)
    positions, batch = input.shape[1::-1] if batch_first else input.shape[:2]
    if count != batch and not is_sorted or known is not None and max(known, default=0) > positions:
        _tlayout.refuse("tlayout has no rule for lengths that do not fit the input, which PyTorch checks only in part")
    if count != batch:
        raise rejection(RuntimeError, "shape-mismatch", f"there are {batch} sequences, and {count} lengths")
    order = unsorted = None
    if not is_sorted:
        order, unsorted = (torch.empty(count, dtype=torch.int64, device=input.device) for _ in range(2))
        input = because("the sequences are sorted by length", input.index_select(int(not batch_first), order))
    sequence = input.transpose(0, 1) if batch_first else input
    if known is None:
        sizes = torch.empty(_size_from_data(positions), dtype=torch.int64, device="cpu")
        data = computed((_size_from_data(positions * batch), *input.shape[2:]), sequence)
        return _tlayout.may_copy_inside("pack_padded_sequence", data), sizes, order, unsorted
    if min(known) <= 0 or is_sorted and known != sorted(known, reverse=True):
        raise rejection(
            RuntimeError, "bad-argument", "the lengths must be above 0, and descend unless enforce_sorted is False"
        )
    ends = sorted(set(known))
    blocks, counts = [], []
    for start, end in zip([0, *ends], ends):
        reaching = sum(length >= end for length in known)
        block = sequence[start:end, :reaching].contiguous()
        blocks.append(because("each block of positions is made contiguous", block).flatten(0, 1))
        counts += [reaching] * (end - start)
    data = because("the blocks are joined", torch.cat(blocks).contiguous())
    return data, torch.tensor(counts, device="cpu"), order, unsorted


def pack_padded_sequence(input: Tensor, lengths: Any, batch_first: bool = False, enforce_sorted: bool = True) -> Any:
    """Drop the padding. If the lengths depend on data, so do the result's sizes."""
    if _tlayout.is_unknown(input) or _tlayout.is_unknown(lengths):
        return _tlayout.unknown("pack_padded_sequence is given an unknown value", input)
    packed = PackedSequence(*_pack(input, lengths, _known_lengths(lengths), batch_first, enforce_sorted))
    _batches[id(packed.batch_sizes)] = packed.batch_sizes, input.size(int(not batch_first))
    return packed


def pack_sequence(sequences: Any, enforce_sorted: bool = True) -> Any:
    return pack_padded_sequence(pad_sequence(sequences), [x.size(0) for x in sequences], False, enforce_sorted)


@one_step
def _unpack(data: Tensor, positions: int, batch: int, batch_first: bool, unsorted: Tensor | None) -> Any:
    data = because("the packed rows are needed contiguous", data.contiguous())
    padded = computed((positions, batch, *data.shape[1:]), data)
    padded = padded.transpose(0, 1) if batch_first else padded
    if unsorted is not None:
        padded = because("the sequences go back to their order", padded.index_select(int(not batch_first), unsorted))
    return padded, torch.empty(batch, dtype=torch.int64, device="cpu")


def pad_packed_sequence(
    sequence: Any, batch_first: bool = False, padding_value: float = 0.0, total_length: int | None = None
) -> Any:
    """Put the padding back. With batch_first, the result of sorted sequences is a transposed view."""
    if _tlayout.is_unknown(sequence):
        return sequence
    positions = sequence.batch_sizes.size(0)
    if total_length is not None and total_length < positions:
        raise rejection(ValueError, "out-of-range", f"total_length is {total_length}, and a sequence has {positions}")
    sizes = positions if total_length is None else total_length, batch_size_of(sequence.batch_sizes)
    return _unpack(sequence.data, *sizes, batch_first, sequence.unsorted_indices)


def unpad_sequence(padded_sequences: Tensor, lengths: Tensor, batch_first: bool = False) -> list[Tensor]:
    """Copies each sequence out by a mask. Without batch_first, it leaves its input transposed."""
    if not batch_first:
        padded_sequences.transpose_(0, 1)
    positions = lengths.new_ones(padded_sequences.size(1)).cumsum(0)
    return [sequence[positions <= length] for sequence, length in zip(padded_sequences, lengths, strict=True)]


def unpack_sequence(packed_sequences: Any) -> list[Tensor]:
    padded, lengths = pad_packed_sequence(packed_sequences, batch_first=True)
    return unpad_sequence(padded, lengths, batch_first=True)
