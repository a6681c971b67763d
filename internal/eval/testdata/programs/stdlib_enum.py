import copy
from enum import Enum, Flag, IntEnum, IntFlag, StrEnum, auto, unique


def raised(function, *args, **options):
    try:
        function(*args, **options)
    except Exception as error:
        return type(error).__name__


class Color(Enum):
    RED = auto()
    GREEN = 5
    BLUE = auto()
    CRIMSON = RED

    def shout(self):
        return self.name + "!"

    @property
    def double(self):
        return 2 * self.value

    @classmethod
    def _missing_(cls, value):
        return cls.GREEN if value == "green" else None


print(list(Color), len(Color), Color.BLUE, f"{Color.RED:>10}", Color(5), Color["BLUE"], Color("green"), Color)
print(Color.CRIMSON is Color.RED, Color.RED == 1, Color.RED in Color, 5 in Color, list(Color.__members__))
print(Color.RED.shout(), Color.BLUE.double, isinstance(Color.RED, Color), {Color.RED: 1}[Color(Color.RED)])
print(raised(Color, 9), raised(lambda: Color["X"]), raised(unique, Color), copy.deepcopy(Color.RED) is Color.RED)
match Color(6):
    case Color.RED:
        print("red")
    case Color.BLUE:
        print("blue")


class Axis(IntEnum):
    BATCH = 0
    TIME = auto()


class Format(str, Enum):
    NCHW = "NCHW"
    NHWC = "NHWC"


class Mode(StrEnum):
    FAST = auto()


print(Axis.TIME, repr(Axis.TIME), Axis.TIME + 1, "ab"[Axis.TIME], Axis.TIME == 1, bool(Axis.BATCH), max(Axis))
print(Format.NHWC, Format.NHWC == "NHWC", Format("NCHW").value, Format.NCHW.lower(), {"NCHW": 1}[Format.NCHW])
print(Mode.FAST, [Mode.FAST], f"{Mode.FAST}|{Axis.TIME:02d}", isinstance(Mode.FAST, str), Mode("fast").name)


class Kernel(Enum):
    SMALL = (3, 1)

    def __init__(self, size, padding):
        self.size, self.padding = size, padding


class Kind(Enum):
    WHOLE = int
    NOTHING = None


class Access(Flag):
    READ = auto()
    WRITE = auto()
    RUN = auto()
    BOTH = READ | WRITE


class Bits(IntFlag):
    LOW = 1
    HIGH = 2


print(Kernel.SMALL.size, Kernel.SMALL.value, Kernel((3, 1)))
print(list(Kind), Kind.WHOLE.value("3"), Color._member_names_, 5 in Color._value2member_map_)
mixed = Access.READ | Access.RUN
print(mixed, repr(mixed), list(mixed), list(Access), Access.READ in mixed, ~mixed, mixed & Access.WRITE, Access(3))
print(mixed is Access(5), bool(Access(0)), raised(Access, 8), repr(Bits.LOW | 2), Bits.HIGH | Bits.LOW, repr(Bits(9)))
print(list(Enum("Letter", "A B", start=3)), list(IntEnum("N", {"X": 7})), list(Enum("P", [("Y", "y")])))
