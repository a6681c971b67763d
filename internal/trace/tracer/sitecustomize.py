"""Python runs this at start-up, because `tlayout trace` puts its folder first on PYTHONPATH."""

import importlib.util
import os
import sys

from tlayout_tracer import startup


def _run_shadowed_sitecustomize(here: str) -> None:
    """Leaves sys.path as it would be without the tracer, and runs the sitecustomize that this one hides."""
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != here]
    this = sys.modules.pop("sitecustomize")
    if importlib.util.find_spec("sitecustomize") is None:
        sys.modules["sitecustomize"] = this
    else:
        importlib.import_module("sitecustomize")


_here = os.path.dirname(os.path.abspath(__file__))
startup.wait_for_torch(os.path.join(_here, "records"))
_run_shadowed_sitecustomize(_here)
