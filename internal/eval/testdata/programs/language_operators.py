# ruff: noqa: B905, E501, E711
def raised(function, *args, **options):
    try:
        return function(*args, **options)
    except Exception as error:
        return type(error).__name__


class Echo:
    pass


NAMES = "add sub mul truediv floordiv mod pow matmul and or xor lshift rshift".split()
for name in NAMES + ["r" + name for name in NAMES] + "lt le gt ge eq ne neg pos invert getitem".split():
    setattr(Echo, f"__{name}__", lambda self, *others, name=name: name)
e = Echo()
print(e + 1, e - 1, e * 1, e / 1, e // 1, e % 1, e**1, e @ 1, e & 1, e | 1, e ^ 1, e << 1, e >> 1, -e, +e, ~e, e[1:2, ...])
print(1 + e, 1 - e, [] * e, 1 / e, 1 // e, 1 % e, 1**e, 1 @ e, {1} & e, {} | e, 1 ^ e, 1 << e, 1 >> e, "a" + e, () + e)
print(e < 1, e <= 1, e == 1, e != 1, 1 < e, 1 >= e, 1 == e, None != e)
e += 1
print(e)


class Vector:
    def __init__(self, *parts):
        self.parts = list(parts)

    def __repr__(self):
        return f"Vector{tuple(self.parts)}"

    def __add__(self, other):
        if not isinstance(other, Vector):
            return NotImplemented
        return Vector(*map(sum, zip(self.parts, other.parts)))

    def __radd__(self, other):
        return self if other == 0 else NotImplemented

    def __imul__(self, factor):
        self.parts = [part * factor for part in self.parts]
        return self

    def __eq__(self, other):
        return self.parts == other.parts if isinstance(other, Vector) else NotImplemented

    def __lt__(self, other):
        return self.parts < other.parts

    def __len__(self):
        return len(self.parts)

    def __contains__(self, part):
        return self.parts.count(part)

    def __setitem__(self, index, value):
        print("set", index, value)

    def __delitem__(self, index):
        print("delete", index)


class Special(Vector):
    def __radd__(self, other):
        return "the subclass goes first"

    def __gt__(self, other):
        return "here too"


v = alias = Vector(1, 2)
v *= 2
print(alias, sum([v, v]), raised(lambda: v + 1), raised(lambda: 1 + v), raised(lambda: v - v), raised(lambda: -v), v + Special(), v < Special())
print(v == Vector(2, 4), v != Vector(2, 4), v == 1, v != 1, v > Vector(1), raised(lambda: v <= v), max(v, Vector(9)), [v].index(Vector(2, 4)))
print(bool(Vector()), 2 in v, 3 not in v, raised(hash, v), raised(lambda: v[0]), raised(iter, v))
v += v
v[1:, ::2] = 0
del v[...]
print(v, alias)


class Key:
    def __init__(self, name):
        self.name = name

    def __hash__(self):
        return len(self.name)

    def __eq__(self, other):
        return isinstance(other, Key) and self.name == other.name


class Never:
    def __bool__(self):
        return False

    def __len__(self):
        return 1


table = {Key("ab"): 1, Key("cd"): 2, 2: 3}
print(len(table), table[Key("cd")], table[2], Key("ef") in table, table.pop(Key("ab")), table[Key("cd")], hash(Key("abc")))
print(len({Key("a"), Key("a"), Key("b")}), {(Key("a"), 1): 5}[Key("a"), 1], Never() or "false", not Never())
never = Never()
never.__bool__ = lambda: True
print(bool(never), raised(lambda: 1 + "a"), raised(lambda: None < 1), raised(lambda: "a" * 1.5), raised(lambda: 1 in 2), raised(len, 1))
