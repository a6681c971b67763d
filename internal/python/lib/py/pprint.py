"""Printing nested data within a width."""

from typing import Any

import _tlayout


def pformat(object: Any, indent: int = 1, width: int = 80, *, sort_dicts: bool = True, **options: Any) -> Any:
    if any(options.values()):
        return _tlayout.data()
    return _fitted(_sorted(object) if sort_dicts else object, 0, 0, indent, width)


def pprint(object: Any, stream: Any = None, *args: Any, **options: Any) -> None:
    print(pformat(object, *args, **options), file=stream)


def pp(object: Any, *args: Any, sort_dicts: bool = False, **options: Any) -> None:
    pprint(object, *args, sort_dicts=sort_dicts, **options)


def _rank(key: Any) -> tuple:
    """Keys that cannot be compared go in the order of their types' names."""
    return "int" if isinstance(key, (int, float)) else type(key).__name__, key


def _sorted(value: Any) -> Any:
    if _tlayout.is_unknown(value):
        return value
    if type(value) is dict:
        return {key: _sorted(value[key]) for key in sorted(value, key=_rank)}
    return type(value)(map(_sorted, value)) if type(value) in (list, tuple) else value


def _fitted(value: Any, column: int, after: int, indent: int, width: int) -> Any:
    """Shows a value that starts at a column, and is followed on its last line by so many characters."""
    text = repr(value)
    if _tlayout.is_unknown(text) or column + len(text) + after <= width or type(value) in (bool, int, float):
        return text
    if type(value) not in (dict, list, tuple):
        return _tlayout.data()
    end = ",)" if type(value) is tuple and len(value) == 1 else text[-1]
    column += indent
    pairs = [(f"{k!r}: ", v) for k, v in value.items()] if type(value) is dict else [("", item) for item in value]
    text = text[0] + " " * (indent - 1)
    for i, (label, item) in enumerate(pairs, 1):
        last = i == len(pairs)
        shown = _fitted(item, column + len(label), after + len(end) if last else 1, indent, width)
        text = f"{text}{label}{shown}" + ("" if last else ",\n" + " " * column)
    return text + end
