def raised(function, *args, **options):
    try:
        return function(*args, **options)
    except Exception as error:
        return type(error).__name__


def count(n):
    print("started")
    for i in range(n):
        yield i
    return "done"


g = count(2)
print("made", iter(g) is g)
print(next(g), list(g), list(g), next(g, "over"))
g = count(0)
try:
    next(g)
except StopIteration as stop:
    print(stop.value)


def accumulate():
    total = 0
    try:
        while True:
            try:
                total += yield total
            except ValueError as error:
                total = -error.args[0]
    finally:
        print("closed at", total)


g = accumulate()
print(raised(g.send, 1), next(g), g.send(2), g.send(3), g.throw(ValueError(7)), g.close(), g.close(), raised(next, g))
g = accumulate()
next(g)
print(raised(g.throw, KeyError), raised(g.send, 1), accumulate().close(), raised(accumulate().throw, KeyError))


def delegate():
    result = yield from count(2)
    yield result
    yield from "ab"
    yield from accumulate()


g = delegate()
print([next(g) for _ in range(6)], g.send(4), g.throw(ValueError(1)))
g.close()


def stubborn():
    try:
        yield 1
    except GeneratorExit:
        yield 2


def leaks():
    yield next(iter([]))


def reenters():
    yield next(running)


def walk(tree):
    if isinstance(tree, list):
        for branch in tree:
            yield from walk(branch)
    else:
        yield tree


g, running = stubborn(), reenters()
next(g)
print(raised(g.close), raised(list, leaks()), raised(next, running), list(walk([1, [2, [3, []], 4]])))

source, factor = [1, 2], 2
lazy = (n * factor for n in source)
source, factor = [9], 10
print(list(lazy), raised(lambda: (n for n in 5)), sum(a * b for a in range(3) for b in range(a)))


def handles():
    try:
        raise KeyError
    except KeyError:
        yield 1
        raise


def bare():
    raise


g = handles()
print(next(g), raised(bare), raised(next, g))
