# ruff: noqa: E501
def raised(function, *args, **options):
    try:
        return function(*args, **options)
    except Exception as error:
        return type(error).__name__


print(int(), int(3.9), int(-3.9), int(True), int(" -12 "), int("+1_000"), int("ff", 16), int("0x_1f", 0), int("007"))
print(int("0b11", 2), int("0b11", 16), int("z", 36), int("00", 0), int("-0o17", base=0))
print([raised(int, text) for text in ("", "1.5", "1__0", "_1", "--1", "+-1", "1 2", "0x1")], raised(int, "01", 0))
print(raised(int, None), raised(int, [1]), raised(int, 1, 2), raised(int, float("inf")), raised(int, "1", 1))
print(float(), float(2), float(" 1e3 "), float("-inf"), float("Infinity"), float("1_0.5"), float(".5"), float("1e999"))
print([raised(float, text) for text in ("", "e", "1e", "0x1p3", "1_.0", "1,5")], raised(float, None))
print(bool(), bool(0), bool(0.0), bool(""), bool("0"), bool([]), bool([0]), bool(None), bool(range(0)), bool({}))
print(abs(-3), abs(3), abs(-0.0), abs(True), abs(-2.5), raised(abs, "a"))
print(round(0.5), round(1.5), round(-2.5), round(7), round(2.675, 2), round(0.125, 2), round(-0.04, 1), round(1e300, 5))
print(round(1250, -2), round(1350, -2), round(-1251, -2), round(1234.5, -2), round(5, 3), round(2.5, 0), round(1.5, None))
print(divmod(7, 2), divmod(-7, 2), divmod(7, -2), divmod(7.5, 2), divmod(-1.0, 3), raised(divmod, 1, 0))
print(pow(2, 10), pow(2, -1), pow(2.0, 0.5), pow(3, 200, 7), pow(3, -1, 7), pow(-3, 3, 5), pow(3, 3, -5))
print(raised(pow, 2, -1, 4), raised(pow, 2, 2, 0), raised(pow, 0, -1), raised(pow, 10.0, 400))
print(0.9**10, 1.1**-3, 10000 ** (2 / 512), 27 ** (1 / 3), 64**-0.5, (-2.0) ** 3, 10**-5, 0.0**0, 1000 ** (1 / 3))
print(bin(5), bin(-5), oct(8), hex(255), hex(-1), hex(True), raised(hex, 1.0))
print((255).bit_length(), (-256).bit_length(), (0).bit_length(), (7).bit_count(), (3).real, (3).imag, True.real)
print((2.0).is_integer(), (2.5).is_integer(), (2).is_integer(), (0.75).as_integer_ratio(), (6).numerator)
print((1).__add__(2), (1).__add__(2.0), (1.0).__add__(2), (1).__rsub__(5), (1).__lt__(2), (5).__index__())
print(True + True, True & False, True | 0, ~5, -True, +True, 1 << 62, -1 >> 70, 5 >> 70, 0 << 500, 6 ^ 3, 6 & -4)
print(-0.0 % 5, 0.0 % -5, -0.0 // 5, 5.5 // -2, 1e18 % 7, 0.1 + 0.2, 1e16, 1e-5, 123456789.125, 1 / 3, -0.0, +(-0.0))
print(1 // float("inf"), -1 // float("inf"), 1 % float("inf"), -1 % float("inf"), 1.0 // 0.1, 1.0 % 0.1)
print(1 == 1.0, True == 1, 1 < 1.5 <= 2, (2**62 + 1) / 3)
print(hash(5), hash(-1), hash(True), hash(2.0), hash((1, "a")) == hash((1.0, "a")), raised(hash, []))
print(sum([]), sum([1, 2], 3), sum([0.1] * 10), sum([1e100, 1.0, -1e100]), sum([[1], [2]], []), sum([1, 2.5], start=1))
print(min(3, 1, 2), max([3, 1]), min(1, 1.0), max(1.0, 1), min("b", "a"), max([], default=None), min((2, 1), (1, 9)))
print(max("a", "bb", "cc", key=len), min([-2, 1], key=abs), raised(min, []), raised(max, 1), raised(max, 1, "a"))


class Metres(float):
    def __new__(cls, value, note=""):
        self = super().__new__(cls, value)
        self.note = note
        return self

    def __add__(self, other):
        return Metres(super().__add__(other))


class Count(int):
    def __repr__(self):
        return f"Count({int(self)})"


class Three:
    def __index__(self):
        return 3


class Half:
    def __float__(self):
        return 0.5

    def __round__(self, places=None):
        return "rounded", places

    def __abs__(self):
        return "abs"

    def __divmod__(self, other):
        return "divmod"

    def __rdivmod__(self, other):
        return "rdivmod"


print(Metres(2, "x") + 1, type(Metres(2) + 1).__name__, type(Metres(2) * 2).__name__, Metres("1.5", "x").note)
print(Count(4), Count(4) + 1, str(Count("5")), f"{Count(4)} {Count(4):03}", {Count(1): "a"}[1], [0, 1][Count(1)])
print(int(Three()), float(Three()), "abcd"[Three()], list(range(Three())), hex(Three()), [0] * Three())
print(float(Half()), round(Half()), round(Half(), 2), abs(Half()), divmod(Half(), 1), divmod(1, Half()))
print(raised(int, Half()), raised(range, Half()), raised(range, 2.0), raised(lambda: [1][0.0]))
