"""Logging, which writes nothing."""

import _tlayout

NOTSET, DEBUG, INFO, WARNING, ERROR, CRITICAL = 0, 10, 20, 30, 40, 50
WARN, FATAL = WARNING, CRITICAL


def _nothing(*args: object, **options: object) -> None:
    pass


def _setting(*args: object) -> object:
    return _tlayout.data()


debug = info = warning = warn = error = exception = critical = fatal = log = _nothing
basicConfig = disable = captureWarnings = addLevelName = shutdown = _nothing


class Handler:
    __init__ = setLevel = setFormatter = addFilter = removeFilter = flush = close = _nothing


class Formatter:
    __init__ = _nothing


StreamHandler = FileHandler = NullHandler = Handler


class Logger:
    def __init__(self, name: str, level: int = NOTSET) -> None:
        self.name = name
        self.level = self.handlers = _setting()

    debug = info = warning = warn = error = exception = critical = fatal = log = _nothing
    setLevel = addHandler = removeHandler = addFilter = removeFilter = _nothing
    isEnabledFor = getEffectiveLevel = hasHandlers = _setting

    def getChild(self, suffix: str) -> Logger:
        return getLogger(suffix if self is root else f"{self.name}.{suffix}")


root = Logger("root")
_loggers = {None: root, "": root, "root": root}


def getLogger(name: str | None = None) -> Logger:
    if _tlayout.is_unknown(name):
        return Logger(_tlayout.data())
    return _loggers.setdefault(name, Logger(name or ""))
