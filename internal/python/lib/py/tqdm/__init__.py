"""Progress bars, which only iterate."""

from typing import Any, Iterator


class tqdm:
    def __init__(self, iterable: Any = None, *args: Any, **options: Any) -> None:
        self.iterable = iterable

    def __iter__(self) -> Iterator:
        return iter(self.iterable)

    def __len__(self) -> int:
        return len(self.iterable)

    def __bool__(self) -> bool:
        return self.iterable is None or bool(self.iterable)

    def __enter__(self) -> tqdm:
        return self

    def update(self, *args: Any, **options: Any) -> None:
        pass

    __exit__ = close = refresh = reset = clear = update
    set_description = set_description_str = set_postfix = set_postfix_str = update

    @staticmethod
    def write(s: str, file: Any = None, end: str = "\n") -> None:
        print(s, file=file, end=end)


def trange(*args: int, **options: Any) -> tqdm:
    return tqdm(range(*args))
