"""The same stand-ins as typing has."""

import typing


def __getattr__(name: str) -> object:
    return getattr(typing, name)


def deprecated(message: str, /, **options: object) -> object:
    return lambda decorated: decorated
