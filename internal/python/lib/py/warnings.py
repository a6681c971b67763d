"""Warnings, which are never shown."""

import _tlayout


def warn(*args: object, **options: object) -> None:
    pass


warn_explicit = resetwarnings = warn


def filterwarnings(action: str, *args: object, **options: object) -> None:
    if action == "error":
        _tlayout.assume("warnings are turned into errors here, and tlayout assumes that none occurs")


simplefilter = filterwarnings


class catch_warnings:
    def __init__(self, *, record: bool = False, action: str = "", **options: object) -> None:
        filterwarnings(action)
        self._record = record

    def __enter__(self) -> object:
        return _tlayout.data() if self._record else None

    def __exit__(self, *raised: object) -> None:
        pass


def deprecated(message: str, /, **options: object) -> object:
    return lambda decorated: decorated
