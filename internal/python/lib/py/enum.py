"""Sets of named constants."""

from typing import Any, Iterator

import _tlayout


class auto:
    """A value that is chosen once the class is made. In a Flag it may be the union of earlier ones."""

    def __init__(self, *parts: Any) -> None:
        self.parts = parts

    def __or__(self, other: Any) -> auto:
        return auto(self, other)

    __ror__ = __or__

    def resolve(self, cls: Any, name: str) -> Any:
        if "value" in vars(self):
            return self.value
        self.value: Any
        if self.parts:
            left, right = [part.resolve(cls, name) if isinstance(part, auto) else part for part in self.parts]
            self.value = left | right
        else:
            earlier = [member._value_ for member in cls.__members__.values()]
            self.value = cls._generate_next_value_(name, 1, len(earlier), earlier)
        return self.value


def _is_member(cls_name: str, name: str, value: Any) -> bool:
    if len(name) > 2 and name[0] == "_" == name[-1] or name.startswith(f"_{cls_name}__"):
        return False
    if _tlayout.is_unknown(value):
        return True
    if isinstance(value, type):  # unless its class statement is in the enum
        return not ("." + value.__qualname__).endswith(f".{cls_name}.{name}")
    return not isinstance(value, (property, classmethod, staticmethod)) and not hasattr(type(value), "__get__")


class EnumType(type):
    __members__: dict
    _distinct: list

    def __new__(meta, name: str, bases: tuple, attrs: dict, **options: Any) -> Any:
        if any([isinstance(base, EnumType) and base.__members__ for base in bases]):
            raise TypeError("an enum that has members cannot be derived from")
        values = {key: value for key, value in attrs.items() if _is_member(name, key, value)}
        rest = {key: value for key, value in attrs.items() if key not in values}
        cls = type.__new__(meta, name, bases, {**rest, "__members__": {}, "_distinct": []})
        for key, value in values.items():
            cls._add(key, value)
        return cls

    def _add(cls: Any, name: str, value: Any) -> None:
        known = not _tlayout.is_unknown(value)
        if known and isinstance(value, auto):
            value = value.resolve(cls, name)
        args = value if known and type(value) is tuple else (value,)
        if known and any([isinstance(arg, auto) for arg in args]):
            value = args = tuple([arg.resolve(cls, name) if isinstance(arg, auto) else arg for arg in args])
        mixed = next((kind for kind in (int, float, str, tuple) if issubclass(cls, kind)), None)
        if mixed is tuple:
            args = (args,)
        member = object.__new__(cls) if cls.__new__ is object.__new__ else cls.__new__(cls, *args)
        value = vars(member).get("_value_", value if mixed is None else mixed(*args))
        member._name_ = member.name = name
        member._value_ = value
        member.__init__(*args)
        vars(member).setdefault("value", member._value_)
        same = [other for other in cls._distinct if known and _is_same(other._value_, member._value_)]
        cls._distinct += [] if same else [member]
        cls.__members__[name] = same[0] if same else member
        setattr(cls, name, cls.__members__[name])

    def __call__(cls: Any, value: Any, *names: Any, module: Any = None, qualname: Any = None, start: int = 1) -> Any:
        if not cls._distinct and names:
            return _enum_of(cls, value, names[0], start)
        if _tlayout.is_unknown(value):
            return _tlayout.unknown(f"tlayout cannot tell which member of {cls.__name__} this is")
        if names:
            value = (value, *names)
        for member in cls._distinct:
            if member is value or _is_same(member._value_, value):
                return member
        member = cls._missing_(value)
        if member is None:
            raise ValueError(f"{cls.__name__} has no member with the value {value!r}")
        return member

    @property
    def _member_names_(cls) -> list:
        return [member._name_ for member in cls]

    @property
    def _value2member_map_(cls) -> dict:
        return {member._value_: member for member in cls._distinct}

    def __getitem__(cls, name: str) -> Any:
        return cls.__members__[name]

    def __iter__(cls) -> Iterator:
        return iter([m for m in cls._distinct if not isinstance(m, Flag) or m._value_ > 0 == m._value_ & m._value_ - 1])

    def __reversed__(cls) -> Iterator:
        return reversed(list(cls))

    def __len__(cls) -> int:
        return len([member for member in cls])

    def __bool__(cls) -> bool:
        return True

    def __contains__(cls, value: Any) -> bool:
        return isinstance(value, cls) or any([_is_same(member._value_, value) for member in cls._distinct])

    def __repr__(cls) -> str:
        return f"<{'flag' if issubclass(cls, Flag) else 'enum'} {cls.__name__!r}>"


EnumMeta = EnumType


def _is_same(own: Any, value: Any) -> bool:
    return not _tlayout.is_unknown(own) and own == value


def _enum_of(base: Any, name: str, names: Any, start: int) -> Any:
    values: dict = {}
    for item in names.replace(",", " ").split() if isinstance(names, str) else names:
        if isinstance(names, dict):
            values[item] = names[item]
        elif isinstance(item, str):
            values[item] = base._generate_next_value_(item, start, len(values), list(values.values()))
        else:
            values[item[0]] = item[1]
    return EnumType(name, (base,), values)


class Enum(metaclass=EnumType):
    _name_: Any
    _value_: Any

    def __init__(self, *args: Any) -> None:
        pass

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list) -> Any:
        return max(last_values) + 1 if last_values else start

    @classmethod
    def _missing_(cls, value: Any) -> Any:
        return None

    def __repr__(self) -> str:
        return f"<{type(self).__name__}.{self._name_}: {self._value_!r}>"

    def __str__(self) -> str:
        return f"{type(self).__name__}.{self._name_}"

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)

    def __copy__(self) -> Enum:
        return self

    def __deepcopy__(self, memo: dict) -> Enum:
        return self


class ReprEnum(Enum):
    def __str__(self) -> str:
        return str(self._value_)

    def __format__(self, spec: str) -> str:
        return format(self._value_, spec)


class IntEnum(int, ReprEnum):
    pass


class StrEnum(str, ReprEnum):
    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list) -> Any:
        return name.lower()


class Flag(Enum):
    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list) -> Any:
        return 1 << max(last_values).bit_length() if last_values else start

    @classmethod
    def _missing_(cls: Any, value: Any) -> Any:
        """Makes the member for a union of flags, once."""
        if not isinstance(value, int):
            return None
        if value < 0:
            _tlayout.refuse("tlayout does not know flags with negative values")
        if (cls, value) not in _unions:
            parts = [member for member in cls if member._value_ & value]
            rest = value - sum([member._value_ for member in parts])
            if rest and not issubclass(cls, int):
                return None
            member = _unions[cls, value] = int.__new__(cls, value) if issubclass(cls, int) else object.__new__(cls)
            name = "|".join([part._name_ for part in parts] + ([str(rest)] if rest else [])) if parts else None
            vars(member).update(_value_=value, value=value, _name_=name, name=name)
        return _unions[cls, value]

    def _combined(self, other: Any, combine: Any) -> Any:
        if type(other) is not type(self) and not (isinstance(self, int) and isinstance(other, int)):
            return NotImplemented
        return type(self)(combine(self._value_, getattr(other, "_value_", other)))

    def __or__(self, other: Any) -> Any:
        return self._combined(other, lambda a, b: a | b)

    def __and__(self, other: Any) -> Any:
        return self._combined(other, lambda a, b: a & b)

    def __xor__(self, other: Any) -> Any:
        return self._combined(other, lambda a, b: a ^ b)

    __ror__, __rand__, __rxor__ = __or__, __and__, __xor__

    def __invert__(self) -> Any:
        cls: Any = type(self)
        return cls(sum([member._value_ for member in cls]) & ~self._value_)

    def __bool__(self) -> bool:
        return bool(self._value_)

    def __contains__(self, other: Any) -> bool:
        if not isinstance(other, type(self)):
            raise TypeError(f"only a {type(self).__name__} can be in one")
        return other._value_ & self._value_ == other._value_

    def __iter__(self) -> Iterator:
        cls: Any = type(self)
        return iter([member for member in cls if member in self])

    def __len__(self) -> int:
        return bin(self._value_).count("1")

    def __repr__(self) -> str:
        return f"<{type(self).__name__}{'.' + self._name_ if self._name_ else ''}: {self._value_}>"

    def __str__(self) -> str:
        return type(self).__name__ + (f".{self._name_}" if self._name_ else f"({self._value_})")


_unions: dict = {}


class IntFlag(int, ReprEnum, Flag):
    pass


def unique(enumeration: Any) -> Any:
    if len(enumeration._distinct) < len(enumeration.__members__):
        raise ValueError(f"{enumeration.__name__} has two names for one value")
    return enumeration
