# ruff: noqa: B905, E501, F601
def raised(function, *args, **options):
    try:
        return function(*args, **options)
    except Exception as error:
        return type(error).__name__


a = list("abc")
a.append("d")
a.extend(range(2))
a.insert(0, None)
a.insert(-1, "x")
a.insert(99, "end")
print(a, a.pop(), a.pop(0), a.index("c"), a.count("a"), a.remove("b"), a.reverse(), a.copy() is a, a.copy() == a)
print(raised([].pop), raised([1].pop, 3), raised([1].remove, 2), raised([1].index, 2), [1, 2, 1].index(1, 1), (1, 2, 1).index(1, -1))
a = list(range(10))
print(a[2:5], a[::-3], a[-2:], a[8:2:-2], a[5:2], a[-99:99], a[True], raised(lambda: a[10]), raised(lambda: a[::0]), raised(lambda: a["0"]))
a[2:5] = "xy"
a[::4] = [None] * 3
a[5:1] = [7]
del a[-1], a[1:6:2]
a += (1, 2)
a *= 2
print(a, a.clear(), raised(a.__setitem__, slice(None, None, 2), [1]))
a = [3, 1, 2]
a.extend(a)
a.sort(reverse=True)
print(a, sorted(["bb", "a", "cc", "d"], key=len, reverse=True), sorted({2: 0, 1: 0}), raised(sorted, [1, "a"]), sorted([(1, "b"), (1, "a")]))
a.append(a)
print(a, [1, 2] < [1, 2, 0], (2,) > (1, 9), [1] == (1,), [[]] * 2, (1,) + (2,), raised(lambda: [1] + (2,)), 0 * (1,))
print(tuple(), tuple([1]), tuple("ab"), list({1: 2}), raised(tuple, 1), raised(list, None), (1, 2, 1).count(1))

print(range(3), range(1, 9, 2), list(range(5, 0, -2)), len(range(0, 10, 3)), range(10)[-1], range(10)[2:8:4], range(5)[::-1])
print(4 in range(0, 9, 2), 5 in range(0, 9, 2), range(2, 9).index(4), range(3).stop, range(0) == range(2, 2), raised(range, 1, 2, 0))
print(slice(3), slice(1, 2).step, slice(None, None, -1).indices(4), slice(1, 8, 3).indices(6), slice(5, 2).indices(9), slice(1) == slice(1))

d = dict([("a", 1)], b=2)
d.update({"c": 3}, d=4)
d.update(zip("ef", (5, 6)))
print(d, d.get("z"), d.get("z", 0), d.pop("a"), d.pop("z", None), raised(d.pop, "z"), d.popitem(), d.setdefault("b", 9), d.setdefault("n"))
print(d.keys(), d.values(), d.items(), len(d.items()), list(reversed(d)), list(reversed(d.values())), 2 in d.values(), ("b", 2) in d.items())
keys = d.keys()
d["late"] = 0
print("late" in keys, sorted(keys & {"b", "z"}), sorted(keys - ["b"]), keys == set(d), {"b"} < keys, keys.isdisjoint("z"), keys == list(d))
print({1: 2} | {1: 3, 4: 5}, dict.fromkeys("ab"), dict.fromkeys([1], 0), {1: "a", 1.0: "b", True: "c"}, {1: 2, 3: 4} == {3: 4, 1: 2})
d |= [("pair", 1)]
print(d["pair"], d.copy() == d, d.clear(), d, raised(d.popitem), raised(dict, [(1, 2, 3)]), raised(dict, 1), raised(lambda: {[]: 1}))
print(dict(self=1), {(1, (2, 3)): "nested"}[1, (2, 3)], {None: 1}[None], {**{"a": 1}, "b": 2, **{"a": 3}})


def grow(container, add):
    for item in container:
        add(container, item)


print(raised(grow, {1: 1}, lambda d, key: d.update({key + 1: 0})), raised(grow, {1}, lambda s, item: s.add(item + 1)))

s = set([3, 1, 2, 1])
print(s, set(), frozenset([1]), frozenset(), s | {5}, s & {1, 7}, s - {1}, s ^ {1, 4}, raised(lambda: s | [1]))
print(s.union([4], [5]), s.intersection([1, 2], [2]), s.difference([1]), s.symmetric_difference([1, 4, 4]), s.isdisjoint([9]))
print(s <= s, s < s, s > {1}, s >= {9}, s == frozenset(s), s != {1}, s == [1], s.issubset(range(5)), s.issuperset([1]))
alias = s
s |= {4}
s -= {1}
s &= {2, 3, 4, 5}
s ^= {0, 2}
print(alias, s.add(6), s.discard(9), s.remove(3), raised(s.remove, 9), s.update([1]), s.pop(), len(s), raised(set().pop))
print(type(frozenset([1]) | {2}).__name__, {frozenset([1, 2]): "x"}[frozenset([2, 1])], raised(hash, s), {1} in {frozenset([1])})
print({8, 1}, {64, 128, 256, 512} == {512, 256, 128, 64}, set([16, 3, 8]), list(set([10, 5, 100, 5, 32])), set([-1, 0, 1]))


class Recording(dict):
    def __init__(self, *args, **options):
        super().__init__(*args, **options)
        self.log = []

    def __setitem__(self, key, value):
        self.log.append(key)
        super().__setitem__(key, value)

    def __getitem__(self, key):
        return super().__getitem__(key) * 2


class Attributes(dict):
    __getattr__ = dict.__getitem__
    __setattr__ = dict.__setitem__


class Shared(dict):
    def __init__(self, **options):
        super().__init__(options)
        self.__dict__ = self


class Stack(list):
    def top(self):
        return self[-1]

    def __iter__(self):
        return reversed(self)


class Pair(tuple):
    def __new__(cls, a, b):
        return super().__new__(cls, (a, b))


class Tags(set):
    pass


r = Recording(a=1)
r["b"] = 2
r.update(c=3)
print(r, r.log, r["a"], r.get("a"), dict(r), list(r.items()), r == {"a": 1, "b": 2, "c": 3}, type(r.copy()).__name__, len(r), "a" in r)
attributes, shared = Attributes(x=1), Shared(x=1)
attributes.y = shared.y = 2
print(attributes.x, attributes, shared.x, shared, type(Attributes.fromkeys("a")).__name__)
stack = Stack([1, 2])
stack += [3]
print(stack.top(), stack, list(stack), type(stack).__name__, type(stack + [1]).__name__, bool(Stack()), stack.pop(), [0] + stack)
first, second = Pair(1, 2)
print(first, second, Pair(1, 2), Pair(1, 2) == (1, 2), hash(Pair(1, 2)) == hash((1, 2)), Pair(1, 2)[::-1], Tags([1]), Tags([1]) | {2})
