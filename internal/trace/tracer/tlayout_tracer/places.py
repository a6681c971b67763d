"""Which line of the program is running."""

from __future__ import annotations

import enum
import functools
import itertools
import linecache
import os
import re
from types import FrameType

import torch

from .journal import Journal

_IGNORE = re.compile(r"#\s*tlayout:\s*ignore\b")


class _Owner(enum.Enum):
    FRAMEWORK = enum.auto()  # torch, einops, the standard library and the tracer
    LIBRARY = enum.auto()  # any other installed package
    USER = enum.auto()


_FRAMEWORK, _USER = _Owner.FRAMEWORK, _Owner.USER


class Places:
    """Numbers the places, and writes each to the journal once.

    A place is the first call outside the framework and, if that is in an installed package, the user's call that led
    there.
    """

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._numbers: dict[object, int] = {}
        self._codes: list[object] = []  # kept alive, because a key has only their identity, which is quick to hash

    def of(self, frame: FrameType | None) -> int:
        """Returns the place of a stack, or 0 if it has only the framework's code."""
        if frame is not None and (number := self._numbers.get((id(frame.f_code), frame.f_lasti))):
            return number
        while frame is not None and (owner := _owner(frame.f_code.co_filename)) is _FRAMEWORK:
            frame = frame.f_back
        if frame is None:
            return 0
        key: object = (id(frame.f_code), frame.f_lasti)
        caller = None
        if owner is not _USER:
            caller = frame.f_back
            while caller is not None and _owner(caller.f_code.co_filename) is not _USER:
                caller = caller.f_back
            key = (key, caller and (id(caller.f_code), caller.f_lasti))
        number = self._numbers.get(key)
        if number is None:
            number = self._journal.new_numbers()
            self._journal.note({"place": number, "site": _describe(frame), "caller": caller and _describe(caller)})
            self._numbers[key] = number
            self._codes += frame.f_code, caller and caller.f_code
        return number


def is_framework(frame: FrameType) -> bool:
    return _owner(frame.f_code.co_filename) is _FRAMEWORK


def describe_line(file: str, number: int, function: str) -> dict[str, object]:
    """Installed files are named from their package down, which is the same on every machine."""
    installed = _installed_path(file)
    return {
        "file": installed or file,
        "path": file,
        "installed": installed is not None,
        "line": number,
        "function": function,
        "code": linecache.getline(file, number).strip(),
    }


def _describe(frame: FrameType) -> dict[str, object]:
    code, number = frame.f_code, frame.f_lineno or 0
    fields = describe_line(code.co_filename, number, getattr(code, "co_qualname", code.co_name))
    last = number
    if hasattr(code, "co_positions"):  # Python 3.11 and later
        position = next(itertools.islice(code.co_positions(), frame.f_lasti // 2, None))
        if None not in position:
            fields["start"], fields["end"] = [position[0], position[2]], [position[1], position[3]]
            last = position[1] or number
    fields["ignore"] = any(_IGNORE.search(linecache.getline(code.co_filename, line)) for line in (number, last))
    return fields


@functools.lru_cache(maxsize=4096)
def _owner(file: str) -> _Owner:
    if file.startswith("<frozen ") or _is_in_folder_of(file, __file__) or _is_in_folder_of(file, torch.__file__):
        return _Owner.FRAMEWORK
    installed = _installed_path(file)
    if installed is not None:
        return _Owner.FRAMEWORK if installed.startswith("einops/") else _Owner.LIBRARY
    return _Owner.FRAMEWORK if _is_in_folder_of(file, linecache.__file__) else _Owner.USER


def _is_in_folder_of(file: str, module_file: str) -> bool:
    return file.startswith(os.path.dirname(module_file) + os.sep)


def _installed_path(file: str) -> str | None:
    match = re.match(r".*/(?:site|dist)-packages/(.*)", file.replace(os.sep, "/"))
    return match[1] if match else None
