# ruff: noqa: B905, E501, F632
def raised(function, *args, **options):
    try:
        return function(*args, **options)
    except Exception as error:
        return type(error).__name__


a, (b, *c), [d] = 1, "xyz", (4,)
*front, last = range(3)
first, *middle, final = "ab"
x = y = []
a, b = b, a
i = 0
items = [0, 0]
i, items[i] = 1, 5
print(a, b, c, d, front, last, first, middle, final, x is y, items)


def unpack(v):
    p, q = v
    return p, q


def endless():
    while True:
        yield 1


print([raised(unpack, v) for v in ([1], [1, 2, 3], 5, None, {1: 2, 3: 4}, iter("ab"), endless())])

for n in range(2, 8):
    for k in range(2, n):
        if n % k == 0:
            break
    else:
        print(n, end=" ")
        continue
    print("-", end=" ")
while n:
    n -= 3
    if n < 0:
        break
else:
    print("never")
for _ in ():
    pass
else:
    print(n, k, sep=",")

x = "outer"
print([x * 2 for x in range(3) if x if x < 2], x, {k: v for k, v in zip("ab", (1, 2))}, {n % 2 for n in range(5)})
print([(i, j) for i in range(3) for j in range(i)], [[j for j in range(i)] for i in range(3)], [x for x in x])
print([total := n * 2 for n in range(3)], total, (z := 5) + z, [*range(2), *"a"], (*[1], 2), {*[1], 2})


def walrus():
    return [found for n in range(4) if (found := n * n) > 1], found


print(walrus(), 0 or "" or None, 1 and [] and 2, not [], 1 if [] else 2, 1 < 2 < 3 != 4, None is None, [] is not [], 1 not in [2])
print(-(2**2), -(2**-1), 2**3**2, 7 - 2 - 1, 1 + 2 * 3 % 4, 1 | 2 ^ 3 & 4 << 1, "a" "b", """c
d""", r"\n", "\u00b0\x41\101", 0x1F, 0b11, 1_000, 1e3)


class Point:
    __match_args__ = ("x", "y")

    def __init__(self, x, y):
        self.x, self.y = x, y


class Colors:
    RED = "red"


def describe(v):
    match v:
        case None:
            return "none"
        case True:
            return "true"
        case 0 | 1 | -1.5:
            return "small"
        case Colors.RED:
            return "red"
        case int(n) if n > 100:
            return f"big {n}"
        case int() | float():
            return "number"
        case []:
            return "empty"
        case [[inner], *_]:
            return f"nested {inner}"
        case (head, *rest, tail):
            return head, rest, tail
        case {"kind": "a" | "b" as kind, **others}:
            return kind, others
        case {}:
            return "mapping"
        case Point(0, y=0):
            return "origin"
        case Point(x, y) as p:
            return x, y, p is v
        case str(text):
            return text.upper()
    return "nothing"


for v in (None, True, False, 1.0, -1.5, "red", 101, 5, (), [[7]], [1], range(4), {"kind": "b", 1: 2}, {"kind": "c"}, "ab", {1}):
    print(describe(v), end="; ")
print(describe(Point(0, 0)), describe(Point(0, 1)))
