"""A buffer for torch.save and torch.load. Its bytes are not known."""

import _tlayout


class BytesIO:
    def __init__(self, initial_bytes: object = None) -> None:
        self._at_start = True

    def seek(self, position: int, whence: int = 0, /) -> object:
        self._at_start = position == 0 and whence == 0
        return position if whence == 0 else _tlayout.data()

    def __enter__(self) -> "BytesIO":
        return self

    def __exit__(self, *exception: object) -> None:
        pass

    def __getattr__(self, name: str) -> object:
        self._at_start = False
        return _tlayout.data()
