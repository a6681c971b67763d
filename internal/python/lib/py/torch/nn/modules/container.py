"""Modules that hold other modules, or parameters."""

import _tlayout

import torch
from torch._support import Any, Iterable, Iterator, Self
from torch.nn.modules.module import Module, Parameter


class _Listing(Module):
    """What Sequential and ModuleList share."""

    def _key_at(self, index: int) -> str:
        if not -len(self) <= index < len(self):
            raise IndexError(f"there is no module {index} among {len(self)}")
        return list(self._modules)[index]

    def _refill(self, modules: Iterable[Module]) -> None:
        self._modules.clear()
        self.extend(modules)

    def __len__(self) -> int:
        return len(self._modules)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._modules.values())

    def __getitem__(self, index: Any) -> Any:
        return self._part(index) if isinstance(index, slice) else self._modules[self._key_at(index)]

    def __setitem__(self, index: int, module: Module) -> None:
        setattr(self, self._key_at(index), module)

    def __delitem__(self, index: Any) -> None:
        modules = list(self)
        del modules[index]
        self._refill(modules)

    def __iadd__(self, modules: Iterable[Module]) -> Self:
        return self.extend(modules)

    def append(self, module: Module) -> Self:
        self.add_module(str(len(self)), module)
        return self

    def extend(self, modules: Iterable[Module]) -> Self:
        for module in list(modules):
            self.append(module)
        return self

    def insert(self, index: int, module: Module) -> Self:
        modules = list(self)
        modules.insert(index, module)
        self._refill(modules)
        return self

    def pop(self, key: Any) -> Any:
        removed = self[key]
        del self[key]
        return removed


class Sequential(_Listing):
    """Calls its modules in turn, each on the result of the one before."""

    def __init__(self, *args: Any) -> None:
        super().__init__()
        named = len(args) == 1 and not _tlayout.is_unknown(args[0]) and _is_ordered_dict(args[0])
        for name, module in args[0].items() if named else enumerate(args):
            self.add_module(str(name), module)

    def _part(self, index: slice) -> Self:
        from collections import OrderedDict

        return self.__class__(OrderedDict(list(self._modules.items())[index]))

    def __add__(self, other: "Sequential") -> "Sequential":
        return Sequential(*self, *other)

    def __mul__(self, count: int) -> "Sequential":
        return Sequential(*list(self) * count)

    def forward(self, input: Any) -> Any:
        for module in self:
            input = module(input)
        return input


def _is_ordered_dict(value: object) -> bool:
    if not isinstance(value, dict):
        return False
    from collections import OrderedDict

    return isinstance(value, OrderedDict)


class ModuleList(_Listing):
    """A list of modules."""

    def __init__(self, modules: Iterable[Module] | None = None) -> None:
        super().__init__()
        if modules is not None:
            self.extend(modules)

    def _part(self, index: slice) -> Self:
        return self.__class__(list(self)[index])

    def __add__(self, other: Iterable[Module]) -> "ModuleList":
        return ModuleList([*self, *other])

    def _child_lines(self) -> list[str]:
        """Folds each run of equal modules into one entry."""
        texts, lines, start = [repr(module) for module in self], [], 0
        for i, text in enumerate(texts):
            if texts[i + 1 : i + 2] != [text]:
                lines.append(f"({i}): {text}" if i == start else f"({start}-{i}): {i - start + 1} x {text}")
                start = i + 1
        return lines


class _Mapping(Module):
    """What ModuleDict and ParameterDict share. _entries is the dict that holds their items."""

    def __getitem__(self, key: str) -> Any:
        return self._entries[key]

    def __delitem__(self, key: str) -> None:
        del self._entries[key]

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __contains__(self, key: str) -> bool:
        return key in self._entries

    def keys(self) -> Any:
        return self._entries.keys()

    def values(self) -> Any:
        return self._entries.values()

    def items(self) -> Any:
        return self._entries.items()

    def pop(self, key: str) -> Any:
        return self._entries.pop(key)

    def clear(self) -> None:
        self._entries.clear()


class ModuleDict(_Mapping):
    """Modules by name."""

    def __init__(self, modules: Any = None) -> None:
        super().__init__()
        if modules is not None:
            self.update(modules)

    @property
    def _entries(self) -> dict[str, Any]:
        return self._modules

    def __setitem__(self, key: str, module: Module) -> None:
        self.add_module(key, module)

    def update(self, modules: Any) -> None:
        for key, module in modules.items() if hasattr(modules, "items") else modules:
            self[key] = module


def _as_parameter(value: Any) -> Any:
    return Parameter(value) if torch.is_tensor(value) and not isinstance(value, Parameter) else value


class ParameterDict(_Mapping):
    """Parameters by name."""

    def __init__(self, parameters: Any = None) -> None:
        super().__init__()
        if parameters is not None:
            self.update(parameters)

    @property
    def _entries(self) -> dict[str, Any]:
        return self._parameters

    def __setitem__(self, key: str, value: Any) -> None:
        self.register_parameter(key, _as_parameter(value))

    def get(self, key: str, default: Any = None) -> Any:
        return self._parameters.get(key, default)

    def update(self, parameters: Any) -> None:
        pairs = parameters.items() if hasattr(parameters, "items") else parameters
        if isinstance(parameters, dict) and not _is_ordered_dict(parameters):
            pairs = [(key, parameters[key]) for key in sorted(parameters)]
        for key, value in pairs:
            self[key] = value


class ParameterList(Module):
    """A list of parameters."""

    def __init__(self, values: Iterable[Any] | None = None) -> None:
        super().__init__()
        self._size = 0
        if values is not None:
            self.extend(values)

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[Any]:
        return (self[i] for i in range(self._size))

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return self.__class__(list(self)[index])
        return getattr(self, str(range(self._size)[index]))

    def __setitem__(self, index: int, value: Any) -> None:
        setattr(self, str(range(self._size)[index]), _as_parameter(value))

    def __iadd__(self, values: Iterable[Any]) -> Self:
        return self.extend(values)

    def append(self, value: Any) -> Self:
        self._size += 1
        self[-1] = value
        return self

    def extend(self, values: Iterable[Any]) -> Self:
        for value in values:
            self.append(value)
        return self


class DataParallel(Module):
    """Calls its module, as it does on a machine without a GPU."""

    def __init__(self, module: Module, device_ids: Any = None, output_device: Any = None, dim: int = 0) -> None:
        super().__init__()
        self.module = module
        self.device_ids = list(range(torch.cuda.device_count()))

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        return self.module(*inputs, **kwargs)
