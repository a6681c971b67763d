"""Optimizers hold their parameters and settings. Their steps are not followed."""

import _tlayout

import torch
from torch._support import Any, Iterable, forget_grads


class Optimizer:
    def __init__(self, params: Iterable[Any], defaults: dict[str, Any]) -> None:
        self.defaults = defaults
        self.state = _tlayout.data()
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

    def zero_grad(self, set_to_none: bool = True) -> None:
        for group in self.param_groups:
            forget_grads(group["params"], set_to_none)

    def state_dict(self) -> Any:
        return _tlayout.unknown("tlayout does not know an optimizer's state")

    def load_state_dict(self, state_dict: Any) -> None:
        for group in self.param_groups:
            group.update({name: _tlayout.data() for name in group if name != "params"})

    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for parameter in group["params"]:
                _tlayout.overwrite(parameter)
        return _tlayout.unknown("tlayout does not follow an optimizer's step")


class _Builtin(Optimizer):
    _settings: dict[str, Any]  # with their defaults, in the order of the parameters

    def __init__(self, params: Iterable[Any], *given: Any, **named: Any) -> None:
        shared = {"maximize": False, "foreach": None, "differentiable": False, "fused": None}
        super().__init__(params, {**self._settings, **dict(zip(self._settings, given)), **shared, **named})


class SGD(_Builtin):
    _settings = {"lr": 1e-3, "momentum": 0, "dampening": 0, "weight_decay": 0, "nesterov": False}


class Adam(_Builtin):
    _settings = {
        "lr": 1e-3,
        "betas": (0.9, 0.999),
        "eps": 1e-8,
        "weight_decay": 0,
        "amsgrad": False,
        "capturable": False,
        "decoupled_weight_decay": False,
    }


class AdamW(Adam):
    _settings = {**Adam._settings, "weight_decay": 0.01, "decoupled_weight_decay": True}
