"""Holds a tlayout binary to recorded cases."""

import itertools
import json
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from .cases import FRAMEWORKS
from .observe import Record

BATCH_SIZE = 2000
MOST_NAMED = 600  # above every size that a case takes from data
OTHER_EXCEPTION = "exception"
# A call with two mistakes raises for the one that is checked first, and tlayout does not always check in that order.
OTHER_EXCEPTION_SHARE = 0.002
SPELLINGS = ("chain", "python")


def compare(tlayout: str, cases: Iterable[Record], show: int) -> bool:
    """Prints the shortest disagreements and the counts, and returns whether the binary passes."""
    total = wrong = rejected = mistyped = 0
    shortest: list[str] = []
    for batch in itertools.batched(cases, BATCH_SIZE):
        found = dict(_disagreements(tlayout, batch))
        total += len(batch)
        rejected += sum("exception" in case for case in batch)
        of_type = sum(f"\n    {OTHER_EXCEPTION}:" in text for text in found.values())
        wrong, mistyped = wrong + len(found) - of_type, mistyped + of_type
        shortest = sorted([*shortest, *found.values()], key=lambda text: text.index("\n"))[:show]
    for text in shortest:
        print(text)
    print(f"{total - wrong} of {total} cases agree")
    print(f"{rejected - mistyped} of {rejected} rejected cases raise the same exception")
    return wrong == 0 and mistyped <= 1 + rejected * OTHER_EXCEPTION_SHARE


def _disagreements(tlayout: str, batch: Sequence[Record]) -> Iterator[tuple[int, str]]:
    for framework, spelling in itertools.product(FRAMEWORKS, SPELLINGS):
        chosen = {n: case for n, case in enumerate(batch) if case["framework"] == framework and spelling in case}
        reports = _explain(tlayout, framework, [case[spelling] for case in chosen.values()])
        for (number, case), report in zip(chosen.items(), reports, strict=True):
            answer = json.loads(report)
            fault = next(itertools.chain(_faults(case, answer, spelling), _exception_faults(case, answer)), None)
            if fault:
                yield number, f"[{framework}] {case[spelling]}\n    {fault}"


def _explain(tlayout: str, framework: str, texts: list[str]) -> list[str]:
    if not texts:
        return []
    command = [tlayout, "explain", "--json", "--framework", framework, "--batch", "-"]
    run = subprocess.run(command, input="\n".join(texts) + "\n", capture_output=True, encoding="utf-8", check=False)
    reports = run.stdout.splitlines()
    if len(reports) < len(texts):
        raise SystemExit(f"tlayout gave no answer to: {texts[len(reports)]}\n{run.stderr[:2000]}")
    return reports


def _faults(case: Record, report: Record, spelling: str) -> Iterator[str]:
    error = report.get("error")
    if error and (error["kind"] != "rejected" or "error_step" not in case):
        yield f"want {'a rejection' if 'error_step' in case else 'no error'}, got {error['kind']}: {error['message']}"
    elif not error and "error_step" in case:
        yield f"want a rejection at step {case['error_step']}, got no error"
    elif spelling == "chain":
        yield from _chain_faults(case, report)
    elif not error and report.get("names"):
        yield from _named_faults(case, report)
    elif not error:
        yield from _result_faults(case["steps"][0], case["steps"][-1], report["result"])


def _exception_faults(case: Record, report: Record) -> Iterator[str]:
    error = report.get("error", {})
    if error.get("exception", case.get("exception")) != case.get("exception"):
        yield f"{OTHER_EXCEPTION}: want {case['exception']}, got {error['exception']}: {error['message']}"


def _chain_faults(case: Record, report: Record) -> Iterator[str]:
    numbers: dict[int, int] = {}  # an op may allocate temporaries, so only which steps share storage is compared
    for index, (want, got) in enumerate(zip(case["steps"], report["steps"], strict=False)):
        if "storage" in want:
            got["storage"] = numbers.setdefault(got["storage"], len(numbers))
        yield from (f"step {index}: {fault}" for fault in _field_faults(want, got))
    if len(report["steps"]) != len(case["steps"]):
        yield f"want {len(case['steps'])} steps to succeed, got {len(report['steps'])}"
    elif "error" in report and report["error"]["step"] != case["error_step"]:
        yield f"want the rejection at step {case['error_step']}, got {report['error']['step']}"


def _named_faults(case: Record, report: Record) -> Iterator[str]:
    """The one size that comes from data must have a value that gives the real result."""
    (name,) = report["names"]
    want, got = case["steps"][-1], report["result"]
    faults = ["no value of the name gives the shape"]
    for size in range(MOST_NAMED):
        at = {field: _evaluate(got[field], {name: size}) for field in ("shape", "byte_strides", "byte_offset")}
        if at["shape"] == want["shape"]:
            generic = size > 1 and all(_evaluate(report["assumes"], {name: size}))
            # The flags and the strides are those of the generic case.
            fields = want if generic else {key: want[key] for key in want.keys() & {"dtype", "byte_offset", "storage"}}
            if not (faults := list(_result_faults(case["steps"][0], fields, {**got, **at}))):
                break
    yield from faults


def _evaluate(size: object, names: dict[str, int]) -> Any:
    if isinstance(size, list):
        return [_evaluate(item, names) for item in size]
    return eval(size, {}, names) if isinstance(size, str) else size


def _result_faults(first: Record, want: Record, got: Record) -> Iterator[str]:
    if "storage" in want:  # Python makes other tensors on the way, so only sharing with the first is compared
        want = {**want, "storage": "shared" if want["storage"] == first.get("storage") else "new"}
        got = {**got, "storage": "shared" if got["storage"] == 0 else "new"}
    yield from (f"result: {fault}" for fault in _field_faults(want, got))


def _field_faults(want: Record, got: Record) -> Iterator[str]:
    for field, value in want.items():
        if got.get(field, False) != value:
            yield f"{field}: want {value}, got {got.get(field)}"
