"""The clock, whose readings are not known."""

import _tlayout


def time() -> float:
    return _tlayout.unknown_float()


def _reading(*args: object) -> object:
    return _tlayout.data()


def sleep(seconds: float, /) -> None:
    pass


perf_counter = monotonic = process_time = time
time_ns = perf_counter_ns = monotonic_ns = strftime = localtime = gmtime = ctime = asctime = _reading
