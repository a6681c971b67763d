from __future__ import annotations

import typing
from typing import Any, Callable, Dict, Generic, List, NamedTuple, Optional, Protocol, Sequence, Tuple, TypeVar, Union

if typing.TYPE_CHECKING:
    print("never")


def raised(function, *args, **options):
    try:
        function(*args, **options)
    except Exception as error:
        return type(error).__name__


T = TypeVar("T", bound=int)
Size = Union[int, Tuple[int, ...]]
Hook = Optional[Callable[[Any, Dict[str, List[T]]], None]] | None
print(isinstance([], List), isinstance((), List), isinstance((), (List, Tuple)), isinstance("a", Sequence))
print(isinstance(len, Callable), isinstance({}, typing.Mapping), isinstance(3, typing.Iterable), issubclass(dict, Dict))
print(isinstance(1.5, Union[int, float]), isinstance(None, Optional[int]), raised(isinstance, [], List[int]), List)
print(typing.cast(Size, 3), typing.NewType("Id", int)(4), T.__name__, typing.OrderedDict(a=1))


class Holder(Generic[T]):
    def __init__(self, item: T):
        self.item = item

    @typing.overload
    def get(self) -> T: ...

    @typing.final
    def get(self, default=None):
        return self.item


class Numbers(List[int]):
    pass


print(Holder[int](3).get(), Numbers([1, 2])[1], isinstance(Numbers(), list))


class Output(NamedTuple):
    """What a layer returns."""

    logits: int
    loss: Optional[float] = None

    def doubled(self):
        return 2 * self.logits


print(Output(1), Output(loss=0.5, logits=2).doubled(), Output._fields, tuple(Output(1)), raised(Output))
print(NamedTuple("Pair", [("a", int), ("b", int)])(1, 2))


class Batch(typing.TypedDict, total=False):
    images: int


print(Batch(images=1), type(Batch()) is dict, typing.TypedDict("Row", {"a": int})(a=2))


@typing.runtime_checkable
class Gettable(Protocol[T]):
    def get(self) -> T: ...


class Unchecked(Protocol):
    def get(self): ...


print(isinstance(Holder(1), Gettable), isinstance({}, Gettable), isinstance(3, Gettable))
print(raised(isinstance, 3, Unchecked))
