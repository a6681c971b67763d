"""Finds the line that gave a NumPy array a negative stride. NumPy cannot be traced, so this reads the source."""

from __future__ import annotations

import ast
import inspect
import linecache
from collections.abc import Iterator
from types import CodeType, FrameType

from .places import describe_line, is_framework

_REVERSING_FUNCTIONS = frozenset({"flip", "fliplr", "flipud", "rot90"})
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def find_reversal(frame: FrameType | None) -> dict[str, object] | None:
    """Follows the variables of the running statement back through their assignments, and on into the callers."""
    while frame is not None:
        if not is_framework(frame):
            code = frame.f_code
            wanted: set[str] | None = None
            for statement in _statements(code, frame.f_lineno):
                assigned = _names(statement, ast.Store)
                if wanted is not None and not wanted & assigned:
                    continue
                for found_in, line in _reversals(statement, frame):
                    return describe_line(found_in.co_filename, line, getattr(found_in, "co_qualname", found_in.co_name))
                wanted = (wanted or set()) | _names(statement, ast.Load)
            if not wanted or not (wanted - {"self"}) & set(code.co_varnames[: code.co_argcount]):
                return None
        frame = frame.f_back
    return None


def _statements(code: CodeType, last_line: int | None = None) -> list[ast.stmt]:
    """Returns the simple statements of a function that start by a line, the last first."""
    try:
        scope: ast.AST = ast.parse("".join(linecache.getlines(code.co_filename)))
    except (SyntaxError, ValueError):
        return []
    for node in ast.walk(scope):
        if isinstance(node, _FUNCTIONS) and node.name == code.co_name:
            if code.co_firstlineno in [line.lineno for line in (node, *node.decorator_list)]:
                scope = node
    statements = [s for s in _simple_statements(scope) if last_line is None or s.lineno <= last_line]
    return sorted(statements, key=lambda statement: -statement.lineno)


def _simple_statements(scope: ast.AST) -> Iterator[ast.stmt]:
    for child in ast.iter_child_nodes(scope):
        if isinstance(child, ast.stmt) and not hasattr(child, "body"):
            yield child
        elif not isinstance(child, (*_FUNCTIONS, ast.ClassDef)):
            yield from _simple_statements(child)


def _names(statement: ast.stmt, context: type) -> set[str]:
    variables = (node for node in ast.walk(statement) if isinstance(node, (ast.Name, ast.Attribute)))
    return {ast.unparse(node) for node in variables if isinstance(node.ctx, context)}


def _reversals(statement: ast.stmt, frame: FrameType) -> Iterator[tuple[CodeType, int]]:
    """Looks in the statement, and then in the program's own functions that it calls."""
    yield from ((frame.f_code, line) for line in _reversing_lines(statement))
    for call in ast.walk(statement):
        if isinstance(call, ast.Call):
            owner, _, name = ast.unparse(call.func).rpartition(".")
            function = frame.f_globals.get(name)
            if owner:
                function = inspect.getattr_static(frame.f_locals.get(owner, frame.f_globals.get(owner)), name, None)
            if inspect.isfunction(function) and not function.__module__.startswith(("numpy", "torch.")):
                for inner in _statements(function.__code__):
                    yield from ((function.__code__, line) for line in _reversing_lines(inner))


def _reversing_lines(statement: ast.stmt) -> Iterator[int]:
    for node in ast.walk(statement):
        if isinstance(node, ast.Slice) and isinstance(node.step, ast.UnaryOp) and isinstance(node.step.op, ast.USub):
            yield node.lineno
        elif isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] in _REVERSING_FUNCTIONS:
            yield node.lineno
