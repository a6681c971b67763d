"""Command lines. A script is taken to be run without arguments, unless it gives a list of them."""

import sys
from typing import Any, NoReturn

import _tlayout

SUPPRESS, OPTIONAL, ZERO_OR_MORE, ONE_OR_MORE, REMAINDER = "==SUPPRESS==", "?", "*", "+", "..."
BooleanOptionalAction = "boolean"
HelpFormatter = ArgumentDefaultsHelpFormatter = RawTextHelpFormatter = RawDescriptionHelpFormatter = object

_COUNTS: dict = {None: (1, 1), "?": (0, 1), "*": (0, sys.maxsize), "+": (1, sys.maxsize), "...": (0, sys.maxsize)}
_WITHOUT_VALUES = ("store_true", "store_false", "store_const", "append_const", "count", "help", "version", "boolean")


class ArgumentTypeError(Exception):
    pass


class Namespace:
    def __init__(self, **values: Any) -> None:
        vars(self).update(values)

    def __contains__(self, name: str) -> bool:
        return name in vars(self)

    def __eq__(self, other: Any) -> Any:
        return vars(self) == vars(other) if isinstance(other, Namespace) else NotImplemented

    def __repr__(self) -> str:
        text = ""
        for i, (name, value) in enumerate(vars(self).items()):
            text = f"{text}{', ' if i else ''}{name}={value!r}"
        return f"{type(self).__name__}({text})"


class _Argument:
    def __init__(self, names: tuple[str, ...], options: dict) -> None:
        self.option_strings = [name for name in names if name.startswith("-")]
        self.action = options.get("action") or "store"
        if _tlayout.is_unknown(self.action) or not isinstance(self.action, str):
            self.action = "custom"
        long = [name for name in names if name.startswith("--")]
        implied = (long or names)[0].lstrip("-").replace("-", "_") if self.option_strings else names and names[0]
        self.dest: Any = options.get("dest") or implied
        if self.action == "boolean":
            self.option_strings += ["--no-" + name[2:] for name in long]
        self.nargs = 0 if self.action in _WITHOUT_VALUES else options.get("nargs")
        self.const = options.get("const", {"store_true": True, "store_false": False}.get(self.action))
        implicit = {"store_true": False, "store_false": True, "help": SUPPRESS, "version": SUPPRESS}
        self.default = options.get("default", implicit.get(self.action))
        self.type, self.choices = options.get("type", str), options.get("choices")
        self.least, self.most = _COUNTS.get(self.nargs, (self.nargs, self.nargs))
        self.required = options.get("required", not self.option_strings and self.least != 0)

    def has_text_default(self) -> bool:
        return not _tlayout.is_unknown(self.default) and isinstance(self.default, str)

    def convert(self, word: str) -> Any:
        try:
            return word if self.type is None else self.type(word)
        except (ArgumentTypeError, TypeError, ValueError):
            raise SystemExit(2) from None

    def apply(self, namespace: Any, flag: str, words: list[str]) -> None:
        if self.action == "custom" or self.nargs == "...":
            _tlayout.refuse(f"tlayout cannot parse the argument {self.dest}")
        if self.action in ("help", "version"):
            _tlayout.refuse("tlayout does not write a command's help or version")
        values = [self.convert(word) for word in words]
        if len(words) < self.least or self.choices is not None and any([v not in self.choices for v in values]):
            raise SystemExit(2)
        value: Any = (values[0] if values else self.const) if self.nargs in (None, "?", 0) else values
        before = getattr(namespace, self.dest, None)
        if self.action == "count":
            value = (before or 0) + 1
        elif self.action == "boolean":
            value = not flag.startswith("--no-")
        elif self.action in ("append", "append_const", "extend"):
            value = [*(before or ()), *(value if self.action == "extend" else [value])]
        setattr(namespace, self.dest, value)


def _is_flag(word: str) -> bool:
    return word.startswith("-") and word != "-" and not word[1:].replace(".", "", 1).isdigit()


class ArgumentParser:
    def __init__(self, *args: Any, parents: Any = (), **options: Any) -> None:
        self._arguments: list[_Argument] = [argument for parent in parents for argument in parent._arguments]
        self._defaults: dict = {name: value for parent in parents for name, value in parent._defaults.items()}
        self._shared = {"default": options["argument_default"]} if "argument_default" in options else {}
        self._abbreviates = options.get("allow_abbrev", True)

    def add_argument(self, *names: str, **options: Any) -> _Argument:
        argument = _Argument(names, {**self._shared, **options})
        if "default" not in options:
            argument.default = self._defaults.get(argument.dest, argument.default)
        self._arguments.append(argument)
        return argument

    def add_argument_group(self, *args: Any, **options: Any) -> ArgumentParser:
        return self

    add_mutually_exclusive_group = add_argument_group

    def add_subparsers(self, **options: Any) -> NoReturn:
        _tlayout.refuse("tlayout cannot know which subcommand the script is run with")

    def set_defaults(self, **defaults: Any) -> None:
        self._defaults.update(defaults)
        for argument in self._arguments:
            argument.default = defaults.get(argument.dest, argument.default)

    def get_default(self, dest: str) -> Any:
        return next((a.default for a in self._arguments if a.dest == dest), self._defaults.get(dest))

    def error(self, message: str) -> NoReturn:
        raise SystemExit(2)

    def parse_args(self, args: Any = None, namespace: Any = None) -> Any:
        namespace, rest = self.parse_known_args(args, namespace)
        if rest:
            raise SystemExit(2)
        return namespace

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> tuple[Any, list[str]]:
        words = list(sys.argv[1:] if args is None else args)
        if args is None and not words:
            _tlayout.assume("the script is taken to be run without arguments")
        namespace = Namespace() if namespace is None else namespace
        defaulted = []
        for argument in self._arguments:
            suppressed = argument.has_text_default() and argument.default == SUPPRESS
            if not suppressed and not hasattr(namespace, argument.dest):
                setattr(namespace, argument.dest, argument.default)
                defaulted.append(argument)
        for name, value in self._defaults.items():
            if not hasattr(namespace, name):
                setattr(namespace, name, value)
        given, rest = self._read(words, namespace)
        for argument in self._arguments:
            if argument.dest in given:
                continue
            if argument.required and (args is not None or words):
                raise SystemExit(2)
            if argument.required:
                setattr(namespace, argument.dest, _tlayout.unknown(f"the script needs the argument {argument.dest}"))
            elif argument in defaulted and argument.has_text_default():
                setattr(namespace, argument.dest, argument.convert(argument.default))
            elif not argument.option_strings and argument.most > 1 and argument.default is None:
                setattr(namespace, argument.dest, [])
        return namespace, rest

    def _read(self, words: list[str], namespace: Any) -> tuple[list[str], list[str]]:
        """Applies the words. It returns the names that they set, and the words that mean nothing."""
        given: list[str] = []
        loose: list[int] = []  # the positions of words that belong to no flag
        at = 0
        while at < len(words):
            if words[at] == "--":
                _tlayout.refuse("tlayout cannot parse a command line that has --")
            flag, argument, values = self._flag(words[at]) if _is_flag(words[at]) else ("", None, [])
            at += 1
            if argument is None:
                loose.append(at - 1)
                continue
            attached = bool(values)
            while not attached and at < len(words) and len(values) < argument.most and not _is_flag(words[at]):
                values.append(words[at])
                at += 1
            argument.apply(namespace, flag, values)
            given.append(argument.dest)
        free = [i for i in loose if not _is_flag(words[i])]
        positionals = [argument for argument in self._arguments if not argument.option_strings]
        for i, argument in enumerate(positionals):
            count = min(argument.most, len(free) - sum([later.least for later in positionals[i + 1 :]]))
            if count > 0:
                argument.apply(namespace, "", [words[j] for j in free[:count]])
                given.append(argument.dest)
                free = free[count:]
        return given, [words[i] for i in loose if i in free or _is_flag(words[i])]

    def _flag(self, word: str) -> tuple[str, _Argument | None, list[str]]:
        """Finds the flag that a word names, and the value that is attached to it."""
        flags = {flag: argument for argument in self._arguments for flag in argument.option_strings}
        name, equals, value = word.partition("=")
        fitting = [flag for flag in flags if flag.startswith(name) and self._abbreviates]
        if name not in flags and word[:2] in flags:
            name, equals, value = word[:2], "=", word[2:]
        elif name not in flags and len(fitting) > 1:
            raise SystemExit(2)
        elif name not in flags and fitting:
            name = fitting[0]
        if name in ("-h", "--help") and name not in flags or equals and name in flags and flags[name].most == 0:
            _tlayout.refuse(f"tlayout cannot parse the argument {word}")
        return name, flags.get(name), [value] if equals else []
