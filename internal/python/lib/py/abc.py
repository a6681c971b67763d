"""Abstract base classes."""

from typing import Any

import _tlayout


def abstractmethod(function: Any) -> Any:
    function.__isabstractmethod__ = True
    return function


def abstractproperty(function: Any) -> Any:
    return property(abstractmethod(function))


def abstractclassmethod(function: Any) -> Any:
    return classmethod(abstractmethod(function))


def abstractstaticmethod(function: Any) -> Any:
    return staticmethod(abstractmethod(function))


def _is_abstract(value: Any) -> bool:
    kinds = (type(_is_abstract), property, classmethod, staticmethod)
    return not _tlayout.is_unknown(value) and isinstance(value, kinds) and getattr(value, "__isabstractmethod__", False)


def _abstract_methods(cls: Any) -> list[str]:
    seen: dict = {}
    for base in reversed(cls.__mro__):
        seen.update(vars(base))
    return [name for name, value in seen.items() if _is_abstract(value)]


_virtual: dict = {}  # the classes that are registered with each abstract class, or with one that derives from it
_verdicts: dict = {}  # of issubclass
_concrete: set = set()  # the classes that were found to have no abstract method


class ABCMeta(type):
    def __call__(cls, /, *args: Any, **options: Any) -> Any:
        if cls not in _concrete:
            inherited = getattr(cls, "__from_an_unknown_base__", None)  # such a base may have the methods
            if not _tlayout.is_unknown(inherited) and (missing := _abstract_methods(cls)):
                raise TypeError(f"{cls.__name__} is abstract: it lacks {', '.join(missing)}")
            _concrete.add(cls)
        return super().__call__(*args, **options)

    def register(cls, subclass: type) -> type:
        _verdicts.clear()
        for base in cls.__mro__:
            _virtual[base] = (*_virtual.get(base, ()), subclass)
        return subclass

    def __instancecheck__(cls, instance: Any) -> bool:
        return issubclass(type(instance), cls)

    def __subclasscheck__(cls, subclass: type) -> Any:
        if (cls, subclass) not in _verdicts:
            verdict = cls.__subclasshook__(subclass)
            if not _tlayout.is_unknown(verdict) and verdict is NotImplemented:
                verdict = cls in subclass.__mro__ or issubclass(subclass, _virtual.get(cls, ()))
            _verdicts[cls, subclass] = verdict
        return _verdicts[cls, subclass]

    def __subclasshook__(cls, subclass: type) -> Any:
        return NotImplemented


class ABC(metaclass=ABCMeta):
    pass
