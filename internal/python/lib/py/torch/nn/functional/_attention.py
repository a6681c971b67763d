"""Multi-head attention, on sequences whose first dim is the position."""

import _tlayout
from _tlayout import because, one_step

import torch
import torch.nn.functional as F
from torch._support import Any, Tensor, check_rank, check_shape, rejection, uncast


def additive_mask(mask: Tensor | None, dtype: Any) -> Tensor:
    """Turns a mask of bools into one that is added to the scores."""
    if mask is None or mask.is_floating_point():
        return mask
    if mask.dtype != torch.bool:
        raise rejection(AssertionError, "wrong-dtype", f"a mask must be bool or floating, not {mask.dtype}")
    return torch.empty_like(mask, dtype=dtype)


def _project(inputs: list[Tensor], weights: list[Tensor], biases: list[Tensor]) -> list[Tensor]:
    return [F.linear(*operands) for operands in zip(inputs, weights, biases)]


def _project_packed(query: Tensor, key: Tensor, value: Tensor, weight: Tensor, bias: Tensor | None) -> list[Tensor]:
    """Inputs that are one tensor share one product, which is then copied apart."""
    width = query.shape[-1]
    alone = [query, key, value] if key is not value else [] if query is key else [query]
    rows = [slice(i * width, (i + 1) * width) for i in range(len(alone))]
    parts = _project(alone, [weight[part] for part in rows], [None if bias is None else bias[part] for part in rows])
    if key is value:
        rest = slice(len(alone) * width, None)
        product = F.linear(key, weight[rest], None if bias is None else bias[rest])
        product = product.unflatten(-1, (3 - len(alone), width)).movedim(-2, 0)
        parts += because("the projections come from one product, and are copied apart", product.contiguous()).unbind()
    return parts


def _lengthened(mask: Tensor | None) -> Tensor:
    return None if mask is None else F.pad(mask, (0, 1))


@one_step
@uncast
def multi_head_attention_forward(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    embed_dim_to_check: int,
    num_heads: int,
    in_proj_weight: Tensor | None,
    in_proj_bias: Tensor | None,
    bias_k: Tensor | None,
    bias_v: Tensor | None,
    add_zero_attn: bool,
    dropout_p: float,
    out_proj_weight: Tensor,
    out_proj_bias: Tensor | None,
    training: bool = True,
    key_padding_mask: Tensor | None = None,
    need_weights: bool = True,
    attn_mask: Tensor | None = None,
    use_separate_proj_weight: bool = False,
    q_proj_weight: Tensor | None = None,
    k_proj_weight: Tensor | None = None,
    v_proj_weight: Tensor | None = None,
    static_k: Tensor | None = None,
    static_v: Tensor | None = None,
    average_attn_weights: bool = True,
    is_causal: bool = False,
) -> tuple[Tensor, Tensor | None]:
    if static_k is not None or static_v is not None:
        _tlayout.refuse("tlayout has no rule for attention with static_k or static_v")
    check_rank(query, 2, 3, error=AssertionError)
    check_rank(key, query.dim(), error=AssertionError)
    check_rank(value, query.dim(), error=AssertionError)
    padding, mask = additive_mask(key_padding_mask, query.dtype), additive_mask(attn_mask, query.dtype)
    batched = query.dim() == 3
    if not batched:
        query, key, value = query.unsqueeze(1), key.unsqueeze(1), value.unsqueeze(1)
        padding = None if padding is None else padding.unsqueeze(0)
    length, batch, width = query.shape
    heads, head_size = batch * num_heads, width // num_heads
    if is_causal and mask is None:
        raise rejection(RuntimeError, "bad-argument", "is_causal only describes attn_mask, so that must be given too")
    if is_causal and padding is None and not need_weights:
        mask = None
    if width != embed_dim_to_check or width % num_heads != 0:
        raise rejection(
            AssertionError,
            "shape-mismatch",
            f"the query has {width} features, and the layer takes {embed_dim_to_check} in {num_heads} heads",
        )

    if use_separate_proj_weight:
        check_shape("the value", value, (*key.shape[:2], value.shape[2]), AssertionError)
        biases = [None] * 3 if in_proj_bias is None else in_proj_bias.chunk(3)
        weights = [q_proj_weight, k_proj_weight, v_proj_weight]
        for x, weight in zip((query, key, value), weights):
            check_shape("a projection's weight", weight, (width, x.shape[2]), AssertionError)
        q, k, v = _project([query, key, value], weights, biases)
    else:
        check_shape("the value", value, key.shape, AssertionError)
        q, k, v = _project_packed(query, key, value, in_proj_weight, in_proj_bias)

    if mask is not None:
        check_rank(mask, 2, 3, error=AssertionError)
        check_shape("attn_mask", mask, (heads, length, key.shape[0])[-mask.dim() :])
        mask = mask.unsqueeze(0) if mask.dim() == 2 else mask
    if padding is not None:
        check_shape("key_padding_mask", padding, (batch, key.shape[0]), AssertionError)
    if bias_k is not None and bias_v is not None:
        k, v = torch.cat([k, bias_k.expand(1, batch, width)]), torch.cat([v, bias_v.expand(1, batch, width)])
        mask, padding = _lengthened(mask), _lengthened(padding)
    q, k, v = (x.view(x.shape[0], heads, head_size).transpose(0, 1) for x in (q, k, v))
    if add_zero_attn:
        k, v = (torch.cat([x, x.new_empty(heads, 1, head_size)], 1) for x in (k, v))
        mask, padding = _lengthened(mask), _lengthened(padding)
    keys = k.shape[1]
    if padding is not None:
        padding = padding.view(batch, 1, 1, keys).expand(-1, num_heads, -1, -1)
        padding = because("key_padding_mask is repeated for each head", padding.reshape(heads, 1, keys))
        mask = padding if mask is None else mask + padding

    scores = None
    if need_weights:
        scores = torch.bmm(q * 1.0, k.mT) if mask is None else torch.baddbmm(mask, q * 1.0, k.mT)
        mixed = torch.bmm(scores, v).transpose(0, 1)
        scores = scores.view(batch, num_heads, length, keys)
        scores = _tlayout.overwrite(scores.mean(1) if average_attn_weights else scores)
    else:
        if mask is not None:
            mask = mask.unsqueeze(0) if mask.shape[0] == 1 else mask.view(batch, num_heads, -1, keys)
        q, k, v = (x.view(batch, num_heads, x.shape[1], head_size) for x in (q, k, v))
        causal = is_causal and padding is None
        mixed = F.scaled_dot_product_attention(q, k, v, mask, dropout_p if training else 0.0, causal)
        mixed = mixed.permute(2, 0, 1, 3)
    mixed = because("the heads are merged for the output projection", mixed.reshape(length * batch, width))
    result = F.linear(mixed, out_proj_weight, out_proj_bias)
    result = _tlayout.overwrite(result).view(length, batch, result.shape[1])
    if batched:
        return result, scores
    return result.squeeze(1), None if scores is None else scores.squeeze(0)
