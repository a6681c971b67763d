"""The file in which one process records what it did, for tlayout to read when the command ends.

Each line is a JSON object. The file is mapped into memory, so writing is cheap and no kind of exit loses a line.
What repeats rewrites the counters of its line, so the file does not grow with the length of the run.
"""

from __future__ import annotations

import contextlib
import json
import mmap
import os
import re
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence

_PAGE = 1 << 16  # The offset of a mapping must be a multiple of this, on some systems.
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Counters:
    """The numbers at the start of a line. Change `values`, then call `save`."""

    __slots__ = ("_format", "_page", "_span", "values")

    def __init__(self, page: mmap.mmap, start: int, text_format: bytes, values: list[int]) -> None:
        self._page, self._format, self.values = page, text_format, values
        self._span = slice(start, start + len(text_format % tuple(values)))

    def save(self) -> None:
        self._page[self._span] = self._format % tuple(self.values)


class Journal:
    """Safe to use from any thread. A forked child starts a file of its own, which may refer to its parent's lines."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._name = self._parent = ""
        self._numbers = self._size = 0
        self._pages: list[mmap.mmap] = []
        self._start()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._start)

    def _start(self) -> None:
        if self._size:
            self._parent = self._name
        # Process ids are reused, so they alone cannot name the file.
        self._name = f"{os.getpid()}-{os.urandom(6).hex()}.jsonl"
        self.lock = threading.RLock()
        self._size = self._room = 0
        self._failed = False

    def new_numbers(self, count: int = 1) -> int:
        """Returns the first of some numbers that nothing in this journal has yet."""
        with self.lock:
            self._numbers += count
            return self._numbers - count + 1

    def note(self, fields: Mapping[str, object]) -> None:
        """Appends a line."""
        self._append(_encode(fields).encode())

    def counters(self, names: Sequence[str], fields: Mapping[str, object]) -> Counters:
        """Appends a line that starts with counters, all at 0."""
        text_format = ("{" + "".join(f'"{name}":%20d,' for name in names)).encode()
        zeros = [0] * len(names)
        page, start = self._append(text_format % tuple(zeros) + _encode(fields).encode()[1:])
        return Counters(page, start, text_format, zeros)

    @contextlib.contextmanager
    def reporting_failure(self) -> Iterator[None]:
        """Hides the tracer's own errors from the program."""
        try:
            yield
        except Exception as error:
            self.fail(error)

    def fail(self, error: Exception) -> None:
        """Notes an error of the tracer. tlayout reports the first, and marks the trace incomplete."""
        if self._failed:
            return
        self._failed = True
        torch = getattr(sys.modules.get("torch"), "__version__", "of unknown version")
        cause = f"PyTorch {torch}, Python {sys.version.split()[0]}: {type(error).__name__}: {error}"
        if re.match(r"[01]\.|2\.[0-3]\.", torch) or sys.version_info < (3, 9):
            cause += "; that is too old, as the tracer needs PyTorch 2.4 and Python 3.9"
        try:
            self.note({"failure": cause})
        except OSError:
            # An empty file can usually be created even on a full disk.
            with contextlib.suppress(OSError):
                os.close(os.open(os.path.join(self._folder, "unwritable"), os.O_CREAT | os.O_WRONLY, 0o600))

    def _append(self, line: bytes) -> tuple[mmap.mmap, int]:
        with self.lock:
            while len(line) >= self._room:
                # Each mapping holds a file descriptor, so they double in size.
                self._map_more(max(self._size, (len(line) // _PAGE + 1) * _PAGE))
            page = self._pages[-1]
            start = len(page) - self._room
            page[start : start + len(line) + 1] = line + b"\n"
            self._room -= len(line) + 1
            return page, start

    def _map_more(self, size: int) -> None:
        first = b"" if self._size else json.dumps({"parent": self._parent}).encode() + b"\n"
        with open(os.path.join(self._folder, self._name), "a+b") as file:
            file.write(first.ljust(size))  # With a hole in the file, a full disk would kill the program later.
            file.flush()
            self._pages.append(mmap.mmap(file.fileno(), size, offset=self._size))
        self._size, self._room = self._size + size, size - len(first)
