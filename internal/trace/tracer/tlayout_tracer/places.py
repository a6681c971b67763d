"""Which line of the program is running."""

from __future__ import annotations

import enum
import functools
import linecache
import os
import re
from types import CodeType, FrameType
from typing import Any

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
        # By identity, which is quick to hash. Each is kept alive, with the positions of its instructions.
        self._codes: dict[int, tuple[CodeType, list[Any]]] = {}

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
            site = self._describe(frame)
            self._journal.note({"place": number, "site": site, "caller": caller and self._describe(caller)})
            self._numbers[key] = number
        return number

    def _describe(self, frame: FrameType) -> dict[str, object]:
        code = frame.f_code
        if id(code) not in self._codes:  # Python tells positions from 3.11 on, and only all in order.
            self._codes[id(code)] = code, list(getattr(code, "co_positions", tuple)())
        positions = self._codes[id(code)][1]
        first, last, start, end = positions[frame.f_lasti // 2] if positions else (None,) * 4
        number = first or frame.f_lineno or 0
        fields = describe_line(code.co_filename, number, getattr(code, "co_qualname", code.co_name))
        if None not in (first, last, start, end):
            fields["start"], fields["end"] = [first, start], [last, end]
        lines = (linecache.getline(code.co_filename, line) for line in (number, last or number))
        fields["ignore"] = any(map(_IGNORE.search, lines))
        return fields


def is_framework(frame: FrameType) -> bool:
    return _owner(frame.f_code.co_filename) is _FRAMEWORK


def describe_line(file: str, number: int, function: str) -> dict[str, object]:
    """Installed files are named from their package down, which is the same on every machine."""
    return {
        "file": _installed_path(file) or file,
        "path": file,
        "line": number,
        "function": function,
        "code": linecache.getline(file, number).strip(),
    }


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
