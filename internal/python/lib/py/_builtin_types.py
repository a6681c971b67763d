"""The classes of builtin values, for the module types."""

import _tlayout


class _Example:
    def method(self) -> None:
        pass


FunctionType = LambdaType = type(lambda: None)
MethodType = type(_Example().method)
BuiltinFunctionType = BuiltinMethodType = type(len)
GeneratorType = type(_ for _ in ())
ModuleType = type(_tlayout)
NoneType = type(None)
EllipsisType = type(...)
