import bisect
import builtins
import heapq
import logging
import operator
import os
import pprint
import random
import string
import sys
import time
import types
import warnings

print(operator.mul(2, 3), operator.and_(6, 3), operator.neg(1), operator.contains([1], 1), operator.index(True))
print(operator.itemgetter(1)("ab"), operator.itemgetter(1, 0)("ab"), operator.methodcaller("split", ",")("a,b"))
space = types.SimpleNamespace(a=types.SimpleNamespace(b=1), items=[1])
print(space, operator.attrgetter("a.b", "items")(space), operator.iadd(space.items, [2]) is space.items)
space.get = types.MethodType(lambda self, name: getattr(self, name), space)
print(space.get("items"), isinstance(space.get, types.MethodType), isinstance(lambda: 0, types.FunctionType))
print(string.ascii_letters[24:28], string.printable[60:95], builtins.max(1, 2))

logging.basicConfig(level=logging.ERROR)
logger = logging.getLogger("a")
logger.setLevel(logging.INFO)
logger.debug("%d", 1)
print(logger.getChild("b") is logging.getLogger("a.b"))
with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    warnings.warn("careful", DeprecationWarning, stacklevel=2)

sys.stdout.write("one ")
sys.stderr.write("")
print("two", file=sys.stdout)
print(len(sys.argv), sys.version_info >= (3, 8), sys.version_info.major, sys.maxsize, sys.float_info.epsilon)
try:
    sys.exit(3)
except SystemExit as stop:
    print(stop.args)

for path in ("", "/", "a", "/a/b.tar.gz", "a//b/", ".hidden", "../a/./b/../..", "//a", "/../x.y/z"):
    print(os.path.split(path), os.path.splitext(path), os.path.normpath(path), os.path.join("r", path, "s"))
os.environ["TLAYOUT_SET"] = "1"
print(os.getenv("TLAYOUT_SET"), os.environ.get("TLAYOUT_UNSET", 0), "TLAYOUT_UNSET" in os.environ)

random.seed(0)
time.sleep(0)
print(random.choice([7, 7]), len(random.sample(range(9), 3)), random.Random(1).choices("a", k=2))

data = {"b": list(range(12)), "a": {"z": (1,), "y": ["word"] * 5}}
pprint.pprint(data)
pprint.pprint(data, width=30, indent=2)
pprint.pp({"b": 1, "a": 2})

steps = [1, 3, 3, 7]
bisect.insort(steps, 4)
print(steps, bisect.bisect_left(steps, 3), bisect.bisect(steps, 3), bisect.bisect_right(steps, 6, key=lambda n: 2 * n))
heap = [5, 1, 8, 3, 9, 2, 2]
heapq.heapify(heap)
heapq.heappush(heap, 0)
print(heap[:], heapq.heappushpop(heap, 4), [heapq.heappop(heap) for _ in range(5)], heap, heapq.nlargest(2, steps))
