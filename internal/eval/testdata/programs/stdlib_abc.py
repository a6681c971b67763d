import abc
import collections.abc as kinds
import numbers
from collections import OrderedDict, deque


def raised(function, *args, **options):
    try:
        function(*args, **options)
    except Exception as error:
        return type(error).__name__


class Base(abc.ABC):
    @abc.abstractmethod
    def run(self):
        return "base"

    @property
    @abc.abstractmethod
    def size(self): ...


class Half(Base):
    def run(self):
        return super().run()


class Whole(Half):
    size = 3


class Stranger:
    pass


class Looping:
    def __iter__(self):
        yield 1


print(raised(Base), raised(Half), Whole().run(), isinstance(Whole(), Base), isinstance(Stranger(), Base))
Half.register(Stranger)
print(isinstance(Stranger(), Base), issubclass(Stranger, Half), issubclass(Stranger, Whole))

names = """Hashable Callable Sized Container Iterable Iterator Generator Reversible Collection Sequence MutableSequence
    Set MutableSet Mapping MutableMapping KeysView ValuesView ItemsView""".split()
values = [1, 1.5, None, "a", (), [], {}, set(), frozenset(), range(2), {}.keys(), {}.values(), {}.items(), iter([])]
values += [(n for n in ()), zip(), len, raised, Whole().run, Whole, Stranger(), Looping(), OrderedDict(), deque()]
for value in values:
    print([name for name in names if isinstance(value, getattr(kinds, name))])
for value in (1, True, 1.5, "1", None, (1,)):
    print([isinstance(value, kind) for kind in (numbers.Number, numbers.Real, numbers.Rational, numbers.Integral)])


class Squares(kinds.Sequence):
    def __len__(self):
        return 4

    def __getitem__(self, i):
        return range(4)[i] ** 2


class Store(kinds.MutableMapping):
    def __init__(self):
        self.held = {}

    def __getitem__(self, key):
        return self.held[key]

    def __setitem__(self, key, value):
        self.held[key] = value

    def __delitem__(self, key):
        del self.held[key]

    def __iter__(self):
        return iter(self.held)

    def __len__(self):
        return len(self.held)


squares, store = Squares(), Store()
print(list(squares), 4 in squares, 5 in squares, list(reversed(squares)), squares.index(9), squares.count(1))
store.update({"a": 1}, b=2)
print(store.setdefault("c", 3), store.get("z"), "a" in store, list(store.items()), list(store.values()), {**store})
print(store == {"a": 1, "b": 2, "c": 3}, store.pop("a"), store.pop("a", 0), store.popitem(), len(store.keys()))
print(raised(kinds.Mapping), raised(store.pop, "z"))
