"""Makes Python run edited source in place of what is on disk. No edited code is ever cached."""

from __future__ import annotations

import base64
import io
import linecache
import os
import sys
from collections.abc import Callable, Mapping
from importlib.machinery import SourceFileLoader
from importlib.util import decode_source
from typing import Any


def install(encoded: Mapping[str, str], after_import: Callable[[str, Callable[[], None]], None]) -> None:
    """encoded has each file's new bytes in base 64, by its real path."""
    contents = {path: base64.b64decode(content) for path, content in encoded.items()}
    names = {os.path.basename(path) for path in contents}

    def edited(path: object) -> bytes | None:
        if not isinstance(path, str) or os.path.basename(path) not in names and not os.path.islink(path):
            return None
        content = contents.get(os.path.realpath(path))
        if content is not None:  # Tracebacks, TorchScript and the tracer read lines from here.
            linecache.cache[path] = (len(content), None, decode_source(content).splitlines(True), path)
        return content

    get_code, open_code = SourceFileLoader.get_code, io.open_code

    def get_edited_code(loader: SourceFileLoader, name: str) -> Any:
        content = edited(loader.path)
        return get_code(loader, name) if content is None else loader.source_to_code(content, loader.path)

    def open_edited_code(path: str) -> Any:  # runpy reads a script so, as in a spawned process.
        content = edited(path)
        return open_code(path) if content is None else io.BytesIO(content)

    def run_edited_script(event: str, args: tuple[Any, ...]) -> None:
        """Python compiles the main script in C, but first raises this event."""
        if event == "cpython.run_file" and (content := edited(args[0])) is not None:
            main = vars(sys.modules["__main__"])
            main.update(__file__=args[0], __cached__=None)
            exec(compile(content, args[0], "exec", dont_inherit=True), main)
            sys.exit()

    def spare_from_pytest() -> None:
        """pytest reads a test's file itself, to rewrite its assertions."""
        hook = sys.modules["_pytest.assertion.rewrite"].AssertionRewritingHook
        find_spec = hook.find_spec

        def find_unedited(*args: Any, **kwargs: Any) -> Any:
            spec = find_spec(*args, **kwargs)
            return spec if spec is None or edited(spec.origin) is None else None

        hook.find_spec = find_unedited

    SourceFileLoader.get_code = get_edited_code  # type: ignore[method-assign,assignment]
    io.open_code = open_edited_code
    sys.addaudithook(run_edited_script)
    after_import("_pytest.assertion.rewrite", spare_from_pytest)
