"""Losses on margins, distances, likelihoods and alignments."""

from _tlayout import one_step

import torch.nn.functional as F
from torch._support import Any, Tensor, keep, rejection
from torch.nn.functional._margins import check_margin
from torch.nn.modules.distance import PairwiseDistance
from torch.nn.modules.linear import Linear
from torch.nn.modules.loss import _Loss, _WeightedLoss


class _MarginLoss(_Loss):
    _settings = "margin reduction"

    def __init__(
        self, margin: float = 0.0, size_average: bool | None = None, reduce: bool | None = None, reduction: str = "mean"
    ) -> None:
        super().__init__(size_average, reduce, reduction)
        self.margin = margin

    @one_step
    def forward(self, input1: Tensor, input2: Tensor, target: Tensor) -> Tensor:
        return self._apply_op(input1, input2, target)


class CosineEmbeddingLoss(_MarginLoss):
    """A module that applies cosine_embedding_loss."""

    _op = "cosine_embedding_loss"


class MarginRankingLoss(_MarginLoss):
    """A module that applies margin_ranking_loss."""

    _op = "margin_ranking_loss"


class HingeEmbeddingLoss(_Loss):
    """A module that applies hinge_embedding_loss."""

    _op = "hinge_embedding_loss"
    _settings = "margin reduction"

    def __init__(
        self, margin: float = 1.0, size_average: bool | None = None, reduce: bool | None = None, reduction: str = "mean"
    ) -> None:
        super().__init__(size_average, reduce, reduction)
        self.margin = margin


class SoftMarginLoss(_Loss):
    """A module that applies soft_margin_loss."""

    _op = "soft_margin_loss"


class MultiLabelMarginLoss(_Loss):
    """A module that applies multilabel_margin_loss."""

    _op = "multilabel_margin_loss"


class MultiLabelSoftMarginLoss(_WeightedLoss):
    """A module that applies multilabel_soft_margin_loss."""

    _op = "multilabel_soft_margin_loss"


class MultiMarginLoss(_WeightedLoss):
    """A module that applies multi_margin_loss."""

    _op = "multi_margin_loss"
    _settings = "p margin weight reduction"

    def __init__(
        self,
        p: int = 1,
        margin: float = 1.0,
        weight: Tensor | None = None,
        size_average: bool | None = None,
        reduce: bool | None = None,
        reduction: str = "mean",
    ) -> None:
        super().__init__(weight, size_average, reduce, reduction)
        if p not in (1, 2) or weight is not None and weight.dim() != 1:
            raise rejection(ValueError, "bad-argument", "p must be 1 or 2, and the weight a vector")
        keep(self, "p margin")


class TripletMarginLoss(_Loss):
    """A module that applies triplet_margin_loss."""

    _op = "triplet_margin_loss"
    _settings = "margin p eps swap reduction"

    def __init__(
        self,
        margin: float = 1.0,
        p: float = 2.0,
        eps: float = 1e-6,
        swap: bool = False,
        size_average: bool | None = None,
        reduce: bool | None = None,
        reduction: str = "mean",
    ) -> None:
        super().__init__(size_average, reduce, reduction)
        check_margin(margin)
        keep(self, "margin p eps swap")

    @one_step
    def forward(self, anchor: Tensor, positive: Tensor, negative: Tensor) -> Tensor:
        return self._apply_op(anchor, positive, negative)


class TripletMarginWithDistanceLoss(_Loss):
    """A module that applies triplet_margin_with_distance_loss."""

    _op = "triplet_margin_with_distance_loss"
    _settings = "distance_function margin swap reduction"

    def __init__(
        self, *, distance_function: Any = None, margin: float = 1.0, swap: bool = False, reduction: str = "mean"
    ) -> None:
        super().__init__(reduction=reduction)
        check_margin(margin)
        self.distance_function = PairwiseDistance() if distance_function is None else distance_function
        keep(self, "margin swap")

    def forward(self, anchor: Tensor, positive: Tensor, negative: Tensor) -> Tensor:
        return self._apply_op(anchor, positive, negative)


class PoissonNLLLoss(_Loss):
    """A module that applies poisson_nll_loss."""

    _op = "poisson_nll_loss"
    _settings = "log_input full eps reduction"

    def __init__(
        self,
        log_input: bool = True,
        full: bool = False,
        size_average: bool | None = None,
        eps: float = 1e-8,
        reduce: bool | None = None,
        reduction: str = "mean",
    ) -> None:
        super().__init__(size_average, reduce, reduction)
        keep(self, "log_input full eps")

    @one_step
    def forward(self, log_input: Tensor, target: Tensor) -> Tensor:
        return self._apply_op(log_input, target)


class GaussianNLLLoss(_Loss):
    """A module that applies gaussian_nll_loss."""

    _op = "gaussian_nll_loss"
    _settings = "full eps reduction"

    def __init__(self, *, full: bool = False, eps: float = 1e-6, reduction: str = "mean") -> None:
        super().__init__(reduction=reduction)
        keep(self, "full eps")

    @one_step
    def forward(self, input: Tensor, target: Tensor, var: Any) -> Tensor:
        return self._apply_op(input, target, var)


class CTCLoss(_Loss):
    """A module that applies ctc_loss."""

    _op = "ctc_loss"
    _settings = "blank reduction zero_infinity"

    def __init__(self, blank: int = 0, reduction: str = "mean", zero_infinity: bool = False) -> None:
        super().__init__(reduction=reduction)
        keep(self, "blank zero_infinity")

    @one_step
    def forward(self, log_probs: Tensor, targets: Tensor, input_lengths: Any, target_lengths: Any) -> Tensor:
        return self._apply_op(log_probs, targets, input_lengths, target_lengths)


class LinearCrossEntropyLoss(_WeightedLoss):
    """A module that applies linear_cross_entropy."""

    _in_repr = "reduction ignore_index label_smoothing options"

    def __init__(
        self,
        in_features: int,
        num_classes: int,
        *,
        out_features: tuple[int, ...] = (),
        bias: bool = False,
        device: Any = None,
        dtype: Any = None,
        reduction: str = "mean",
        weight: Tensor | None = None,
        ignore_index: int | None = None,
        label_smoothing: float = 0.0,
        options: Any = None,
    ) -> None:
        super().__init__(weight, reduction=reduction)
        if not 0 <= label_smoothing <= 1 or weight is not None and weight.shape != (num_classes,):
            raise rejection(
                RuntimeError, "bad-argument", "label_smoothing must be from 0 to 1, and each class have one weight"
            )
        keep(self, "num_classes out_features ignore_index label_smoothing options")
        scores = num_classes
        for size in out_features:
            scores *= size
        self.linear = Linear(in_features, scores, bias, device, dtype)

    @one_step
    def forward(self, input: Tensor, target: Tensor) -> Tensor:
        scores, weight, bias = (self.num_classes, *self.out_features), self.linear.weight, self.linear.bias
        named = {name: getattr(self, name) for name in ("weight", *self._in_repr.split())}
        bias = None if bias is None else bias.unflatten(0, scores)
        return F.linear_cross_entropy(input, weight.unflatten(0, scores), target, linear_bias=bias, **named)

    def extra_repr(self) -> str:
        sizes = f"in_features={self.linear.in_features}, num_classes={self.num_classes}"
        return f"{sizes}, out_features={self.out_features}, bias={self.linear.bias is not None}, {super().extra_repr()}"
