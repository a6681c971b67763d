"""The interfaces of containers, to test for and to derive from."""

from abc import ABCMeta, abstractmethod

import _tlayout
import numpy
import torch

from ._deque import deque

TYPE_CHECKING = False
if TYPE_CHECKING:
    import typing as t


class _Interface(metaclass=ABCMeta):
    @classmethod
    def __subclasshook__(cls, other: type) -> t.Any:
        """A class has an interface that lists _methods if it defines them all."""
        methods = vars(cls).get("_methods")
        if cls in other.__mro__ or methods and all([_defines(other, name) for name in methods.split()]):
            return True
        inherited = getattr(other, "__from_an_unknown_base__", None)
        return inherited if _tlayout.is_unknown(inherited) else NotImplemented


def _defines(cls: type, name: str) -> bool:
    for base in cls.__mro__:
        if name in vars(base):
            return vars(base)[name] is not None
    return False


_abstract: t.Any = abstractmethod(lambda self, *args: None)


class Hashable(_Interface):
    @classmethod
    def __subclasshook__(cls, other: type) -> t.Any:
        if cls is not Hashable:
            return NotImplemented
        return other.__hash__ is not None and not issubclass(other, (KeysView, ItemsView, numpy.ndarray))


class Callable(_Interface):
    _methods = "__call__"
    __call__ = _abstract


class Sized(_Interface):
    _methods = "__len__"
    __len__ = _abstract


class Container(_Interface):
    _methods = "__contains__"
    __contains__ = _abstract


class Iterable(_Interface):
    _methods = "__iter__"
    __iter__ = _abstract


class Iterator(Iterable):
    _methods = "__iter__ __next__"
    __next__ = _abstract

    def __iter__(self) -> t.Any:
        return self


class Generator(Iterator):
    _methods = "__iter__ __next__ send throw close"


class Reversible(Iterable):
    _methods = "__iter__ __reversed__"
    __reversed__ = _abstract


class Collection(Sized, Iterable, Container):
    _methods = "__len__ __iter__ __contains__"


class Sequence(Reversible, Collection):
    __getitem__ = _abstract

    def __iter__(self) -> t.Iterator:
        position = 0
        while True:
            try:
                item = self[position]
            except IndexError:
                return
            yield item
            position += 1

    def __contains__(self, value: t.Any) -> bool:
        return value in iter(self)

    def __reversed__(self) -> t.Iterator:
        return (self[position] for position in range(len(self) - 1, -1, -1))

    def index(self, value: t.Any, *bounds: int) -> int:
        return list(self).index(value, *bounds)

    def count(self, value: t.Any) -> int:
        return list(self).count(value)


class MutableSequence(Sequence):
    __setitem__ = __delitem__ = insert = _abstract

    def append(self, value: t.Any) -> None:
        self.insert(len(self), value)

    def extend(self, values: t.Iterable) -> None:
        for value in list(self) if values is self else values:
            self.append(value)

    def pop(self, index: int = -1) -> t.Any:
        value = self[index]
        del self[index]
        return value

    def remove(self, value: t.Any) -> None:
        del self[self.index(value)]

    def clear(self) -> None:
        while len(self):
            self.pop()

    def reverse(self) -> None:
        for position, value in enumerate(list(self)[::-1]):
            self[position] = value

    def __iadd__(self, values: t.Iterable) -> t.Any:
        self.extend(values)
        return self


class Set(Collection):
    def __le__(self, other: t.Any) -> t.Any:
        return all(item in other for item in self) if isinstance(other, Set) else NotImplemented

    def __eq__(self, other: t.Any) -> t.Any:
        return len(self) == len(other) and self <= other if isinstance(other, Set) else NotImplemented


class MutableSet(Set):
    add = discard = _abstract


class _View(Collection):
    def __init__(self, mapping: t.Any) -> None:
        self._mapping = mapping

    def __len__(self) -> int:
        return len(self._mapping)

    def __contains__(self, value: t.Any) -> bool:
        return value in iter(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._mapping!r})"


class KeysView(_View, Set):
    def __iter__(self) -> t.Iterator:
        return iter(self._mapping)


class ValuesView(_View):
    def __iter__(self) -> t.Iterator:
        return (self._mapping[key] for key in self._mapping)


class ItemsView(_View, Set):
    def __iter__(self) -> t.Iterator:
        return ((key, self._mapping[key]) for key in self._mapping)


class Mapping(Collection):
    __getitem__ = _abstract
    __reversed__: t.Any = None

    def get(self, key: t.Any, default: t.Any = None) -> t.Any:
        try:
            return self[key]
        except KeyError:
            return default

    def __contains__(self, key: t.Any) -> bool:
        try:
            self[key]
        except KeyError:
            return False
        return True

    def keys(self) -> KeysView:
        return KeysView(self)

    def values(self) -> ValuesView:
        return ValuesView(self)

    def items(self) -> ItemsView:
        return ItemsView(self)

    def __eq__(self, other: t.Any) -> t.Any:
        return dict(self.items()) == dict(other.items()) if isinstance(other, Mapping) else NotImplemented


class MutableMapping(Mapping):
    __setitem__ = __delitem__ = _abstract

    def pop(self, key: t.Any, *default: t.Any) -> t.Any:
        if default and key not in self:
            return default[0]
        value = self[key]
        del self[key]
        return value

    def popitem(self) -> tuple:
        for key in self:
            return key, self.pop(key)
        raise KeyError("the mapping is empty")

    def clear(self) -> None:
        for key in list(self):
            del self[key]

    def update(self, other: t.Any = (), /, **items: t.Any) -> None:
        for key, value in dict(other, **items).items():
            self[key] = value

    def setdefault(self, key: t.Any, default: t.Any = None) -> t.Any:
        if key in self:
            return self[key]
        self[key] = default
        return default


_classes: t.Any
for _interface, _classes in (
    (Collection, (torch.Tensor, numpy.ndarray)),
    (Reversible, (torch.Tensor,)),
    (Sequence, (tuple, str, bytes, range)),
    (MutableSequence, (list, deque)),
    (Set, (frozenset,)),
    (MutableSet, (set,)),
    (MutableMapping, (dict,)),
    (KeysView, (type({}.keys()),)),
    (ValuesView, (type({}.values()),)),
    (ItemsView, (type({}.items()),)),
    (Iterator, (type(iter(())),)),
    (Generator, (type(_ for _ in ()),)),
    (Callable, (type, type(len), type(_defines), type(_Interface.register))),
):
    for _class in _classes:
        _interface.register(_class)
