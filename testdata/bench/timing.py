"""Times whole processes. Linux and macOS only."""

import os
import statistics
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass

# A child's peak memory starts from its parent's, so a bare interpreter does the launching.
LAUNCH = """
import os, sys, time
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
for _ in range(int(sys.argv[1])):
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ, file_actions=quiet), 0)
    print(time.perf_counter() - start, usage.ru_maxrss, os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int

    def __str__(self) -> str:
        return f"{self.seconds * 1000:9.1f} ms {self.peak_bytes / 1e6:7.1f} MB"

    def against(self, other: "Cost") -> str:
        return f"{self.seconds / other.seconds:.1f}x the time, {self.peak_bytes / other.peak_bytes:.1f}x the memory"


def tlayout() -> str:
    return os.environ["TLAYOUT"]


def measure(command: list[str], runs: int, worst_status: int = 0, warm_ups: int = 1) -> Cost:
    """The median time and the highest peak, after some runs that warm the page cache."""
    launcher = [sys.executable, "-I", "-S", "-c", LAUNCH, str(warm_ups + runs)]
    output = subprocess.check_output([*launcher, *command], text=True)
    rows = [[float(word) for word in line.split()] for line in output.splitlines()[warm_ups:]]
    if any(not 0 <= status <= worst_status for _, _, status in rows):
        raise RuntimeError(f"{command[:3]} failed")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(statistics.median(seconds for seconds, _, _ in rows), int(max(peak for _, peak, _ in rows)) * unit)


def in_turns(rounds: int, commands: Mapping[str, tuple[list[str], int]], worst_status: int = 0) -> list[Cost]:
    """Prints and returns the median cost of each labelled command, which is given with its runs in one round.

    The commands take short turns, so that a busy moment slows them all alike.
    """
    turns = [[measure(command, runs, worst_status) for command, runs in commands.values()] for _ in range(rounds)]
    medians = [sorted(costs, key=lambda cost: cost.seconds)[rounds // 2] for costs in zip(*turns)]
    for label, cost in zip(commands, medians):
        print(f"{label:48}{cost}")
    return medians
