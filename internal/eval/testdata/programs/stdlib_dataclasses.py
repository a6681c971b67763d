import dataclasses
from dataclasses import KW_ONLY, InitVar, asdict, astuple, dataclass, field, fields, is_dataclass, replace
from typing import ClassVar, Optional


def raised(function, *args, **options):
    try:
        function(*args, **options)
    except Exception as error:
        return type(error).__name__


@dataclass
class Config:
    width: int
    heads: int = 4
    sizes: list = field(default_factory=list)
    hidden: Optional[int] = field(default=None, repr=False, compare=False)
    head_width: int = field(init=False)
    scale: InitVar[int] = 1
    version: ClassVar[int] = 2
    unannotated = "kept"

    def __post_init__(self, scale):
        self.head_width = scale * self.width // self.heads


config = Config(64, scale=2)
print(config, Config.heads, config.version, config.hidden, hasattr(Config, "sizes"), config.sizes is Config(8).sizes)
print(Config(8, hidden=1) == Config(8), Config(8) != Config(16), config == 3, raised(hash, config))
print([f.name for f in fields(Config)], fields(config)[1].default, fields(config)[0].default is dataclasses.MISSING)
print(raised(Config), raised(Config, 1, width=1), raised(Config, 1, depth=1), raised(Config, 1, 1, [], 1, 1, 1))
print(is_dataclass(Config), is_dataclass(config), is_dataclass(3), raised(fields, 3), raised(asdict, Config))
print(replace(config, heads=8), config.__dict__)


@dataclass
class Larger(Config):
    heads: int = 16
    _: KW_ONLY
    depth: int


print(Larger(32, depth=2), Larger.__match_args__, Larger(32, depth=2) == Config(32))


@dataclass(frozen=True, order=True)
class Size:
    rows: int
    columns: int = 1


size = Size(2, 3)
print(raised(setattr, size, "rows", 1), raised(delattr, size, "rows"), {size: 1}[Size(2, 3)], size < Size(2, 4))
print(sorted([Size(3), size, Size(2)]), size >= size, raised(lambda: size < 3))
match size:
    case Size(2, columns):
        print(columns)


@dataclass(kw_only=True, eq=False)
class Nested:
    first: int = 0
    sizes: dict

    def __repr__(self):
        return "its own"


nested = Nested(sizes={"a": [size, (Size(1),)]})
print(nested, asdict(nested), astuple(nested), raised(Nested, 1, {}), nested == Nested(sizes=nested.sizes))


def mutable_default():
    @dataclass
    class Wrong:
        items: list = []


def default_first():
    @dataclass
    class Wrong:
        a: int = 0
        b: int


print(raised(mutable_default), raised(default_first))
