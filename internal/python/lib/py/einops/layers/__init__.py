"""The functions of einops as layers."""
