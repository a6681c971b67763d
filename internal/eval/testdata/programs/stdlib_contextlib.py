import contextlib


def raised(function, *args, **options):
    try:
        function(*args, **options)
    except Exception as error:
        return type(error).__name__


@contextlib.contextmanager
def noisy(name, swallowed=()):
    print("enter", name)
    try:
        yield name.upper()
    except swallowed:
        print("swallowed")
    finally:
        print("exit", name)


@noisy("decorator")
def divide(n):
    return 6 // n


with noisy("a") as a, noisy("b", KeyError), contextlib.nullcontext(3) as three:
    print(a, three)
    raise KeyError
print(divide(2), raised(divide, 0))
with contextlib.suppress(ValueError, LookupError):
    print([][0])
with contextlib.ExitStack() as stack:
    print([stack.enter_context(noisy(name, ValueError)) for name in "xy"])
    stack.callback(print, "called back")
    raise ValueError


@contextlib.contextmanager
def yields(times):
    yield from range(times)


def use(context):
    with context:
        pass


print([raised(use, yields(times)) for times in range(3)])
