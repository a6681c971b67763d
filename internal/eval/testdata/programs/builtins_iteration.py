# ruff: noqa: B905, E501
def raised(function, *args, **options):
    try:
        return function(*args, **options)
    except Exception as error:
        return type(error).__name__


print(list(zip("ab", range(5), (7, 8, 9))), list(zip()), list(zip(*[(1, 2), (3, 4)])), list(zip("a", "b", strict=True)))
print(raised(list, zip("a", "bc", strict=True)), raised(list, zip("ab", "c", strict=True)), raised(zip, 1))
print(list(enumerate("ab")), list(enumerate("ab", start=-1)), list(map(pow, (2, 3), (2, 2, 2))), list(filter(None, [0, 1, "", "a"])))
print(list(filter(str.isdigit, "a1")), list(reversed("ab")), list(reversed(range(3))), list(reversed((1, 2))), raised(reversed, {1}))
print(any([]), all([]), any([0, 2]), all([1, ""]), any(n > 1 for n in range(3)))
it = iter([1, 2, 3, 4, 5])
print(next(it), iter(it) is it, it.__next__(), 3 in it, list(zip(it, it)), next(it, None), next(it, "end"), raised(next, it), raised(next, []))
items = [3, 2, 0, 1]
print(list(iter(lambda: items.pop(0), 0)), items)
seen = []
lazy = map(seen.append, range(3))
print(seen[:], next(lazy), seen[:], any(lazy), seen)
items = [1]
it = iter(items)
print(list(it), items.append(2), list(it))
for item in items:
    if item < 4:
        items.append(item + 2)
print(items, isinstance(zip(), zip), isinstance([], (map, filter)), type(enumerate("")).__name__, type(zip()) is zip)


class Countdown:
    def __init__(self, n):
        self.n = n

    def __iter__(self):
        return self

    def __next__(self):
        if not self.n:
            raise StopIteration
        self.n -= 1
        return self.n


class Squares:
    def __len__(self):
        return 3

    def __getitem__(self, i):
        if i >= 3:
            raise IndexError(i)
        return i * i


print(list(Countdown(3)), sum(Countdown(4)), next(Countdown(0), "none"), 1 in Countdown(3), [*Countdown(2)], sorted(Countdown(2)))
print(list(Squares()), list(reversed(Squares())), 4 in Squares(), next(iter(Squares())), max(Squares()), dict(enumerate(Squares())))
print(list(map(next, [iter([1]), iter([]), iter([2])])))
