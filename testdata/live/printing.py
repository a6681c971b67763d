"""Compares what one-line programs print in tlayout with what they really give."""

import json
import os
import subprocess


def disagreements(lines, shown, real_result):
    """Returns the wrong answers, shortest first, and how many lines had an answer. A rejection counts as None."""
    command = [os.environ["TLAYOUT"], "explain", "--batch", "-"]
    text = "\n".join(map(shown, lines))
    batch = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=False)
    wrong, answered = [], 0
    for program, report in zip(lines, map(json.loads, batch.stdout.splitlines()), strict=True):
        error = report.get("error")
        if report.get("unknown") or error and error["kind"] != "rejected":
            continue
        answered += 1
        if (said := None if error else report["printed"]) != (real := real_result(program)):
            wrong.append(f"{program} gives {real}, not {said}")
    return sorted(wrong, key=len), answered
