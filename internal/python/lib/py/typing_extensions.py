"""The same stand-ins as typing has."""

import typing
import warnings


def __getattr__(name: str) -> object:
    return getattr(warnings if name == "deprecated" else typing, name)
