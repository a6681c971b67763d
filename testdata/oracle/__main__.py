"""The command line: `record` saves cases, `compare` tests a binary on fresh ones, `cuda` runs saved ones on a GPU."""

import argparse
import gzip
import json
import sys
from collections.abc import Iterable

from .cases import KINDS, generate
from .compare import compare
from .device import record_on_cuda
from .observe import Record


def record(path: str, cases: Iterable[Record]) -> None:
    """Writes gzipped JSON lines. The header has no name or time, so the same cases give the same bytes."""
    with open(path, "wb") as file, gzip.GzipFile(filename="", mode="wb", fileobj=file, mtime=0) as out:
        for case in cases:
            out.write(json.dumps(case, separators=(",", ":")).encode() + b"\n")


def main() -> int:
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument("--seed", type=int, default=1)
    shared.add_argument("--cases", type=int, default=20_000)
    shared.add_argument("--kind", choices=KINDS, help="default: a mix of all")
    parser = argparse.ArgumentParser(prog="python -m oracle", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("record", parents=[shared]).add_argument("out", metavar="OUT.jsonl.gz")
    comparing = commands.add_parser("compare", parents=[shared])
    comparing.add_argument("--show", type=int, default=10, help="how many disagreements to print")
    comparing.add_argument("tlayout", metavar="TLAYOUT")
    on_cuda = commands.add_parser("cuda")
    on_cuda.add_argument("saved", metavar="CASES.jsonl.gz")
    on_cuda.add_argument("out", metavar="OUT.jsonl.gz")
    args = parser.parse_args()

    if args.command == "cuda":
        with gzip.open(args.saved, "rt", encoding="utf-8") as lines:
            saved = [case for case in map(json.loads, lines) if case["framework"] == "torch"]
        record(args.out, record_on_cuda(saved))
        return 0
    cases = generate(args.seed, args.cases, args.kind)
    if args.command == "record":
        record(args.out, cases)
        return 0
    return 0 if compare(args.tlayout, cases, args.show) else 1


if __name__ == "__main__":
    sys.exit(main())
