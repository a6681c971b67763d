"""The operating system, which is never touched. The environment starts out empty."""

from typing import Any

import _tlayout

from . import path as path

sep, pathsep, linesep, curdir, pardir, devnull = "/", ":", "\n", ".", "..", "/dev/null"
name = _tlayout.data()


class _Environment(dict):
    def __contains__(self, key: Any) -> bool:
        if key in self.keys():
            return True
        _tlayout.assume(f"the environment variable {key} is taken to be unset")
        return False

    def __missing__(self, key: str) -> Any:
        # A script that reads a variable without a default is run with it set.
        return _tlayout.unknown(f"tlayout does not know the environment variable {key}")

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else default

    def setdefault(self, key: str, default: Any = None) -> Any:
        self[key] = self.get(key, default)
        return self[key]


environ = _Environment()
getenv = environ.get


def _nothing(*args: object, **options: object) -> None:
    pass


def _of_the_machine(*args: object) -> Any:
    return _tlayout.data()


makedirs = mkdir = chdir = remove = _nothing
getcwd = getpid = cpu_count = listdir = _of_the_machine
