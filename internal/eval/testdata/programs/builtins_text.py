# ruff: noqa: E501
def raised(function, *args, **options):
    try:
        return function(*args, **options)
    except Exception as error:
        return type(error).__name__


s = "  Hello, wörld!  "
print([s.strip(), s.lstrip(), s.rstrip(), s.strip(" H!"), "xxaxx".strip("x"), "a".strip("")], len(s), s[10], s[::-4])
print(s.upper(), s.lower(), s.swapcase(), "it's a b2c".title(), "hELLO you".capitalize(), "Ab".casefold())
print(s.split(), s.split(","), "a,,b".split(","), "".split(), "".split(","), " a b  c ".split(None, 1), "a b".split(maxsplit=0))
print("a.b.c".rsplit(".", 1), " a b  c ".rsplit(None, 1), "aaa".rsplit("aa"), raised("a".split, ""))
print("a\nb\r\nc\r\n\nd".splitlines(), "a\nb\n".splitlines(True), "".splitlines())
print("a=b=c".partition("="), "a=b=c".rpartition("="), "a".partition("="), "a".rpartition("="))
print(s.find("l"), s.rfind("l"), s.find("l", 6), s.find("l", -5, -1), s.find("z"), "ab".find("", 2), "ab".find("", 3))
print(s.index("r"), s.rindex("l"), raised(s.index, "z"), s.count("l"), "aaaa".count("aa"), "ab".count(""), s.count("l", 5))
print("abc".startswith("ab"), "abc".startswith(("x", "b"), 1), "abc".endswith("b", 0, 2), "abc".endswith(()), "".startswith(""))
print("aXbXc".replace("X", "--"), "aXbXc".replace("X", "", 1), "ab".replace("", "."), "a.pt".removesuffix(".pt"), "a".removeprefix("b"))
print(["a".center(4), "ab".center(5, "*"), "a".ljust(3, "é"), "a".rjust(3), "abc".center(1), "-7".zfill(4), "7".zfill(-1)])
print(repr("a\tbc\td\n\te".expandtabs(4)), ", ".join("abc"), "".join([]), "-".join(str(n) for n in range(3)), raised("".join, [1]))
for name in "isalpha isdigit isdecimal isnumeric isalnum isspace islower isupper istitle isidentifier isascii isprintable".split():
    print(name, [int(getattr(text, name)()) for text in ("", "ab", "AB", "Ab Cd", "a1", "12", "²", " \n", "_x", "é", "1a")])
print("abc".translate(str.maketrans("ab", "xy", "c")), "abc".translate({97: "AA", 98: None}), str.maketrans({"a": 1}))
print(ord("é"), chr(955), raised(ord, "ab"), raised(chr, -1), ascii("é λ 😀"), "b" in "abc", "" in "", "ab" * 2, 2 * "c", "a" * -1)
print(repr("it's"), repr('say "x"'), repr("'\""), repr("\\ \t \x00 \x07 \x08 \x0b \x0c \x7f \x80 \xa0 é \u200b"), repr("\\\""))
print(str(), str(None), str(1.0), str([1, "a"]), str((1,)), str({"a": (None,)}), str(int), str(...), str(NotImplemented))
print("a" < "b", "a" < "B", "é" > "z", sorted(["b", "B", "a"], key=str.lower), list(map(str.upper, "ab")), max("hello"))
print("é".encode(), len("é".encode("utf-8")), b"ab".decode(), str(b"ab", "ascii"), bytes("a", "utf8") == b"a", b"\xff'\n")


class Name(str):
    def shout(self):
        return self.upper() + "!"

    def __getitem__(self, index):
        return Name(super().__getitem__(index))


name = Name("ada")
print(name, repr(name), name.shout(), name[:2].shout(), name == "ada", {"ada": 1}[name], name + "!", f"{name:>5}", "%s" % name)
print(type(str(name)).__name__, isinstance(name, str), "-".join([name, name]), list(name), len(name))
