"""The contexts that turn autograd on and off. Each is also a decorator."""

import _tlayout

from torch._support import Any, Callable, Iterator

is_grad_enabled = _tlayout.grad_enabled
_Generator = type(item for item in "")


def run_inside(new_context: Callable[[], Any], function: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps a function in a context. A generator enters the context each time that it resumes."""

    def resume(generator: Iterator[Any]) -> Iterator[Any]:
        while True:
            with new_context():
                item = next(generator, resume)
            if item is resume:
                return
            yield item

    def wrapped(*args: Any, **kwargs: Any) -> Any:
        with new_context():
            result = function(*args, **kwargs)
        return resume(result) if not _tlayout.is_unknown(result) and type(result) is _Generator else result

    wrapped.__name__ = getattr(function, "__name__", "wrapped")
    wrapped.__wrapped__ = function  # type: ignore[attr-defined]
    return wrapped


class _GradMode:
    enables = False

    def __new__(cls, function: Any = None, **keywords: Any) -> Any:
        """Lets the class be a decorator without parentheses."""
        return cls()(function) if callable(function) else super().__new__(cls)

    def __enter__(self) -> None:
        self.previous = _tlayout.grad_enabled()
        _tlayout.set_grad_enabled(self.enables)

    def __exit__(self, *exception: object) -> None:
        _tlayout.set_grad_enabled(self.previous)

    def __call__(self, function: Callable[..., Any]) -> Callable[..., Any]:
        return run_inside(lambda: set_grad_enabled(self.enables), function)


class no_grad(_GradMode):
    pass


class enable_grad(_GradMode):
    enables = True


class inference_mode(_GradMode):
    def __init__(self, mode: bool = True) -> None:
        self.enables = not mode

    def __enter__(self) -> None:
        super().__enter__()
        self.was_on = _tlayout.set_inference_mode(not self.enables)

    def __exit__(self, *exception: object) -> None:
        super().__exit__()
        _tlayout.set_inference_mode(self.was_on)

    def __call__(self, function: Callable[..., Any]) -> Callable[..., Any]:
        return run_inside(lambda: inference_mode(not self.enables), function)


class set_grad_enabled(_GradMode):
    """Takes effect at once, so it also works as a plain call."""

    def __init__(self, mode: bool) -> None:
        self.enables = mode
        super().__enter__()

    def __enter__(self) -> None:
        _tlayout.set_grad_enabled(self.enables)

    def __call__(self, function: Callable[..., Any]) -> Callable[..., Any]:
        self.__exit__()
        return super().__call__(function)
