"""NumPy's records, text, times and byte orders, and the ops that read an array as bytes."""

import math

from .dice import Dice
from .numpy_layout import Array
from .spelling import INPUT, Op, call, code, expression, function, method, statement

NUMBERS = ("?", "u1", ">i1", "i2", ">i2", "<u4", "f4", ">f4", "f8", ">f8", "c8", ">c16")
TEXTS = ("S1", "S3", "S8", "U1", "<U3", ">U2")
TIMES = ("M8[ns]", "datetime64[D]", ">M8[10ms]", "m8[s]", "timedelta64[Y]")
LITERALS = (
    "[['a', 'bcd'], ['', 'é']]",
    "['ab', 'c'], 'S5'",
    "[[1, 2], [3, 4]], '>i2', order='F'",
    "['2020-02-29', '2021-01-01T10'], 'M8[s]'",
    "[(1, 'a', [1, 2]), (2.5, 'bc', (3, 4))], np.dtype([('x', 'f4'), ('s', 'U2'), ('v', 'i1', 2)])",
    "(1, 2), 'i2,f8'",
)


def _spec(dice: Dice, depth: int = 0) -> object:
    if depth > 1 or dice.chance(0.7 if depth else 0.45):
        return dice.choice(dice.choice((NUMBERS, NUMBERS, TEXTS, TIMES, ("V4", "V6", "i2,f4"))))
    shapes = ((), (), (), (2,), ((2, 3),), ((1,),))
    return [(name, _spec(dice, depth + 1), *dice.choice(shapes)) for name in dice.sample("abcd", dice.randint(1, 3))]


def _dtype(dice: Dice) -> str:
    if dice.chance(0.1):
        offsets = dice.choice(([0, 8], [8, 0], [0, 4], [2, 2]))
        size = dice.choice(({}, {"itemsize": 24}))
        return (
            f"np.dtype({ {'names': ['a', 'b'], 'formats': ['f4', dice.choice(NUMBERS)], 'offsets': offsets} | size })"
        )
    spec = _spec(dice)
    if isinstance(spec, str) and dice.chance(0.7):
        return repr(spec)
    return f"np.dtype({spec!r}{', align=True' if dice.chance(0.4) else ''})"


def first(dice: Dice) -> Op:
    shape = dice.shape(dice.randint(0, 3))
    views = ("", "", ".T", "[..., ::2]", "[::-1]", "[1:]") if shape and 0 not in shape else ("",)
    return Op(None, f"np.zeros({shape}, {_dtype(dice)}, {dice.choice('CCF')!r}){dice.choice(views)}")


def _on_fields(dice: Dice, x: Array, names: tuple[str, ...]) -> Op:
    name, some = dice.choice(names), dice.sample(names, dice.randint(1, len(names)))
    renamed = [(f"f{i}", x.dtype[old].newbyteorder().descr[0][1]) for i, old in enumerate(names)]
    choices = [
        expression(f"{INPUT}[{'z' if dice.slips() else name!r}]"),
        expression(f"{INPUT}[{some + some[: dice.slips()]}]"),
        expression(f"{INPUT}[{some}].copy()[{some[0]!r}]"),
        expression(f"{INPUT}[{some}].view(np.dtype(('u1', {sum(x.dtype[name].itemsize for name in some)})))"),
    ]
    if x.dtype[name].base.kind in "iufc" and x.dtype[name].base.isnative:
        choices.append(statement(f"{INPUT}[{name!r}] = 1"))
    if all(x.dtype[name].kind in "iufc" for name in names):
        choices.append(method(dice, "astype", code(f"np.dtype({renamed + [('z', 'f4')] * dice.slips()})")))
    return dice.choice(choices)


def _converted(dice: Dice, x: Array) -> Op:
    if x.dtype.kind == "V":
        return method(dice, "astype", code(f"{INPUT}.dtype"), copy=dice.chance(0.5))
    targets = {"S": TEXTS, "U": TEXTS, "M": NUMBERS + TIMES[:2], "m": NUMBERS + TIMES[3:]}
    if "10ms" in x.dtype.str:
        targets["M"] = NUMBERS
    target = code(repr(dice.choice(targets.get(x.dtype.kind, NUMBERS + TEXTS + TIMES))))
    return dice.choice((method(dice, "astype", target, copy=dice.chance(0.5)), function(dice, "np.asarray", target)))


def random_op(dice: Dice, x: Array) -> Op:
    if x.dtype.names and dice.chance(0.5):
        return _on_fields(dice, x, x.dtype.names)
    choices = [
        method(dice, "view", code(_dtype(dice))),
        method(dice, "view", code(repr(dice.choice(NUMBERS)))),
        method(dice, "view", code(f"{INPUT}.dtype.newbyteorder({dice.choice(('', repr('>'), repr('=')))})")),
        _converted(dice, x),
        _converted(dice, x),
        call(dice, "byteswap", required=0, inplace=dice.chance(0.5)),
        function(dice, "np.require", requirements=code(repr(dice.sample("CFAWE", dice.randint(0, 2))))),
        function(
            dice, "np.frombuffer", code(_dtype(dice)), code(str(dice.choice((-1, 1, 2)))), dice.choice((0, 0, 3, 8))
        ),
        method(dice, dice.choice(("copy", "ravel", "flatten")), order=code(repr(dice.choice("CFAK")))),
        expression(f"np.array({dice.choice(LITERALS)})"),
        method(dice, "reshape", dice.regroup(x.shape)),
        expression(dice.choice((f"np.tile({INPUT}, 2)", f"np.roll({INPUT}, 1)", f"np.empty_like({INPUT})"))),
        expression(f"np.{dice.choice(('arange', 'eye'))}(3, dtype={dice.choice(NUMBERS[1:])!r})"),
    ]
    if x.dtype.kind in "iufc":
        forms: tuple[str, ...] = ("$ + 1", "$ * $.T", "$ > 0", "np.sqrt($)", "np.add($, np.ones(1, 'i2'))", "-$")
        forms += ("$.sum(0)", "$.max()", "$.cumsum(-1)")
        choices += [expression(form.replace("$", INPUT)) for form in dice.sample(forms, 3)]
    if x.dtype.kind in "Mm" and x.ndim:
        forms = ("$ - $", "$ <= $[::-1]", "$ + np.zeros(1, $.dtype.str.replace('M', 'm'))")
        choices += [expression(form.replace("$", INPUT)) for form in forms]
    if x.ndim and x.shape[0]:
        choices.append(expression(f"{INPUT}[[0, -1]]"))
    if x.dtype.kind != "V" and x.dtype.isnative:
        choices.append(expression(f"np.{dice.choice(('stack', 'concatenate'))}([{INPUT}, {INPUT}])"))
    if math.prod(x.shape):
        choices.append(function(dice, "torch.from_numpy"))
    return dice.choice(choices)
