"""POSIX paths as text. What depends on the file system is not known."""

from typing import Any, Callable

import _tlayout

sep = "/"


def _of_the_machine(*paths: object, **options: object) -> Any:
    return _tlayout.data()


exists = isfile = isdir = islink = getsize = abspath = realpath = relpath = _of_the_machine


def _of_text(function: Callable) -> Callable:
    return lambda *paths: _tlayout.data() if any(map(_tlayout.is_unknown, paths)) else function(*paths)


@_of_text
def join(path: str, *more: str) -> str:
    for part in more:
        if part.startswith("/"):
            path = part
        else:
            path += part if not path or path.endswith("/") else "/" + part
    return path


@_of_text
def split(path: str) -> tuple[str, str]:
    head, slash, tail = path.rpartition("/")
    return head.rstrip("/") or head + slash, tail


@_of_text
def splitext(path: str) -> tuple[str, str]:
    if "." not in basename(path).lstrip("."):
        return path, ""
    root, dot, extension = path.rpartition(".")
    return root, dot + extension


@_of_text
def normpath(path: str) -> str:
    slashes = len(path) - len(path.lstrip("/"))
    root = "/" * (1 if slashes > 2 else slashes)
    parts: list[str] = []
    for part in path.split("/"):
        if part == ".." and parts and parts[-1] != "..":
            parts.pop()
        elif part not in ("", ".") and not (part == ".." and root):
            parts.append(part)
    return root + "/".join(parts) or "."


@_of_text
def expanduser(path: str) -> str:
    return _tlayout.data() if path.startswith("~") else path


def dirname(path: str) -> str:
    return split(path)[0]


def basename(path: str) -> str:
    return split(path)[1]


def isabs(path: str) -> bool:
    return path[:1] == "/"
