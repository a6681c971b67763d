"""Tools for with blocks."""

from functools import wraps
from typing import Any, Callable

import _tlayout


class AbstractContextManager:
    def __enter__(self) -> Any:
        return self


class ContextDecorator:
    def _fresh(self) -> Any:
        return self

    def __call__(self, function: Callable) -> Callable:
        @wraps(function)
        def inside(*args: Any, **options: Any) -> Any:
            with self._fresh():
                return function(*args, **options)

        return inside


class _GeneratorContext(ContextDecorator):
    def __init__(self, start: Callable) -> None:
        self._start, self._generator = start, start()

    def _fresh(self) -> Any:
        return _GeneratorContext(self._start)

    def __enter__(self) -> Any:
        for value in self._generator:
            return value
        raise RuntimeError("the generator of a context manager must yield once")

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> bool:
        if kind is None:
            if not next(zip(self._generator), None):
                return False
        else:
            try:
                self._generator.throw(error)
            except StopIteration as end:
                return end is not error
            except RuntimeError as raised:  # a generator turns StopIteration into this
                if isinstance(error, StopIteration) and raised.__cause__ is error:
                    return False
                raise
        raise RuntimeError("the generator of a context manager must yield only once")


def contextmanager(function: Callable) -> Callable:
    return wraps(function)(lambda *args, **options: _GeneratorContext(lambda: function(*args, **options)))


class nullcontext:
    def __init__(self, enter_result: Any = None) -> None:
        self.enter_result = enter_result

    def __enter__(self) -> Any:
        return self.enter_result

    def __exit__(self, *raised: Any) -> None:
        pass


class closing(nullcontext):
    def __exit__(self, *raised: Any) -> None:
        self.enter_result.close()


class suppress:
    def __init__(self, *exceptions: type) -> None:
        self._exceptions = exceptions

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> bool:
        return kind is not None and issubclass(kind, self._exceptions)


class ExitStack(AbstractContextManager):
    def __init__(self) -> None:
        self._exits: list = []

    def enter_context(self, context: Any) -> Any:
        if _tlayout.is_unknown(context):
            _tlayout.refuse("tlayout cannot know what this context changes")
        entered = context.__enter__()
        self._exits.append(context.__exit__)
        return entered

    def callback(self, function: Callable, /, *args: Any, **options: Any) -> Callable:
        def run(*raised: Any) -> None:
            function(*args, **options)

        self._exits.append(run)
        return function

    def pop_all(self) -> ExitStack:
        stack = type(self)()
        stack._exits, self._exits = self._exits, []
        return stack

    def close(self) -> None:
        self.__exit__(None, None, None)

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> bool:
        pending = error
        while self._exits:
            try:
                if self._exits.pop()(None if pending is None else type(pending), pending, None):
                    pending = None
            except BaseException as raised:
                pending = raised
        if pending is not None and pending is not error:
            raise pending
        return pending is None
