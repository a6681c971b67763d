"""Times a copy. On a GPU that is the time of its kernel, which is known only later."""

from __future__ import annotations

import collections
import time
from typing import Any

import torch

from .journal import Counters

_NANOSECONDS = 2  # the index of that counter


class Stopwatch:
    """A reading is a number of nanoseconds, a pair of CUDA events, or None on a device that cannot be timed.

    A copy that is still to come has a function that gives its reading, and counts as untimed if nothing calls that.
    """

    def __init__(self) -> None:
        self._waiting: collections.deque[tuple[Any, Any, Counters]] = collections.deque()

    def start(self, tensor: torch.Tensor) -> Any:
        if tensor.is_cpu:
            return time.perf_counter_ns()
        if not tensor.is_cuda or torch.cuda.is_current_stream_capturing():
            return None
        self.collect(wait=False)
        return _event(tensor)

    def stop(self, tensor: torch.Tensor, start: Any) -> Any:
        if type(start) is int:
            return time.perf_counter_ns() - start
        return None if start is None else (start, _event(tensor))

    def add(self, counters: Counters, reading: Any) -> None:
        """Adds a reading to a copy's counters, now or later, and saves them."""
        if type(reading) is int:
            counters.values[_NANOSECONDS] += reading
        elif type(reading) is tuple:
            self._waiting.append((*reading, counters))
        counters.save()

    def collect(self, wait: bool) -> None:
        """Adds the times of the kernels that have finished, or waits for them all."""
        while self._waiting:
            start, end, counters = waiting = self._waiting.popleft()
            if not wait and not end.query():
                self._waiting.appendleft(waiting)
                return
            end.synchronize()
            counters.values[_NANOSECONDS] += int(start.elapsed_time(end) * 1e6)
            counters.save()

    def forked(self) -> None:
        self._waiting, self._of_parent = collections.deque(), self._waiting  # A child must not even free the events.


def _event(tensor: torch.Tensor) -> Any:
    event: Any = torch.cuda.Event(enable_timing=True)  # type: ignore[no-untyped-call]
    event.record(torch.cuda.current_stream(tensor.device))
    return event
