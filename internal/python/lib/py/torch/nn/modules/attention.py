"""Multi-head attention."""

import _tlayout
from _tlayout import because, one_step

import torch
import torch.nn.functional as F
from torch._settings import _devices
from torch._support import Any, Tensor, check_features, check_shape, computed, forget_values, new_parameter, rejection
from torch.nn.functional._attention import additive_mask, multi_head_attention_forward
from torch.nn.modules.linear import NonDynamicallyQuantizableLinear
from torch.nn.modules.module import Module


def needs_grad(module: Module, x: Tensor) -> bool:
    return _tlayout.grad_enabled() and any(t.requires_grad for t in (x, *module.parameters()))


def _copy_masks(mask: Tensor | None, padding: Tensor, scores: tuple[int, int, int, int]) -> None:
    """The fused kernel takes one mask: of the keys alone, or else with an element for each score."""
    batch, heads, length, _ = scores
    why = "the fused kernel needs its mask as contiguous bools"
    if padding is not None:
        check_shape("key_padding_mask", padding, (batch, length))
    if mask is None:
        mask = padding
    else:
        mask = mask.view(scores) if mask.dim() == 3 else mask.view(1, 1, length, length).expand(scores)
        mask = mask if padding is None else mask + padding.view(batch, 1, 1, length).expand(-1, heads, -1, -1)
    because(why, because(why, mask.bool()).contiguous())


class MultiheadAttention(Module):
    """Attention with its projections. With batch_first, the result is a transposed view unless it fuses."""

    _needs_settings = True
    _reset_parameters = forget_values

    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dropout: float = 0.0,
        bias: bool = True,
        add_bias_kv: bool = False,
        add_zero_attn: bool = False,
        kdim: int | None = None,
        vdim: int | None = None,
        batch_first: bool = False,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        if embed_dim <= 0 or num_heads <= 0:
            raise rejection(
                ValueError,
                "bad-argument",
                f"embed_dim and num_heads must be above 0, and are {embed_dim} and {num_heads}",
            )
        if embed_dim % num_heads != 0:
            raise rejection(
                AssertionError, "shape-mismatch", f"{embed_dim} features do not divide into {num_heads} heads"
            )
        self.embed_dim = embed_dim
        self.kdim = embed_dim if kdim is None else kdim
        self.vdim = embed_dim if vdim is None else vdim
        self._qkv_same_embed_dim = packed = self.kdim == embed_dim and self.vdim == embed_dim
        self.num_heads = num_heads
        self.dropout = dropout
        self.batch_first = batch_first
        self.head_dim = embed_dim // num_heads
        self.add_zero_attn = add_zero_attn
        for name, shape, wanted in (
            ("in_proj_weight", (3 * embed_dim, embed_dim), packed),
            ("q_proj_weight", (embed_dim, embed_dim), not packed),
            ("k_proj_weight", (embed_dim, self.kdim), not packed),
            ("v_proj_weight", (embed_dim, self.vdim), not packed),
            ("in_proj_bias", (3 * embed_dim,), bias),
            ("bias_k", (1, 1, embed_dim), add_bias_kv),
            ("bias_v", (1, 1, embed_dim), add_bias_kv),
        ):
            self.register_parameter(name, new_parameter(shape, device, dtype) if wanted else None)
        self.out_proj = NonDynamicallyQuantizableLinear(embed_dim, embed_dim, bias, device, dtype)
        self._reset_parameters()

    def _can_fuse(self, x: Tensor) -> bool:
        """Whether the settings and the input allow the kernels for inference."""
        return (
            self.batch_first
            and x.dim() == 3
            and self._qkv_same_embed_dim
            and self.in_proj_bias is not None
            and self.num_heads % 2 == 0
            and torch.backends.mha.get_fastpath_enabled()
            and _devices == [None]  # any default device turns them off, even the CPU
        )

    def _fused(self, x: Tensor, mask: Tensor | None, padding: Tensor | None) -> Tensor:
        """Records the copies of the kernel for inference, and returns its result."""
        batch, length, _ = x.shape
        check_features(x, self.embed_dim)
        if x.numel() == 0:
            _tlayout.refuse("tlayout has no rule for the fused attention of inference on an empty input")
        if mask is not None or padding is not None:
            _copy_masks(mask, padding, (batch, self.num_heads, length, length))
        torch.matmul(x, self.in_proj_weight.t())
        mixed = x.new_empty(batch, self.num_heads, length, self.head_dim).transpose(1, 2)
        mixed = because("the heads are merged for the output projection", mixed.contiguous())
        return F.linear(mixed.view(x.shape), self.out_proj.weight, self.out_proj.bias)

    @one_step
    def forward(
        self,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        key_padding_mask: Tensor | None = None,
        need_weights: bool = True,
        attn_mask: Tensor | None = None,
        average_attn_weights: bool = True,
        is_causal: bool = False,
    ) -> tuple[Tensor, Tensor | None]:
        masks = attn_mask, key_padding_mask
        if (
            not self.training
            and query is key is value
            and self._can_fuse(query)
            and query.dtype == self.in_proj_weight.dtype
            and self.bias_k is None
            and not self.add_zero_attn
            and not any(mask is not None and mask.is_floating_point() for mask in masks)
            and not needs_grad(self, query)
        ):
            result = self._fused(query, *(additive_mask(mask, query.dtype) for mask in masks))
            batch, length, _ = query.shape
            heads = () if average_attn_weights else (self.num_heads,)
            return result, computed((batch, *heads, length, length), query) if need_weights else None
        swapped = self.batch_first and query.dim() == 3
        if swapped:  # inputs that are one tensor stay one
            views = {id(x): x.transpose(0, 1) for x in (query, key, value)}
            query, key, value = views[id(query)], views[id(key)], views[id(value)]
        result, scores = multi_head_attention_forward(
            query,
            key,
            value,
            self.embed_dim,
            self.num_heads,
            self.in_proj_weight,
            self.in_proj_bias,
            self.bias_k,
            self.bias_v,
            self.add_zero_attn,
            self.dropout,
            self.out_proj.weight,
            self.out_proj.bias,
            self.training,
            key_padding_mask,
            need_weights,
            attn_mask,
            not self._qkv_same_embed_dim,
            self.q_proj_weight,
            self.k_proj_weight,
            self.v_proj_weight,
            average_attn_weights=average_attn_weights,
            is_causal=is_causal,
        )
        return result.transpose(0, 1) if swapped else result, scores
