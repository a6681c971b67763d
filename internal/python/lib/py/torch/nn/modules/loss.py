"""Losses."""

from _tlayout import one_step

from torch._support import Tensor
from torch.nn._reduction import resolve
from torch.nn.modules._applies import Applies


class _Loss(Applies):
    _settings = "reduction"

    def __init__(self, size_average: bool | None = None, reduce: bool | None = None, reduction: str = "mean") -> None:
        super().__init__()
        self.reduction = resolve(size_average, reduce, reduction)

    @one_step
    def forward(self, input: Tensor, target: Tensor) -> Tensor:
        return self._apply_op(input, target)


class _WeightedLoss(_Loss):
    _settings = "weight reduction"

    def __init__(
        self,
        weight: Tensor | None = None,
        size_average: bool | None = None,
        reduce: bool | None = None,
        reduction: str = "mean",
    ) -> None:
        super().__init__(size_average, reduce, reduction)
        self.register_buffer("weight", weight)


class L1Loss(_Loss):
    """A module that applies l1_loss."""

    _op = "l1_loss"


class MSELoss(_Loss):
    """A module that applies mse_loss."""

    _op = "mse_loss"


class SmoothL1Loss(_Loss):
    """A module that applies smooth_l1_loss."""

    _op = "smooth_l1_loss"
    _settings = "reduction beta"

    def __init__(
        self, size_average: bool | None = None, reduce: bool | None = None, reduction: str = "mean", beta: float = 1.0
    ) -> None:
        super().__init__(size_average, reduce, reduction)
        self.beta = beta


class HuberLoss(_Loss):
    """A module that applies huber_loss."""

    _op = "huber_loss"
    _settings = "reduction delta"

    def __init__(self, reduction: str = "mean", delta: float = 1.0) -> None:
        super().__init__(reduction=reduction)
        self.delta = delta


class KLDivLoss(_Loss):
    """A module that applies kl_div."""

    _op = "kl_div"
    _settings = "reduction log_target"

    def __init__(
        self,
        size_average: bool | None = None,
        reduce: bool | None = None,
        reduction: str = "mean",
        log_target: bool = False,
    ) -> None:
        super().__init__(size_average, reduce, reduction)
        self.log_target = log_target


class BCELoss(_WeightedLoss):
    """A module that applies binary_cross_entropy."""

    _op = "binary_cross_entropy"


class BCEWithLogitsLoss(_Loss):
    """A module that applies binary_cross_entropy_with_logits."""

    _op = "binary_cross_entropy_with_logits"
    _settings = "weight reduction pos_weight"

    def __init__(
        self,
        weight: Tensor | None = None,
        size_average: bool | None = None,
        reduce: bool | None = None,
        reduction: str = "mean",
        pos_weight: Tensor | None = None,
    ) -> None:
        super().__init__(size_average, reduce, reduction)
        self.register_buffer("weight", weight)
        self.register_buffer("pos_weight", pos_weight)


class NLLLoss(_WeightedLoss):
    """A module that applies nll_loss."""

    _op = "nll_loss"
    _settings = "weight ignore_index reduction"

    def __init__(
        self,
        weight: Tensor | None = None,
        size_average: bool | None = None,
        ignore_index: int = -100,
        reduce: bool | None = None,
        reduction: str = "mean",
    ) -> None:
        super().__init__(weight, size_average, reduce, reduction)
        self.ignore_index = ignore_index


class CrossEntropyLoss(_WeightedLoss):
    """A module that applies cross_entropy."""

    _op = "cross_entropy"
    _settings = "weight ignore_index reduction label_smoothing"

    def __init__(
        self,
        weight: Tensor | None = None,
        size_average: bool | None = None,
        ignore_index: int = -100,
        reduce: bool | None = None,
        reduction: str = "mean",
        label_smoothing: float = 0.0,
    ) -> None:
        super().__init__(weight, size_average, reduce, reduction)
        self.ignore_index = ignore_index
        self.label_smoothing = label_smoothing
