"""Utilities for modules."""

__lazy__ = {
    "torch.nn.utils.weight_norm": "remove_weight_norm weight_norm",
    "torch.nn.utils.spectral_norm": "remove_spectral_norm spectral_norm",
}
