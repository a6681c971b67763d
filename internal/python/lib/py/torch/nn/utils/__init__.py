"""Utilities for modules."""

__lazy__ = {
    "torch.nn.utils._weights": "convert_conv2d_weight_memory_format convert_conv3d_weight_memory_format "
    "parameters_to_vector skip_init vector_to_parameters",
    "torch.nn.utils.clip_grad": "clip_grad_norm clip_grad_norm_ clip_grad_value_",
    "torch.nn.utils.weight_norm": "remove_weight_norm weight_norm",
    "torch.nn.utils.spectral_norm": "remove_spectral_norm spectral_norm",
}
