"""Holds the older name of timm.layers."""
