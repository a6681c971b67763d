"""The classes of builtin values, and a plain holder of attributes."""

from typing import Any

import _tlayout


class SimpleNamespace:
    def __init__(self, items: Any = (), /, **more: Any) -> None:
        for name, value in dict(items, **more).items():
            object.__setattr__(self, name, value)

    def __eq__(self, other: Any) -> Any:
        return vars(self) == vars(other) if isinstance(other, SimpleNamespace) else NotImplemented

    def __repr__(self) -> str:
        name = "namespace" if type(self) is SimpleNamespace else type(self).__name__
        return name + "(" + ", ".join([f"{key}={value!r}" for key, value in vars(self).items()]) + ")"


FunctionType = LambdaType = type(lambda: None)
MethodType = type(SimpleNamespace().__repr__)
BuiltinFunctionType = BuiltinMethodType = type(len)
GeneratorType = type(_ for _ in ())
ModuleType = type(_tlayout)
NoneType = type(None)
EllipsisType = type(...)
