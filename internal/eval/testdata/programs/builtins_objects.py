# ruff: noqa: E501
def raised(function, *args, **options):
    try:
        return function(*args, **options)
    except Exception as error:
        return type(error).__name__


class Base:
    """A base."""

    shared = 1
    size: int = 2

    def method(self, a, /, b=1, *rest, c, d=2, **more):
        """A method."""

    class Inner:
        pass


class Child(Base):
    def __call__(self):
        return "called"


child = Child()
child.own = 5
print(type(child), type(Child), type(None), type(1) is int, child.__class__.__name__, Base.Inner.__qualname__, Base.Inner, None.__class__)
print(Child.__mro__, Child.__bases__, Child.__base__, object.__bases__, bool.mro(), Child.__module__, int.__module__, int.__name__)
print(Base.__doc__, Child.__doc__, child.__doc__, Base().__doc__, Base.method.__doc__, list(Base.__annotations__), Child.__annotations__)
print(vars(child), child.__dict__ is vars(child), "shared" in vars(Base), "shared" in Child.__dict__, raised(vars, 1))
print([name for name in dir(child) if name[0] != "_"], "__init__" in dir(Child))
print(isinstance(child, Base), isinstance(True, int), isinstance(1, (str, (float, int))), isinstance(Base, type), isinstance(1, object))
print(isinstance(None, int | None), isinstance("", None | int | str), int | None, issubclass(bool, int | str), isinstance(1, complex))
print(issubclass(Child, Base), issubclass(Base, Child), raised(isinstance, 1, 2), raised(issubclass, 1, int))
print([callable(v) for v in (len, Base, child, Base(), child.method, 1, None, lambda: 0, "".join)])
print(hasattr(child, "own"), hasattr(child, "x"), getattr(child, "x", None), raised(getattr, child, "x"), raised(getattr, child, 1))
print([[int(hasattr(v, name)) for name in ("__len__", "__iter__", "__getitem__", "keys", "shape", "__dict__")] for v in (1, "", (), {}, None)])
setattr(child, "a b", 1)
delattr(child, "own")
print(vars(child), raised(delattr, child, "own"), raised(lambda: None.x))
print(child == child, child != child, child == Child(), child.__eq__(1), id(child) == id(child), id(child) == id(Child()), raised(lambda: child < child))
print(raised(Base, 1), raised(object, 1), type(object()).__name__, object.__new__(Child)(), type(None)(), __debug__, Ellipsis is ...)

method = child.method
print(method.__name__, method.__qualname__, method.__self__ is child, method.__func__ is Base.method, method == child.method, len.__name__)
code = Base.method.__code__
print(code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_varnames, code.co_flags & 12)
print(Base.method.__defaults__, Base.method.__kwdefaults__, raised.__defaults__, (lambda: 0).__name__, raised.__module__)
Base.method.tag = "tagged"
print(method.tag, Base.method.__dict__, (lambda self: self).__get__(5)(), type(method)(len, "abc")(), child.__call__(), raised.__call__(int))

Made = type("Made", (Base,), {"extra": 3, "twice": lambda self: self.extra * 2})
Made.__name__ = "Renamed"
print(Made().twice(), Made.shared, Made.__name__, Made.__module__, isinstance(Made(), Base), raised(type, 1, 2))
child.__class__ = Made
print(child.twice(), type(child).__name__)


def variables(a):
    b = 2
    return locals(), sorted(dir())


print(variables(1), globals()["Made"] is Made, "variables" in vars())

print([c.__name__ for c in FileNotFoundError.__mro__], IOError is OSError, issubclass(UserWarning, Exception), issubclass(KeyboardInterrupt, Exception))
print(issubclass(RecursionError, RuntimeError), issubclass(UnicodeDecodeError, ValueError), issubclass(GeneratorExit, BaseException))
print(repr(ValueError()), repr(ValueError("a")), repr(ValueError(1, 2)), str(ValueError(1, 2)), str(KeyError("k")), ValueError("a").args)
print(StopIteration(3).value, StopIteration().value, SystemExit(2).code, ImportError("a", name="m").name, ValueError().__cause__)
error = TypeError("a")
error.add_note("note")
print(error.__notes__, error.with_traceback(None) is error)
try:
    exit(3)
except SystemExit as leaving:
    print(leaving.code)


def typed(x: "int", *rest: "str") -> "None":
    pass


print(list(typed.__annotations__), typed.__globals__ is globals(), hasattr(typed, "__closure__"), hasattr(1, "to_bytes"))


def settings_of(outer, unused):
    class Keeper:
        def __init__(self, given):
            super().__init__()
            print(sorted(locals()), outer)

    return Keeper(1)


settings_of(2, 3)
