"""Stand-ins for types. Annotations are never evaluated, so these matter only in aliases, bases and isinstance."""

import _tlayout

TYPE_CHECKING = False
if TYPE_CHECKING:
    import typing as t

_BUILTIN = {"List": list, "Dict": dict, "Tuple": tuple, "Set": set, "FrozenSet": frozenset, "Type": type}
_CONCRETE = {"OrderedDict": "OrderedDict", "DefaultDict": "defaultdict", "Deque": "deque", "Counter": "Counter"}
_ABSTRACT = """Callable Collection Container Generator Hashable ItemsView Iterable Iterator KeysView Mapping
    MutableMapping MutableSequence MutableSet Reversible Sequence Sized ValuesView AbstractSet""".split()
_FORMS = """Annotated Any AnyStr AsyncGenerator AsyncIterable AsyncIterator Awaitable BinaryIO ClassVar Concatenate
    ContextManager Coroutine Final IO Literal LiteralString Never NoReturn NotRequired Optional ReadOnly Required Self
    TextIO TypeAlias TypeGuard TypeIs Union Unpack""".split()
_ALIASES = {*_BUILTIN, *_CONCRETE, *_ABSTRACT, *_FORMS}

__all__ = """Generic NamedTuple NewType ParamSpec Protocol TYPE_CHECKING Text TypeVar TypeVarTuple TypedDict cast final
    no_type_check overload override runtime_checkable""".split() + list(_ALIASES)

Text = str


class _Alias:
    def __init__(self, name: str, args: tuple = ()) -> None:
        self.__name__, self.__args__ = name, args

    def _class(self) -> t.Any:
        name = self.__name__
        if name in _BUILTIN:
            return _BUILTIN[name]
        import collections.abc

        if name in _CONCRETE:
            return getattr(collections, _CONCRETE[name])
        if name in _ABSTRACT:
            return getattr(collections.abc, name.removeprefix("Abstract"))
        return _tlayout.unknown(f"tlayout has no class for typing.{name}")

    def __getitem__(self, args: t.Any) -> _Alias:
        if _tlayout.is_unknown(args) or type(args) is not tuple:
            args = (args,)
        if self.__name__ == "Optional":
            return _Alias("Union", (*args, type(None)))
        return _Alias(self.__name__, args)

    def __or__(self, other: t.Any) -> _Alias:
        return _Alias("Union", (self, other))

    def __ror__(self, other: t.Any) -> _Alias:
        return _Alias("Union", (other, self))

    def __instancecheck__(self, value: t.Any) -> bool:
        return self.__subclasscheck__(type(value))

    def __subclasscheck__(self, cls: type) -> bool:
        if self.__name__ == "Union":
            return issubclass(cls, self.__args__)
        if self.__args__:
            raise TypeError("a type with arguments, such as List[int], cannot be tested for")
        return issubclass(cls, self._class())

    def __mro_entries__(self, bases: tuple) -> tuple:
        return () if self.__name__ == "Any" else (self._class(),)

    def __call__(self, /, *args: t.Any, **options: t.Any) -> t.Any:
        if self.__name__ not in _CONCRETE:
            raise TypeError(f"typing.{self.__name__} cannot be called")
        return self._class()(*args, **options)

    def __eq__(self, other: t.Any) -> t.Any:
        return self is other or isinstance(other, _Alias) and _tlayout.data()

    def __hash__(self) -> int:
        return id(self)

    def __repr__(self) -> t.Any:
        return _tlayout.data() if self.__args__ else "typing." + self.__name__


def __getattr__(name: str) -> _Alias:
    if name not in _ALIASES:
        raise AttributeError(name)
    alias = globals()[name] = _Alias(name)
    return alias


class TypeVar(_Alias):
    def __init__(self, name: str, *constraints: t.Any, **options: t.Any) -> None:
        super().__init__(name)

    def __repr__(self) -> t.Any:
        return _tlayout.data()

    def __iter__(self) -> t.Iterator:
        return iter([self])


ParamSpec = TypeVarTuple = TypeVar


class Generic:
    pass


class _ProtocolType(type):
    def __instancecheck__(cls, value: t.Any) -> bool:
        if cls in type(value).__mro__ or Protocol not in cls.__bases__:
            return cls in type(value).__mro__
        if not hasattr(cls, "_is_runtime_protocol"):
            raise TypeError("isinstance takes a protocol only if it is runtime_checkable")
        protocols = [base for base in cls.__mro__ if Protocol in base.__bases__]
        names = {name for base in protocols for name in (*vars(base), *vars(base).get("__annotations__", ()))}
        names -= {"__module__", "__doc__", "__qualname__", "__annotations__", "_is_runtime_protocol"}
        return all(hasattr(value, name) for name in names)


class Protocol(Generic, metaclass=_ProtocolType):
    pass


def runtime_checkable(cls: t.Any) -> t.Any:
    cls._is_runtime_protocol = True
    return cls


class _NamedTupleType(type):
    def __new__(meta, name: str, bases: tuple, attrs: dict) -> t.Any:
        if not bases:
            return type.__new__(meta, name, bases, attrs)
        fields = list(attrs.get("__annotations__", ()))
        defaults = [attrs[field] for field in fields if field in attrs]
        if any(field in attrs for field in fields[: len(fields) - len(defaults)]):
            raise TypeError("a field without a default follows one that has a default")
        cls = _named_tuple(name, fields, defaults)
        for key, value in attrs.items():
            if key not in fields:
                setattr(cls, key, value)
        return cls

    def __call__(cls, typename: str, fields: t.Iterable = (), /, **more: t.Any) -> t.Any:
        return _named_tuple(typename, [name for name, _ in fields] + list(more), [])


def _named_tuple(name: str, fields: list, defaults: list) -> t.Any:
    from collections import namedtuple

    return namedtuple(name, fields, defaults=defaults)


class NamedTuple(metaclass=_NamedTupleType):
    pass


class _TypedDictType(type):
    def __call__(cls, /, *args: t.Any, **items: t.Any) -> t.Any:
        if cls is TypedDict:
            return _TypedDictType(args[0], (TypedDict,), {})
        return dict(*args, **items)


class TypedDict(metaclass=_TypedDictType):
    def __init_subclass__(cls, **options: t.Any) -> None:
        pass


def cast(typ: t.Any, val: t.Any) -> t.Any:
    return val


def _unchanged(value: t.Any, /) -> t.Any:
    return value


overload = final = override = no_type_check = _unchanged


class NewType(TypeVar):
    def __call__(self, value: t.Any, /) -> t.Any:
        return value
