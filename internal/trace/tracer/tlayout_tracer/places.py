"""Which line of the program is running."""

from __future__ import annotations

import enum
import functools
import linecache
import os
import re
import sys
from types import FrameType
from typing import NamedTuple

import torch


class _Owner(enum.Enum):
    FRAMEWORK = enum.auto()  # torch, einops, the standard library and the tracer
    LIBRARY = enum.auto()  # any other installed package
    USER = enum.auto()


class Line(NamedTuple):
    """A line of source."""

    file: str
    number: int
    function: str

    def describe(self) -> dict[str, object]:
        """Installed files are named from their package down, which is the same on every machine."""
        return {
            "file": _installed_path(self.file) or self.file,
            "line": self.number,
            "function": self.function,
            "code": linecache.getline(self.file, self.number).strip(),
        }


class Place(NamedTuple):
    """The first line outside the framework and, if that is in an installed package, the user's line that led there."""

    site: Line
    caller: Line | None


def current_place() -> Place | None:
    """Returns None on a thread that runs only the framework's code."""
    site = None
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        owner = _owner(frame.f_code.co_filename)
        if owner is _Owner.USER:
            return Place(site, _line(frame)) if site else Place(_line(frame), None)
        if owner is _Owner.LIBRARY and site is None:
            site = _line(frame)
        frame = frame.f_back
    return Place(site, None) if site else None


def _line(frame: FrameType) -> Line:
    code = frame.f_code
    return Line(code.co_filename, frame.f_lineno or 0, getattr(code, "co_qualname", code.co_name))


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
