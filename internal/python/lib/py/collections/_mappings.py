"""Mappings that keep their items in other dicts."""

from collections.abc import MutableMapping
from typing import Any, Iterator


class ChainMap(MutableMapping):
    def __init__(self, *maps: Any) -> None:
        self.maps = list(maps) or [{}]

    def __getitem__(self, key: Any) -> Any:
        for mapping in self.maps:
            try:
                return mapping[key]
            except KeyError:
                pass
        return self.__missing__(key)

    def __missing__(self, key: Any) -> Any:
        raise KeyError(key)

    def __contains__(self, key: Any) -> bool:
        return any(key in mapping for mapping in self.maps)

    def __setitem__(self, key: Any, value: Any) -> None:
        self.maps[0][key] = value

    def __delitem__(self, key: Any) -> None:
        del self.maps[0][key]

    def __iter__(self) -> Iterator:
        return iter({key: None for mapping in reversed(self.maps) for key in mapping})

    def __len__(self) -> int:
        return len([key for key in self])

    def get(self, key: Any, default: Any = None) -> Any:
        return self[key] if key in self else default

    def pop(self, key: Any, *default: Any) -> Any:
        return self.maps[0].pop(key, *default)

    def popitem(self) -> Any:
        return self.maps[0].popitem()

    def clear(self) -> None:
        self.maps[0].clear()

    def copy(self) -> ChainMap:
        return type(self)(self.maps[0].copy(), *self.maps[1:])

    __copy__ = copy

    def new_child(self, m: Any = None) -> ChainMap:
        return type(self)({} if m is None else m, *self.maps)

    @property
    def parents(self) -> ChainMap:
        return type(self)(*self.maps[1:])

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self.maps))})"


class UserDict(MutableMapping):
    def __init__(self, other: Any = None, /, **items: Any) -> None:
        self.data: dict = {}
        self.update(() if other is None else other, **items)

    def __getitem__(self, key: Any) -> Any:
        if key not in self.data and hasattr(type(self), "__missing__"):
            return self.__missing__(key)  # type: ignore[attr-defined]
        return self.data[key]

    def __contains__(self, key: Any) -> bool:
        return key in self.data

    def __setitem__(self, key: Any, value: Any) -> None:
        self.data[key] = value

    def __delitem__(self, key: Any) -> None:
        del self.data[key]

    def __iter__(self) -> Iterator:
        return iter(self.data)

    def __len__(self) -> int:
        return len(self.data)

    def get(self, key: Any, default: Any = None) -> Any:
        return self[key] if key in self else default

    def copy(self) -> UserDict:
        made = object.__new__(type(self))
        vars(made).update(vars(self), data=self.data.copy())
        return made

    __copy__ = copy

    def __repr__(self) -> str:
        return repr(self.data)
