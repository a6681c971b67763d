"""The file in which one process records its copies, for tlayout to read when the command ends.

Each line is a JSON object. A copy is written the moment it is made, so no kind of exit loses it. A repeated copy
rewrites its line's fixed-width counters, so the file does not grow with the length of the run.
"""

from __future__ import annotations

import contextlib
import json
import os
import re
import sys
import threading
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass

# Past this many layouts at one place, further ones share an entry.
MAX_LAYOUTS = 64

_OTHER_LAYOUTS = "other layouts"


@dataclass
class _Entry:
    """One kind of copy. Its position in the file is also its id."""

    position: int
    calls: int = 0
    size: int = 0

    def counters(self) -> str:
        return f'{{"calls": {self.calls:20}, "bytes": {self.size:20}, '


class Journal:
    """Safe to use from any thread. A forked child starts a file of its own."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._start()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._start)

    def _start(self) -> None:
        # Process ids are reused, so they alone cannot name the file.
        self._path = os.path.join(self._folder, f"{os.getpid()}-{os.urandom(6).hex()}.jsonl")
        self._lock = threading.RLock()
        self._end = 0
        self._entries: dict[Hashable, dict[Hashable, _Entry]] = {}
        self._failed = False

    def count(self, place: Hashable, layout: Hashable, size: int, describe: Callable[[], object]) -> int | None:
        """Counts one copy. The first of its kind is described, and its id returned for `amend`."""
        with self._lock:
            entries = self._entries.setdefault(place, {})
            if layout not in entries and len(entries) >= MAX_LAYOUTS:
                layout = _OTHER_LAYOUTS
            entry = entries.get(layout)
            if entry is not None:
                entry.calls += 1
                entry.size += size
                self._write(entry.position, entry.counters())
                return None
            copy = describe()
            entry = entries[layout] = _Entry(self._end, 1, size)
            fields = json.dumps({"id": entry.position, "mixed": layout == _OTHER_LAYOUTS, "copy": copy})
            self._append(entry.counters() + fields[1:])
            return entry.position

    def amend(self, entry: int, fields: Mapping[str, object]) -> None:
        """Adds what became known about a copy after it was made."""
        self.note({"id": entry, "copy": fields})

    def note(self, fields: Mapping[str, object]) -> None:
        """Appends a line."""
        with self._lock:
            self._append(json.dumps(fields))

    @contextlib.contextmanager
    def reporting_failure(self) -> Iterator[None]:
        """Hides the tracer's own errors from the program. tlayout reports the first, and marks the trace incomplete."""
        try:
            yield
        except Exception as error:
            if not self._failed:
                self._failed = True
                self._note_failure(error)

    def _note_failure(self, error: Exception) -> None:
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

    def _append(self, line: str) -> None:
        position = self._end
        self._end += len(line) + 1
        self._write(position, line + "\n")

    def _write(self, position: int, text: str) -> None:
        # No descriptor is kept open: some programs close all descriptors, and the number would then be reused.
        file = os.open(self._path, os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o600)
        try:
            os.lseek(file, position, os.SEEK_SET)
            if os.write(file, text.encode("ascii")) != len(text):
                raise OSError("the temporary folder is full")
        finally:
            os.close(file)
