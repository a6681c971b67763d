"""The base class of all layers and models."""

import _tlayout
from _tlayout import with_shortcut

import torch
from torch._support import Any, Callable, Iterator, Self, Tensor, buffer_ids, forget_grads

Parameter = torch.nn.Parameter


class Module:
    """The base class of models. It holds parameters, buffers and other modules."""

    training: bool
    _parameters: dict[str, Any]
    _buffers: dict[str, Any]
    _modules: dict[str, Any]
    _non_persistent_buffers_set: set[str]
    _forward_pre_hooks: dict[Any, Any]
    _forward_hooks: dict[Any, Any]
    forward: Callable[..., Any]
    _in_repr = ""  # the attributes that extra_repr shows
    _needs_settings = False  # it cannot be built unless all of its arguments are known
    _unknown_member = ""  # the name of one, if there is any
    _is_rebuilt = False  # by a call such as pruning, which tlayout cannot follow

    @with_shortcut
    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        """Makes the state at once, so that a method also runs on a module whose constructor has not."""
        if cls._needs_settings and any(map(_tlayout.is_unknown, (*args, *kwargs.values()))):
            return _tlayout.unknown(f"{cls.__name__} is given an unknown value", *args)
        self = super().__new__(cls)
        Module.__init__(self)
        return self

    @with_shortcut
    def __init__(self) -> None:
        self.__dict__.update(
            training=True,
            _parameters={},
            _buffers={},
            _modules={},
            _forward_pre_hooks={},
            _forward_hooks={},
            _non_persistent_buffers_set=set(),
        )

    @with_shortcut
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        hooked = self._forward_pre_hooks or self._forward_hooks
        return _tlayout.run_layer(self, self._forward_with_hooks if hooked else self.forward, args, kwargs)

    @with_shortcut
    def __getattr__(self, name: str) -> Any:
        if name in self._modules:
            return self._modules[name]
        if name in self._parameters:
            return self._parameters[name]
        if name in self._buffers:
            return self._buffers[name]
        return object.__getattribute__(self, name)

    @with_shortcut
    def __setattr__(self, name: str, value: Any) -> None:
        if _tlayout.is_unknown(value):
            _forget(name, self._parameters, self._buffers, self._modules)
            self.__dict__["_unknown_member"] = name
            object.__setattr__(self, name, value)
        elif isinstance(value, Parameter):
            _forget(name, self.__dict__, self._buffers, self._modules)
            self.register_parameter(name, value)
        elif name in self._parameters:
            self.register_parameter(name, value)
        elif isinstance(value, Module):
            _forget(name, self.__dict__, self._buffers)
            self._modules[name] = value
        elif name in self._modules:
            self.add_module(name, value)
        elif isinstance(value, Tensor) and id(value) in buffer_ids:
            _forget(name, self.__dict__)
            self.register_buffer(name, value, value.persistent)
        elif name in self._buffers:
            self.register_buffer(name, value, name not in self._non_persistent_buffers_set)
        else:
            object.__setattr__(self, name, value)

    def __delattr__(self, name: str) -> None:
        if not _forget(name, self._parameters, self._buffers, self._modules):
            object.__delattr__(self, name)

    @with_shortcut
    def register_parameter(self, name: str, param: Tensor | None) -> None:
        _register(self, self._parameters, name, param, Parameter)

    def register_buffer(self, name: str, tensor: Tensor | None, persistent: bool = True) -> None:
        _register(self, self._buffers, name, tensor, Tensor)
        if persistent:
            self._non_persistent_buffers_set.discard(name)
        else:
            self._non_persistent_buffers_set.add(name)

    @with_shortcut
    def add_module(self, name: str, module: "Module | None") -> None:
        _check_kind(name, module, Module)  # before the name, unlike a tensor's
        _register(self, self._modules, name, module, Module)

    register_module = add_module

    def get_submodule(self, target: str) -> Any:
        return _member(self, target, Module) if target else self

    def get_parameter(self, target: str) -> Tensor:
        return _member(self, target, Parameter)

    def get_buffer(self, target: str) -> Tensor:
        return _member(self, target, Tensor)

    def named_children(self) -> Iterator[tuple[str, "Module"]]:
        seen = set()
        for name, child in _members(self, self._modules):
            if id(child) not in seen:
                seen.add(id(child))
                yield name, child

    def named_modules(
        self, memo: Any = None, prefix: str = "", remove_duplicate: bool = True
    ) -> Iterator[tuple[str, "Module"]]:
        memo = set() if memo is None else memo
        waiting = [(prefix, self)]
        while waiting:
            path, module = waiting.pop()
            if module not in memo:
                if remove_duplicate:
                    memo.add(module)
                yield path, module
                waiting += [(_join(path, name), child) for name, child in _members(module, module._modules)[::-1]]

    def _named_tensors(self, holder: str, prefix: str, recurse: bool, once: bool) -> Iterator[tuple[str, Tensor]]:
        seen = set()
        for path, module in self.named_modules(None, prefix, once) if recurse else [(prefix, self)]:
            for name, tensor in _tensors(module, getattr(module, holder)):
                if not once or id(tensor) not in seen:
                    seen.add(id(tensor))
                    yield _join(path, name), tensor
            if module._unknown_member:  # it stands for any tensors that it holds, so that a count of them is unknown
                yield _join(path, module._unknown_member), _tlayout.data()

    def named_parameters(self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True) -> Any:
        return self._named_tensors("_parameters", prefix, recurse, remove_duplicate)

    def named_buffers(self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True) -> Any:
        return self._named_tensors("_buffers", prefix, recurse, remove_duplicate)

    def children(self) -> Iterator["Module"]:
        return (child for _, child in self.named_children())

    def modules(self) -> Iterator["Module"]:
        return (module for _, module in self.named_modules())

    def parameters(self, recurse: bool = True) -> Iterator[Tensor]:
        return (tensor for _, tensor in self.named_parameters(recurse=recurse))

    def buffers(self, recurse: bool = True) -> Iterator[Tensor]:
        return (tensor for _, tensor in self.named_buffers(recurse=recurse))

    def apply(self, fn: Callable[["Module"], Any]) -> Self:
        for child in self.children():
            child.apply(fn)
        fn(self)
        return self

    def train(self, mode: bool = True) -> Self:
        if not isinstance(mode, bool):
            raise ValueError(f"train takes True or False, not {mode!r}")
        self.training = mode
        for child in self.children():
            child.train(mode)
        return self

    def eval(self) -> Self:
        return self.train(False)

    def requires_grad_(self, requires_grad: bool = True) -> Self:
        for parameter in self.parameters():
            parameter.requires_grad = requires_grad
        return self

    def zero_grad(self, set_to_none: bool = True) -> None:
        forget_grads(self.parameters(), set_to_none)

    def _apply(self, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> Self:
        """Converts every weight. Tied weights stay tied, unless they move to or from the meta device."""

        def convert() -> None:
            for name, parameter in _members(self, self._parameters):
                data, grad = fn(parameter.data), parameter.grad
                if _tlayout.is_unknown(data) or data.is_meta == parameter.is_meta:
                    parameter.data = data
                else:
                    parameter = self._parameters[name] = Parameter(data, parameter.requires_grad)
                if not _tlayout.is_unknown(grad) and grad is not None:
                    parameter.grad = fn(grad)
            for name, buffer in _members(self, self._buffers):
                self._buffers[name] = fn(buffer)

        for child in self.children() if recurse else ():
            child._apply(fn)
        _tlayout.without_steps(convert)
        return self

    def to(
        self, *args: Any, device: Any = None, dtype: Any = None, non_blocking: bool = False, memory_format: Any = None
    ) -> Self:
        for arg in args:
            if torch.is_tensor(arg):
                device, dtype = arg.device, arg.dtype
            elif isinstance(arg, (torch.dtype, type)):
                dtype = torch.empty(0, dtype=arg).dtype
            elif arg is not None and not isinstance(arg, bool):
                device = arg
        if dtype is not None and not (dtype.is_floating_point or dtype.is_complex):
            raise TypeError(f"a module converts only to a floating or a complex dtype, not to {dtype}")

        def convert(t: Tensor) -> Tensor:
            options = {"memory_format": memory_format} if memory_format is not None and t.dim() in (4, 5) else {}
            inexact = t.is_floating_point() or t.is_complex()
            return t.to(device=device, dtype=dtype if inexact else None, **options)

        return self._apply(convert)

    def to_empty(self, *, device: Any, recurse: bool = True) -> Self:
        return self._apply(lambda t: torch.empty_like(t, device=device), recurse)

    def _convert_floats(self, dtype: Any) -> Self:
        return self._apply(lambda t: t.to(dtype) if t.is_floating_point() else t)

    def cuda(self, device: Any = None) -> Self:
        return self._apply(lambda t: t.cuda(device))

    def cpu(self) -> Self:
        return self._apply(lambda t: t.cpu())

    def half(self) -> Self:
        return self._convert_floats(torch.float16)

    def bfloat16(self) -> Self:
        return self._convert_floats(torch.bfloat16)

    def float(self) -> Self:
        return self._convert_floats(torch.float32)

    def double(self) -> Self:
        return self._convert_floats(torch.float64)

    def type(self, dst_type: Any) -> Self:
        return self._apply(lambda t: t.type(dst_type))

    def state_dict(self, destination: Any = None, prefix: str = "", keep_vars: bool = False) -> Any:
        from torch.nn.modules._state import state_dict

        return _tlayout.without_steps(state_dict, self, destination, prefix, keep_vars)

    def _save_to_state_dict(self, destination: Any, prefix: str, keep_vars: bool) -> None:
        for name, tensor in _saved_tensors(self):
            destination[prefix + name] = tensor if keep_vars else tensor.detach()
        if any("get_extra_state" in vars(kind) for kind in type(self).__mro__[:-1]):
            destination[prefix + "_extra_state"] = self.get_extra_state()

    def load_state_dict(self, state_dict: Any, strict: bool = True, assign: bool = False) -> Any:
        from torch.nn.modules._state import load_state_dict

        return _tlayout.without_steps(load_state_dict, self, state_dict, strict, assign)

    def register_forward_pre_hook(self, hook: Any, *, prepend: bool = False, with_kwargs: bool = False) -> Any:
        return _add_hook(self._forward_pre_hooks, (hook, with_kwargs), prepend)

    def register_forward_hook(self, hook: Any, *, prepend: bool = False, with_kwargs: bool = False) -> Any:
        return _add_hook(self._forward_hooks, (hook, with_kwargs), prepend)

    def register_full_backward_hook(self, hook: Any, prepend: bool = False) -> Any:
        _tlayout.on_backward(hook)
        return _add_hook({}, hook, prepend)

    register_backward_hook = register_full_backward_pre_hook = register_full_backward_hook

    def _forward_with_hooks(self, *args: Any, **kwargs: Any) -> Any:
        for hook, with_kwargs in list(self._forward_pre_hooks.values()):
            changed = hook(self, args, kwargs) if with_kwargs else hook(self, args)
            if changed is not None and with_kwargs:
                args, kwargs = changed
            elif changed is not None:
                args = changed if isinstance(changed, tuple) else (changed,)
        result = self.forward(*args, **kwargs)
        for hook, with_kwargs in list(self._forward_hooks.values()):
            changed = hook(self, args, kwargs, result) if with_kwargs else hook(self, args, result)
            if changed is not None:
                result = changed
        return result

    def _get_name(self) -> str:
        return self.__class__.__name__

    def extra_repr(self) -> str:
        return ", ".join(f"{name}={getattr(self, name)}" for name in self._in_repr.split())

    def _child_lines(self) -> list[str]:
        return [f"({name}): {child!r}" for name, child in self._modules.items()]

    def __repr__(self) -> str:
        extra, children = self.extra_repr().splitlines(), self._child_lines()
        if len(extra) <= 1 and not children:
            return f"{self._get_name()}({''.join(extra)})"
        return "\n".join([self._get_name() + "(", *extra, *children]).replace("\n", "\n  ") + "\n)"


def _forget(name: str, *holders: dict[str, Any]) -> bool:
    for holder in holders:
        if name in holder:
            del holder[name]
            return True
    return False


def _has(module: Module, name: str) -> bool:
    """hasattr, without the cost of an exception where the name is new to a class of the library."""
    kind = type(module)
    if "torch.nn.modules." in kind.__module__ and name not in module.__dict__ and not hasattr(kind, name):
        return name in module._modules or name in module._parameters or name in module._buffers
    return hasattr(module, name)


def _register(module: Module, holder: dict[str, Any], name: str, value: Any, kind: Any) -> None:
    if not isinstance(name, str):
        raise TypeError(f"the name of a module's member must be a string, not {type(name).__name__}")
    if not name or "." in name:
        raise KeyError(f"the name {name!r} is empty or has a dot")
    if name not in holder and _has(module, name):
        raise KeyError(f"the module already has an attribute {name}")
    _check_kind(name, value, kind)
    if _tlayout.is_unknown(value):
        module.__dict__["_unknown_member"] = name
    holder[name] = value


def _check_kind(name: str, value: Any, kind: Any) -> None:
    if not _tlayout.is_unknown(value) and value is not None and not isinstance(value, kind):
        raise TypeError(f"{name} must be a {kind.__name__} or None, not {type(value).__name__}")


def _saved_tensors(module: Module) -> list[tuple[str, Any]]:
    """A module's own parameters and persistent buffers."""
    own = _tensors(module, module._parameters) + _tensors(module, module._buffers)
    unsaved = module._non_persistent_buffers_set
    return [(name, tensor) for name, tensor in own if name in module._parameters or name not in unsaved]


def _tensors(module: Module, holder: dict[str, Any]) -> list[tuple[str, Any]]:
    if module._is_rebuilt:
        _tlayout.refuse(f"tlayout cannot list the tensors of a {module._get_name()} that an unknown call has rebuilt")
    return _members(module, holder)


def _members(module: Module, holder: dict[str, Any]) -> list[tuple[str, Any]]:
    """The entries of one of a module's dicts that are known and not None."""
    if module._unknown_member:
        _tlayout.assume(f"{module._get_name()}.{module._unknown_member} is unknown, and is left out of its members")
    return [(name, value) for name, value in holder.items() if not _tlayout.is_unknown(value) and value is not None]


def _join(path: str, name: str) -> str:
    return f"{path}.{name}" if path else name


def _member(module: Any, path: str, kind: Any) -> Any:
    for name in path.split("."):
        module = getattr(module, name)
    if not isinstance(module, kind):
        raise AttributeError(f"{path} is not a {kind.__name__}")
    return module


def _add_hook(hooks: dict[Any, Any], hook: Any, prepend: bool) -> Any:
    from torch.utils.hooks import RemovableHandle

    handle = RemovableHandle(hooks)
    later = list(hooks) if prepend else []
    hooks[handle] = hook
    for key in later:
        hooks[key] = hooks.pop(key)
    return handle
