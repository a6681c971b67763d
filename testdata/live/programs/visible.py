"""Prints what a program can see of its surroundings, one JSON line each. A trace must change none of it."""

# mypy: allow-untyped-calls

import copy
import inspect
import io
import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

Probe = Callable[[], object]
PROBES: list[Probe] = []


def probe(function: Probe) -> Probe:
    PROBES.append(function)
    return function


def grid() -> Tensor:
    return torch.arange(24.0).view(4, 6)


def flatten(x: Tensor) -> Tensor:
    """Copies 96 bytes of grid()."""
    return x.t().reshape(24)  # compiled


class Flatten(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return flatten(x)


class Double(torch.autograd.Function):
    @staticmethod
    def forward(ctx: object, x: Tensor) -> Tensor:
        return x * 2

    @staticmethod
    def backward(ctx: object, *gradients: Tensor) -> Tensor:
        return gradients[0] * 2


@probe
def imported_modules() -> object:
    return sorted(name for name in sys.modules if name.startswith("torch"))


@probe
def default_device_of_a_thread() -> object:
    """This comes early: PyTorch aborts if Python exits while the thread is still freeing its device mode."""
    seen = []

    def work() -> None:
        torch.set_default_device("meta")
        seen.append(torch.ones(1).device)

    thread = threading.Thread(target=work)
    thread.start()
    thread.join()
    return seen, torch.ones(1).device


@probe
def environment() -> object:
    child = subprocess.check_output([sys.executable, "-c", "import os; print(*os.environ)"], text=True)
    return [sorted(set(names) - {"PYTHONPATH"}) for names in (os.environ, child.split())], sys.path, sys.argv


@probe
def ops_that_a_dispatch_mode_sees() -> object:
    seen = []

    class Log(torch.utils._python_dispatch.TorchDispatchMode):
        def __torch_dispatch__(self, func: Any, types: object, args: Any = (), kwargs: Any = None) -> Any:
            seen.append(str(func))
            return func(*args, **(kwargs or {}))

    with Log():
        grid().requires_grad_().exp().sum().backward()
    return seen


@probe
def compiled_state_dict() -> object:
    compiled: Any = torch.compile(nn.Linear(2, 2))
    compiled.load_state_dict({"_orig_mod.weight": torch.ones(2, 2), "_orig_mod.bias": torch.ones(2)})
    return type(compiled).__name__, list(compiled.state_dict()), list(copy.deepcopy(compiled).state_dict())


@probe
def pickled_compiled_module() -> object:
    file = io.BytesIO()
    torch.save(torch.compile(nn.Linear(2, 2), backend="eager"), file)
    file.seek(0)
    loaded = torch.load(file, weights_only=False)
    return list(loaded.state_dict()), callable(loaded.dynamo_ctx.callback)


@probe
def ways_to_compile() -> object:
    in_place = Flatten()
    in_place.compile(backend="eager")
    ways = [
        in_place,
        torch.compile(Flatten(), backend="eager"),
        torch.compile(backend="aot_eager", fullgraph=True, dynamic=True)(flatten),
        torch.compile(torch.compiler.disable(flatten), backend="eager"),
        torch._dynamo.optimize("eager")(flatten),
    ]
    return [(type(way).__name__, way is flatten, way.__doc__ == flatten.__doc__, way(grid())) for way in ways]


@probe
def stances() -> object:
    with torch.compiler.set_stance("force_eager"):
        pass
    torch.compiler.set_stance("default")
    return torch.compile(flatten, backend="eager")(grid())


@probe
def cond() -> object:
    def choose(x: Tensor) -> Any:
        return torch.cond(x.sum() > 0, lambda y: y + x, lambda y: y - x, (x + 1,))

    return choose(grid()), choose(-grid()), torch.compile(choose, backend="eager")(grid())


@probe
def copy_in_cond() -> object:
    return torch.cond(grid().sum() > 0, flatten, lambda x: x.reshape(24) + 1, (grid(),))


@probe
def while_loop() -> object:
    from torch._higher_order_ops.while_loop import while_loop

    return while_loop(lambda i, x: i < 3, lambda i, x: (i + 1, x * 2), (torch.tensor(0), grid()))


@probe
def flex_attention() -> object:
    from torch.nn.attention.flex_attention import flex_attention

    q, bias = torch.ones(1, 1, 4, 16), torch.arange(4.0)
    return flex_attention(q, q, q.cumsum(2), lambda score, b, h, i, j: score + bias[j])


@probe
def export() -> object:
    programs = [torch.export.export(nn.Linear(6, 2), (grid(),), strict=strict) for strict in (True, False)]
    return [[str(node.target) for node in program.graph.nodes] for program in programs]


@probe
def jit_and_fx() -> object:
    model = nn.Sequential(nn.Linear(6, 2), nn.ReLU())
    return torch.jit.trace(model, grid()).code, torch.jit.script(model)(grid()), torch.fx.symbolic_trace(model).code


@probe
def custom_function() -> object:
    x = grid().requires_grad_()
    y = Double.apply(x)
    y.sum().backward()
    compiled = torch.compile(Double.apply, backend="eager")
    return y.grad_fn.name(), x.grad, Double.apply.__name__, inspect.isroutine(Double.apply), compiled(x).detach()


@probe
def weighted_loss() -> object:
    return functional.l1_loss(grid(), grid() * 2, weight=grid())  # type: ignore[call-arg]


@probe
def ambiguous_dim_order() -> object:
    try:
        return torch.empty(2, 1, 1, 2).dim_order(ambiguity_check=True)
    except RuntimeError as error:
        return str(error)


@probe
def chain_matmul_out() -> object:
    out = torch.zeros(4, 4)
    torch.chain_matmul(grid(), grid().t(), out=out)
    return out


@probe
def default_device() -> object:
    torch.set_default_device("meta")
    during = torch.ones(1).device
    torch.set_default_device(None)
    return during, torch.ones(1).device


@probe
def subclass() -> object:
    class Tagged(Tensor):
        pass

    return type(grid().as_subclass(Tagged).t().contiguous()).__name__


if __name__ == "__main__":
    for function in PROBES:
        torch.manual_seed(0)
        try:
            seen = {"value": repr(function())}
        except Exception as error:  # An older PyTorch lacks some of these features.
            seen = {"error": f"{type(error).__name__}: {error}"}
        print(json.dumps({"probe": function.__name__, **seen}))
