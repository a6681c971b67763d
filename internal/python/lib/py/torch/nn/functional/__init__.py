"""The parts of torch.nn.functional that are not ops."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    def __getattr__(name: str) -> Any: ...


__lazy__ = {
    "torch._functions": "cosine_similarity pairwise_distance",
    "torch.nn.functional._simple": "_Reduction celu_ elu_ hardtanh_ leaky_relu_ relu_ selu_ softmin softsign "
    "tanhshrink threshold_ upsample upsample_bilinear upsample_nearest",
    "torch.nn.functional._losses": "binary_cross_entropy binary_cross_entropy_with_logits huber_loss kl_div l1_loss "
    "mse_loss smooth_l1_loss",
    "torch.nn.functional._attention": "multi_head_attention_forward",
}
