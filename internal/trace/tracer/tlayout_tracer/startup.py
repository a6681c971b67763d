"""Attaches the tracer when the program imports torch. Importing it sooner would ignore the program's own settings."""

from __future__ import annotations

import importlib.util
import os
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType


def wait_for_torch(records: str) -> None:
    """Installs the import hook, and creates a file that tells tlayout that Python loaded the tracer."""
    try:
        os.close(os.open(os.path.join(records, "started"), os.O_CREAT | os.O_WRONLY, 0o600))
    except OSError:
        return  # This process has outlived the trace.
    if os.path.exists(patches_file := os.path.join(records, "patches.json")):
        import json

        from . import patches

        with open(patches_file, "rb") as file:
            patches.install(json.load(file), after_import)
    # safetensors may be what imports torch, so its hook cannot wait until then.
    on_safetensors: list[Callable[[], None]] = []
    after_import("torch", lambda: _attach(records, on_safetensors))
    after_import("safetensors.torch", lambda: on_safetensors[0]() if on_safetensors else None)


def _attach(records: str, on_safetensors: list[Callable[[], None]]) -> None:
    import json

    from .journal import Journal

    journal = Journal(records)
    with journal.reporting_failure():
        from .attach import attach

        with open(os.path.join(records, "settings.json"), "rb") as settings:
            crashes = attach(journal, json.load(settings))
        on_safetensors.append(journal.reporting_failure()(crashes.watch_safetensors))


def after_import(name: str, action: Callable[[], None]) -> None:
    """Calls action once the program has imported the module, without importing it."""
    if name in sys.modules:
        action()
    else:
        sys.meta_path.insert(0, _ImportHook(name, action))


class _ImportHook:
    """Finds one module as the other finders would, and calls an action when its import has finished."""

    def __init__(self, name: str, action: Callable[[], None]) -> None:
        self._name = name
        self._action = action
        self._searching = False

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name != self._name or self._searching:
            return None
        self._searching = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._searching = False
        if spec is None or spec.loader is None:
            return spec
        execute = spec.loader.exec_module

        # Libraries look modules up without importing them, so the hook stays until the module really runs.
        def execute_and_act(module: ModuleType) -> None:
            execute(module)
            if module.__name__ == name and self in sys.meta_path:
                sys.meta_path.remove(self)
                self._action()

        spec.loader.exec_module = execute_and_act  # type: ignore[method-assign]
        return spec
