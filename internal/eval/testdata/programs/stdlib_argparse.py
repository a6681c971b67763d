import argparse

parser = argparse.ArgumentParser(description="trains", formatter_class=argparse.ArgumentDefaultsHelpFormatter)
parser.add_argument("data", nargs="?", default="here")
parser.add_argument("-b", "--batch-size", type=int, default="32", help="how many")
parser.add_argument("--lr", type=float, default=0.5, dest="rate")
parser.add_argument("--size", type=int, nargs=2, default=[8, 8])
parser.add_argument("--tags", nargs="+")
parser.add_argument("--arch", choices=["vit", "cnn"], default="vit")
group = parser.add_argument_group("switches")
group.add_argument("--amp", action="store_true")
group.add_argument("--no-bias", action="store_false", dest="bias")
group.add_argument("--cache", action=argparse.BooleanOptionalAction, default=True)
group.add_argument("-v", action="count", default=0)
group.add_argument("--skip", action="append")
group.add_argument("--hidden", default=argparse.SUPPRESS)
parser.set_defaults(rate=0.25, extra=1)

args = parser.parse_args()
print(args, args.batch_size, "amp" in args, "hidden" in args, parser.get_default("rate"))
for line in [
    "there -b 4 --lr=-1 --size 2 3 --amp",
    "-b8 --tags a b --no-bias --no-cache -v -v --skip x --skip y --hidden h",
    "--batch 2 --arch cnn elsewhere",
    "--arch rnn",
    "-b x",
    "--size 1",
    "--absent",
    "one two",
]:
    try:
        print(vars(parser.parse_args(line.split())))
    except SystemExit as stop:
        print("exit", stop.args)
print(parser.parse_known_args(["--absent", "-b", "1"])[1], argparse.Namespace(a=1) == argparse.Namespace(a=1))

strict = argparse.ArgumentParser()
strict.add_argument("inputs", nargs="+")
strict.add_argument("output")
print(strict.parse_args(["a", "b", "c"]))
try:
    strict.parse_args([])
except SystemExit:
    print("exit")
