# ruff: noqa: B006, B008, B023, B026, E501, F821, F823, F841
def raised(function, *args, **options):
    try:
        return function(*args, **options)
    except Exception as error:
        return type(error).__name__


def every_kind(a, b=2, /, c=3, *rest, d, e=5, **more):
    return a, b, c, rest, d, e, more


print(every_kind(1, d=4), every_kind(1, 2, 3, 4, 5, d=0, a="a", z=1), every_kind(*"ab", *[1], **{"d": 1}, **{"e": 2}))
print(every_kind(d=1, *(7, 8)), raised(every_kind, 1), raised(every_kind, a=1, d=1), raised(every_kind, 1, 2, 3, c=1, d=1))
print(raised(lambda: 0, 1), raised(lambda a: 0, b=1), raised(lambda *, a: 0, 1), raised(lambda: every_kind(1, d=1, z=1, **{"z": 2})))
print(raised(lambda: every_kind(*1)), raised(lambda: every_kind(**{1: 2})), raised(lambda: (1)()), raised(lambda: None()))


def remembers(item, seen=[]):
    seen.append(item)
    return seen


print(remembers(1), remembers(2), remembers(3, []))


def counter():
    count = 0

    def step(by=1):
        nonlocal count
        count += by
        return count

    return step, lambda: count


step, peek = counter()
other, _ = counter()
print(step(), step(5), other(), peek(), step.__qualname__)
print([f() for f in [lambda: i for i in range(3)]], [f() for f in [lambda i=i: i for i in range(3)]])

level = "global"


def shadows():
    print(level)
    level = "local"


def changes():
    global level, fresh
    level, fresh = "changed", 1

    def inner():
        return level

    return inner()


def deletes():
    x = 1
    del x
    return x


def reads_early():
    def inner():
        return late

    early = raised(inner) in ("NameError", "UnboundLocalError")
    late = 1
    return early, inner()


print(raised(shadows), changes(), level, fresh, raised(deletes), reads_early())

order = []


def note(value):
    order.append(value)
    return value


def tagged(tag):
    note("make " + tag)

    def decorate(function):
        note("apply " + tag)
        return lambda *args: f"{tag}({function(*args)})"

    return decorate


@tagged("a")
@tagged("b")
def decorated(x=note("default")):
    return x


print(decorated(1), order)
order.clear()
box = {}
box[note("key")] = note("value")
_ = note(1) < note(0) < note(2), note(0) and note(3), note(4) or note(5), note(6) if note(7) else note(8), {note(9): note(10)}
box[note("key")] += note("!")
print(order, box)


def factorial(n):
    return 1 if n < 2 else n * factorial(n - 1)


def depth(n):
    return n and 1 + depth(n - 1)


def generic[T](x: T) -> T:
    return x


print(factorial(15), depth(500), generic(1), (lambda *a, **k: (a, k))(1, x=2), (lambda: (yield))().__class__.__name__)
