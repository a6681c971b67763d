"""The methods of an array that are no ops."""

from typing import Any


class TensorMethods:
    def setflags(self: Any, write: bool | None = None) -> None:
        if write is not None:
            self.flags.writeable = write
