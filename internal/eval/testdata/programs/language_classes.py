# ruff: noqa: E501
def raised(function, *args, **options):
    try:
        return function(*args, **options)
    except Exception as error:
        return type(error).__name__


class A:
    made = 0

    def __init__(self, **options):
        super().__init__(**options)
        self.trail = ["A"]
        type(self).made += 1

    def who(self):
        return "A"

    @classmethod
    def create(cls):
        return cls.__name__

    @staticmethod
    def helper(x):
        return x + 1


class B(A):
    def __init__(self, b=0, **options):
        super().__init__(**options)
        self.trail.append(f"B{b}")

    def who(self):
        return "B" + super().who()

    @classmethod
    def create(cls):
        return "via " + super().create()


class C(A):
    def __init__(self, c=0, **options):
        super(C, self).__init__(**options)
        self.trail.append(f"C{c}")

    def who(self):
        return "C" + super().who() + __class__.__name__


class D(B, C):
    def who(self):
        return "D" + "".join([super(D, self).who() for _ in range(1)])


d = D(b=1, c=2)
print(d.trail, d.who(), [c.__name__ for c in D.__mro__], D.made, A.made, d.create(), D.helper(1), d.helper(2), A.who(d))
print(super(B, d).who(), raised(D, z=1), raised(type, "Bad", (A, B), {}), raised(lambda: super(B, C()).who()), raised(lambda: d.nothing))

scope = "module"


class Scoped:
    scope = "class"
    copy = scope
    seen = [scope for _ in range(1)]
    doubled = [c * 2 for c in scope[:2]]
    __hidden = 1
    if copy:
        conditional = True

    def read(self):
        self.__own = 2
        return scope, self.__hidden, self.__private(3)

    def __private(self, __x):
        return __x


scoped = Scoped()
print(Scoped.copy, Scoped.seen, Scoped.doubled, scoped.read(), vars(scoped), Scoped._Scoped__hidden, Scoped.conditional)


class Temperature:
    def __init__(self):
        self._degrees = 0

    @property
    def degrees(self):
        """How warm."""
        return self._degrees

    @degrees.setter
    def degrees(self, value):
        self._degrees = max(value, -273)

    @degrees.deleter
    def degrees(self):
        self._degrees = None

    fixed = property(lambda self: 1)


class Doubled(Temperature):
    @property
    def degrees(self):
        return super().degrees * 2

    @degrees.setter
    def degrees(self, value):
        Temperature.degrees.fset(self, value)


t, doubled = Temperature(), Doubled()
t.degrees -= 500
doubled.degrees = 4
print(t.degrees, doubled.degrees, raised(setattr, t, "fixed", 2), raised(delattr, t, "fixed"), Temperature.degrees.__doc__)
del t.degrees
print(t.degrees, isinstance(Temperature.fixed, property), isinstance(vars(A)["helper"], staticmethod), vars(A)["create"].__func__(B))


class Checked:
    def __set_name__(self, owner, name):
        self.name = name

    def __get__(self, instance, owner=None):
        return self.name if instance is None else instance.__dict__[self.name]

    def __set__(self, instance, value):
        instance.__dict__[self.name] = abs(value)

    def __delete__(self, instance):
        instance.__dict__[self.name] = "deleted"


class Once:
    def __get__(self, instance, owner):
        instance.once = "stored"
        return "computed"


class loud(property):
    def __get__(self, instance, owner=None):
        return super().__get__(instance, owner).upper()


class plain(property):
    pass


class inherited(classmethod):
    pass


class Holder:
    size = Checked()
    once = Once()
    word = loud(lambda self: "word")
    other = plain(lambda self: "other")
    name = inherited(lambda cls: cls.__name__)


holder = Holder()
holder.size = -3
print(holder.size, Holder.size, holder.once, holder.once, holder.word, holder.other, holder.name(), raised(setattr, holder, "other", 1))
del holder.size
print(holder.size)


class Dynamic:
    def __getattr__(self, name):
        if name.startswith("no"):
            raise AttributeError(name)
        return name * 2

    def __setattr__(self, name, value):
        object.__setattr__(self, name, [value])

    def __delattr__(self, name):
        print("delete", name)
        super().__delattr__(name)

    @property
    def broken(self):
        raise AttributeError


class Watched:
    x = 1

    def __getattribute__(self, name):
        return name, super().__getattribute__(name)


class Slotted:
    __slots__ = ("a",)


dynamic, slotted = Dynamic(), Slotted()
dynamic.x = slotted.a = 1
print(dynamic.x, dynamic.ab, hasattr(dynamic, "none"), dynamic.broken, Watched().x, hasattr(Watched(), "y"), slotted.a)
del dynamic.x
print(dynamic.x)


class Meta(type):
    registry = []

    def __new__(mcs, name, bases, attrs, **options):
        attrs["tag"] = options.get("tag", name.lower())
        return super().__new__(mcs, name, bases, attrs)

    def __init__(cls, name, bases, attrs, **options):
        super().__init__(name, bases, attrs)
        Meta.registry.append(name)

    def __call__(cls, *args):
        if "instance" not in vars(cls):
            cls.instance = super().__call__(*args)
        return cls.instance

    def __len__(cls):
        return 7

    def __getitem__(cls, key):
        return key

    def __instancecheck__(cls, instance):
        return instance == "anything" or super().__instancecheck__(instance)

    def __repr__(cls):
        return f"<{cls.__name__}>"

    @property
    def upper(cls):
        return cls.tag.upper()


class Single(metaclass=Meta, tag="one"):
    def __init__(self, value=0):
        self.value = value

    def me(self):
        return super().__eq__(self)


class Derived(Single):
    pass


print(Single(1) is Single(2), Single().value, Derived.tag, Single.upper, Meta.registry, len(Single), Single["k"], type(Derived).__name__)
print(isinstance("anything", Single), isinstance(Derived(), Single), isinstance(1, Single), [Single], hasattr(Single(), "upper"), Single().me())
print(isinstance(1, Single | int))


class Plugin:
    found = {}

    def __init_subclass__(cls, key=None, **options):
        super().__init_subclass__(**options)
        Plugin.found[key] = cls.__name__

    def __class_getitem__(cls, item):
        return f"{cls.__name__}[{item}]"


class First(Plugin, key=1):
    pass


class Other:
    def __new__(cls, value):
        return value if value else super().__new__(cls)

    def __init__(self, value):
        print("initialized")


def register(cls):
    cls.registered = True
    return cls


@register
class Decorated[T]:
    pass


print(Plugin.found, First[3], Other(5), type(Other(0)).__name__, Decorated.registered)


class Masked(list):
    def __getitem__(self, index):
        return "masked"


class Renamed(dict):
    def __iter__(self):
        return iter(["new"])

    def keys(self):
        return list(self)

    def __getitem__(self, key):
        return 9


print(list(Masked([1, 2])), Masked([1])[0], list(reversed(Masked([1]))), {**Renamed(old=1)}, {d.who: 1}.get(d.who), d.who is d.who)
