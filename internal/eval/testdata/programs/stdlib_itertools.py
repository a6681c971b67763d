import itertools as it


def raised(function, *args, **options):
    try:
        function(*args, **options)
    except Exception as error:
        return type(error).__name__


print(list(it.islice(it.count(3, 2), 4)), list(it.islice(it.cycle("ab"), 5)), list(it.cycle([])))
print(tuple(it.repeat(3, 2)), list(zip("ab", it.repeat(0))), list(it.repeat(1, -1)))
print(list(it.accumulate([1, 2, 3])), list(it.accumulate([2, 3], lambda a, b: a * b, initial=5)))
print(list(it.accumulate([])))
print(list(it.chain("ab", [], (1,))), list(it.chain.from_iterable([[1], [2, 3]])))
joined = it.chain("a", "bc")
print(isinstance(joined, it.chain), next(joined), list(joined))
print(list(it.compress("abc", [1, 0, 1])), list(it.filterfalse(None, [0, 1, ""])), list(it.starmap(pow, [(2, 3)])))
print(list(it.dropwhile(lambda n: n < 2, [1, 2, 1])), list(it.takewhile(lambda n: n < 2, [1, 2, 1])))
for bounds in [(3,), (None,), (1, 5), (1, None, 3), (0, 6, 4), (4, 2), (0,)]:
    source = iter(range(8))
    print(list(it.islice(source, *bounds)), list(source))
print(raised(it.islice, [], -1), raised(it.islice, [], 0, 1, 0), raised(it.batched, [], 0))
print(list(it.batched("abcde", 2)), list(it.pairwise("abc")), list(it.pairwise("a")))
print([(key, list(group)) for key, group in it.groupby("aabccca")])
print([key for key, _ in it.groupby([1, 3, 2, 4, 5], key=lambda n: n % 2)])
print([list(group) for _, group in list(it.groupby("aab"))])
first, second = it.tee(iter([1, None, 3]))
print(next(first), list(second), list(first))
print(list(it.zip_longest("ab", [None], fillvalue=0)), list(it.zip_longest()))
print(list(it.product("ab", (1, 2))), list(it.product((0, 1), repeat=2)), list(it.product()), list(it.product("a", "")))
for r in range(5):
    for pick in (it.permutations, it.combinations, it.combinations_with_replacement):
        print(["".join(picked) for picked in pick("abc", r)])
print(list(it.permutations(range(3))), raised(it.combinations, "a", -1))
