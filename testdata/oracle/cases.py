"""Builds cases: draws an op, runs it on the real framework, records the result, and repeats."""

import math
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from types import ModuleType
from typing import Any

import einops
import numpy as np
import torch

from . import (
    data_sizes,
    einops_patterns,
    hidden_copies,
    misuse,
    numpy_compute,
    numpy_functions,
    numpy_layout,
    numpy_linalg,
    torch_compute,
    torch_layers,
    torch_layout,
    torch_linalg,
    torch_modules,
    torch_nn,
    torch_other_layers,
    torch_pointwise,
    torch_rearrange,
)
from .dice import Dice, Shape
from .observe import Observer, Record, Value
from .sources import ARITHMETIC_DTYPES, any_dtype, arithmetic_dtype, source
from .spelling import INPUT, Op, function, method

FRAMEWORKS = ("torch", "numpy")
MAX_ELEMENTS = 32_768
MAX_RANK = 7
PROFILED_SHARE = 0.5


def _public_type(error: Exception) -> str:
    """The name of an exception's type, or of its builtin base where a program would catch that."""
    named = (np.exceptions.AxisError, np.linalg.LinAlgError, einops.EinopsError)
    return next(kind.__name__ for kind in type(error).__mro__ if kind in named or kind.__module__ == "builtins")


class Case:
    """A case under construction."""

    def __init__(self, kind: str, framework: str, first: Op) -> None:
        self._record: Record = {"kind": kind, "framework": framework}
        self._observer = Observer()
        self._names: dict[str, Any] = {
            **{"torch": torch, "F": torch.nn.functional, "nn": torch.nn, "np": np},
            **{"rearrange": einops.rearrange, "repeat": einops.repeat, "reduce": einops.reduce},
        }
        self._ops = [first]
        self.value: Value = eval(first.python, self._names)
        self._steps = [self._observer.record(self.value)]

    def is_open(self) -> bool:
        """Whether another op may follow. A NumPy scalar is not an array, so none follows that."""
        if "error_step" in self._record or self._ops[-1].final or isinstance(self.value, np.generic):
            return False
        if isinstance(self.value, torch.Tensor) and self.value.data_ptr() % self.value.element_size():
            return False  # PyTorch can crash on complex numbers in an array's memory that are not aligned
        return math.prod(self.value.shape) <= MAX_ELEMENTS and self.value.ndim <= MAX_RANK

    def can_compute(self) -> bool:
        """Whether an op that does arithmetic may follow, since a layout op may have changed the dtype."""
        dtype = str(self.value.dtype).removeprefix("torch.")
        return self.is_open() and dtype in ARITHMETIC_DTYPES[self._record["framework"]]

    def apply(self, op: Op) -> None:
        self._ops.append(op)
        self._names["x"] = self.value
        try:
            if op.statement:
                exec(op.statement.replace(INPUT, "x"), self._names)
            self.value = eval(op.python.replace(INPUT, "x"), self._names)
        except (RuntimeError, ValueError, IndexError, TypeError, ArithmeticError, AssertionError) as error:
            self._record["error_step"] = len(self._steps)
            self._record["exception"] = _public_type(error)
        else:
            self._steps.append(self._observer.record(self.value))

    def profile_last_op(self) -> None:
        op = self._ops[-1]
        if op.profiled and "error_step" not in self._record:
            python = op.python.replace(INPUT, "x")
            self._steps[-1]["bytes_copied"] = hidden_copies.measure(lambda: eval(python, self._names))

    def add_layout_ops(self, dice: Dice, count: int) -> None:
        for _ in range(count):
            if not self.is_open():
                return
            if isinstance(self.value, torch.Tensor):
                self.apply(torch_layout.random_op(dice, self.value))
            elif isinstance(self.value, np.ndarray):
                self.apply(numpy_layout.random_op(dice, self.value))

    def finish(self) -> Record:
        chain = [op.chain for op in self._ops if op.chain is not None]
        if len(chain) == len(self._ops):
            self._record["chain"] = " | ".join(chain)
        return {**self._record, "python": self._python(), "steps": self._steps}

    def _python(self) -> str:
        """Nests the ops in one expression, naming the tensor only where it must come first or appear twice."""
        statements = []
        expression = self._ops[0].python
        for op in self._ops[1:]:
            if op.chain is None:
                statements.append(f"x = {expression}")
                expression = "x"
            if op.statement:
                statements.append(op.statement.replace(INPUT, "x"))
            expression = op.python.replace(INPUT, expression)
        return "; ".join([*statements, expression])


def _layout_case(dice: Dice, framework: str) -> Case:
    case = Case(framework, framework, source(dice, framework, dice.shape(), any_dtype(dice, framework)))
    case.add_layout_ops(dice, dice.randint(1, 5))
    return case


def _cross_case(dice: Dice) -> Case:
    framework = dice.choice(FRAMEWORKS)
    case = Case("cross", framework, source(dice, framework, dice.shape(), any_dtype(dice, framework)))
    case.add_layout_ops(dice, dice.randint(0, 2))
    if case.is_open() and framework == "torch":
        case.apply(method(dice, "numpy"))
    elif case.is_open() and 0 not in case.value.shape:  # an empty array has no strides to hand over
        case.apply(function(dice, "torch.from_numpy"))
    case.add_layout_ops(dice, dice.randint(0, 2))
    return case


def _einops_case(dice: Dice) -> Case:
    framework = dice.choice(FRAMEWORKS)
    case = Case("einops", framework, source(dice, framework, dice.shape(), arithmetic_dtype(dice, framework)))
    for _ in range(dice.choice((1, 1, 2))):
        case.add_layout_ops(dice, dice.choice((0, 0, 1)))
        if case.can_compute():
            case.apply(einops_patterns.random_op(dice, case.value.shape, "float" in str(case.value.dtype)))
    return case


def _compute_shape(dice: Dice) -> Shape:
    """Sometimes has large last dims, since small products and convolutions have kernels of their own."""
    if dice.chance(0.1):
        return (*dice.shape(dice.randint(0, 2)), dice.choice((8, 12, 20, 84)), dice.choice((8, 12, 20, 84)))
    return dice.shape()


def _compute_case(dice: Dice) -> Case:
    framework = dice.choice(("torch", "torch", "numpy"))
    case = Case("compute", framework, source(dice, framework, _compute_shape(dice), arithmetic_dtype(dice, framework)))
    case.add_layout_ops(dice, dice.choice((0, 0, 0, 1)))
    if not case.can_compute():
        return case
    if isinstance(case.value, np.ndarray):
        case.apply(numpy_compute.random_op(dice, case.value))
    elif isinstance(case.value, torch.Tensor):
        layers = case.value.is_floating_point() and dice.chance(0.5)
        case.apply((torch_nn if layers else torch_compute).random_op(dice, case.value))
    if dice.chance(PROFILED_SHARE):
        case.profile_last_op()
    return case


def _layers_case(dice: Dice, kind: str) -> Case:
    dtype = dice.choice(("float32", "float32", "float64"))
    case = Case(kind, "torch", source(dice, "torch", torch_layers.shape(dice), dtype))
    assert isinstance(case.value, torch.Tensor)
    case.apply((torch_layers if kind == "layers" else torch_modules).random_op(dice, case.value))
    case.profile_last_op()
    return case


def _data_case(dice: Dice, kind: str) -> Case:
    framework = dice.choice(FRAMEWORKS)
    shape = dice.shape(dice.randint(0, 3))
    case = Case(kind, framework, source(dice, framework, shape, arithmetic_dtype(dice, framework)))
    case.apply(data_sizes.random_op(dice, framework, shape, hidden=kind == "unknown-data"))
    return case


def _misuse_case(dice: Dice) -> Case:
    framework = dice.choice(("torch", "torch", "numpy"))
    case = Case("misuse", framework, Op(None, "torch.ones(2, 3)" if framework == "torch" else "np.ones((2, 3))"))
    case.apply(misuse.random_op(dice, framework))
    return case


def _family_case(dice: Dice, kind: str) -> Case:
    family = FAMILIES[kind]
    case = Case(kind, family.__name__.rpartition(".")[2].partition("_")[0], family.first(dice))
    case.apply(family.random_op(dice, case.value))
    case.profile_last_op()
    return case


# Each module draws a source that suits its ops, and then one op.
FAMILIES: dict[str, ModuleType] = {
    "pointwise": torch_pointwise,
    "linalg": torch_linalg,
    "rearrange": torch_rearrange,
    "other-layers": torch_other_layers,
    "numpy-functions": numpy_functions,
    "numpy-linalg": numpy_linalg,
}
KINDS: dict[str, Callable[[Dice], Case]] = {
    "torch": lambda dice: _layout_case(dice, "torch"),
    "numpy": lambda dice: _layout_case(dice, "numpy"),
    "cross": _cross_case,
    "einops": _einops_case,
    "compute": _compute_case,
    "layers": lambda dice: _layers_case(dice, "layers"),
    "modules": lambda dice: _layers_case(dice, "modules"),
    "data": lambda dice: _data_case(dice, "data"),
    "unknown-data": lambda dice: _data_case(dice, "unknown-data"),
    "misuse": _misuse_case,
    **{kind: partial(_family_case, kind=kind) for kind in FAMILIES},
}
MIX = (*KINDS, "torch", "torch", "numpy", "compute", "compute")


def generate(seed: int, count: int, kind: str | None) -> Iterator[Record]:
    """Yields cases of one kind, or of all. The same arguments give the same cases."""
    warnings.simplefilter("ignore")
    torch.set_num_threads(2)  # with one thread, which few users have, convolutions choose other kernels
    dice = Dice(f"{seed} {kind}")
    for number in range(count):
        yield KINDS[kind or MIX[number % len(MIX)]](dice).finish()
