import collections
from collections import ChainMap, Counter, OrderedDict, UserDict, defaultdict, deque, namedtuple


def raised(function, *args, **options):
    try:
        function(*args, **options)
    except Exception as error:
        return type(error).__name__


ordered = OrderedDict([("a", 1), ("b", 2)], c=3)
ordered.move_to_end("a")
ordered.move_to_end("c", last=False)
print(list(ordered), ordered, OrderedDict(), isinstance(ordered, dict), raised(ordered.move_to_end, "z"))
print(ordered == {"a": 1, "b": 2, "c": 3}, ordered == OrderedDict(a=1, b=2, c=3), ordered != ordered.copy())
print(ordered | {"d": 4}, list(reversed(ordered)), OrderedDict.fromkeys("xy", 0))
print(ordered.popitem(last=False), ordered.popitem(), raised(OrderedDict().popitem, False))


class Noisy(OrderedDict):
    def __setitem__(self, key, value):
        print("set", key)
        super().__setitem__(key, value)


print(Noisy(a=1).setdefault("b", 2))

groups = defaultdict(list, z=[0])
groups["a"].append(1)
print(groups, groups.get("b"), "b" in groups, groups.copy()["c"], len(groups), raised(lambda: defaultdict()[1]))

Point = namedtuple("Point", "x, y z", defaults=[9])
point = Point(1, y=2)
x, y, z = point
print(point, point.y, point[-1], z, point == (1, 2, 9), point._replace(x=5), point._asdict(), Point._make("abc"))
print(Point._fields, Point._field_defaults, point + (1,), {point: 1}[1, 2, 9], isinstance(point, tuple))
print(raised(Point, 1), raised(Point, 1, 2, 3, 4), raised(Point, 1, 2, x=1), raised(setattr, point, "x", 1))
print(raised(namedtuple, "P", "a a"), namedtuple("P", ["a", "def", "a"], rename=True)._fields)
Pair = collections.namedtuple("Pair", ["left", "right"])
Pair.__new__.__defaults__ = (None, 0)
print(Pair(), Pair(1))


class Shape(namedtuple("Shape", "channels stride")):
    def __new__(cls, channels=3, stride=None):
        return super().__new__(cls, channels, stride or 1)


match Shape(stride=2):
    case Shape(channels, stride):
        print(channels, stride, Shape())

queue = deque([1, 2, 3], maxlen=4)
queue.append(4)
queue.append(5)
queue.appendleft(0)
print(queue, len(queue), queue[-1], 3 in queue, queue.popleft(), queue.pop(), queue.count(2))
queue.extendleft("ab")
queue.rotate(1)
print(list(queue), list(reversed(queue)), queue == queue.copy(), bool(deque()), raised(deque().pop))

counts = Counter("abracadabra")
print(counts, counts["z"], counts.most_common(2), counts.total(), "".join(counts.elements()), Counter())
counts.update("zz", a=1)
counts.subtract({"b": 5})
print(counts, +counts, -counts)
left, right = Counter(a=3, b=1), Counter(a=1, b=2)
print(left + right, left - right, left | right, left & right, left == Counter(a=3, b=1, c=0), left <= left + right)
left += right
print(left)

chained = ChainMap({"a": 1}, {"b": 2, "a": 0})
chained["c"] = 3
print(chained, chained["b"], list(chained.items()), len(chained), chained.new_child({"a": 5})["a"], chained.parents)
print(dict(chained), chained.get("z"), raised(lambda: chained["z"]))


class Upper(UserDict):
    def __setitem__(self, key, value):
        super().__setitem__(key.upper(), value)


print(Upper({"a": 1}, b=2), Upper(a=1).copy(), {**Upper(a=1)}, isinstance(Upper(), dict))
