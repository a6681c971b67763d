import functools
import inspect


def every_kind(a, /, b, c=1, *rest, d, e=2, **options):
    local = a
    return local


@functools.wraps(every_kind)
def wrapper(*args):
    pass


class Layer:
    def __init__(self, width, bias=True):
        pass

    def __call__(self, x, *, mask=None):
        pass


for callee in (every_kind, wrapper, Layer, Layer(1), Layer(1).__call__, Layer.__call__, lambda: 0):
    parameters = inspect.signature(callee).parameters.values()
    print([(p.name, int(p.kind), "none" if p.default is p.empty else p.default) for p in parameters])
    print(inspect.isfunction(callee), inspect.isclass(callee), inspect.ismethod(callee))
print(inspect.isfunction(3), inspect.ismodule(inspect), inspect.isgenerator(n for n in ()))
