# ruff: noqa: E501, F507
def raised(function, *args, **options):
    try:
        return function(*args, **options)
    except Exception as error:
        return type(error).__name__


for spec in ("", "5", "<5", "^6", "*>6", "=+6", "06", "+", " d", ",", "_", "012,", "x", "#X", "#010_b", "o", "e", ".1f", ".0%", "n"):
    print(repr(spec), [format(n, spec) for n in (0, 42, -1234567, True)])
for spec in ("", "9", ".3", ".1", ".2f", "+.1e", "E", "g", ".3G", "#g", "#.0f", "010,.1f", "z.1f", "%", "_>10.2f", "<08.1f"):
    print(repr(spec), [format(x, spec) for x in (0.0, -0.01, 2.5, 100.0, 1234567.891, 1e-7, 1e16, float("-inf"))])
print([format("héllo", spec) for spec in ("", "7", ">7", "é^8", ".2", "07", "4.1s")], format(65, "c"), format(None), format([1]))
print([raised(format, 1, spec) for spec in ("s", ".2", ".2d", ",x", "zz", "5.", "q")], raised(format, 1.0, "d"))
print([raised(format, "a", spec) for spec in ("d", "+", "=3", ",", "#")], raised(format, None, "5"), raised(format, [], "s"))

width, value = 8, 3.14159
print(f"{value:{width}.{2}f}|{'a'!r:>5}|{'é'!a}|{value=:.1f}|{width = }|{{}}|{width:#x}|{[1, 'a']}|{None}|{(1, 2)!s:>8}")
print("{} {}".format(1, "a"), "{1}{0}{1}".format("a", "b"), "{x:>{w}} {x!r}".format(x="a", w=3), "{{{}}}".format(1))
print("{0[1]} {0[0][k]} {1.real} {d[0]}".format([{"k": 5}, 2], 7, d={0: "z"}), "{:{}.{}f}".format(1, 6, 2), "{a}".format_map({"a": 1}))
print([raised(text.format, 1) for text in ("{", "}", "{} {}", "{a}", "{0} {}", "{!x}", "{1}", "{0", "{:{:{}}}")])

print("%s %r %a %d %i %5.2f %e %g %%" % ("a", "a", "é", 3.9, True, 2.5, 1234.5, 1e-5), "%s" % [1], "%s" % ((1, 2),), "%s" % None)
print("%5d|%-5d|%05d|%+d|% d|%.3d|%#x|%X|%#o|%c%c|%ld" % (1, 1, -1, 1, 1, 5, 255, 255, 8, 65, "b", 2))
print("%5s|%-5s|%.2s|%05s|%*d|%-*d|%.*f|%*d|" % ("a", "a", "abc", "a", 3, 1, 3, 1, 1, 2.25, -3, 1))
print("%(a)s %(b)05.1f" % {"a": 1, "b": 2}, "%s" % {"a": 1}, "none" % {}, "none" % ())
print([raised(text.__mod__, 1) for text in ("%s %s", "none", "%", "%q", "%(a)s")], raised("%d".__mod__, "1"), raised("%x".__mod__, 1.0))


class Money:
    def __format__(self, spec):
        return "$" + format(5, spec)

    def __str__(self):
        return "five"


class Plain:
    def __repr__(self):
        return "plain"


class Defaults(dict):
    def __missing__(self, key):
        return key.upper()


print(f"{Money()} {Money():03} {Money()!s}", "{:.1f}".format(Money()), "%s" % Money(), f"{Plain()}", raised(format, Plain(), "5"))
print("{a} {b}".format_map(Defaults(a=1)), "%(c)s" % Defaults())
