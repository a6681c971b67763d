"""Attaches the tracer when the program imports torch. Importing it sooner would ignore the program's own settings."""

from __future__ import annotations

import importlib.util
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType


def wait_for_torch(records: str) -> None:
    """Installs the import hook, and leaves a sign that a Python got this far."""
    try:
        os.close(os.open(os.path.join(records, "started"), os.O_CREAT | os.O_WRONLY, 0o600))
    except OSError:
        return  # This process has outlived the trace.
    sys.meta_path.insert(0, _TorchFinder(records))


class _TorchFinder:
    """Finds torch as the other finders would, and attaches once its import has finished."""

    def __init__(self, records: str) -> None:
        self._records = records
        self._searching = False

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name != "torch" or self._searching:
            return None
        self._searching = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._searching = False
        if spec is None or spec.loader is None:
            return spec
        execute = spec.loader.exec_module

        # Libraries look torch up without importing it, so the hook stays until the module really runs.
        def execute_and_attach(module: ModuleType) -> None:
            execute(module)
            if module.__name__ == "torch" and self in sys.meta_path:
                sys.meta_path.remove(self)
                self._attach()

        spec.loader.exec_module = execute_and_attach  # type: ignore[method-assign]
        return spec

    def _attach(self) -> None:
        from .journal import Journal

        journal = Journal(self._records)
        with journal.reporting_failure():
            from .attach import attach

            attach(journal)
