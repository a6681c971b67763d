"""What the interpreter offers to the Python in internal/python/lib/py. internal/eval/bridge.go implements it."""

from typing import Any, Callable, NoReturn, TypeVar

_F = TypeVar("_F", bound=Callable[..., Any])

def unknown(message: str, /, *passed: object) -> Any:
    """Reports a call that cannot be followed, and returns an unknown value. The tensors passed reach unknown code."""

def data() -> Any:
    """Returns a plain value that differs from run to run. It is not reported."""

def unknown_float() -> float:
    """Returns a float whose value is not known."""

def is_unknown(value: object, /) -> bool:
    """Tells whether a value is unknown, in which case even `value is None` has no answer."""

def is_library(function: Callable[..., Any], /) -> bool:
    """Tells whether a def or a lambda is tlayout's own."""

def refuse(message: str, /) -> NoReturn:
    """Stops the run as unsupported."""

def assume(message: str, /) -> None:
    """Notes what the run takes for granted."""

def run_layer(layer: object, forward: Callable[..., Any], args: Any, options: Any, /) -> Any:
    """Calls forward as the call of a layer."""

def one_step(function: _F, /) -> _F:
    """Makes all the ops in a call of the function parts of one step."""

def with_shortcut(method: _F, /) -> _F:
    """Lets internal/eval/module.go answer the usual calls of one of Module's methods. A change must be made in both."""

def keep(layer: object, names: str, /) -> None:
    """Makes an attribute of each of the caller's variables that names lists."""

def without_steps(function: Callable[..., Any], /, *args: object) -> Any:
    """Calls a function, whose ops make no steps."""

def probe(function: Callable[..., Any], /, *args: object) -> bool:
    """Tells whether a call that the real program may not make can be followed and returns True. Its effects are undone."""

def apart(function: Callable[..., Any], /, *args: object) -> Any:
    """Calls a function that really runs on other tensors. What it writes to or returns of older ones is unknown."""

def hand_over(*functions: Any) -> None:
    """Makes unknown the variables and attributes that the functions would change."""

def overwrite(tensors: Any, /) -> Any:
    """Forgets the values of tensors, and returns them."""

def because(reason: str, tensor: Any, /) -> Any:
    """Inside one_step, rewords why the latest op copied, if it did, and returns its tensor."""

def may_copy_inside(name: str, tensor: Any, /) -> Any:
    """Inside one_step, notes on the latest op that the named function may make other copies. Returns the tensor."""

def allow_attention_kernels(attention: Any, fused: bool, fallback: bool, /) -> None:
    """Sets which of the CPU's kernels the attention function may choose from here on."""

def track(tensor: Any, /) -> Any:
    """Makes a tensor require grad, as the result of an op would, and returns it. It does nothing under no_grad."""

def on_backward(hook: object, /) -> None:
    """Has each later backward make unknown what the hook would change."""

def grad_enabled() -> bool:
    """Tells whether autograd is recording."""

def set_grad_enabled(enabled: bool, /) -> None:
    """Turns autograd's recording on or off."""

def set_inference_mode(enabled: bool, /) -> bool:
    """Marks the steps from here on as made in inference mode, or not. Returns what it was."""

def set_autocast(device_type: str, dtype: Any, /) -> Any:
    """Turns autocast on for a kind of device, or off if dtype is None. Returns the dtype that it had."""

def clear_autocast_cache() -> None:
    """Forgets the weights that autocast has converted."""

def refuse_autocast() -> None:
    """Stops if autocast is on. It is for code that stands for a kernel, and so does not call the ops that the real one does."""
