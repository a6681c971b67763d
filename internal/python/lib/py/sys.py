"""The interpreter, as a script that is run without arguments sees it."""

import _tlayout


class _Version(tuple):
    major, minor, micro, releaselevel, serial = 3, 13, 0, "final", 0


class _FloatInfo:
    epsilon, max, min = 2.220446049250313e-16, 1.7976931348623157e308, 2.2250738585072014e-308


class _Stream:
    def __init__(self, shown: bool) -> None:
        self._shown = shown

    def write(self, text: str) -> int:
        if self._shown:
            print(text, end="")
        return len(text)

    def flush(self) -> None:
        pass

    def isatty(self) -> bool:
        return _tlayout.data()


argv = [_tlayout.data()]
path: list[str] = []
version_info = _Version((3, 13, 0, "final", 0))
version = platform = executable = _tlayout.data()
maxsize = 9223372036854775807
float_info = _FloatInfo()
stdout = __stdout__ = _Stream(shown=True)
stderr = __stderr__ = _Stream(shown=False)


def exit(status: object = None, /) -> None:
    raise SystemExit if status is None else SystemExit(status)


def setrecursionlimit(limit: int, /) -> None:
    pass


def intern(text: str, /) -> str:
    return text
