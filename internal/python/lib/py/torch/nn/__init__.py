"""Modules and layers. Each family is loaded on first use."""

from torch.nn.modules import __lazy__ as __lazy__
