"""What kind of thing a value is, and the parameters of the program's own functions."""

from types import FunctionType, GeneratorType, MethodType, ModuleType
from typing import Any

import _tlayout


def isclass(value: object) -> bool:
    return isinstance(value, type)


def isfunction(value: object) -> Any:
    if not _tlayout.is_unknown(value) and type(value) is type(len):
        return _tlayout.data()  # much that is built into tlayout, such as F.relu, is really written in Python
    return isinstance(value, FunctionType)


def ismethod(value: object) -> bool:
    return isinstance(value, MethodType)


def ismodule(value: object) -> bool:
    return isinstance(value, ModuleType)


def isgenerator(value: object) -> bool:
    return isinstance(value, GeneratorType)


class Parameter:
    POSITIONAL_ONLY, POSITIONAL_OR_KEYWORD, VAR_POSITIONAL, KEYWORD_ONLY, VAR_KEYWORD = range(5)

    class empty:
        pass

    def __init__(self, name: str, kind: int, *, default: Any = empty) -> None:
        self.name, self.kind, self.default = name, kind, default

    def __repr__(self) -> Any:
        return _tlayout.data()


_STARRED = {4: Parameter.VAR_POSITIONAL, 8: Parameter.VAR_KEYWORD}  # by their bits in co_flags


class Signature:
    empty = Parameter.empty

    def __init__(self, parameters: list[Parameter]) -> None:
        self.parameters = {parameter.name: parameter for parameter in parameters}

    def __repr__(self) -> Any:
        return _tlayout.data()


def signature(callee: Any) -> Any:
    bound = False
    if not _tlayout.is_unknown(callee) and not isinstance(callee, FunctionType):
        bound = True
        if isinstance(callee, MethodType):
            callee = callee.__func__
        else:
            callee = callee.__init__ if issubclass(type(callee), type) else type(callee).__call__
    while not _tlayout.is_unknown(callee) and hasattr(callee, "__wrapped__"):
        callee = callee.__wrapped__
    if _tlayout.is_unknown(callee) or not isinstance(callee, FunctionType) or _tlayout.is_library(callee):
        return _tlayout.unknown("tlayout knows the signatures only of functions that your files define")
    parameters = _parameters(callee)
    return Signature(parameters[1:] if bound and parameters[0].kind < Parameter.VAR_POSITIONAL else parameters)


def _parameters(function: Any) -> list[Parameter]:
    code = function.__code__
    names = iter(code.co_varnames)
    kinds = [Parameter.POSITIONAL_ONLY] * code.co_posonlyargcount
    kinds += [Parameter.POSITIONAL_OR_KEYWORD] * (code.co_argcount - code.co_posonlyargcount)
    kinds += [Parameter.KEYWORD_ONLY] * code.co_kwonlyargcount
    kinds += [kind for flag, kind in _STARRED.items() if code.co_flags & flag]
    defaults = dict(zip(code.co_varnames[: code.co_argcount][::-1], (function.__defaults__ or ())[::-1]))
    defaults.update(function.__kwdefaults__ or {})
    found = [Parameter(name, kind, default=defaults.get(name, Parameter.empty)) for kind, name in zip(kinds, names)]
    return sorted(found, key=lambda parameter: parameter.kind)
