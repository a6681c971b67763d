"""Containers beyond the builtin ones."""

from typing import Any, Callable, Iterable


def __getattr__(name: str) -> Any:
    """Loads the rarer containers on first use."""
    if name == "deque":
        from ._deque import deque

        return deque
    if name == "Counter":
        from ._counter import Counter

        return Counter
    if name in ("ChainMap", "UserDict"):
        from . import _mappings

        return getattr(_mappings, name)
    raise AttributeError(name)


__all__ = ["OrderedDict", "defaultdict", "namedtuple", "deque", "Counter", "ChainMap", "UserDict"]  # noqa: F822


class OrderedDict(dict):
    def __init__(self, other: Any = (), /, **items: Any) -> None:
        self.update(other, **items)

    def update(self, other: Any = (), /, **items: Any) -> None:
        for key, value in dict(other, **items).items():
            self[key] = value  # through a subclass's __setitem__

    def setdefault(self, key: Any, default: Any = None) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    def move_to_end(self, key: Any, last: bool = True) -> None:
        value = dict.pop(self, key)
        later = {} if last else dict(dict.items(self))
        if later:
            dict.clear(self)
        dict.update(self, {key: value, **later})

    def popitem(self, last: bool = True) -> tuple:
        if last or not self:
            return dict.popitem(self)
        key = next(iter(self))
        return key, dict.pop(self, key)

    def copy(self) -> Any:
        return type(self)(self)

    def __or__(self, other: Any) -> Any:
        return type(self)({**self, **other}) if isinstance(other, dict) else NotImplemented

    def __ror__(self, other: Any) -> Any:
        return type(self)({**other, **self}) if isinstance(other, dict) else NotImplemented

    def __eq__(self, other: Any) -> Any:
        if not isinstance(other, dict):
            return NotImplemented
        return dict(self) == dict(other) and (not isinstance(other, OrderedDict) or list(self) == list(other))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({dict(self) or ''})"


class defaultdict(dict):
    def __init__(self, default_factory: Callable | None = None, /, *args: Any, **items: Any) -> None:
        if default_factory is not None and not callable(default_factory):
            raise TypeError("the first argument of defaultdict is None or something to call")
        self.default_factory = default_factory
        dict.update(self, *args, **items)

    def __missing__(self, key: Any) -> Any:
        if self.default_factory is None:
            raise KeyError(key)
        value = self[key] = self.default_factory()
        return value

    def copy(self) -> Any:
        return type(self)(self.default_factory, self)

    def __or__(self, other: Any) -> Any:
        return type(self)(self.default_factory, {**self, **other}) if isinstance(other, dict) else NotImplemented

    def __ror__(self, other: Any) -> Any:
        return type(self)(self.default_factory, {**other, **self}) if isinstance(other, dict) else NotImplemented

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.default_factory!r}, {dict(self)!r})"


def namedtuple(
    typename: str, field_names: Any, *, rename: bool = False, defaults: Iterable | None = None, module: Any = None
) -> type:
    fields: tuple = ()
    for name in field_names.replace(",", " ").split() if isinstance(field_names, str) else field_names:
        if not name.isidentifier() or name.startswith("_") or name in fields or name in _KEYWORDS:
            if not rename:
                raise ValueError(f"{name!r} cannot be the name of a field")
            name = f"_{len(fields)}"
        fields += (name,)
    last = tuple(defaults or ())
    if len(last) > len(fields):
        raise TypeError("there are more defaults than fields")

    def __new__(cls: Any, /, *args: Any, **given: Any) -> Any:
        if len(args) > len(fields):
            raise TypeError(f"{typename} has {len(fields)} fields, and is given {len(args)} values")
        values = list(args)
        for i, name in enumerate(fields[len(args) :], len(args) - len(fields)):
            fallbacks = getattr(__new__, "__defaults__", None) or last  # scripts set the defaults this way too
            if name not in given and -i > len(fallbacks):
                raise TypeError(f"{typename} needs a value for {name}")
            values.append(given.pop(name) if name in given else fallbacks[i])
        for name in given:
            raise TypeError(f"{typename} is given {name}, which is no field or already has a value")
        return tuple.__new__(cls, values)

    attrs: dict = {name: _item_at(i) for i, name in enumerate(fields)}
    attrs.update(__new__=__new__, __repr__=_show, _make=classmethod(_make), _asdict=_asdict)
    attrs.update(_replace=_replace, __replace__=_replace, _fields=fields, __match_args__=fields)
    attrs["_field_defaults"] = dict(zip(fields[len(fields) - len(last) :], last))
    return type(typename, (tuple,), attrs if module is None else {**attrs, "__module__": module})


_KEYWORDS = """False None True and as assert async await break class continue def del elif else except finally for from
    global if import in is lambda nonlocal not or pass raise return try while with yield""".split()


def _item_at(position: int) -> property:
    return property(lambda self: self[position])


def _make(cls: Any, iterable: Iterable) -> Any:
    made = tuple.__new__(cls, iterable)
    if len(made) != len(cls._fields):
        raise TypeError(f"{cls.__name__} has {len(cls._fields)} fields, and is given {len(made)} values")
    return made


def _asdict(self: Any) -> dict:
    return dict(zip(self._fields, self))


def _replace(self: Any, /, **changes: Any) -> Any:
    made = self._make([changes.pop(name, value) for name, value in zip(self._fields, self)])
    for name in changes:
        raise TypeError(f"{type(self).__name__} has no field {name}")
    return made


def _show(self: Any) -> str:
    return type(self).__name__ + "(" + ", ".join([f"{k}={v!r}" for k, v in zip(self._fields, self)]) + ")"
