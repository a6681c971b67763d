"""Dropout."""

from torch._support import keep, rejection
from torch.nn.modules._applies import Applies


class _DropoutNd(Applies):
    _settings = "p training inplace"
    _in_repr = "p inplace"

    def __init__(self, p: float = 0.5, inplace: bool = False) -> None:
        super().__init__()
        if p < 0 or p > 1:
            raise rejection(ValueError, "out-of-range", f"p is a probability, so it cannot be {p}")
        keep(self, "p inplace")


class Dropout(_DropoutNd):
    """A module that applies dropout."""

    _op = "dropout"


class Dropout1d(_DropoutNd):
    """A module that applies dropout1d."""

    _op = "dropout1d"


class Dropout2d(_DropoutNd):
    """A module that applies dropout2d."""

    _op = "dropout2d"


class Dropout3d(_DropoutNd):
    """A module that applies dropout3d."""

    _op = "dropout3d"


class AlphaDropout(_DropoutNd):
    """A module that applies alpha_dropout."""

    _op = "alpha_dropout"


class FeatureAlphaDropout(_DropoutNd):
    """A module that applies feature_alpha_dropout."""

    _op = "feature_alpha_dropout"
