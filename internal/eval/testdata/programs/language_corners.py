"""Rules of the language that are easy to miss."""

import collections
import contextlib
import dataclasses
import enum

import numpy as np


def outcome(compute):
    try:
        return compute()
    except Exception as error:
        return type(error).__name__


def seen(value):
    print("seen", value)
    return value


# An integer is not rounded to a float first.
print(2**53 + 1 == 2.0**53, 2**53 + 1 > 2.0**53, (2**53 + 1) / 3, len({2**53 + 1, 2.0**53}))

# A list grows while it is extended, and an array takes += for itself.
items = [1]
items.extend(n for n in (2, 2, 1, 3) if n not in items)
items += items
print(items)
items = [1, 2]
items += np.array([1, 2])
print(type(items).__name__, items.tolist())

print(max(key=seen(None), *[seen(1), 2]))  # noqa: B026
print({1, 2}.isdisjoint(map(seen, (1, 2))), {1} & {True}, outcome(lambda: {1}.discard({1})))
print({range(0): 1}[range(2, 2)], {slice(1): 2}[slice(1)], (0, 1, 1) in {range(0, 1)}, outcome(lambda: hash({}.keys())))
print(outcome(lambda: dict(**1)), outcome(lambda: max(1, 2, default=0)))
print(outcome(lambda: reversed(collections.UserDict(a=1))), {} | collections.defaultdict(int))

table = dict.fromkeys(range(40))
for n in range(400):
    del table[n]
    table[n + 40] = table[str(n % 7)] = n
print(len(table), table[439], 399 in table, table["3"], outcome(lambda: [table.pop(key) for key in reversed(table)]))


class Reflects:
    def __rsub__(self, other):
        return "reflected"

    def __float__(self):
        return 1

    def __bool__(self):
        return 1


class Level(enum.IntEnum):
    LOW = 2


class Mode(enum.IntFlag):
    READ = 1


print(outcome(lambda: Reflects() - Reflects()), 1 - Reflects(), repr(Level.LOW ^ Mode.READ))
print([outcome(lambda use=use: use(Reflects())) for use in (float, bool, abs, round, range)])


class Deletes:
    def __delete__(self, instance):
        pass


@dataclasses.dataclass
class Point:
    x: int
    guarded = Deletes()


def too_many(point):
    match point:
        case Point(_, _):
            return "matched"


print(outcome(lambda: setattr(Point(1), "guarded", 1)), outcome(lambda: too_many(Point(1))))


def unbinds():
    try:
        try:
            raise KeyError
        except KeyError as error:
            raise ValueError(type(error).__name__) from None
    except ValueError as second:
        print("error" in locals(), repr(second.__context__), second.__suppress_context__)
    late = lambda: value  # noqa: E731
    print(outcome(late))
    value = 1


unbinds()


class Ends:
    def __iter__(self):
        return self

    def __next__(self):
        raise StopIteration(5)


def delegates(inner):
    print("result", (yield from inner))


@contextlib.contextmanager
def managed():
    yield


def stops():
    with managed():
        raise StopIteration


print(list(delegates(Ends())), list(delegates(iter(Ends().__next__, 0))), outcome(stops))


# Closures and suspended generators keep their variables while later calls come and go.
def adder(n):
    return [lambda: n + k for k in range(2)]  # noqa: B023


def countdown(n):
    while n:
        yield n
        n -= 1


adders, waiting = adder(1) + adder(10), countdown(3)
print(next(waiting), list(countdown(2)), [add() for add in adders], list(zip(waiting, countdown(5), strict=False)))
