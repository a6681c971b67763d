"""Embeddings."""

from _tlayout import one_step

import torch
import torch.nn.functional as F
from torch._support import Any, Self, Tensor, changed_settings, check_rank, check_shape, forget_values, keep, rejection
from torch.nn.modules.module import Module, Parameter


class _Table(Module):
    reset_parameters = forget_values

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
        keep(self, "max_norm norm_type scale_grad_by_freq sparse")
        shape = (num_embeddings, embedding_dim)
        if _weight is None:
            self.weight = Parameter(torch.empty(shape, device=device, dtype=dtype), not _freeze)
            self.reset_parameters()
        else:
            check_shape("the weight", _weight, shape, AssertionError)
            self.weight = Parameter(_weight, not _freeze)

    @classmethod
    def from_pretrained(cls, embeddings: Tensor, freeze: bool = True, *settings: Any, **named: Any) -> Self:
        check_rank(embeddings, 2, error=AssertionError)
        named.update(_weight=embeddings, _freeze=freeze)
        return cls(embeddings.shape[0], embeddings.shape[1], *settings, **named)


class Embedding(_Table):
    """A module that applies embedding."""

    @one_step
    def forward(self, input: Tensor) -> Tensor:
        return F.embedding(input, self.weight, None, self.max_norm)

    def extra_repr(self) -> str:
        usual = dict(padding_idx=None, max_norm=None, norm_type=2, scale_grad_by_freq=False, sparse=False)
        return f"{self.num_embeddings}, {self.embedding_dim}{changed_settings(self, **usual)}"


class EmbeddingBag(_Table):
    """A module that applies embedding_bag."""

    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        max_norm: float | None = None,
        norm_type: float = 2.0,
        scale_grad_by_freq: bool = False,
        mode: str = "mean",
        sparse: bool = False,
        _weight: Tensor | None = None,
        include_last_offset: bool = False,
        padding_idx: int | None = None,
        device: Any = None,
        dtype: Any = None,
        _freeze: bool = False,
    ) -> None:
        settings = padding_idx, max_norm, norm_type, scale_grad_by_freq, sparse, _weight, _freeze, device, dtype
        super().__init__(num_embeddings, embedding_dim, *settings)
        keep(self, "mode include_last_offset")

    @one_step
    def forward(self, input: Tensor, offsets: Tensor | None = None, per_sample_weights: Tensor | None = None) -> Tensor:
        settings = self.max_norm, self.norm_type, self.scale_grad_by_freq, self.mode, self.sparse
        return F.embedding_bag(
            input, self.weight, offsets, *settings, per_sample_weights, self.include_last_offset, self.padding_idx
        )

    def extra_repr(self) -> str:
        norm = changed_settings(self, max_norm=None, norm_type=2, scale_grad_by_freq=False)
        padding = changed_settings(self, padding_idx=None)
        return f"{self.num_embeddings}, {self.embedding_dim}{norm}, mode={self.mode!r}{padding}"
