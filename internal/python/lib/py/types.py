"""The classes of builtin values, and a plain holder of attributes."""

from typing import Any

__lazy__ = {
    "_builtin_types": "FunctionType LambdaType MethodType BuiltinFunctionType BuiltinMethodType "
    "GeneratorType ModuleType NoneType EllipsisType"
}


class SimpleNamespace:
    def __init__(self, items: Any = (), /, **more: Any) -> None:
        for name, value in dict(items, **more).items():
            object.__setattr__(self, name, value)

    def __eq__(self, other: Any) -> Any:
        return vars(self) == vars(other) if isinstance(other, SimpleNamespace) else NotImplemented

    def __repr__(self) -> str:
        name = "namespace" if type(self) is SimpleNamespace else type(self).__name__
        return name + "(" + ", ".join([f"{key}={value!r}" for key, value in vars(self).items()]) + ")"
