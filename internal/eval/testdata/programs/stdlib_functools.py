import functools
from functools import partial, reduce


def raised(function, *args, **options):
    try:
        function(*args, **options)
    except Exception as error:
        return type(error).__name__


def describe(a, b=2, *, c=3):
    return a, b, c


print(reduce(lambda a, b: a * b, (2, 3, 4)), reduce(max, [], 7), reduce(max, [5]), raised(reduce, max, []))
print(reduce(lambda a, b: [a, b], "xy", None))
one = partial(describe, 1, c=4)
print(one(), one(5), one(c=6), partial(one, 8).args, partial(one, 8).func is describe, one.keywords)
print(isinstance(one, partial), raised(partial, 3), partial(dict, func=1, self=2)())


def twice(function):
    @functools.wraps(function)
    def wrapper(x):
        return function(function(x))

    return wrapper


@twice
def grow(x):
    return x + 1


print(grow(1), grow.__name__, grow.__wrapped__(1))


@functools.lru_cache(maxsize=2)
def boxed(x, scale=1):
    print("making", x)
    return [x * scale]


print(boxed(1) is boxed(1), boxed(2), boxed(1), boxed(3), boxed(2), boxed(2, scale=2), boxed(2.0), boxed.cache_info())
boxed.cache_clear()
print(boxed.cache_info(), raised(boxed, []))


@functools.cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


print(fibonacci(60))


@functools.total_ordering
class Box:
    def __init__(self, size):
        self.size = size

    def __eq__(self, other):
        return self.size == other.size

    def __ge__(self, other):
        return self.size >= other.size

    def scaled(self, by, plus=0):
        return self.size * by + plus

    doubled = functools.partialmethod(scaled, 2)

    @functools.cached_property
    def area(self):
        print("computing")
        return self.size**2

    @staticmethod
    @functools.lru_cache
    def half(n):
        return n // 2


box = Box(3)
print(box.area, box.area, box.doubled(), box.doubled(plus=1), Box.doubled(box), box.half(9))
for size in (2, 3, 4):
    print(box < Box(size), box <= Box(size), box > Box(size), box >= Box(size))
print(sorted(["bb", "a", "ccc", "dd"], key=functools.cmp_to_key(lambda a, b: len(b) - len(a))))


@functools.singledispatch
def kind(value, suffix=""):
    return "other" + suffix


kind.register(int)(lambda value, suffix="": "int" + suffix)
kind.register(list, lambda value: "list")
print(kind(1), kind(True, "!"), kind([]), kind("x", suffix="?"))
kind.register(bool, lambda value: "bool")
print(kind(True), kind(0))
