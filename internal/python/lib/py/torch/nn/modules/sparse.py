"""Embeddings."""

import _tlayout
from _tlayout import one_step

import torch
import torch.nn.functional as F
from torch._support import Any, Self, Tensor, check_rank, forget_values, keep, rejection
from torch.nn.modules.module import Module, Parameter


class Embedding(Module):
    """A module that applies embedding."""

    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        padding_idx: int | None = None,
        max_norm: float | None = None,
        norm_type: float = 2.0,
        scale_grad_by_freq: bool = False,
        sparse: bool = False,
        _weight: Tensor | None = None,
        _freeze: bool = False,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        if padding_idx is not None and not -num_embeddings <= padding_idx < num_embeddings:
            raise rejection(
                AssertionError, "out-of-range", f"padding_idx is {padding_idx}, and there are {num_embeddings} rows"
            )
        self.num_embeddings = num_embeddings
        self.embedding_dim = embedding_dim
        self.padding_idx = padding_idx + num_embeddings if padding_idx is not None and padding_idx < 0 else padding_idx
        keep(self, locals(), "max_norm norm_type scale_grad_by_freq sparse")
        shape = (num_embeddings, embedding_dim)
        if _weight is not None and tuple(_weight.shape) != shape:
            raise rejection(
                AssertionError, "shape-mismatch", f"the weight must have shape {shape}, not {tuple(_weight.shape)}"
            )
        self.weight = Parameter(
            torch.empty(shape, device=device, dtype=dtype) if _weight is None else _weight, not _freeze
        )
        if _weight is None:
            self.reset_parameters()

    def reset_parameters(self) -> None:
        forget_values(self)

    @classmethod
    def from_pretrained(cls, embeddings: Tensor, freeze: bool = True, *settings: Any, **named: Any) -> Self:
        check_rank(embeddings, 2, error=AssertionError)
        named.update(_weight=embeddings, _freeze=freeze)
        return cls(embeddings.shape[0], embeddings.shape[1], *settings, **named)

    @one_step
    def forward(self, input: Tensor) -> Tensor:
        if self.max_norm is not None:
            return _tlayout.unknown("tlayout has no rule for an embedding with max_norm", input, self.weight)
        return F.embedding(input, self.weight)

    def extra_repr(self) -> str:
        padding = "" if self.padding_idx is None else f", padding_idx={self.padding_idx}"
        return f"{self.num_embeddings}, {self.embedding_dim}{padding}"
