"""Optimizers hold their parameters and settings. Their steps are not followed."""

import _tlayout

import torch
from torch._support import Any, Iterable, ignore


class Optimizer:
    zero_grad = ignore

    def __init__(self, params: Iterable[Any], defaults: dict[str, Any]) -> None:
        self.defaults = defaults
        self.param_groups: list[dict[str, Any]] = []
        groups = list(params)
        if not groups:
            raise ValueError("the optimizer is given no parameters")
        for group in groups if isinstance(groups[0], dict) else [{"params": groups}]:
            self.add_param_group(group)

    def add_param_group(self, param_group: dict[str, Any]) -> None:
        params = param_group["params"]
        params = [params] if torch.is_tensor(params) else list(params)
        self.param_groups.append({**self.defaults, **param_group, "params": params})

    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for parameter in group["params"]:
                _tlayout.overwrite(parameter)
        return _tlayout.unknown("tlayout does not follow an optimizer's step")


class _Builtin(Optimizer):
    def __init__(self, params: Iterable[Any], lr: float = 1e-3, *settings: Any, **named: Any) -> None:
        super().__init__(params, {"lr": lr, **named})


class SGD(_Builtin):
    pass


class Adam(_Builtin):
    pass


class AdamW(Adam):
    pass
