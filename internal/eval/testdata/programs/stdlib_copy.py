from collections import OrderedDict, defaultdict, deque, namedtuple
from copy import copy, deepcopy
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace

shared = [1]
nested = {"a": shared, "b": (shared, 2), "c": {3}}
nested["self"] = nested
shallow, deep = copy(nested), deepcopy(nested)
print(shallow is nested, shallow["a"] is shared, deep["a"] is shared, deep["a"] is deep["b"][0], deep["self"] is deep)
print(deep["c"], deep["c"] is nested["c"], deepcopy((1, "a", None, len, int)), copy("text"))


class Layer:
    def __init__(self, *children):
        print("made")
        self.children, self.bound = list(children), self.count

    def __setattr__(self, name, value):
        print("set", name)
        super().__setattr__(name, value)

    def count(self):
        return len(self.children)


leaf = Layer()
tree = Layer(leaf, leaf)
twin = deepcopy(tree)
twin.children.append(None)
print(twin.children[0] is twin.children[1], twin.children[0] is leaf, twin.bound(), tree.bound())
print(copy(tree).children is tree.children, deepcopy(tree, {id(leaf): "kept"}).children)


class Hooked:
    def __copy__(self):
        return "shallow"

    def __deepcopy__(self, memo):
        return deepcopy(shared, memo)


class Stateful:
    def __getstate__(self):
        return {"items": shared}

    def __setstate__(self, state):
        self.restored = state["items"]


@dataclass(frozen=True)
class Frozen:
    items: list


pair = deepcopy([Hooked(), shared])
print(copy(Hooked()), pair[0] is pair[1], deepcopy(Stateful()).restored is shared, copy(Stateful()).restored is shared)
Point = namedtuple("Point", "x")
for value, part in [
    (OrderedDict(a=shared), lambda v: v["a"]),
    (defaultdict(list, a=shared), lambda v: v["a"]),
    (deque([shared], 2), lambda v: v[0]),
    (Point(shared), lambda v: v.x),
    (Frozen(shared), lambda v: v.items),
    (SimpleNamespace(a=shared), lambda v: v.a),
]:
    print(deepcopy(value), copy(value) == value, part(copy(value)) is shared, part(deepcopy(value)) is shared)
print(deepcopy(partial(max, 3))(5))
