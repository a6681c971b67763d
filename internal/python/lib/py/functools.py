"""Functions that act on functions."""

from typing import Any, Callable, Iterable

import _tlayout


def reduce(function: Callable, iterable: Iterable, /, *initial: Any) -> Any:
    items = iter(iterable)
    for total in initial or items:
        for item in items:
            total = function(total, item)
        return total
    raise TypeError("reduce has no items and no initial value")


class partial:
    def __init__(self, func: Any, /, *args: Any, **keywords: Any) -> None:
        if not _tlayout.is_unknown(func):
            if not callable(func):
                raise TypeError("partial needs something that can be called")
            if type(func) is partial:
                func, args, keywords = func.func, func.args + args, {**func.keywords, **keywords}
        self.func: Any = func
        self.args: tuple = args
        self.keywords: dict = keywords

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        return self.func(*self.args, *args, **{**self.keywords, **keywords})

    def __repr__(self) -> str:
        parts = [repr(value) for value in (self.func, *self.args)] + [f"{k}={v!r}" for k, v in self.keywords.items()]
        return f"functools.partial({', '.join(parts)})"


class partialmethod:
    def __init__(self, func: Any, /, *args: Any, **keywords: Any) -> None:
        self.func, self.args, self.keywords = func, args, keywords

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        if isinstance(self.func, (classmethod, staticmethod)):
            return partial(self.func.__get__(instance, owner), *self.args, **self.keywords)
        if instance is None:
            return lambda instance, /, *args, **keywords: self.__get__(instance, owner)(*args, **keywords)
        return partial(self.func, instance, *self.args, **self.keywords)


WRAPPER_ASSIGNMENTS = ("__module__", "__name__", "__qualname__", "__doc__")


def update_wrapper(
    wrapper: Any, wrapped: Any, assigned: Iterable[str] = WRAPPER_ASSIGNMENTS, updated: Iterable[str] = ("__dict__",)
) -> Any:
    if not _tlayout.is_unknown(wrapped):
        for name in assigned:
            if hasattr(wrapped, name):
                setattr(wrapper, name, getattr(wrapped, name))
        for name in updated:
            getattr(wrapper, name).update(getattr(wrapped, name, {}))
    wrapper.__wrapped__ = wrapped
    return wrapper


def wraps(wrapped: Any, *args: Any, **options: Any) -> Callable:
    return lambda wrapper: update_wrapper(wrapper, wrapped, *args, **options)


def lru_cache(maxsize: Any = 128, typed: bool = False) -> Any:
    if callable(maxsize):
        return _cached(maxsize, 128, typed)
    return lambda function: _cached(function, maxsize, typed)


def cache(function: Callable, /) -> Any:
    return _cached(function, None, False)


def _cached(function: Callable, maxsize: int | None, typed: bool) -> Any:
    results: dict = {}  # the least recently used comes first
    counts = [0, 0]

    def call(*args: Any, **keywords: Any) -> Any:
        values = (*args, *keywords.values()) if maxsize != 0 else ()  # what is not kept needs no hash
        for value in values:
            if _tlayout.is_unknown(value):
                _tlayout.assume("a cached function is given an unknown value, which is taken to be a new one")
                return function(*args, **keywords)
        # Python keeps a lone int apart from the float or bool that equals it.
        kinds = tuple(map(type, values)) if typed else len(values) == 1 and not keywords and type(args[0]) is int
        key = (values, tuple(keywords), kinds)
        if key in results:
            counts[0] += 1
            result = results[key] if maxsize is None else results.pop(key)
        else:
            counts[1] += 1
            result = function(*args, **keywords)
        results[key] = result
        if maxsize is not None and len(results) > maxsize:
            del results[next(iter(results))]
        return result

    def cache_info() -> Any:
        from collections import namedtuple

        CacheInfo = namedtuple("CacheInfo", "hits misses maxsize currsize", module=__name__)
        return CacheInfo(counts[0], counts[1], maxsize, len(results))

    def cache_clear() -> None:
        results.clear()
        counts[:] = 0, 0

    wrapper = update_wrapper(call, function)
    wrapper.cache_info, wrapper.cache_clear = cache_info, cache_clear
    return wrapper


class cached_property:
    def __init__(self, func: Callable) -> None:
        self.func = func

    def __set_name__(self, owner: type, name: str) -> None:
        self.attrname = name

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        if instance is None:
            return self
        value = self.func(instance)
        object.__setattr__(instance, self.attrname, value)
        return value


def total_ordering(cls: type) -> type:
    names = ("__lt__", "__le__", "__gt__", "__ge__")
    given = [name for name in names if any(name in vars(base) for base in cls.__mro__[:-1])]
    if not given:
        raise ValueError("total_ordering needs a class with one of <, <=, > and >=")
    for name in names:
        if name not in given:
            setattr(cls, name, _comparison(name, given[0]))
    return cls


def _comparison(wanted: str, given: str) -> Callable:
    def compare(self: Any, other: Any) -> Any:
        holds = getattr(self, given)(other)
        if holds is NotImplemented:
            return holds
        same_way, or_equal = wanted[2] == given[2], wanted[3] == "e"
        holds = holds if same_way else not holds
        if or_equal == ((given[3] == "e") == same_way):  # it is already right for equal values
            return holds
        return holds or self == other if or_equal else holds and self != other

    return compare


def cmp_to_key(mycmp: Callable) -> type:
    @total_ordering
    class Key:
        def __init__(self, obj: Any) -> None:
            self.obj = obj

        def __lt__(self, other: Any) -> Any:
            return mycmp(self.obj, other.obj) < 0

        def __eq__(self, other: Any) -> Any:
            return mycmp(self.obj, other.obj) == 0

    return Key


def singledispatch(func: Callable) -> Any:
    registry: dict = {object: func}

    def register(cls: Any, func: Any = None) -> Any:
        if not isinstance(cls, (type, tuple)):
            _tlayout.refuse("tlayout does not evaluate annotations; give register the class, as in register(int)")
        if func is None:
            return lambda func: register(cls, func)
        for member in cls if isinstance(cls, tuple) else (cls,):
            registry[type(None) if member is None else member] = func
        return func

    def dispatch(cls: type) -> Any:
        fitting = [base for base in registry if issubclass(cls, base)]
        nearest = [base for base in fitting if not any(c is not base and issubclass(c, base) for c in fitting)]
        return registry[next((base for base in cls.__mro__ if base in nearest), nearest[0])]

    wrapper = update_wrapper(lambda first, /, *args, **options: dispatch(type(first))(first, *args, **options), func)
    wrapper.register, wrapper.dispatch, wrapper.registry = register, dispatch, registry
    return wrapper
