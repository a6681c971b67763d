"""The parts of torch.nn.functional that are not ops."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    def __getattr__(name: str) -> Any: ...


__lazy__ = {
    "torch._functions": "cosine_similarity pairwise_distance",
    "torch.nn.functional._simple": "_Reduction celu_ elu_ gumbel_softmax hardtanh_ leaky_relu_ relu_ rrelu_ selu_ "
    "softmin softsign tanhshrink threshold_ upsample upsample_bilinear upsample_nearest",
    "torch.nn.functional._losses": "binary_cross_entropy binary_cross_entropy_with_logits huber_loss kl_div l1_loss "
    "mse_loss smooth_l1_loss",
    "torch.nn.functional._margins": "cosine_embedding_loss gaussian_nll_loss hinge_embedding_loss linear_cross_entropy "
    "margin_ranking_loss multilabel_soft_margin_loss poisson_nll_loss soft_margin_loss triplet_margin_loss "
    "triplet_margin_with_distance_loss",
    "torch.nn.functional._spatial": "adaptive_max_pool1d_with_indices adaptive_max_pool2d_with_indices "
    "adaptive_max_pool3d_with_indices affine_grid fractional_max_pool2d_with_indices "
    "fractional_max_pool3d_with_indices local_response_norm lp_pool1d lp_pool2d lp_pool3d max_pool1d_with_indices "
    "max_pool2d_with_indices max_pool3d_with_indices",
    "torch.nn.functional._attention": "multi_head_attention_forward",
}
