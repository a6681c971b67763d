"""Classes whose methods follow from their annotated fields."""

from typing import Any, Callable

import _tlayout


class FrozenInstanceError(AttributeError):
    pass


class InitVar:
    pass


class KW_ONLY:
    pass


MISSING: Any = object()


def _given(value: Any) -> bool:
    return _tlayout.is_unknown(value) or value is not MISSING


class Field:
    def __init__(
        self,
        *,
        default: Any = MISSING,
        default_factory: Any = MISSING,
        init: bool = True,
        repr: bool = True,
        hash: bool | None = None,
        compare: bool = True,
        metadata: Any = None,
        kw_only: Any = MISSING,
    ) -> None:
        if _given(default) and _given(default_factory):
            raise ValueError("a field takes a default or a default_factory, not both")
        self.default, self.default_factory, self.kw_only = default, default_factory, kw_only
        self.init, self.repr, self.hash, self.compare = init, repr, hash, compare
        self.metadata = {} if metadata is None else metadata
        self.name = self._kind = ""
        self._optional = _given(default) or _given(default_factory)

    @property
    def type(self) -> Any:
        return _tlayout.unknown("tlayout does not evaluate annotations, so a field's type is not known")


field = Field


def dataclass(
    cls: Any = None,
    /,
    *,
    init: bool = True,
    repr: bool = True,
    eq: bool = True,
    order: bool = False,
    unsafe_hash: bool = False,
    frozen: bool = False,
    match_args: bool = True,
    kw_only: bool = False,
    slots: bool = False,
    weakref_slot: bool = False,
) -> Any:
    def decorate(cls: Any) -> Any:
        if order and not eq:
            raise ValueError("a dataclass with order needs eq")
        own = dict(vars(cls))
        cls.__dataclass_fields__ = _collect_fields(cls, kw_only)
        methods: dict = {"__replace__": replace}
        if init:
            methods["__init__"] = _initializer(cls, frozen)
        if repr:
            methods["__repr__"] = _show
        if eq:
            methods["__eq__"] = _comparison(lambda a, b: a == b)
        if order:
            methods["__lt__"] = _comparison(lambda a, b: a < b)
            methods["__le__"] = _comparison(lambda a, b: a <= b)
            methods["__gt__"] = _comparison(lambda a, b: a > b)
            methods["__ge__"] = _comparison(lambda a, b: a >= b)
        if frozen:
            methods["__setattr__"], methods["__delattr__"] = _guard(cls, "__setattr__"), _guard(cls, "__delattr__")
        if match_args:
            methods["__match_args__"] = tuple([f.name for f in _parameters(cls) if not f.kw_only])
        for name, method in methods.items():
            if name not in own:
                setattr(cls, name, method)
        if (unsafe_hash or eq) and own.get("__hash__") is None:
            cls.__hash__ = _hash if unsafe_hash or frozen else None
        return cls

    return decorate if cls is None else decorate(cls)


def _collect_fields(cls: type, kw_only: bool) -> dict:
    found: dict = {}
    for base in cls.__mro__[-2:0:-1]:
        found.update(vars(base).get("__dataclass_fields__", {}))
    for name, annotation in vars(cls).get("__annotations__", {}).items():
        kind = annotation.strip("'\"").split("[")[0].split(".")[-1]
        if kind == "KW_ONLY":
            kw_only = True
            continue
        default = next((vars(base)[name] for base in cls.__mro__[:-1] if name in vars(base)), MISSING)
        if _tlayout.is_unknown(default) or not isinstance(default, Field):
            f = Field(default=getattr(cls, name) if _given(default) else MISSING)
        elif _given((f := default).default):
            setattr(cls, name, f.default)
        else:
            delattr(cls, name)
        f.name, f._kind = name, kind if kind in ("ClassVar", "InitVar") else ""
        if f.kw_only is MISSING:
            f.kw_only = kw_only
        if not f._kind and not _tlayout.is_unknown(f.default) and _is_mutable(f.default):
            raise ValueError(f"the default of {name} can be changed, so it needs a default_factory")
        found[name] = f
    return found


def _is_mutable(value: Any) -> bool:
    return isinstance(value, (list, dict, set)) or getattr(type(value), "__hash__", True) is None


def _parameters(cls: Any) -> list[Field]:
    return [f for f in cls.__dataclass_fields__.values() if f.init and f._kind != "ClassVar"]


def _initializer(cls: Any, frozen: bool) -> Callable:
    every = [f for f in cls.__dataclass_fields__.values() if f._kind != "ClassVar"]
    keywords = {f.name for f in _parameters(cls)}
    positional = [f for f in _parameters(cls) if not f.kw_only]
    for before, f in zip(positional, positional[1:]):
        if before._optional and not f._optional:
            raise TypeError(f"{f.name} has no default, and follows {before.name}, which has one")
    store: Callable = object.__setattr__ if frozen else setattr
    finishes = any("__post_init__" in vars(base) for base in cls.__mro__[:-1])

    def __init__(self: Any, /, *args: Any, **given: Any) -> None:
        if len(args) > len(positional):
            raise TypeError(f"{cls.__name__} has {len(positional)} positional fields, and is given {len(args)}")
        for name in given:
            if name not in keywords:
                raise TypeError(f"{cls.__name__} has no parameter {name}")
        for f, value in zip(positional, args):
            if f.name in given:
                raise TypeError(f"{cls.__name__} is given {f.name} twice")
            given[f.name] = value
        passed_on = []
        for f in every:
            if f.name in given:
                value = given[f.name]
            elif _given(f.default_factory):
                value = f.default_factory()
            elif not f.init:
                continue
            elif f._optional:
                value = f.default
            else:
                raise TypeError(f"{cls.__name__} needs a value for {f.name}")
            if f._kind == "InitVar":
                passed_on.append(value)
            else:
                store(self, f.name, value)
        if finishes:
            self.__post_init__(*passed_on)

    return __init__


def _show(self: Any) -> str:
    text = separator = ""
    for f in fields(self):
        if f.repr:
            text, separator = f"{text}{separator}{f.name}={getattr(self, f.name)!r}", ", "
    return f"{type(self).__qualname__}({text})"


def _comparison(holds: Callable) -> Callable:
    def compare(self: Any, other: Any) -> Any:
        if type(other) is not type(self):
            return NotImplemented
        names = [f.name for f in fields(self) if f.compare]
        return holds(tuple([getattr(self, name) for name in names]), tuple([getattr(other, name) for name in names]))

    return compare


def _hash(self: Any) -> int:
    hashed = [f for f in fields(self) if (f.compare if f.hash is None else f.hash)]
    return hash((type(self), *[getattr(self, f.name) for f in hashed]))


def _guard(cls: Any, method: str) -> Callable:
    def change(self: Any, name: str, *value: Any) -> None:
        if type(self) is cls or name in cls.__dataclass_fields__:
            raise FrozenInstanceError(f"{cls.__name__} is frozen, so {name} cannot be changed")
        getattr(super(cls, self), method)(name, *value)

    return change


def is_dataclass(obj: Any) -> bool:
    return hasattr(obj if isinstance(obj, type) else type(obj), "__dataclass_fields__")


def fields(class_or_instance: Any) -> tuple[Field, ...]:
    if not is_dataclass(class_or_instance):
        raise TypeError("this needs a dataclass or an instance of one")
    return tuple([f for f in class_or_instance.__dataclass_fields__.values() if not f._kind])


def _fields_of_instance(obj: Any) -> tuple[Field, ...]:
    if isinstance(obj, type):
        raise TypeError("this needs an instance of a dataclass, not a class")
    return fields(obj)


def replace(obj: Any, /, **changes: Any) -> Any:
    for f in _fields_of_instance(obj):
        if f.name in changes and not f.init:
            raise TypeError(f"{f.name} has init=False, so it cannot be replaced")
        if f.init and f.name not in changes:
            changes[f.name] = getattr(obj, f.name)
    return type(obj)(**changes)


def asdict(obj: Any, *, dict_factory: Callable = dict) -> Any:
    def convert(obj: Any) -> Any:
        return dict_factory([(f.name, _converted(getattr(obj, f.name), convert)) for f in _fields_of_instance(obj)])

    return convert(obj)


def astuple(obj: Any, *, tuple_factory: Callable = tuple) -> Any:
    def convert(obj: Any) -> Any:
        return tuple_factory([_converted(getattr(obj, f.name), convert) for f in _fields_of_instance(obj)])

    return convert(obj)


def _converted(value: Any, convert: Callable) -> Any:
    """Copies a value deeply, with convert applied to each instance of a dataclass in it."""
    from copy import deepcopy

    if _tlayout.is_unknown(value):
        return value
    cls: Any = type(value)
    if hasattr(cls, "__dataclass_fields__"):
        return convert(value)
    if isinstance(value, (list, tuple)):
        items = [_converted(item, convert) for item in value]
        return cls(*items) if hasattr(cls, "_fields") else cls(items)
    if isinstance(value, dict):
        pairs = {_converted(key, convert): _converted(item, convert) for key, item in value.items()}
        return cls(value.default_factory, pairs) if hasattr(value, "default_factory") else cls(pairs)
    return deepcopy(value)
